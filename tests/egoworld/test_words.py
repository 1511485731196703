import json

import pytest

from egoworld.statements import state_forbidden, state_goals
from egoworld.words import describe, narrate
from taskpacks import ACTION_FAMILIES, Command, parse_taskpack
from tests.egoworld.packs import command, do, flat, flat_fields, pack, piece


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("PutInside mug fridge fridge_space2", "Put the red mug in the fridge"),
        ("Wipe counter sponge", "Wipe the counter with the sponge"),
        ("Wipe sponge counter", "Wipe the counter with the sponge"),
        ("Pour mug milk", "Pour the carton of milk into the red mug"),
        ("LookAt note", "Look at the sheet of paper marked SHOPPING"),
        ("[TurnLeft] 45", "Turn left 45°"),
        ("Walk private_office_0", "Walk to the private office"),
    ],
)
def test_a_command_reads_as_a_sentence(text, sentence):
    assert narrate(pack(**flat_fields()), command(text)) == sentence


def test_every_family_has_words_even_without_a_pack():
    for family in ACTION_FAMILIES.values():
        sentence = narrate(None, Command(family.verbs[0], ("some_thing",) * len(family.arguments)))
        assert "_" not in sentence


def test_namesakes_are_told_apart_by_room():
    task = pack(fixtures={"a": piece("desk"), "b": piece("desk", "bedroom_0")})
    assert describe(task, "b") == "desk in the bedroom"


def test_a_wearer_knows_where_a_thing_is_and_what_it_is_called():
    world = flat()
    milk = world.thing("milk")
    assert (milk.inside, milk.on, milk.hidden, milk.room_name) == ("fridge", None, True, "kitchen")
    assert {"milk", "carton"} <= set(milk.names)
    do(world, "Grab milk", "Walk desk")
    milk = world.thing("milk")
    assert (milk.held, milk.hidden, milk.room) == (True, False, "private_office_0")
    assert (world.thing("fridge").is_open, world.thing("desk").is_open) == (True, None)
    assert world.thing("note").print == ("SHOPPING",)
    do(world, "TurnLeft")
    assert world.thing("desk").bearing == pytest.approx(90, abs=20)


def boxes(*rows):
    """Green boxes, each given as its place and what it says under CONTAINS."""
    objects = {
        f"box_{n}": {"cat": "box", "tint": "green", "place": at} for n, (at, _) in enumerate(rows)
    }
    labels = {
        key: {
            "kind": "short_string",
            "content": {"text": "CONTAINS", "lines": ["WHEAT", line]},
            "mount": {"on": key, "surface": "item_decal"},
        }
        for key, (_, line) in zip(objects, rows, strict=True)
    }
    return pack(
        fixtures={"desk": piece("desk"), "shelf": piece("shelf")}, objects=objects, labels=labels
    )


def test_look_alikes_are_told_apart_by_print_then_by_place_then_by_number():
    task = boxes(("on:desk", "NUTS"), ("on:shelf", "EGG"), ("on:desk", "EGG"), ("on:desk", "EGG"))
    assert [
        describe(task, key).removeprefix("green box marked ") for key in task.world.objects
    ] == [
        "CONTAINS / NUTS",
        "CONTAINS / EGG from the shelf",
        "CONTAINS / EGG no. 2",
        "CONTAINS / EGG no. 3",
    ]


def test_each_rule_of_a_goal_says_what_it_is_about():
    negatives = [
        {"kind": "not_inside", "objs": [key], "containers": ["fridge"]} for key in ("mug", "sponge")
    ]
    document = pack(**flat_fields()).document()
    document["executable_spec"]["goal"]["negatives"] = negatives
    task = parse_taskpack(json.dumps(document).encode(), source="")

    assert state_goals(task)[-2:] == [
        "Kept out of the fridge: the red mug",
        "Kept out of the fridge: the sponge",
    ]
    assert state_forbidden(task, command("Grab mug")) == "Must not pick up the red mug"
