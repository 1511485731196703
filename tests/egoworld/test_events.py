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
