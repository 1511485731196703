"""One call to a model, in a form that no vendor owns."""

from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["user", "assistant"]
    text: str
    images: tuple[bytes, ...] = ()
    """JPEG or PNG files, shown after the text."""


def media_type(image: bytes) -> str:
    """The MIME type of one of a message's images."""
    return "image/jpeg" if image.startswith(b"\xff\xd8\xff") else "image/png"


@dataclass(frozen=True)
class ChatRequest:
    system: str
    messages: tuple[ChatMessage, ...]
    max_tokens: int | None = None
    """None leaves it to the endpoint's settings."""
    cache: bool = False
    """The next request is likely to begin with this one. The gateway sets it."""


@dataclass(frozen=True)
class ChatReply:
    text: str
    """The answer. May be empty: a model that spends its budget on reasoning has still answered."""
    finish_reason: str = ""
    truncated: bool = False
    input_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0
    cached_tokens: int | None = None
    """How many of `input_tokens` the endpoint read from its cache."""
    raw: str | None = None
    """The text as it came, if reasoning or markup was taken out of it."""
    reasoning_only: bool = False
    """The model finished, and the server filed all that it wrote as reasoning."""


class EndpointError(Exception):
    """The endpoint gave no answer, retries included. The text is safe to show its owner."""


class ChatModel(Protocol):
    def complete(self, request: ChatRequest) -> ChatReply:
        """Answer, or raise `EndpointError`."""
