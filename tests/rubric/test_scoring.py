import pytest

from rubric import RubricScore, read_check, score_verdicts
from taskpacks import InputError
from tests.rubric.entries import entry, values


@pytest.mark.parametrize(
    ("family", "given", "strict_pass", "completion"),
    [
        ("GUIDE", (1, 1.0, True), True, 1),
        ("GUIDE", (1, 0.5, True), False, 0.625),
        ("GUIDE", (1, 1, False), False, 1),
        ("ORCHESTRATE", (True, True, True), True, 1),
        ("ORCHESTRATE", (True, False, True), False, 0.5),
        ("ORCHESTRATE", (True, True, False), False, 0.75),
        ("ORCHESTRATE", (False, True, False), False, 0.375),
        ("NARRATE", (True, True, False), True, 1),
        ("NARRATE", (True, True, None), True, 1),
        ("NARRATE", (False, True, False), False, 0.5),
        ("ASK", (True, True), True, 1),
        ("ASK", (True, False), False, 0.5),
        ("WATCH", (True, True), True, 1),
        ("WATCH", (True, False), False, 0),
        ("FIND", (True, True), True, 1),
        ("FIND", (False, True), False, 0),
    ],
)
def test_each_protocol_scores_as_the_release_defines_it(family, given, strict_pass, completion):
    task = entry(family)
    assert score_verdicts(task, values(task, *given)) == RubricScore(strict_pass, completion)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((True, 1, True), "groups.first: should be a number from 0 to 1"),
        ((1.5, 1, True), "groups.first: should be a number from 0 to 1"),
        ((float("nan"), 1, True), "groups.first: should be a number from 0 to 1"),
        ((1, 1, 1), "gates.safe: should be true or false"),
        ((1, None, True), "groups.second: has no value"),
    ],
)
def test_a_value_of_the_wrong_kind_is_never_scored(given, message):
    task = entry("GUIDE")
    with pytest.raises(InputError, match=message):
        score_verdicts(task, values(task, *given))


@pytest.mark.parametrize(
    ("check", "process_met", "expected"),
    [
        (None, True, None),
        ({"points": ["held"]}, False, True),
        ({"points": ["held", "missed"]}, True, False),
        ({"points": ["held"], "process": True}, False, False),
        ({"process": True}, True, True),
        ({"points": ["unreported"]}, True, None),
    ],
)
def test_a_check_reads_points_and_process(check, process_met, expected):
    (criterion,) = entry(
        "ASK", criteria=[{"id": "a", "description": "A.", "check": check}]
    ).criteria
    assert read_check(criterion, {"held": True, "missed": False}, process_met) is expected


def test_a_graded_check_gives_a_value_that_can_be_scored():
    row = {"id": "a", "description": "A.", "check": {"process": True}}
    task = entry("GUIDE", criteria=[row], gates=[])
    value = read_check(task.criteria[0], {}, True)
    assert score_verdicts(task, {"groups.a": value}) == RubricScore(True, 1)
