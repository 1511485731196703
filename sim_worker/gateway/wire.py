"""The `http-json` format: InteractiveWorld's own, which engines also speak to the gateway."""

import base64
from typing import Any, Literal, Self

from pydantic import Field

from egobench.chat import ChatMessage, ChatReply, ChatRequest, media_type
from sim_worker.messages import Message


def encode_image(image: bytes) -> str:
    return base64.b64encode(image).decode()


def data_url(image: bytes) -> str:
    return f"data:{media_type(image)};base64,{encode_image(image)}"


def openai_messages(request: ChatRequest) -> list[Any]:
    """The `messages` of Chat Completions, which agents in Python are given too."""
    system = [{"role": "system", "content": request.system}] if request.system else []
    return [*system, *({"role": it.role, "content": _content(it)} for it in request.messages)]


def _content(message: ChatMessage) -> str | list[Any]:
    if not message.images:
        # Some servers crash on an empty turn, which would make an outage of a model's empty reply.
        return message.text or " "
    text = [{"type": "text", "text": message.text}] if message.text else []
    urls = map(data_url, message.images)
    return [*text, *({"type": "image_url", "image_url": {"url": url}} for url in urls)]


class WireMessage(Message):
    role: Literal["user", "assistant"]
    text: str = ""
    images_b64: tuple[str, ...] | None = None


class WireRequest(Message):
    system: str = ""
    messages: tuple[WireMessage, ...] = Field(min_length=1)
    max_new_tokens: int | None = None
    temperature: float | None = 0.0
    do_sample: bool | None = False

    @classmethod
    def of(cls, request: ChatRequest) -> Self:
        messages = tuple(
            WireMessage(
                role=message.role,
                text=message.text,
                images_b64=tuple(map(encode_image, message.images)) or None,
            )
            for message in request.messages
        )
        return cls(system=request.system, messages=messages, max_new_tokens=request.max_tokens)

    def to_chat(self) -> ChatRequest:
        messages = tuple(
            ChatMessage(each.role, each.text, tuple(map(base64.b64decode, each.images_b64 or ())))
            for each in self.messages
        )
        return ChatRequest(self.system, messages, self.max_new_tokens or None)


class WireReply(Message):
    """`ok`, `text` and `error` are InteractiveWorld's. The rest is ours, and optional."""

    ok: bool
    text: str | None = None
    error: str | None = None
    finish_reason: str | None = None
    truncated: bool = False
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0

    @classmethod
    def of(cls, reply: ChatReply) -> Self:
        return cls(ok=True, **vars(reply))

    def to_chat(self) -> ChatReply:
        return ChatReply(
            text=self.text or "",
            finish_reason=self.finish_reason or "",
            truncated=self.truncated or self.finish_reason == "length",
            input_tokens=self.input_tokens,
            cached_tokens=self.cached_tokens,
            output_tokens=self.output_tokens,
            latency_s=self.latency_s,
        )
