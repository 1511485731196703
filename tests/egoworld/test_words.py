import pytest

from egoworld.words import describe, narrate
from taskpacks import ACTION_FAMILIES, Command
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
