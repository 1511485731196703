import pytest

from egoworld import Reason
from tests.egoworld.packs import command, do, flat, flat_fields, item


def event(kind, after, **fields):
    return {"type": kind, "after_command": str(command(after)), **fields}


def test_a_twin_takes_the_place_of_what_vanishes():
    events = [
        event(
            "entity_visibility",
            "Cook apple",
            entities=["baked"],
            visible=True,
            initially_visible=False,
            pose_from=["apple"],
        ),
        event("entity_visibility", "Cook apple", entities=["apple"], visible=False),
    ]
    objects = flat_fields()["objects"] | {"baked": item("apple", "on:counter", tint="brown")}
    world = flat(objects=objects, runtime={"visual_state_events": events})
    assert world.step(command("Grab baked")).reason == Reason.NO_OBJECT
    do(world, "Grab apple", "Put apple pan")
    place = world.thing("apple").position
    step = do(world, "Cook apple")
    assert world.thing("baked").position == pytest.approx(place)
    assert step.clip.visible([-1]) & {"apple", "baked"} == {"baked"}


def test_an_event_waits_for_its_occurrence_under_any_alias():
    tint = event("entity_tint", "Put mug desk", entities=["mug"], tint="blue", occurrence=2)
    world = flat(runtime={"visual_state_events": [tint]})
    do(world, "Grab mug", "PutOn mug desk")
    assert world.thing("mug").colour == "red"
    do(world, "Grab mug", "[PutBack] <mug> (1) <desk> (1) @place_spot=0:0")
    assert world.thing("mug").colour == "blue"


def test_a_hidden_label_cannot_be_read():
    shown = event(
        "label_visibility", "Wait", objects=["note"], visible=True, initially_visible=False
    )
    world = flat(runtime={"visual_state_events": [shown]})
    assert not do(world, "LookAt note").clip.legible()
    assert world.thing("note").print == ()
    assert do(world, "Wait", "LookAt note").clip.legible() == {"note"}


def swapped_mug(*, vanishes_after, appears_after):
    events = [
        event("entity_visibility", vanishes_after, entities=["mug"], visible=False),
        event(
            "entity_visibility",
            appears_after,
            entities=["twin"],
            visible=True,
            initially_visible=False,
            pose_from=["mug"],
        ),
    ]
    objects = flat_fields()["objects"] | {"twin": item("mug", "on:desk", tint="blue")}
    return flat(objects=objects, runtime={"visual_state_events": events})


@pytest.mark.parametrize("trigger", ["Flip mug", "Confirm"])
def test_the_twin_of_a_held_thing_is_in_the_hand(trigger):
    world = swapped_mug(vanishes_after=trigger, appears_after=trigger)
    do(world, "Grab mug", trigger)
    assert world.held == "twin"
    assert world.thing("twin").distance < 0.7 and "twin" in world.visible()


def test_a_thing_that_appears_in_the_hand_can_be_looked_at_and_put_down():
    world = swapped_mug(vanishes_after="Flip mug", appears_after="Wait")
    do(world, "Grab mug", "Flip mug", "Grab apple", "Put apple counter", "Wait", "LookAt twin")
    assert world.held is None and world.holds("on", "twin", "desk")
