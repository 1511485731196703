"""What a worker reports during an attempt: the episode's own events, and its model calls."""

from typing import Annotated, Literal

from pydantic import Field

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech, Note
from egobench.message import Message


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


Event = Annotated[
    AssistantTurn | HumanSpeech | HumanAction | ModelCall | Note, Field(discriminator="kind")
]

STEP_KINDS = ("assistant", "human", "action")
