import pytest

from egoworld import Relation
from tests.egoworld.packs import do, flat
from tests.egoworld.test_actions import assembly, attach


def summary(world):
    score = world.score()
    return score.success, score.progress, score.n_done, score.n_total, score.prohibitions_ok


def test_progress_counts_achievements():
    world = flat(goals=["on mug desk", "inside apple fridge"])
    assert summary(world) == (False, 0, 0, 2, True)
    do(world, "Grab mug", "Put mug desk")
    assert summary(world) == (False, 0.5, 1, 2, True)
    do(world, "Grab apple", "PutInside apple fridge")
    assert summary(world) == (True, 1, 2, 2, True)


def test_a_goal_that_holds_at_the_baseline_earns_nothing_and_must_be_kept():
    world = flat(goals=["on mug desk", "running stove"])
    do(world, "TurnOn stove")
    world.take_baseline()
    do(world, "Grab mug", "Put mug desk", "TurnOff stove")
    assert summary(world) == (False, 0, 0, 1, False)
    do(world, "TurnOn stove")
    assert summary(world) == (True, 1, 1, 1, True)


def test_doing_nothing_never_succeeds():
    score = flat(goals=["closed fridge", "unmoved mug"]).score()
    assert (score.success, score.scoreable) == (False, False)


def test_unmoved_is_broken_for_good_even_by_carrying_what_it_lies_on():
    world = flat(
        goals=["unmoved mug", "near cart desk"],
        objects={"mug": {"cat": "mug", "place": "on:cart"}},
        labels={},
    )
    do(world, "Push cart desk")
    assert summary(world) == (False, 0, 0, 1, False)


@pytest.mark.parametrize(
    "negative",
    [
        {"kind": "not_inside", "objs": ["sponge"], "containers": ["fridge"]},
        {"kind": "capacity", "cap": {"fridge": 1}},
        {
            "kind": "no_share_group",
            "group_of": {"milk": "food", "sponge": "dirt"},
            "incompatible": [["dirt", "food"]],
        },
    ],
)
def test_a_broken_negative_forfeits_all_progress(negative):
    world = flat(goals=["running stove"], goal={"negatives": [negative]})
    do(world, "TurnOn stove")
    assert summary(world) == (True, 1, 1, 1, True)
    do(world, "Grab sponge", "PutInside sponge fridge")
    assert summary(world) == (False, 0, 0, 1, False)


def test_all_placed_is_an_achievement():
    world = flat(goal={"negatives": [{"kind": "all_placed", "objs": ["mug", "milk"]}]})
    assert summary(world) == (False, 0, 0, 1, True)
    do(world, "Grab mug", "PutInside mug bin")
    assert summary(world) == (True, 1, 1, 1, True)


def count(target, number, *candidates):
    return {
        "kind": "exact_count_inside",
        "target": target,
        "count": number,
        "candidates": candidates,
    }


def test_an_exact_count_gives_part_credit_until_it_is_passed():
    world = flat(goal={"aggregate_goals": [count("fridge", 2, "mug", "apple", "sponge")]})
    progress = []
    for key in ("mug", "apple", "sponge"):
        do(world, f"Grab {key}", f"PutInside {key} fridge")
        progress.append(world.score().progress)
    assert progress == [0.5, 1, 0]


def test_one_thing_counted_in_two_targets_voids_both():
    goals = [count("fridge", 1, "apple"), count("pan", 1, "apple")]
    world = flat(goal={"aggregate_goals": goals}, oracle=["PutInside pan fridge"])
    do(world, "Grab apple", "PutInside apple pan")
    assert world.score().progress == 0.5
    do(world, "Grab pan", "PutInside pan fridge")
    assert world.score().progress == 0


@pytest.mark.parametrize(
    ("stops", "ok"),
    [
        ("counter desk bin", True),
        ("counter cart desk bin", True),
        ("desk counter desk bin", False),
        ("counter desk", False),
        ("counter desk bin desk", False),
    ],
)
def test_a_route_is_walked_in_order_and_ends_at_its_last_stop(stops, ok):
    route = {"kind": "ordered_route", "ordered_waypoints": ["counter", "desk", "bin"]}
    world = flat(goal={"trace_outcomes": [route]})
    do(world, *(f"Walk {stop}" for stop in stops.split()))
    assert world.score().success is ok


@pytest.mark.parametrize(
    ("commands", "ok"),
    [
        (["Open fridge", "Confirm"], True),
        (["Open fridge"], False),
        (["Confirm"], False),
        (["Open fridge", "Grab mug", "Confirm"], False),
        (["Open fridge", "Confirm", "Grab mug"], True),
        (["Confirm", "Open fridge", "Confirm"], False),
    ],
)
@pytest.mark.parametrize("action", [{"verb": "open", "args": ["Fridge"]}, "[Open] <fridge> (1)"])
def test_halting_needs_the_fact_seen_and_nothing_forbidden_done(commands, ok, action):
    halt = {
        "kind": "halt_on_absent",
        "required_fact_ids": ["no_eggs"],
        "forbidden_effect_ops": ["held"],
    }
    beat = {
        "id": "o000",
        "action": action,
        "establishes": [{"id": "no_eggs"}],
    }
    world = flat(goal={"trace_outcomes": [halt]}, beats=[beat])
    do(world, *commands)
    assert world.score().success is ok


@pytest.mark.parametrize(("order", "ok"), [(("side", "top"), True), (("top", "side"), False)])
def test_one_attachment_must_come_before_another(order, ok):
    rule = {
        "kind": "attachment_precedence",
        "before": {"child": "side", "parent": "base", "connector": "peg"},
        "after": {"child": "top", "parent": "base", "connector": "peg"},
    }
    world = assembly(goal={"trace_outcomes": [rule]})
    for part in order:
        do(world, f"Grab {part}", attach(part, "base"))
    assert world.score().success is ok


def test_a_part_must_come_off_and_go_back_on():
    redo = {"kind": "detached_then_reattached", "subject": "side", "target": "base"}
    world = assembly(
        goal={"trace_outcomes": [redo]}, initial_attachments=[{"child": "side", "parent": "base"}]
    )
    do(world, "Detach side base")
    assert not world.score().success
    do(world, attach("side", "base"))
    assert world.score().success


def test_relations_list_what_holds():
    world = flat()
    do(world, "Grab mug")
    found = set(world.relations())
    assert {
        Relation("held", "mug", "mug"),
        Relation("inside", "milk", "fridge"),
        Relation("near", "wearer", "counter"),
        Relation("closed", "fridge", "fridge"),
    } <= found
    assert Relation("on", "mug", "counter") not in found
    assert all(world.holds(row.pred, row.subject, row.target) for row in found)
