"""InteractiveWorld's scripted Human, which proves a task playable and can evaluate nothing."""

from collections import deque

from egobench.assistant.humans.base import ActionResult, Observation, Turn
from egobench.assistant.watch import Watch
from taskpacks import Command, Interaction

USUAL_REPLY = "All right, I've done that."


class ScriptedHuman:
    """Whatever is said, does the oracle's next stretch of commands or a window's recovery."""

    def __init__(self, script: Interaction, watch: Watch | None) -> None:
        self._script = script
        self._watch = watch
        self._queue: deque[Command] = deque()
        self._cursor = 0
        self._lines_heard = 0
        self.puzzled = False

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        """The script does not depend on what came before."""

    def hear(self, speech: str, observation: Observation) -> None:
        self._lines_heard += 1
        if self._watch:
            window = self._watch.due
            self._queue.extend(window.recovery_commands if window else ())
            return
        oracle = self._script.oracle_commands
        anchors = (line.oracle_index for line in self._script.dialogue[self._lines_heard :])
        until = next((anchor for anchor in anchors if anchor is not None), len(oracle))
        self._queue.extend(oracle[self._cursor : until])
        self._cursor = max(self._cursor, until)

    def act(self, observation: Observation) -> Turn:
        return Turn(self._queue.popleft()) if self._queue else Turn()

    def react(self, deed: ActionResult, observation: Observation) -> str:
        if not deed.ok:
            self._queue.clear()
            return "That didn't work."
        if self._queue:
            return ""
        replies = self._script.scripted_human_replies[self._lines_heard - 1 :]
        return replies[0] if replies else USUAL_REPLY
