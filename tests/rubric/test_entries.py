import json
from contextlib import suppress

import pytest
from hypothesis import given, settings

from rubric import TaskRubric, load_rubric, parse_rubric
from taskpacks import InputError, pretty_json
from tests.rubric.entries import RUBRIC, entry
from tests.taskpacks.packs import changed, damaged


def test_criteria_are_flat_ordered_and_keyed_by_section():
    same_id = [{"id": "first", "description": "A gate with a group's id."}]
    criteria = entry("GUIDE", gates=same_id).criteria
    assert [(row.key, row.graded) for row in criteria] == [
        ("groups.first", True),
        ("groups.second", True),
        ("gates.first", False),
    ]


def test_our_fields_survive_the_round_trip():
    row = {"id": "a", "description": "A.", "capability": "memory", "check": {"points": ["p"]}}
    stored = json.loads(json.dumps(entry("ASK", criteria=[row]).to_json()))
    (criterion,) = TaskRubric.from_json(stored).criteria
    assert stored["score_spec"]["atoms"] == [row]
    assert (criterion.capability, criterion.check.points) == ("memory", ("p",))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("tasks.0.protocol", "Vibes", "tasks[0].protocol: unknown protocol 'Vibes'"),
        ("tasks.0.score_spec.groups", [], "needs criteria in score_spec.groups"),
        ("tasks.0.score_spec.groups.0.weight", 0.5, "must add up to 1"),
        ("tasks.0.score_spec.groups.0.weight", ..., "every group needs a weight"),
        ("tasks.0.score_spec.groups.0.id", "second", "groups.second is listed twice"),
        ("tasks.0.score_spec.groups.0.check", {}, "checks nothing"),
        ("tasks.0.score_spec.atoms", [{"id": "a", "description": "A."}], "no use for"),
        ("tasks.0.criteria_count", 9, "criteria_count should be 3"),
        ("tasks.0.task_id", "ASK-1", "ASK-1 is listed twice"),
        ("schema_version", "2", "schema_version: should be"),
    ],
)
def test_a_bad_rubric_says_what_is_wrong(path, value, message):
    with pytest.raises(InputError) as error:
        parse_rubric(pretty_json(changed(RUBRIC.to_json(), {path: value})))
    assert message in str(error.value)


@settings(max_examples=100)
@given(damaged(RUBRIC.to_json()))
def test_a_damaged_rubric_loads_or_gets_an_input_error(data):
    with suppress(InputError):
        assert all(task.criteria for task in parse_rubric(data).tasks)


def test_the_real_rubric_round_trips(release_dir):
    path = release_dir / "benchmark/evaluation/rubric.json"
    rubric = load_rubric(path)
    assert (len(rubric.tasks), sum(len(task.criteria) for task in rubric.tasks)) == (120, 464)
    assert rubric.to_json() == json.loads(path.read_bytes())
