"""The two Assistants that are no model: a floor and a ceiling for every task."""

from collections.abc import Sequence

from egobench.assistant.assistant import Answer, Update
from egobench.assistant.goal_checker import GoalChecker
from egobench.assistant.humans.base import Human
from egobench.assistant.replies import Reply
from egobench.assistant.watch import Watch
from taskpacks import Command, TaskPack

REPEATING_FAMILIES = ("GUIDE", "NARRATE", "ORCHESTRATE")
INCIDENTAL = (
    *("navigate_to", "forward", "turn", "squat", "wait", "confirm", "open"),
    *("look_at", "look_around", "look_scan"),
)
"""Commands that a Human may leave out or add, and still be as far along as the oracle."""


class SilentAssistant:
    def answer(self, update: Update) -> Answer:
        return Answer(Reply("silence"))


class OracleAssistant:
    """Says the pack's own lines, and reads the private score to know when it is done."""

    def __init__(
        self, pack: TaskPack, judge: GoalChecker, human: Human, watch: Watch | None
    ) -> None:
        self._pack = pack
        self._judge = judge
        self._human = human
        self._watch = watch
        self._lines_said = 0
        self._windows_answered: set[str] = set()

    def answer(self, update: Update) -> Answer:
        if self._human.busy:
            return Answer(Reply("silence"))
        if self._has_succeeded():
            return Answer(Reply("done"))
        line = self._warning(self._watch) if self._watch else self._guidance()
        return Answer(Reply("speech", line) if line else Reply("silence"))

    def _has_succeeded(self) -> bool:
        if self._watch and not self._watch.finished:
            return False
        unsaid = self._lines_said < len(self._pack.interaction.dialogue)
        if self._pack.family == "NARRATE" and unsaid:
            return False
        return self._judge.judge(declared_done=True).native.strict_success

    def _warning(self, watch: Watch) -> str | None:
        window = watch.due
        if window is None or window.id in self._windows_answered:
            return None
        self._windows_answered.add(window.id)
        return window.assistant_say

    def _guidance(self) -> str | None:
        script = self._pack.interaction
        if self._lines_said < len(script.dialogue):
            line = script.dialogue[self._lines_said]
            before = script.oracle_commands[: line.oracle_index or 0]
            if not self._lines_said or _has_run(before, self._judge.history):
                self._lines_said += 1
                return line.say
        if self._lines_said and self._pack.family in REPEATING_FAMILIES:
            return script.dialogue[self._lines_said - 1].say
        return None


def _has_run(expected: Sequence[Command], history: Sequence[Command]) -> bool:
    rest = ((done.family, sorted(done.keys)) for done in history)
    return all(
        (step.family, sorted(step.keys)) in rest
        for step in expected
        if step.family not in INCIDENTAL
    )
