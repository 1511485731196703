"""The native score: goals, negatives, counts and trace outcomes, against a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from egoworld.arrangement import Arrangement
from egoworld.predicates import holds
from egoworld.traces import trace_holds
from taskpacks import AllPlaced, Capacity, Command, Negative, NotInside, TaskPack


@dataclass(frozen=True)
class ScoreRow:
    kind: Literal["goal", "negative", "aggregate", "trace"]
    pred: str
    subject: str
    """For a row that is not about one thing, its label."""
    target: str
    ok: bool
    progress: float
    prohibition: bool
    """It earns nothing, and breaking it forfeits everything."""


@dataclass(frozen=True)
class GoalScore:
    success: bool
    progress: float
    n_done: int
    n_total: int
    prohibitions_ok: bool
    scoreable: bool
    details: tuple[ScoreRow, ...]


def goals_met(pack: TaskPack, now: Arrangement) -> frozenset[int]:
    """The baseline: goals that hold already become prohibitions."""
    goals = enumerate(pack.goal.goals)
    return frozenset(index for index, f in goals if holds(now, f.pred, f.subject, f.target))


def score(
    pack: TaskPack, now: Arrangement, baseline: frozenset[int], trace: Sequence[Command]
) -> GoalScore:
    met = goals_met(pack, now)
    rows = [
        ScoreRow(
            "goal",
            fact.pred,
            fact.subject,
            fact.target or fact.subject,
            index in met,
            float(index in met),
            index in baseline or fact.pred == "unmoved",
        )
        for index, fact in enumerate(pack.goal.goals)
    ]
    for negative in pack.goal.negatives:
        ok = _is_kept(negative, now)
        label, earned = negative.label or negative.kind, isinstance(negative, AllPlaced)
        rows.append(ScoreRow("negative", negative.kind, label, "", ok, float(ok), not earned))
    rows += _count_rows(pack, now)
    for outcome in pack.goal.trace_outcomes:
        ok = trace_holds(outcome, pack, now, trace)
        rows.append(
            ScoreRow("trace", outcome.kind, outcome.label or outcome.kind, "", ok, float(ok), False)
        )
    return tally(rows)


def tally(rows: Sequence[ScoreRow]) -> GoalScore:
    achievements = [row for row in rows if not row.prohibition]
    unbroken = all(row.ok for row in rows if row.prohibition)
    credited = achievements if unbroken else []
    return GoalScore(
        success=bool(achievements) and all(row.ok for row in rows),
        progress=sum(row.progress for row in credited) / max(1, len(achievements)),
        n_done=sum(row.ok for row in credited),
        n_total=len(achievements),
        prohibitions_ok=unbroken,
        scoreable=bool(achievements),
        details=tuple(rows),
    )


def _contents(now: Arrangement, container: str, keys: Sequence[str]) -> list[str]:
    return [key for key in keys if holds(now, "inside", key, container)]


def _is_kept(negative: Negative, now: Arrangement) -> bool:
    things = now.scene.things
    if isinstance(negative, NotInside):
        return not any(_contents(now, unit, negative.objs) for unit in negative.containers)
    if isinstance(negative, AllPlaced):
        return all(any(holds(now, "inside", key, unit) for unit in things) for key in negative.objs)
    if isinstance(negative, Capacity):
        return all(len(_contents(now, unit, things)) <= cap for unit, cap in negative.cap.items())
    groups = [
        {negative.group_of[key] for key in _contents(now, unit, list(negative.group_of))}
        for unit in negative.units or things
    ]
    return not any(set(pair) <= present for pair in negative.incompatible for present in groups)


def _count_rows(pack: TaskPack, now: Arrangement) -> list[ScoreRow]:
    goals = pack.goal.aggregate_goals
    counted = [set(_contents(now, goal.target, goal.candidates)) for goal in goals]
    rows = []
    for goal, inside in zip(goals, counted, strict=True):
        # One thing in nested containers must not fill two orders.
        twice = any(
            inside & also
            for other, also in zip(goals, counted, strict=True)
            if other.target != goal.target
        )
        ok = len(inside) == goal.count and not twice
        progress = len(inside) / goal.count if len(inside) < goal.count and not twice else float(ok)
        rows.append(
            ScoreRow(
                "aggregate", goal.kind, goal.label or goal.kind, goal.target, ok, progress, False
            )
        )
    return rows
