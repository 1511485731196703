"""What a ranked run's native totals show while reviews are blind.

A total gives single results away if they are all alike, or if it moves by a few of them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from egobench.tracks import Track
from webapp.runs.summary import TaskResult, Totals

ENOUGH_REPLAYS = 10
"""A total may move by so many results at once. Fewer wait for their reviews."""


@dataclass(frozen=True)
class SlotState:
    slot: int
    category: str
    cluster: str
    scores: Mapping[str, float]
    """Native. Empty without a result."""
    is_void: bool
    is_blind: bool
    """It awaits its review, or will."""


@dataclass(frozen=True)
class Disclosure:
    was_public: bool = False
    """Its totals have been public, so anybody may have a copy to subtract from later ones."""
    is_pooled: bool = False
    """Only the overall figure is shown. With the other categories, it would give the one hidden."""
    stand_ins: dict[int, dict[str, float]] = field(default_factory=dict)
    """By slot, the scores that public totals count in place of a replay's. Empty for a void."""
    withheld_replays: int = 0
    totals: Totals | None = None
    """With the stand-ins, where there is any in use."""

    def shown(self, actual: Totals) -> Totals:
        totals = self.totals or actual
        return Totals(totals.overall) if self.is_pooled else totals

    def keeping(self, slot: int, scores: Mapping[str, float]) -> "Disclosure":
        """For a result that is about to be discarded, since a total's fall would tell of it."""
        if not self.was_public:
            return self
        return replace(self, stand_ins={slot: dict(scores)} | self.stand_ins)


def disclose(
    before: Disclosure, slots: Sequence[SlotState], track: Track, *, is_whole: bool, is_public: bool
) -> Disclosure:
    """After any change to a standard run. It `is_whole` if every slot has a result or is void."""
    results = _results([slot for slot in slots if slot.scores], track)
    # A run that passes or fails everything can't be ranked without saying so.
    is_mixed = not _are_alike(results)
    blind = {slot.category for slot in slots if slot.is_blind}
    if not before.was_public:
        # Until the end, any category may turn out to be the one that the others would give away.
        before = Disclosure(
            was_public=is_whole and is_public and bool(results),
            is_pooled=not is_whole or (is_mixed and _has_alike_category(results)),
        )
    is_pooled = before.is_pooled and bool(blind)
    if not before.was_public:
        return Disclosure(is_pooled=is_pooled)

    stand_ins: dict[int, dict[str, float]] = {slot.slot: {} for slot in slots if slot.is_void}
    for slot in slots:
        if slot.slot in before.stand_ins and (is_pooled or slot.category in blind):
            stand_ins[slot.slot] = before.stand_ins[slot.slot]
    replays = [slot for slot in slots if slot.scores and stand_ins.get(slot.slot) == {}]
    unreviewed = _results([slot for slot in replays if slot.is_blind], track)
    are_enough = is_whole and len(unreviewed) >= ENOUGH_REPLAYS
    is_pooled |= are_enough and is_mixed and _has_alike_category(unreviewed)
    if not unreviewed or (are_enough and not (is_mixed and _are_alike(unreviewed))):
        for slot in replays:
            del stand_ins[slot.slot]

    counted = [replace(slot, scores=stand_ins.get(slot.slot, slot.scores)) for slot in slots]
    withheld = sum(bool(it.scores or stand_ins[it.slot]) for it in slots if it.slot in stand_ins)
    totals = Totals.of(_results(counted, track), track.metrics) if withheld else None
    return Disclosure(True, is_pooled, stand_ins, withheld, totals)


def _results(slots: Sequence[SlotState], track: Track) -> list[TaskResult]:
    return [TaskResult.of(track, slot.category, slot.cluster, slot.scores) for slot in slots]


def _are_alike(results: Sequence[TaskResult]) -> bool:
    return len({result.passed for result in results}) == 1


def _has_alike_category(results: Sequence[TaskResult]) -> bool:
    by_category = defaultdict(list)
    for result in results:
        by_category[result.category].append(result)
    return any(map(_are_alike, by_category.values()))
