"""What a worker reports during an attempt: the episode's own events, and its model calls."""

from typing import Annotated, Literal

from pydantic import Field

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech, Note
from egobench.message import Message
from egobench.world_model.events import Decision


class ModelCall(Message):
    """One answered call through the gateway. Never public."""

    kind: Literal["call"] = "call"
    role: Literal["assistant", "human"]
    reply: str
    """As the endpoint sent it, with any reasoning and markup."""
    answer: str | None = None
    """What the episode was given, if that differs from `reply`."""
    reasoning_only: bool = False
    """The model finished, and the server filed all that it wrote as reasoning."""
    finish_reason: str = ""
    truncated: bool = False
    images: int = 0
    input_tokens: int | None = None
    cached_tokens: int | None = None
    """How many of `input_tokens` the endpoint read from its cache."""
    output_tokens: int | None = None
    latency_s: float = 0.0
    request_sha256: str = ""
    """Of the request's words. Its pictures are left out, as a GPU never draws one twice alike."""
    replayed: bool = False
    """A replayed call has the tokens and latency of its first time."""
    purpose: Literal["turn", "notes"] = "turn"
    """`notes` is the added memory's own call. A retry replays both kinds, in order."""

    def without_frames(self) -> "ModelCall":
        """A world model's reply is pictures, which are not kept once its episode has a score."""
        is_pictures = self.role == "assistant"
        return self.model_copy(update={"reply": "", "answer": None}) if is_pictures else self

    @property
    def empty(self) -> bool:
        """The model gave no answer at all, which is not the same as choosing silence."""
        return not (self.reply if self.answer is None else self.answer).strip()


Event = Annotated[
    AssistantTurn | HumanSpeech | HumanAction | Decision | ModelCall | Note,
    Field(discriminator="kind"),
]

STEP_KINDS = ("assistant", "human", "action", "decision")
