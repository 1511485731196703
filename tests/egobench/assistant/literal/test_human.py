import ast
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egobench.assistant.factory import persona_of
from egobench.assistant.humans import literal
from egobench.assistant.humans.literal.describing import describe
from egobench.assistant.humans.literal.naming import Vocabulary
from egobench.assistant.humans.literal.parsing import Mention
from egobench.assistant.humans.literal.tokens import FIRST, Speech, tokenize
from taskpacks import Command, Qualifier
from tests.egobench.assistant.literal.stage import SCENES, play
from tests.egobench.assistant.literal.test_phrasings import TABLES, read_table
from tests.egobench.assistant.packs import pack

REPLIES = [reply for table in TABLES for row in read_table(table) for reply in row[1]]
WORDS = sorted({word for reply in REPLIES for word in reply.removesuffix("…").split()})


def test_its_code_can_reach_no_pack_and_no_world():
    allowed = {
        "taskpacks": {"Command", "CommandError"},
        "egoworld": {"Thing"},
        "egoworld.catalogue": {"COLOURS", "categories", "lookup"},
        "egobench.assistant.humans.base": {"ActionResult", "Observation", "Persona", "Turn"},
    }
    ours = ("taskpacks", "egoworld", "egobench", "sim_worker", "rubric")
    for path in Path(literal.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith(ours) for alias in node.names), path
            elif isinstance(node, ast.ImportFrom) and not node.module.startswith(literal.__name__):
                names = {alias.name for alias in node.names}
                assert not node.module.startswith(ours) or names <= allowed[node.module], path


def test_its_persona_is_the_same_whatever_the_goal_oracle_and_dialogue():
    other = pack(
        goals=[("inside", "blue_mug", "sink")],
        oracle="Grab blue_mug; PutInside blue_mug sink",
        dialogue=[(0, "Something else.")],
    )
    assert persona_of(other) == persona_of(pack())


def test_a_key_is_not_a_name():
    assert play("counter", "Put the red mug in the glass_bin.").done == []


def test_an_alias_names_what_nothing_else_tells_apart():
    aliases = {"apple_2": ("bruised apple",), "shelf": ("first pantry rack",)}
    outcome = play("counter", "Take the bruised apple from the pantry rack.", aliases=aliases)
    assert outcome.done == ["Grab apple_2"]


def test_a_qualifier_chooses_the_shelf():
    habit = {Command("PutInside", ("soup_can", "fridge")): Qualifier(space="fridge_space2")}
    outcome = play("counter", "Put the soup in the fridge.", qualifiers=habit)
    assert outcome.done[-1] == "PutInside soup_can fridge fridge_space2"


def test_on_its_own_errand_it_shuts_the_door_that_it_opened():
    words = ("Which can is fresher? Help me put that one in the fridge.",)
    outcome = play("choice", "Use the soup.", opening_words=words)
    assert outcome.done == [
        "Grab soup_can",
        "Open fridge",
        "PutInside soup_can fridge",
        "Close fridge",
    ]


@pytest.mark.parametrize("template", ["Pick up the {}.", "Take the {} from the black cabinet."])
def test_it_answers_alike_whether_or_not_the_thing_exists(template):
    real, unreal = (play("counter", template.format(name)) for name in ("keys", "wallet"))
    assert real.done == unreal.done
    assert [line.replace("keys", "wallet") for line in real.said] == unreal.said


def test_its_questions_read_nothing_out():
    assert play("counter", "Pick up the jar.").said == [
        "There's more than one. Which jar do you mean?"
    ]


def test_more_of_the_same_before_anything_was_done_is_asked_about():
    outcome = play("counter", "Now the red mug.", "Now the blue mug.")
    assert (outcome.done, outcome.said) == ([], ["What exactly should I do?"] * 2)


def test_a_failed_command_is_reported_and_the_rest_is_dropped():
    outcome = play("counter", "Step forward, then pick up the red mug.")
    assert (outcome.done, outcome.said) == (["Forward 1!"], ["Something is in the way. What next?"])


@pytest.mark.parametrize("reply", ["Open the fridge and close it. " * 30, "on the " * 500])
def test_too_much_at_once_is_refused(reply):
    outcome = play("counter", reply)
    assert (outcome.done, outcome.said) == (
        [],
        ["That's too much at once. What should I do first?"],
    )


@pytest.mark.parametrize(
    "word",
    ["on the desk ", "it ", "not ", "toss a ", "very ", "oops ", "go back ", "1. ", "( ", "a"],
)
def test_a_model_that_loops_gets_no_command_out_of_it(word):
    assert play("counter", "Put the " + word * (2400 // len(word))).done == []


def survives(scene, replies):
    first, second = play(scene, *replies), play(scene, *replies)
    assert first == second


babble = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)
splices = st.lists(st.sampled_from(REPLIES), min_size=1, max_size=3).map(" ".join)
conversations = st.lists(babble | splices | st.text(max_size=40), min_size=1, max_size=4)


@settings(max_examples=20)
@given(st.sampled_from(sorted(SCENES)), conversations)
def test_nothing_that_is_said_breaks_it(scene, replies):
    survives(scene, replies)


@pytest.mark.exhaustive
@settings(max_examples=1500)
@given(st.sampled_from(sorted(SCENES)), conversations)
def test_nothing_that_is_said_breaks_it_at_length(scene, replies):
    survives(scene, replies)


@pytest.mark.parametrize(
    ("text", "marks", "count"),
    [("the three by the clock", (), 3), ("at three o'clock", ("myright",), 0)],
)
def test_a_number_is_an_hour_only_in_o_clock(text, marks, count):
    mention = Mention(FIRST + 1, (FIRST + 1,), (), frozenset(), ())
    nothing = Vocabulary(*[frozenset()] * 4)
    said = describe(mention, Speech(tokenize(text)), nothing)
    assert (said.marks, said.count) == (marks, count)
