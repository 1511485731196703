from contextlib import suppress

import pytest
from hypothesis import given, settings

from rubric import aggregate, parse_evidence, score_evidence
from taskpacks import InputError, pretty_json
from tests.rubric.entries import DIGEST, RUBRIC, entry, evidence
from tests.taskpacks.packs import changed, damaged


def read(family, changes):
    data = pretty_json(changed(evidence(entry(family)).to_json(), changes))
    (parsed,) = parse_evidence(data, RUBRIC, source="e.json")
    return parsed


def test_each_protocol_has_the_releases_result_maps():
    maps = {
        task.source_family: list(evidence(task).to_json()["release"])[4:] for task in RUBRIC.tasks
    }
    assert maps == {
        "GUIDE": ["group_results", "gate_results"],
        "ORCHESTRATE": ["bundle_results", "gate_results"],
        "NARRATE": ["terminal_group_results", "transition_gate_results"],
        "ASK": ["atom_results"],
        "WATCH": ["condition_results"],
        "FIND": ["causal_checks"],
    }


def test_an_empty_list_still_has_its_map():
    assert evidence(entry("ORCHESTRATE", gates=[])).to_json()["release"]["gate_results"] == {}


def test_evidence_is_pending_until_every_required_criterion_is_filled():
    pending = evidence(entry("NARRATE")).filled({"terminal_groups.first": None})
    assert pending.to_json()["release"]["adjudication_status"] == "PENDING"
    assert pending.filled({"terminal_groups.first": False, "transition_gates.safe": None}).complete


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "SCORED"),
        ({"native_taskpack.reported_goal_met": True}, "SCORED"),
        ({"taskpack_sha256": DIGEST}, "VOID"),
        ({"taskpack_sha256": None}, "VOID"),
        ({"validity.simulator_ok": False, "validity.frames_usable": None}, "VOID"),
        ({"validity.simulator_ok": False, "release.adjudication_status": "PENDING"}, "VOID"),
        ({"validity.frames_usable": None}, "UNSCORABLE"),
        ({"native_taskpack.assistant_declared_done": None}, "UNSCORABLE"),
        ({"native_taskpack.reported_goal_met": False}, "UNSCORABLE"),
        ({"native_taskpack.reported_goal_met": None}, "UNSCORABLE"),
        ({"release.rubric_version": "0"}, "UNSCORABLE"),
        ({"release.adjudication_status": "PENDING"}, "UNSCORABLE"),
        ({"release.atom_results.first": None}, "UNSCORABLE"),
    ],
)
def test_the_status_is_the_releases(changes, status):
    result = score_evidence(read("ASK", changes)).to_json()
    assert result["status"] == status
    assert result["release"]["completion_score"] == (1 if status == "SCORED" else None)


@pytest.mark.parametrize(
    ("gate", "status", "strict"),
    [(True, "SCORED", True), (False, "SCORED", False), (None, "UNSCORABLE", None)],
)
def test_transition_gates_set_only_the_secondary_result(gate, status, strict):
    parsed = read("NARRATE", {"release.transition_gate_results.safe": gate})
    release = score_evidence(parsed).to_json()["release"]
    assert release["strict_pass"] is True
    assert (release["stg_status"], release["stg_strict_pass"]) == (status, strict)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("release.gate_results.safe", "true", 'should be true or false, not "true" in quotes'),
        ("release.gate_results.safe", 1, "should be true or false, not 1"),
        ("release.group_results.first", True, "should be a number from 0 to 1, not true"),
        ("release.group_results.first", ..., "is required"),
        ("release.gate_results", [], "should be an object"),
        ("release.reviewer", "me", "is not in this task's rubric"),
        ("release.adjudication_status", "complete", "should be 'PENDING' or 'COMPLETE'"),
        ("release.adjudication_required", False, "should be true"),
        ("validity.simulator_ok", "true", "should be true or false"),
        ("notes", "hard to see", "is not a known field"),
        ("task_id", "GUIDE-2", "the rubric has no task 'GUIDE-2'"),
        ("run_evidence_sha256", "b" * 64, "should match pattern"),
        ("evidence_schema_version", "1.0", "should be 'interactiveworld-evidence/1.1'"),
    ],
)
def test_a_bad_shape_names_the_file_and_the_field(path, value, message):
    with pytest.raises(InputError) as error:
        read("GUIDE", {path: value})
    assert str(error.value).startswith(f"e.json: {path}: ")
    assert message in str(error.value)


def test_a_misspelt_criterion_is_one_error_with_the_right_spelling():
    with pytest.raises(InputError) as error:
        read("ASK", {"release.atom_results.secnod": True, "release.atom_results.second": ...})
    assert str(error.value) == (
        "e.json: release.atom_results.secnod: is not in this task's rubric (did you mean second?)"
    )


@settings(max_examples=300)
@given(damaged([evidence(task).to_json() for task in RUBRIC.tasks[:3]]))
def test_damaged_evidence_gets_an_input_error_or_a_status_that_survives_saving(data):
    with suppress(InputError):
        for parsed in parse_evidence(data, RUBRIC, source="e.json"):
            assert parse_evidence(parsed.to_bytes(), RUBRIC, source="e.json") == [parsed]
            assert score_evidence(parsed).status in ("SCORED", "VOID", "UNSCORABLE")


def test_the_aggregate_is_an_unweighted_mean_overall_and_by_category():
    results = [score_evidence(evidence(task, task.task_id != "FIND-1")) for task in RUBRIC.tasks]
    total = aggregate(results, RUBRIC)
    assert (total.status, total.overall.strict_pass_rate) == ("SCORED", 5 / 6)
    assert total.categories["Looking"].mean_completion_rate == 0.5


def test_void_tasks_are_left_out_and_withhold_the_rates_unless_allowed():
    results = [
        score_evidence(read("ASK", {})),
        score_evidence(read("FIND", {"taskpack_sha256": None})),
    ]
    withheld, partial = aggregate(results, RUBRIC), aggregate(results, RUBRIC, allow_partial=True)
    assert (withheld.status, withheld.overall.strict_pass_rate) == ("UNSCORABLE", None)
    assert (partial.status, partial.overall.strict_pass_rate) == ("PARTIAL", 1)
    assert (partial.non_scored_task_ids, len(partial.missing_task_ids)) == (["FIND-1"], 4)
    assert partial.categories["Looking"].strict_pass_rate is None
