"""Lines of the corpus as tokens with labels, and as the arrays that the network is trained on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

import numpy as np

from egobench.assistant.humans.literal import tokens
from egobench.assistant.humans.literal.labels import ACTS, CUES, PARTS, ROLES, TRAITS
from egobench.assistant.humans.literal.lexicon import (
    COLOUR_WORDS,
    MARKS,
    NUMBERS,
    ORDINALS,
    PADDING,
)
from egobench.assistant.humans.literal.network import Array
from training.notation import Line

IGNORED = -100
_ACTS, _PARTS = ({label: n for n, label in enumerate(it)} for it in (ACTS, PARTS))
_UNSAID = {"": [tokens.NOBODY], "it": [tokens.IT], "there": [tokens.THERE]}
_NEEDS_THE_HAND = ("put on", "put in", "put to", "put near", "put for")
_POSITIONS = {
    *MARKS,
    *NUMBERS,
    *ORDINALS,
    *PADDING,
    *COLOUR_WORDS,
    "other",
    "next",
    "remaining",
} - {"orange"}
_BEFORE_A_NAME = {"the", "that", "this", "same", "to", "on", "in", "from", "into", "onto"}
_NARROWING = {
    "on",
    "in",
    "by",
    "near",
    "at",
    "from",
    "marked",
    "beside",
    "next",
    "with",
    "that",
    "you",
}
Triple = tuple[str, str, str]


class Token(NamedTuple):
    text: str
    things: tuple[str, ...] = ()
    is_print: bool = False


@dataclass(frozen=True)
class Example:
    said: tuple[Token, ...]
    context: str = "reply"
    held: str = ""
    steps: tuple[Triple, ...] = ()
    facts: tuple[Triple, ...] = ()
    traits: frozenset[tuple[str, str]] = frozenset()
    cues: frozenset[str] = frozenset()


def example_of(line: Line) -> Example:
    """Writers differ over what makes no difference, so that is made uniform here."""
    texts = [tokens.tidy(span.text) for span in line.spans]
    owners = [span for span, text in zip(line.spans, texts, strict=True) for _ in text]
    said = [
        Token(text, tuple(owners[at].letters), owners[at].is_print)
        for at, text in tokens.find("".join(texts))
    ]
    for at, token in enumerate(said):
        others = (it for it in said if it is not token and it.things == token.things)
        if token.things and _is_idle(said, at) and any(it.text[0].isalnum() for it in others):
            said[at] = Token(token.text)
    if lost := {*"".join(it.letters for it in line.spans)} - {"".join(it.things) for it in said}:
        raise ValueError(f"no whole word of its own for {min(lost)}: {line.text}")
    _mark_repeats(said)
    steps = [
        step
        for step, (act, thing, target) in pairwise([*line.steps, ("", "", "")])
        if not (step[0] in ("take", "hold") and step[1] == thing and act in _NEEDS_THE_HAND)
        and not (step[:2] == ("take", target) and act in ("cut", "stir", "wipe", "fill"))
        and step != (act, thing, target)
    ]
    context = next(iter(line.flags), "reply")
    traits, cues = frozenset(line.traits), frozenset(line.cues)
    return Example((*said,), context, line.held, (*steps,), (*line.facts,), traits, cues)


def _is_idle(said: Sequence[Token], at: int) -> bool:
    word, before = said[at].text.lower(), said[at - 1].text.lower()
    if not word[0].isalnum() or said[at].is_print:
        return not word[0].isalnum()
    if word in ("one", "ones"):
        return before not in ("number", "but", "position") and said[at].text.isalpha()
    return word in tokens.GLUE or (word == "hand" and before in ("left", "right"))


def _mark_repeats(said: list[Token]) -> None:
    """Writers mark a name once. Said again, it is the same thing, if only one is so called."""
    words = [it.text.lower() for it in said]
    names = defaultdict(set)
    for at in (at for at in range(len(said)) if _is_a_noun(said, at)):
        for start in range(at, max(at - 3, -1), -1):
            if not said[start].things:
                break
            names[(*words[start : at + 1],)].add(said[at].things)
    for start, length in product(range(1, len(said)), (3, 2, 1)):
        end = start + length
        things = next(iter(meant)) if len(meant := names.get((*words[start:end],), ())) == 1 else ()
        is_free = end <= len(said) and not any(it.things for it in said[start : end + 1])
        is_bare = words[start - 1] in _BEFORE_A_NAME and not {*words[end : end + 1]} & _NARROWING
        if (
            len(things) == 1
            and is_free
            and is_bare
            and any(it.things == things for it in said[:start])
        ):
            said[start:end] = [Token(it.text, things) for it in said[start:end]]


def _ends_a_phrase(said: Sequence[Token], at: int) -> bool:
    after = said[at + 1] if at + 1 < len(said) else Token("")
    return bool(said[at].things) and (after.things, after.is_print) != said[at][1:]


def _is_a_noun(said: Sequence[Token], at: int) -> bool:
    word = said[at].text.lower()
    return _ends_a_phrase(said, at) and not (
        said[at].is_print or word in _POSITIONS or word.isdecimal()
    )


def own_tokens(example: Example) -> dict[str, list[int]]:
    """Where the network is to point for each thing: the last word of any phrase for it."""
    said, options = example.said, defaultdict(list)
    for at, token in enumerate(said):
        if len(token.things) == 1:
            is_last = _ends_a_phrase(said, at)
            stands_alone = (
                "one" in (it.text for it in said[at + 1 : at + 3]) or token.text in ORDINALS
            )
            rank = 2 if is_last and (stands_alone or _is_a_noun(said, at)) else is_last
            options[token.things[0]].append((rank, at + tokens.FIRST))
    return _UNSAID | {
        thing: [at for rank, at in each if rank == max(each)[0]] for thing, each in options.items()
    }


class Batcher:
    def __init__(self, vocabulary: Mapping[str, int], rng: Random) -> None:
        self._vocabulary, self._rng = vocabulary, rng
        self._features: dict[str, tuple[int, ...]] = {}

    def __call__(self, examples: Sequence[Example], length: int) -> dict[str, Array]:
        owns = [own_tokens(it) for it in examples]
        count, things = len(examples), max(map(len, owns)) - 1
        steps = max(len(it.steps) for it in examples) + 1
        batch = {
            "features": np.zeros((count, length, 5), np.int64),
            "sentence": np.zeros((count, length), np.int64),
            "spelling": np.full((count, length), -1),
            "padding": np.ones((count, length), bool),
            "steps": np.zeros((count, steps + 1, 3), np.int64),
            "anchors": np.zeros((count, things), np.int64),
            "thing": np.zeros((count, steps, length), bool),
            "target": np.zeros((count, steps, length), bool),
            "act": np.full((count, steps), IGNORED),
            "parts": np.full((count, things, length), IGNORED, np.int8),
            "traits": np.full((count, things, len(TRAITS)), IGNORED, np.int8),
            "roles": np.full((count, length, len(ROLES)), IGNORED, np.int8),
            "cues": np.array([[cue in it.cues for cue in CUES] for it in examples], np.int8),
        }
        for n, (example, own) in enumerate(zip(examples, owns, strict=True)):
            row = {name: it[n] for name, it in batch.items()}
            self._fill_input(row, example)
            self._fill_steps(row, example, own)
            self._fill_things(row, example, own)
        return batch

    def _fill_input(self, row: dict[str, Array], example: Example) -> None:
        texts, known = [it.text for it in example.said], self._features
        known |= {it: tokens.features(it, self._vocabulary) for it in texts if it not in known}
        rows = tokens.preamble(example.context, example.held, self._vocabulary)
        rows += [known[it] for it in texts]
        row["features"][: len(rows)], row["padding"][: len(rows)] = rows, False
        row["sentence"][: len(rows)] = tokens.sentences(texts)
        row["spelling"][: len(rows)] = tokens.spellings(texts)

    def _fill_steps(
        self, row: dict[str, Array], example: Example, own: dict[str, list[int]]
    ) -> None:
        choice = self._rng.choice
        uses = [it for _, *both in example.steps for it in both]

        def places(at: int) -> list[int]:
            """What is named anew for each step is pointed at in turn, so that none is skipped."""
            each, turn = own[uses[at]], uses[:at].count(uses[at])
            return [each[turn]] if len(each) == uses.count(uses[at]) else each

        for n, (act, thing, _) in enumerate(example.steps):
            things, targets = places(2 * n) if thing else own["there"], places(2 * n + 1)
            row["steps"][n + 1] = choice(things), _ACTS[act], choice(targets)
            row["thing"][n, things], row["act"][n] = True, _ACTS[act]
            row["target"][n, targets] = any(it[-2:] == " b" for it in ACTS[act])
        acted_on = [it or "there" for it in uses[::2]]
        landmarks = [other for _, _, other in example.facts]
        roles = row["roles"][: tokens.FIRST + len(example.said)]
        roles[:] = 0
        for role, names in enumerate((acted_on, uses[1::2], landmarks)):
            roles[[at for it in names for at in own[it]], role] = 1
        roles[tokens.NOBODY] = 0
        row["thing"][len(example.steps), tokens.NOBODY] = True

    def _fill_things(
        self, row: dict[str, Array], example: Example, own: dict[str, list[int]]
    ) -> None:
        used = {it for step in example.steps for it in step[1:]} | {it[2] for it in example.facts}
        places = {thing: n for n, thing in enumerate(it for it in own if it and it in used)}
        parts = row["parts"]
        parts[: len(places), : tokens.FIRST + len(example.said)] = 0
        for thing, n in places.items():
            row["anchors"][n] = self._rng.choice(own[thing])
            row["traits"][n] = [(thing, it) in example.traits for it in TRAITS]
        for thing, link, other in example.facts[::-1]:
            parts[places[thing], own[other]] = _PARTS[link]
        for at, token in enumerate(example.said, tokens.FIRST):
            for thing in token.things:
                parts[places[thing], at] = _PARTS["print" if token.is_print else "word"]
