"""Anthropic's Messages API."""

from typing import Any, cast

import httpx2
from anthropic import Anthropic
from anthropic.types import ImageBlockParam, MessageParam, TextBlockParam, Usage

from egobench.chat import ChatMessage, ChatReply, ChatRequest, media_type
from sim_worker.gateway.providers import NO_KEY
from sim_worker.gateway.wire import encode_image
from sim_worker.messages import Endpoint


def headers(key: str, url: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    client = Anthropic(
        api_key=NO_KEY,
        base_url=endpoint.base_url.removesuffix("/v1"),
        http_client=http,
        max_retries=0,
        timeout=endpoint.timeout_s,  # with its default, the SDK refuses large caps unless streaming
        open_telemetry=False,
    )
    options: dict[str, Any] = {}
    if request.system:
        options["system"] = request.system
    if endpoint.reasoning_effort:
        options["output_config"] = {"effort": endpoint.reasoning_effort}
    if endpoint.send_temperature:
        options["extra_body"] = {"temperature": 0}  # the SDK has no parameter for it
    turns = [(each.role, blocks) for each in request.messages if (blocks := _blocks(each))]
    if request.cache:
        # The last mark writes the cache. The one before is where the previous request ended, which
        # the API would not find by itself behind more than 20 new blocks.
        for blocks in [blocks for role, blocks in turns if role == "user"][-2:]:
            blocks[-1]["cache_control"] = {"type": "ephemeral"}
    messages = [cast(MessageParam, {"role": role, "content": blocks}) for role, blocks in turns]
    reply = client.messages.create(
        model=endpoint.model,
        messages=messages,
        max_tokens=request.max_tokens or endpoint.findings.default_max_tokens,
        stream=False,
        **options,
    )
    text = "".join(block.text for block in reply.content if block.type == "text")
    thought = any(block.type == "thinking" and block.thinking for block in reply.content)
    return ChatReply(
        text=text,
        reasoning_only=thought and not text.strip() and reply.stop_reason == "end_turn",
        finish_reason=reply.stop_reason or "",
        truncated=reply.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        input_tokens=_input_tokens(reply.usage) if reply.usage else None,
        cached_tokens=reply.usage.cache_read_input_tokens if reply.usage else None,
        output_tokens=reply.usage.output_tokens if reply.usage else None,
    )


def _input_tokens(usage: Usage) -> int | None:
    """All of the input, as other vendors count it. This API leaves out what touched its cache."""
    parts = (usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return sum(part for part in parts if isinstance(part, int)) or None


def _blocks(message: ChatMessage) -> list[TextBlockParam | ImageBlockParam]:
    # The API refuses blank text, which a model's own earlier reply may be.
    blocks: list[TextBlockParam | ImageBlockParam] = []
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    for image in message.images:
        source = {"type": "base64", "media_type": media_type(image), "data": encode_image(image)}
        blocks.append(cast(ImageBlockParam, {"type": "image", "source": source}))
    return blocks
