"""One call to a model, in a form that no vendor owns."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["user", "assistant"]
    text: str
    images: tuple[bytes, ...] = ()
    """PNG files, shown after the text."""


@dataclass(frozen=True)
class ChatRequest:
    system: str
    messages: tuple[ChatMessage, ...]
    max_tokens: int | None = None
    """The protocol's own cap. None leaves it to the endpoint's settings."""


@dataclass(frozen=True)
class ChatReply:
    text: str
    """May be empty: a model that spends its budget on reasoning has still answered."""
    finish_reason: str = ""
    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0


class EndpointError(Exception):
    """The endpoint gave no answer, retries included. The text is safe to show its owner."""


class ChatModel(Protocol):
    def complete(self, request: ChatRequest) -> ChatReply:
        """Answer, or raise `EndpointError`."""
