"""How a task stands between two ticks, read from the true world."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from egobench.assistant.episode import Episode
from egobench.assistant.oracle import broken_for_good
from egobench.assistant.oracle.plan import Plan, PlannedCommand
from egobench.assistant.outcome import GoalResult
from egobench.assistant.watch import Verdict
from taskpacks import Command, WatchWindow
from taskpacks.immutable import Immutable
from taskpacks.schema.wearer import Slip


@dataclass(frozen=True)
class Standing(Immutable):
    pending: tuple[PlannedCommand, ...] = ()
    """The oracle's steps that are still to do."""
    goals: tuple[GoalResult, ...] = ()
    """Goal rows and verification points, always in the same order."""
    met: bool = False
    """Done would pass now."""
    busy: bool = False
    broken: str | None = None
    """The rule that has lost the task."""
    slips: tuple[Slip, ...] = ()
    interjections: int = 0
    due: WatchWindow | None = None
    near_miss: Command | None = None
    verdicts: Mapping[str, Verdict] = field(default_factory=dict)


def standing_of(episode: Episode, unchanged: Standing | None = None) -> Standing:
    """`unchanged` is the last one, if the wearer has tried nothing since."""
    busy, watch = episode.human.busy, episode.watch
    if watch:
        return Standing(
            met=watch.finished and not watch.due,
            busy=busy,
            # Until it is spoken to, the wearer only follows a plan that was checked.
            broken=broken_for_good(episode) if watch.spoken_to or watch.is_lost else None,
            due=watch.due,
            near_miss=watch.near_miss,
            verdicts=dict(watch.verdicts),
        )
    if unchanged:
        return replace(unchanged, busy=busy)
    report = episode.checker.check(declared_done=True)
    met = report.native.strict_success
    return Standing(
        pending=() if met else tuple(Plan(episode).pending),
        goals=tuple(goal for goal in report.goals if goal.kind != "process"),
        met=met,
        busy=busy,
        broken=None if met else broken_for_good(episode),
        slips=tuple(episode.quirks.slips_made),
        interjections=len(episode.quirks.interjected),
    )
