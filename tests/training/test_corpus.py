from random import Random

import pytest

from egobench.assistant.humans.literal.labels import ACTS, PARTS
from egobench.assistant.humans.literal.tokens import FIRST, SPECIAL, words_of
from tests.egobench.assistant.corpus import cases
from training import notation
from training.augmenting import Augmenter
from training.examples import Batcher, example_of, own_tokens


@pytest.fixture(scope="module")
def lines():
    return [it for path in sorted(notation.CORPUS.glob("*.txt")) for it in notation.read(path)]


@pytest.mark.parametrize("split", ["validation", "held_out"])
def test_nothing_that_is_set_aside_is_trained_on(split, lines):
    """Writers who never met may share a short reply, such as "The one on the left."."""
    trained = {it.text for it in lines}
    sheets = (cases.load(path)[0] for path in cases.sheets_in(cases.ROOT / split))
    replies = [case.reply for it in sheets for dialogue in it.dialogues for case in dialogue.cases]
    shared = sum(it in trained and len(words_of(it)) > 20 for it in replies)
    assert (len(replies) > 2000, shared) == (True, 0)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("Take the {a mug}. => take a", "write CONTEXT"),
        ("busy | Take the {a mug}. => take a", "no such context"),
        ("- | Take the {a mug}. => juggle a", "no such statement"),
        ("- | Put the {a mug} on it. => put a on", "no such statement"),
        ("- | Take the {a mug. => take it", "malformed"),
        ("- | Take the {a mug} from the {b desk}. => take a", "no step leads to b"),
        ("- | Take the {a mug}. => take a; a at b", "not marked: b"),
        ("- | Take the {a red} {ab mugs}. => take a; take b", "no word of its own for b"),
        ("- | Take the {a mug} on the {b desk}. => take a; a at b; b with a", "way of itself"),
    ],
)
def test_a_faulty_line_is_refused_with_its_place_and_cause(line, problem, tmp_path):
    (path := tmp_path / "writer.txt").write_text(f"# voice: plain\n{line}\n")
    with pytest.raises(ValueError, match=f"writer.txt, line 2: .*{problem}"):
        notation.read(path)


def test_a_mark_that_splits_a_word_is_refused():
    with pytest.raises(ValueError, match="no whole word of its own for b"):
        example_of(notation.parse("- | Put the {a mug} on the work{b top}. => put a on b"))


def test_every_line_can_be_trained_on(lines):
    assert all(example_of(it).said for it in lines)


def test_a_line_becomes_the_labels_that_it_states():
    example = example_of(
        notation.parse(
            "- | Take the {a second jar} on the {b desk}, and put it back on the desk."
            " => take a; put a on b; a at b"
        )
    )
    row = Batcher({it: n for n, it in enumerate(SPECIAL)}, Random(0))([example], 24)
    words = [""] * FIRST + [it.text for it in example.said]
    jar = [*row["anchors"][0]].index(words.index("jar"))
    parts = [(it, PARTS[n]) for it, n in zip(words, row["parts"][0, jar], strict=False) if n]
    assert parts == [("second", "word"), ("jar", "word"), ("desk", "at"), ("desk", "at")]
    assert [[*ACTS][it] for it in row["act"][0] if it >= 0] == ["put on"]
    assert [words[at] for at in row["target"][0, 0].nonzero()[0]] == ["desk", "desk"]
    roles = [[words[at] for at in (it == 1).nonzero()[0]] for it in row["roles"][0].T]
    assert roles == [["jar"], ["desk", "desk"], ["desk", "desk"]]


def test_a_thing_that_each_step_names_anew_is_pointed_at_in_turn():
    line = (
        "- | Open the {a oven}. Put it in the oven. Close the oven. => open a; put it in a; close a"
    )
    example = example_of(notation.parse(line))
    row = Batcher({it: n for n, it in enumerate(SPECIAL)}, Random(0))([example], 24)
    ovens = [[at] for at, it in enumerate(example.said, FIRST) if it.text == "oven"]
    pointed = (row["thing"][0, 0], row["target"][0, 1], row["thing"][0, 2])
    assert [it.nonzero()[0].tolist() for it in pointed] == ovens


def test_every_variant_keeps_words_for_all_the_things_in_its_plan(lines):
    augment, rng = Augmenter([example_of(it) for it in lines[::40]]), Random(0)
    for _ in range(2000):
        example = augment(rng)
        planned = {it for step in example.steps for it in step[1:]}
        planned |= {it for fact in example.facts for it in fact[::2]}
        assert planned | {"", "it", "there"} == own_tokens(example).keys()
