"""An episode's events, numbered as they happen."""

from collections.abc import Sequence

from egobench.assistant.events import AssistantTurn, EpisodeEvent, HumanAction, HumanSpeech, Note
from egobench.assistant.replies import Reply
from egoworld import Clip, Step


class Trace:
    def __init__(self) -> None:
        self.events: list[EpisodeEvent] = []
        self.clips: dict[int, Clip] = {}
        """The motion of each action, by its step."""
        self.tick: int | None = None
        self._steps = 0

    def assistant(self, reply: Reply, frames: Sequence[str]) -> None:
        self.events.append(
            AssistantTurn(
                step=self._next_step(),
                tick=self.tick,
                mode=reply.mode,
                text=reply.text,
                frames=tuple(frames),
            )
        )

    def human(self, text: str, *, clarification: bool = False) -> None:
        self.events.append(
            HumanSpeech(
                step=self._next_step(), tick=self.tick, text=text, clarification=clarification
            )
        )

    def action(self, step: Step, text: str, *, held: str | None, visible: frozenset[str]) -> None:
        self.clips[self._steps] = step.clip
        self.events.append(
            HumanAction(
                step=self._next_step(),
                tick=self.tick,
                command=str(step.command),
                text=text,
                ok=step.ok,
                code=str(step.reason),
                held=held,
                visible=tuple(sorted(visible)),
            )
        )

    def note(self, text: str) -> None:
        self.events.append(Note(tick=self.tick, text=text))

    def _next_step(self) -> int:
        self._steps += 1
        return self._steps - 1
