"""Turns the network's scores into parses of a reply, the likeliest first. It knows no scene."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import count

import numpy as np
from threadpoolctl import ThreadpoolController

from egobench.assistant.humans.literal.labels import ACTS, CUES, LINKS, TRAITS
from egobench.assistant.humans.literal.network import Array, Network, Past
from egobench.assistant.humans.literal.tokens import FIRST, NOBODY, THERE

MOST_STEPS, DEEPEST = 24, 4
UNLIKELY = 6.0
"""In log-odds. An option that trails the best by more is never tried."""

OMITTING = 2.0
"""Leaving a word out costs this many times more, or "the green mug" would be any mug there is."""
SECOND_OPINION, SURE = 0.5, 4.0
"""How much the words' own tags count against a parse, and the most that one tag does."""
_ACTS = list(ACTS)
_IS_ABOUT_A_THING = np.array([any(" a" in it for it in forms) for forms in ACTS.values()])
_STANDS_ALONE = np.array([act in forms for act, forms in ACTS.items()])
_NEVER = -1e4
_Decision = tuple[object, ...]
_Taken = tuple[tuple[int, int, int], ...]


@dataclass(frozen=True, eq=False)
class Mention:
    """All that a reply says of one thing. Tokens are counted with the preamble."""

    anchor: int
    words: tuple[int, ...]
    printed: tuple[int, ...]
    traits: frozenset[str]
    links: tuple[tuple[str, "Mention"], ...]


_Steps = tuple[tuple[str, Mention | None, Mention | None], ...]
_NO_THING = Mention(THERE, (), (), frozenset(), ())


@dataclass(frozen=True)
class Parse:
    steps: _Steps
    cost: float
    """How much less likely it is than the network's own choice, in log-odds."""


@cache
def _threads() -> ThreadpoolController:
    return ThreadpoolController()


class Parser:
    def __init__(self, said: tuple[str, ...], context: str, held: str) -> None:
        # At this size, more threads only burn CPU in waiting for each other.
        with _threads().limit(limits=1, user_api="blas"):
            self.network = Network(said, context, held)
        self.cues = frozenset(
            cue for cue, it in zip(CUES, self.network.cues(), strict=True) if it > 0
        )
        self.mention = cache(self.network.mention)
        self._acts: dict[tuple[_Taken, int], tuple[Array, Array]] = {}
        self._roles = self.network.roles().T.clip(-SURE, SURE).tolist()
        self._after: dict[_Taken, tuple[Array, Array, Past]] = {}

    def after(self, taken: _Taken) -> tuple[Array, Array, Past]:
        if taken not in self._after:
            past = self.after(taken[:-1])[2] if taken else self.network.start
            self._after[taken] = self.network.next_thing(past, taken[-1] if taken else (0, 0, 0))
        return self._after[taken]

    def act(self, taken: _Taken, thing: int) -> tuple[Array, Array]:
        if (taken, thing) not in self._acts:
            self._acts[taken, thing] = self.network.act(self.after(taken)[1], thing)
        return self._acts[taken, thing]

    def _disagreement(self, steps: _Steps) -> float:
        """The network also tags each word by itself, which shows up a skipped or invented step."""
        landmarks = [other for step in steps for it in step[1:] if it for _, other in it.links]
        for it in landmarks:
            landmarks += [other for _, other in it.links]
        things = [thing or _NO_THING for _, thing, _ in steps]
        total = 0.0
        targets = [target for _, _, target in steps if target]
        for logits, mentions in zip(self._roles, (things, targets, landmarks), strict=True):
            each = [{it.anchor, *it.words, *it.printed} for it in dict.fromkeys(mentions)]
            covered = set[int]().union(*each)
            total += sum(it for at, it in enumerate(logits) if it > 0 and at not in covered)
            total += sum(max(0.0, -max(logits[at] for at in it)) for it in each)
        return total

    def parses(self) -> Iterator[tuple[Parse, float]]:
        """Each parse, with the least that any later one costs."""
        order, tried = count(), set[frozenset[tuple[_Decision, int]]]()
        waiting: list[tuple[float, int, dict[_Decision, int]]] = [(0.0, next(order), {})]
        while waiting:
            cost, _, forced = heapq.heappop(waiting)
            walk = _Walk(self, forced)
            steps = tuple(walk.steps())
            parse = Parse(steps, cost + SECOND_OPINION * self._disagreement(steps))
            for gap, decision, option in walk.passed_over:
                other = forced | {decision: option}
                if cost + gap < UNLIKELY and (key := frozenset(other.items())) not in tried:
                    tried.add(key)
                    heapq.heappush(waiting, (cost + gap, next(order), other))
            yield parse, waiting[0][0] if waiting else UNLIKELY


parser_of = lru_cache(maxsize=16)(Parser)
"""Forks of an episode hear the same words again."""


class _Walk:
    """One pass through the decisions, taking the best option except where another is `forced`."""

    def __init__(self, parser: Parser, forced: dict[_Decision, int]) -> None:
        self._parser, self._forced, self._network = parser, forced, parser.network
        self._mentions: list[Mention] = []
        self.passed_over: list[tuple[float, _Decision, int]] = []

    def _decide(self, decision: _Decision, logits: Array) -> int:
        if decision in self._forced:
            return self._forced[decision]
        gaps = logits[best := int(logits.argmax())] - logits
        if decision[0] in ("word", "link"):
            gaps[0] *= OMITTING
        others = (it for it in np.flatnonzero(gaps < UNLIKELY).tolist() if it != best)
        self.passed_over += [(float(gaps[it]), decision, it) for it in others]
        return best

    def _point(self, decision: _Decision, logits: Array) -> tuple[int, Mention | None]:
        if (anchor := self._decide(decision, logits)) == NOBODY:
            return anchor, None
        mention = self._mention(anchor, ())
        same = {(decision, it) for it in (*mention.words, *mention.printed)}
        self.passed_over = [it for it in self.passed_over if it[1:] not in same]
        return anchor, mention

    def steps(self) -> Iterator[tuple[str, Mention | None, Mention | None]]:
        taken: _Taken = ()
        while len(taken) <= MOST_STEPS:
            at, thing = self._point(("thing", taken), self._parser.after(taken)[0])
            if at == NOBODY:
                return
            acts, state = self._parser.act(taken, at)
            logits = np.where(_IS_ABOUT_A_THING | (_STANDS_ALONE & (at == THERE)), acts, _NEVER)
            act = _ACTS[number := self._decide(("act", taken, at), logits)]
            thing = None if at == THERE and _STANDS_ALONE[number] else thing
            to, target, needs = NOBODY, None, [it.endswith(" b") for it in ACTS[act]]
            if thing and any(needs):
                logits = self._network.target(state, at, number)
                logits[[at, *[NOBODY] * all(needs)]] = _NEVER
                to, target = self._point(("target", taken, at, number), logits)
            yield act, thing, target
            taken += ((at, number, to),)

    def _members(self, anchor: int) -> dict[int, int]:
        """The tokens that describe it: 1 for a word, and 2 for print."""
        if anchor < FIRST:
            return {}
        parts = self._parser.mention(anchor)[0]
        own, other = parts[:, 1:3].max(1), np.maximum(parts[:, 0], parts[:, 3:].max(1))
        near = np.flatnonzero(other - own < UNLIKELY).tolist()
        likely = {anchor, *(it for it in near if it >= FIRST)}
        return {
            at: 1 + int(parts[at, 2] > parts[at, 1])
            for at in sorted(likely)
            if at == anchor or self._decide(("word", anchor, at), np.array([other[at], own[at]]))
        }

    def _mention(self, anchor: int, above: tuple[int, ...]) -> Mention:
        if same := next((it for it in self._mentions if it.anchor == anchor), None):
            return same
        members = self._members(anchor)
        for it in self._mentions:
            if it.anchor in members and anchor in (*it.words, *it.printed):
                return it
        scores = dict(zip(TRAITS, self._parser.mention(anchor)[1].tolist(), strict=True))
        # That a scene has several is no reason to hear "all", nor that it has one to hear no doubt.
        is_all = scores["all"] > 0 and self._decide(("all", anchor), np.array([0, scores["all"]]))
        traits = frozenset(["all"] * is_all + ["vague"] * (scores["vague"] > 0))
        words, printed = (tuple(at for at in members if members[at] == it) for it in (1, 2))
        links = tuple(self._links(anchor, {NOBODY, anchor, *members, *above}, above))
        self._mentions.append(mention := Mention(anchor, words, printed, traits, links))
        return mention

    def _links(
        self, anchor: int, covered: set[int], above: tuple[int, ...]
    ) -> Iterator[tuple[str, Mention]]:
        parts = self._parser.mention(anchor)[0]
        leads = parts[:, 3:] - parts[:, :3].max(1, keepdims=True)
        best = leads.max(1)
        for at in np.argsort(-best, kind="stable")[: (best > -UNLIKELY).sum()].tolist():
            if at in covered or len(above) == DEEPEST:
                continue
            if link := self._decide(("link", anchor, at), np.append(0, leads[at])):
                other = self._mention(at, (*above, anchor))
                covered |= {at, *other.words, *other.printed}
                yield LINKS[link - 1], other
            else:
                covered |= {at - 1, at, at + 1}
