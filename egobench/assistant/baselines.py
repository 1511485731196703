"""The two Assistants that are no model: a floor and a ceiling for every task."""

from collections.abc import Callable, Sequence
from typing import Literal

from egobench.assistant.episode import Episode
from egobench.assistant.humans.scripted import ScriptedHuman
from egobench.assistant.oracle import Oracle
from egobench.assistant.replies import DONE, SILENT, SPEAK
from egobench.assistant.watch import Watch
from taskpacks import Command

Policy = Callable[[Episode], str]
"""Gives the raw reply to an episode's present update."""
Baseline = Literal["silent", "oracle-verbal"]

REPEATING_FAMILIES = ("GUIDE", "NARRATE", "ORCHESTRATE")
INCIDENTAL = (
    *("navigate_to", "forward", "turn", "squat", "wait", "confirm", "open"),
    *("look_at", "look_around", "look_scan"),
)
"""Commands that a Human may leave out or add, and still be as far along as the oracle."""


def baseline(name: Baseline) -> Policy:
    """A policy for one episode."""
    return OracleVerbal() if name == "oracle-verbal" else lambda episode: SILENT


class OracleVerbal:
    """Says the pack's own lines, and reads the private score to know when it is done.

    Fixed lines cannot guide a wearer who slips, so such a pack gets the adaptive oracle.
    """

    def __init__(self) -> None:
        self._adaptive = Oracle()
        self._lines_said = 0
        self._windows_answered: set[str] = set()

    def __call__(self, episode: Episode) -> str:
        if episode.pack.runtime.wearer and not isinstance(episode.human, ScriptedHuman):
            return self._adaptive(episode)
        if episode.human.busy:
            return SILENT
        if self._has_succeeded(episode):
            return DONE
        line = self._warning(episode.watch) if episode.watch else self._guidance(episode)
        return SPEAK + line if line else SILENT

    def _has_succeeded(self, episode: Episode) -> bool:
        if episode.watch and not episode.watch.finished:
            return False
        unsaid = self._lines_said < len(episode.pack.interaction.dialogue)
        if episode.pack.family == "NARRATE" and unsaid:
            return False
        return episode.checker.check(declared_done=True).native.strict_success

    def _warning(self, watch: Watch) -> str | None:
        window = watch.due
        if window is None or window.id in self._windows_answered:
            return None
        self._windows_answered.add(window.id)
        return window.assistant_say

    def _guidance(self, episode: Episode) -> str | None:
        script = episode.pack.interaction
        if self._lines_said < len(script.dialogue):
            line = script.dialogue[self._lines_said]
            before = script.oracle_commands[: line.oracle_index or 0]
            if not self._lines_said or _has_run(before, episode.checker.history):
                self._lines_said += 1
                return line.say
        if self._lines_said and episode.pack.family in REPEATING_FAMILIES:
            return script.dialogue[self._lines_said - 1].say
        return None


def _has_run(expected: Sequence[Command], history: Sequence[Command]) -> bool:
    rest = ((done.family, sorted(done.keys)) for done in history)
    return all(
        (step.family, sorted(step.keys)) in rest
        for step in expected
        if step.family not in INCIDENTAL
    )
