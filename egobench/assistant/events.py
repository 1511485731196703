"""What happens during an episode.

A *step* is anything that a watcher would notice. Steps count from 0, verdicts cite them, and the
video's timeline places them. A *tick* is one round of the protocol; the opening has none.
"""

from typing import Literal

from egobench.message import ArtifactName, Message
from taskpacks.immutable import Immutable


class StepEvent(Immutable, Message):
    step: int
    tick: int | None = None


class AssistantTurn(StepEvent):
    kind: Literal["assistant"] = "assistant"
    mode: Literal["speech", "silence", "done"]
    text: str = ""
    frames: tuple[ArtifactName, ...] = ()
    """The images of this turn's request, exactly as sent."""


class HumanSpeech(StepEvent):
    kind: Literal["human"] = "human"
    text: str
    clarification: bool = False
    """The wearer could not act on what was said, and asks what was meant."""


class HumanAction(StepEvent):
    kind: Literal["action"] = "action"
    command: str
    text: str
    """The command in plain words, without keys."""
    ok: bool
    code: str = "OK"
    held: str | None = None
    """The key of what is in hand afterwards."""
    visible: tuple[str, ...] | None = None
    """The keys of what was in view beforehand. None where the engine does not say."""


class Note(Message):
    """The Human's private reasoning or a progress marker. Never public."""

    kind: Literal["note"] = "note"
    tick: int | None = None
    text: str


EpisodeEvent = AssistantTurn | HumanSpeech | HumanAction | Note
