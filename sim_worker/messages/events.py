"""What happens during an episode.

A *step* is anything that a watcher would notice. Steps count from 0, verdicts cite them, and the
video's timeline places them. A *tick* is one round of the protocol; the opening has none.
"""

from typing import Annotated, Literal

from pydantic import Field

from sim_worker.messages.base import ArtifactName, Message


class Step(Message):
    step: int
    tick: int | None = None


class AssistantTurn(Step):
    kind: Literal["assistant"] = "assistant"
    mode: Literal["speech", "silence", "done"]
    text: str = ""
    frames: tuple[ArtifactName, ...] = ()
    """The images of this turn's request, exactly as sent."""


class HumanSpeech(Step):
    kind: Literal["human"] = "human"
    text: str


class HumanAction(Step):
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


class ModelCall(Message):
    """One answered call through the gateway. Never public."""

    kind: Literal["call"] = "call"
    role: Literal["assistant", "human"]
    reply: str
    finish_reason: str = ""
    truncated: bool = False
    images: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0
    replayed: bool = False
    purpose: Literal["turn", "notes"] = "turn"
    """`notes` is the added memory's own call. A retry replays both kinds, in order."""


class Note(Message):
    """The Human's private reasoning or a progress marker. Never public."""

    kind: Literal["note"] = "note"
    tick: int | None = None
    text: str


Event = Annotated[
    AssistantTurn | HumanSpeech | HumanAction | ModelCall | Note, Field(discriminator="kind")
]

STEP_KINDS = ("assistant", "human", "action")
