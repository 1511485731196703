from sim_worker.builtin import rehearse
from tests.egobench.assistant.acting import saying
from tests.egobench.assistant.packs import pack


def fact(pred, subject, target=None, **more):
    return {"pred": pred, "subject": subject, "target": target, **more}


def test_each_kind_of_verification_point_can_hold_and_fail():
    on_table, in_sink = fact("on", "red_mug", "table"), fact("inside", "red_mug", "sink")
    mugs = {"kind": "exact_relation_count", "pred": "on", "candidates": ["red_mug", "blue_mug"]}
    points = {
        "yes_state": {"kind": "world_state", **on_table},
        "no_state": {"kind": "world_state", **in_sink},
        "yes_not": {"kind": "world_state_not", **in_sink},
        "no_not": {"kind": "world_state_not", **on_table},
        "yes_any": {"kind": "world_state_any", "alternatives": [in_sink, on_table]},
        "no_any": {"kind": "world_state_any", "alternatives": [in_sink]},
        "yes_count": {**mugs, "target": "table", "count": 1},
        "no_count": {**mugs, "target": "table", "count": 2},
        "yes_command": {"kind": "successful_command", "command": "[Grab] <red_mug> (1)"},
        "no_prologue": {"kind": "successful_command", "command": "[Walk] <counter> (1)"},
        "yes_returned": {"kind": "world_state", **fact("unmoved", "blue_mug")},
        "no_moved": {"kind": "world_state", **fact("unmoved", "red_mug")},
    }
    task = pack(contract={"verification_points": [{"id": id, **p} for id, p in points.items()]})
    policy = saying("Pick up the blue mug, put it back, and put the red mug on the table.")
    goals = rehearse(task, policy, max_ticks=5).result.goals
    assert {it.id: it.ok for it in goals if it.kind == "point"} == {
        id: id.startswith("yes") for id in points
    }


def test_points_may_define_success_in_place_of_the_goal():
    point = {"id": "open", "kind": "world_state", **fact("open", "fridge")}
    contract = {
        "verification_points": [point],
        "verification_points_define_success": True,
        "requires_assistant_done": False,
    }
    native = rehearse(
        pack(contract=contract), saying("Open the fridge."), max_ticks=1
    ).result.native
    assert native.strict_success and native.completion == 0


def test_completion_counts_rows_that_were_never_disturbed():
    task = pack(goals=[("on", "red_mug", "table"), ("on", "blue_mug", "counter")])
    result = rehearse(task, saying("$done$")).result
    assert result.native.completion == 0.5
    assert [(it.text, it.ok) for it in result.goals][1] == ("The blue mug is on the counter", True)
