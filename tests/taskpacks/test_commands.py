from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from taskpacks import ACTION_FAMILIES, Command, CommandError, parse_command, parse_commands

from_row = TypeAdapter(Command).validate_python


@st.composite
def commands(draw):
    family = draw(st.sampled_from(list(ACTION_FAMILIES.values())))
    verb = draw(st.sampled_from(family.verbs))
    count = draw(st.sampled_from(family.arities))
    args = [draw(st.text("abZ_1 ,(é", min_size=1).filter(str.strip)) for _ in range(count)]
    args[4:] = ["orientation_error_deg"] * (count > 4)
    indices = [draw(st.integers(0, 9)) for _ in args]
    scalar = spot = None
    if family.name in ("forward", "turn", "wait") and verb != "TurnAround":
        scalar = draw(st.none() | st.sampled_from(["1", "2.5", "+.5"]))
    if family.name in ("place", "place_inside", "fall_to_floor"):
        spot = draw(st.none() | st.tuples(st.floats(-1, 1), st.floats(0, 1)))
    return Command(verb, tuple(args), tuple(indices), scalar, spot)


@settings(max_examples=200)
@given(commands())
def test_a_command_survives_both_of_its_forms(command):
    assert parse_command(str(command)) == command
    assert from_row(command.to_row()) == command


@given(st.lists(commands(), max_size=4), st.sampled_from([", ", "\n", "\r\n"]))
def test_a_program_splits_only_between_commands(program, separator):
    assert parse_commands(separator.join(map(str, program))) == tuple(program)


@settings(max_examples=200)
@given(commands(), st.integers(0, 60), st.integers(0, 3), st.text("[]<>()@:=, .-9em\n\0٣"))
def test_a_mistyped_command_parses_or_gets_a_command_error(command, at, cut, typed):
    text = str(command)
    with suppress(CommandError):
        parsed = parse_command(text[:at] + typed + text[at + cut :])
        assert parse_command(str(parsed)) == parsed


def test_there_are_36_families():
    assert len(ACTION_FAMILIES) == 36


def test_case_spaces_and_underscores_do_not_matter():
    command = parse_command("  [look_AT]<Red Mug>(1) ")
    assert (command.family, str(command)) == ("look_at", "[LookAt] <red_mug> (1)")


def test_aliases_share_a_family_but_stay_distinct():
    put, back = parse_commands("[Put] <a> (1) <b> (1), [PutBack] <a> (1) <b> (1)")
    assert put.family == back.family == "place"
    assert put != back


def test_a_space_may_have_either_index():
    texts = (f"[PutInside] <a> (1) <box> (1) <box_space2> ({index})" for index in (0, 1))
    zero, one = map(parse_command, texts)
    assert zero == one == from_row({"verb": "PutInside", "args": ["a", "box", "box_space2"]})
    assert (one.keys, one.space) == (("a", "box"), "box_space2")


def test_connectors_default_to_index_0_and_name_no_thing():
    command = from_row({"verb": "Attach", "args": ["leg", "pegM", "top", "pegF"]})
    assert (command.indices, command.keys) == ((1, 0, 1, 0), ("leg", "top"))


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("[Forward]", 0.6),
        ("[Forward] 3", 1.8),
        ("[Forward] 1.5M", 1.5),
        ("[Walk_Forward] <m> (2)", 2),
        ("[TurnLeft]", 90),
        ("[TurnRight] 45 deg", 45),
        ("[TurnAround]", 180),
        ("[Wait]", 3),
        ("[Wait] <seconds> (30)", 30),
    ],
)
def test_amounts_come_in_metres_degrees_and_seconds(text, amount):
    assert parse_command(text).amount == pytest.approx(amount)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("walk to the table", "is not a command"),
        ("[Put_Inside] <a> (1) <b> (1)", "did you mean [PutInside]?"),
        ("[Grab] <mug>", "write each argument as <key> (1)"),
        ("[Put] <mug> (1)", "takes <object> (1) <surface> (1)"),
        ("[Grab] <mug> (1) now", "cannot be followed by 'now'"),
        ("[Grab] <mug> (1) @place_spot=0:0", "takes no place_spot"),
        ("[Put] <a> (1) <b> (1) @place_spot=0:-0.1", "v from 0 to 1"),
        ("[Put] <a> (1) <b> (1) @place_spot=left", "two numbers"),
        ("[Forward] 21m", "up to 20 m"),
        ("[Forward] 90 deg", "up to 20 m"),
        ("[Forward] <mug> (1)", "up to 20 m"),
        ("[TurnLeft] 0", "above 0"),
        ("[TurnAround] 90", "cannot be followed"),
        ("[Wait] 601", "0.1 to 600"),
        ("[Attach] <a> (1) <p> (0) <b> (1) <q> (0) <tilt> (5)", "orientation_error_deg"),
        (f"[Grab] <{'a' * 1000}> (1)", "at most 1000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_command_says_what_is_wrong(text, message):
    with pytest.raises(CommandError) as error:
        parse_command(text)
    assert message in str(error.value)
