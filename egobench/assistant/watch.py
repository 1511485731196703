"""A watch task: the wearer's own plan, and the windows in which the Assistant must speak."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from egobench.assistant.outcome import GoalResult
from egobench.assistant.process import fulfils
from taskpacks import Command, Interaction, Utterance, WatchWindow

Verdict = Literal["timely", "missed"]


@dataclass
class _Track:
    """Commands with a cursor, and the lines that are spoken between them."""

    commands: tuple[Command, ...]
    lines: deque[Utterance]
    cursor: int = 0

    @property
    def line_is_due(self) -> bool:
        return bool(self.lines) and self.lines[0].before_action_index <= self.cursor

    @property
    def rest(self) -> tuple[Command, ...]:
        return self.commands[self.cursor :]

    def skip_to(self, index: int) -> None:
        self.cursor = max(self.cursor, index)
        self.lines = deque(line for line in self.lines if line.before_action_index >= self.cursor)


def _track(commands: tuple[Command, ...], lines: tuple[Utterance, ...]) -> _Track:
    return _Track(commands, deque(sorted(lines, key=lambda line: line.before_action_index)))


class Watch:
    def __init__(self, interaction: Interaction, *, plays_opening: bool) -> None:
        lines = interaction.utterances
        if interaction.handoff_say and interaction.handoff_say not in [line.say for line in lines]:
            last = len(interaction.actions)
            lines += (Utterance(before_action_index=last, say=interaction.handoff_say),)
        self._opening = _track(interaction.actions, lines) if plays_opening else _track((), ())
        self._plan = _track(interaction.default_commands, interaction.watch_utterances)
        self._windows = interaction.watch_interventions
        self._recovery: list[Command] | None = None
        """What is left to do, once the Assistant has spoken in the due window."""
        self.extra_ticks = (
            len(self._opening.commands) + len(self._opening.lines) + len(self._plan.lines)
            if plays_opening
            else 0
        )
        self.verdicts: dict[str, Verdict] = {}
        self.spoken_to = False
        self._untimely_remarks = 0
        self._done_early = False

    @property
    def intended(self) -> tuple[Command, ...]:
        return self._opening.rest + self._plan.rest

    @property
    def finished(self) -> bool:
        return not (self.intended or self._opening.line_is_due or self._plan.line_is_due)

    @property
    def recovery(self) -> tuple[Command, ...] | None:
        """What is left to do in the due window. None until the Assistant has spoken in it."""
        return None if self._recovery is None else tuple(self._recovery)

    @property
    def is_lost(self) -> bool:
        return bool(self._untimely_remarks) or "missed" in self.verdicts.values()

    @property
    def baseline_is_due(self) -> bool:
        starts = [window.earliest_opening_action_index for window in self._windows]
        first = min((start for start in starts if start is not None), default=None)
        return not self._opening.rest or (first is not None and self._opening.cursor >= first)

    @property
    def due(self) -> WatchWindow | None:
        window = next((row for row in self._windows if row.id not in self.verdicts), None)
        if window is None:
            return None
        if self._opening.rest:
            earliest = window.earliest_opening_action_index
            return window if earliest is not None and self._opening.cursor >= earliest else None
        early = window.earliest_opening_action_index is not None
        return window if early or self._plan.cursor >= window.before_action_index else None

    @property
    def near_miss(self) -> Command | None:
        """The next step, if it is sound but of the same kind as the mistakes."""
        if self._opening.rest or self.due or not self._plan.rest:
            return None
        starts = (window.before_action_index for window in self._windows)
        kinds = {step.family for at in starts for step in self._plan.commands[at : at + 1]}
        return self._plan.rest[0] if self._plan.rest[0].family in kinds - {"navigate_to"} else None

    def take_line(self) -> str | None:
        """The planned remark that takes this tick, if one is due."""
        if self._opening.line_is_due:
            return self._opening.lines.popleft().say
        if not self._opening.rest and self._plan.line_is_due:
            return self._plan.lines.popleft().say
        return None

    def take_command(self) -> Command | None:
        """The next step of the wearer's own. Taking a due window's step misses that window."""
        track = self._opening if self._opening.rest else self._plan
        if not track.rest:
            return None
        window = self.due
        is_mistake = window and track is self._plan and track.cursor >= window.before_action_index
        if window and is_mistake and not self._completes_recovery(track.rest[0], window):
            self._close(window, "missed")
        track.cursor += 1
        return track.commands[track.cursor - 1]

    def assistant_spoke(self) -> None:
        self.spoken_to = True
        if (window := self.due) is None:
            self._untimely_remarks += 1
        elif self._recovery is None:
            self._recovery = list(window.recovery_commands)

    def assistant_finished(self, *, goal_met: bool) -> None:
        self._done_early = not (self.finished and goal_met)

    def performed(self, done: Command, is_at: Callable[[str], bool]) -> None:
        """The wearer did this, on the Assistant's word or as part of their plan."""
        window, rest = self.due, self._recovery
        if window is None or rest is None:
            return
        if reached := _steps_reached(done, rest):
            del rest[:reached]
        elif self._is_the_mistake(done, window):
            self._close(window, "missed")
            self._plan.cursor += 1
            return
        if all(_is_walk(step) and is_at(step.args[0]) for step in rest):
            self._close(window, "timely")
            self._opening.skip_to(window.resume_opening_action_index)
            self._plan.skip_to(window.resume_action_index)

    def results(self) -> Iterator[GoalResult]:
        for number, window in enumerate(self._windows, 1):
            which = f"Mistake {number}" if len(self._windows) > 1 else "The mistake"
            timely = self.verdicts.get(window.id) == "timely"
            yield GoalResult(kind="process", text=f"{which} was corrected in time", ok=timely)
        quiet = not self._untimely_remarks
        yield GoalResult(
            kind="process", text="Must stay silent while nothing is going wrong", ok=quiet
        )
        yield GoalResult(
            kind="process", text="Must not declare the task done too early", ok=not self._done_early
        )

    def _completes_recovery(self, planned: Command, window: WatchWindow) -> bool:
        """After "shut the door before you start it", to start it is no longer a mistake."""
        rest = self._recovery or []
        begun = len(rest) < len(window.recovery_commands)
        return begun and _steps_reached(planned, rest) == len(rest) > 0

    def _is_the_mistake(self, done: Command, window: WatchWindow) -> bool:
        if self._opening.rest or self._plan.cursor != window.before_action_index:
            return False
        return not _is_walk(done) and any(
            fulfils(done, step, watch=True) for step in self._plan.rest[:1]
        )

    def _close(self, window: WatchWindow, verdict: Verdict) -> None:
        self.verdicts[window.id] = verdict
        self._recovery = None


def _steps_reached(done: Command, recovery: list[Command]) -> int:
    """How far along this takes a recovery.

    How to get to a step is up to the wearer, so it may pass over a Walk, a Wait, or the opening of
    a door that something is yet to go through.
    """
    filled = {step.keys[1] for step in recovery if step.family == "place_inside"}
    for number, step in enumerate(recovery, 1):
        if fulfils(done, step, watch=True):
            return number
        opens_the_way = step.family == "open" and step.keys[0] in filled
        if not (opens_the_way or step.family in ("navigate_to", "wait")):
            break
    return 0


def _is_walk(command: Command) -> bool:
    return command.family == "navigate_to"
