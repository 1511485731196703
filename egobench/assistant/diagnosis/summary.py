"""Sums an event chain up as a diagnosis."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import fmean
from typing import Literal

from egobench.assistant.diagnosis.chain import FULL_PATIENCE, Chain, Link
from egobench.assistant.diagnosis.results import (
    LEVELS,
    Diagnosis,
    Error,
    Outcome,
    Stretch,
    Turn,
    composite,
)

SHORTEST_STRETCH = 4


def first_error(chain: Chain) -> Error | None:
    return next((link.error for link in chain.links if link.error), None)


def summarise(
    chain: Chain,
    basis: Literal["world", "trace"],
    *,
    better_reply: str | None = None,
    lost_at: int | None = None,
    missing: Sequence[str] = (),
) -> Diagnosis:
    turns = tuple(_turn(link, lost_at) for link in chain.links)
    grades = {it: [turn.levels[it].grade for turn in turns if it in turn.levels] for it in LEVELS}
    levels = {level: fmean(own) if own else None for level, own in grades.items()}
    error = first_error(chain)
    return Diagnosis(
        basis=basis,
        levels=levels,
        score=composite(levels),
        to_go=chain.to_go_at_start,
        turns=turns,
        first_error=error and error.model_copy(update={"better_reply": better_reply}),
        lost_at_tick=lost_at,
        stretches=tuple(_stretches(chain.links)),
        patience_out_at_tick=next((link.tick for link in chain.links if not link.patience), None),
        missing=tuple(missing),
    )


def _turn(link: Link, lost_at: int | None) -> Turn:
    grades = link.grades()
    outcome: Outcome = "maintain"
    if link.tick == lost_at:
        outcome = "collapse"
    elif link.error:
        outcome = "degrade"
    elif link.advances or link.advanced_now:
        outcome = "advance"
    return Turn(
        tick=link.tick,
        step=link.reply.step,
        outcome=outcome,
        actions=tuple(action.step for action in link.actions),
        levels=grades,
        score=composite({level: it.grade for level, it in grades.items()}),
        error=link.error.kind if link.error else None,
        to_go=link.to_go,
        unseen_facts=link.unseen_facts,
        wearer=link.wearer,
        patience=round(link.patience / FULL_PATIENCE, 3),
    )


def _stretches(links: Sequence[Link]) -> Iterator[Stretch]:
    def goes_nowhere(link: Link) -> bool:
        return link.aimless and not (link.advances or link.harms)

    for is_stretch, run in groupby(links, goes_nowhere):
        ticks = [link.tick for link in run]
        if is_stretch and len(ticks) >= SHORTEST_STRETCH:
            yield Stretch(first_tick=ticks[0], last_tick=ticks[-1])
