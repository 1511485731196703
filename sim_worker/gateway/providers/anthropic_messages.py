"""Anthropic's Messages API."""

from typing import Any, cast

import httpx2
from anthropic import Anthropic
from anthropic.types import ImageBlockParam, MessageParam, TextBlockParam

from egobench.chat import ChatMessage, ChatReply, ChatRequest
from sim_worker.gateway.providers import NO_KEY
from sim_worker.gateway.wire import encode_image
from sim_worker.messages import Endpoint

DEFAULT_MAX_TOKENS = 1024
"""The API requires a cap. This is the release's."""


def headers(key: str) -> dict[str, str]:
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
    messages = [
        cast(MessageParam, {"role": message.role, "content": blocks})
        for message in request.messages
        if (blocks := _blocks(message))
    ]
    reply = client.messages.create(
        model=endpoint.model,
        messages=messages,
        max_tokens=request.max_tokens or DEFAULT_MAX_TOKENS,
        **options,
    )
    return ChatReply(
        text="".join(block.text for block in reply.content if block.type == "text"),
        finish_reason=reply.stop_reason or "",
        truncated=reply.stop_reason in ("max_tokens", "model_context_window_exceeded"),
        input_tokens=reply.usage.input_tokens if reply.usage else None,
        output_tokens=reply.usage.output_tokens if reply.usage else None,
    )


def _blocks(message: ChatMessage) -> list[TextBlockParam | ImageBlockParam]:
    # The API refuses blank text, which a model's own earlier reply may be.
    blocks: list[TextBlockParam | ImageBlockParam] = []
    if message.text.strip():
        blocks.append({"type": "text", "text": message.text})
    for png in message.images:
        data = encode_image(png)
        blocks.append(
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
        )
    return blocks
