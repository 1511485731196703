"""OpenAI's Responses API, for the models that Chat Completions does not serve."""

import re
from typing import Any

import httpx2

from egobench.chat import ChatMessage, ChatReply, ChatRequest
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers.openai_chat import client_at, headers
from sim_worker.gateway.wire import data_url
from sim_worker.messages import Endpoint

__all__ = ["headers", "send"]

MIN_TOKEN_CAP = 16


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    options: dict[str, Any] = {}
    if request.system:
        options["instructions"] = request.system
    if endpoint.send_temperature and not endpoint.findings.refuses_temperature:
        options["temperature"] = 0
    if endpoint.reasoning_effort:
        options["reasoning"] = {"effort": endpoint.reasoning_effort}
    if request.max_tokens:
        options["max_output_tokens"] = max(request.max_tokens, MIN_TOKEN_CAP)
    # Azure serves this API for a whole resource, and not under a deployment.
    url = re.sub(r"/openai/deployments/.*", "/openai/v1", endpoint.base_url)
    response = client_at(http, url).responses.create(
        model=endpoint.model,
        input=[_item(message) for message in request.messages],
        store=False,  # by default the vendor keeps the conversation
        stream=False,
        **options,
    )
    if response.status not in (None, "completed", "incomplete"):
        raise Fault(Cause.BROKEN, "The endpoint did not finish the response", said=response.status)
    messages = [item for item in response.output if item.type == "message"]
    parts = [p for m in messages if getattr(m, "phase", None) != "commentary" for p in m.content]
    reason = response.incomplete_details.reason if response.incomplete_details else None
    refused = any(part.type == "refusal" for part in parts)
    usage = response.usage
    details = usage.input_tokens_details if usage else None
    text = "".join(part.text for part in parts if part.type == "output_text")
    thought = any(item.type == "reasoning" and item.content for item in response.output)
    return ChatReply(
        text=text,
        reasoning_only=thought and not (text.strip() or reason or refused),
        finish_reason="refusal" if refused else reason or response.status or "",
        truncated=reason == "max_output_tokens",
        input_tokens=usage.input_tokens if usage else None,
        cached_tokens=getattr(details, "cached_tokens", None),
        output_tokens=usage.output_tokens if usage else None,
    )


def _item(message: ChatMessage) -> Any:
    if not message.images:
        return {"role": message.role, "content": message.text or " "}
    text = [{"type": "input_text", "text": message.text}] if message.text else []
    images = [
        {"type": "input_image", "image_url": data_url(image), "detail": "auto"}
        for image in message.images
    ]
    return {"role": message.role, "content": [*text, *images]}
