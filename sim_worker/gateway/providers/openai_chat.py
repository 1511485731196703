"""OpenAI's Chat Completions, and the servers that imitate it."""

from typing import Any

import httpx2
from openai import OpenAI
from openai.types.chat import ChatCompletionContentPartParam, ChatCompletionMessageParam

from egobench.chat import ChatMessage, ChatReply, ChatRequest
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers import NO_KEY
from sim_worker.gateway.providers.http_json import headers
from sim_worker.gateway.urls import VENDOR_URLS
from sim_worker.gateway.wire import encode_image
from sim_worker.messages import Endpoint

__all__ = ["headers", "send"]


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    client = OpenAI(api_key=NO_KEY, base_url=endpoint.base_url, http_client=http, max_retries=0)
    messages = [_message(message) for message in request.messages]
    if request.system:
        messages.insert(0, {"role": "system", "content": request.system})
    completion = client.chat.completions.create(
        model=endpoint.model, messages=messages, **_options(endpoint, request)
    )
    if not completion.choices:
        raise Fault(Cause.MALFORMED, "The reply has no choices")
    choice, usage = completion.choices[0], completion.usage
    finish_reason = str(choice.finish_reason or "")
    if finish_reason == "error":  # a router's upstream failed part-way
        raise Fault(Cause.BROKEN, "The endpoint failed while it was generating")
    # Google's imitation leaves the whole message out of a refusal.
    withheld = finish_reason.startswith("content_filter") and not choice.message
    return ChatReply(
        text="" if withheld else _text(choice.message.content),
        finish_reason=finish_reason,
        truncated=finish_reason in ("length", "model_length"),
        input_tokens=usage.prompt_tokens if usage else None,
        output_tokens=usage.completion_tokens if usage else None,
    )


def _options(endpoint: Endpoint, request: ChatRequest) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if endpoint.send_temperature:
        options["temperature"] = 0
    if endpoint.reasoning_effort:
        options["reasoning_effort"] = endpoint.reasoning_effort
    if request.max_tokens:
        official = endpoint.base_url == VENDOR_URLS["openai"]
        name = "max_completion_tokens" if official else endpoint.token_parameter
        options[name] = request.max_tokens
    return options


def _message(message: ChatMessage) -> ChatCompletionMessageParam:
    # Some servers crash on an empty turn, which would make an outage of a model's empty reply.
    if message.role == "assistant":
        return {"role": "assistant", "content": message.text or " "}
    if not message.images:
        return {"role": "user", "content": message.text or " "}
    parts: list[ChatCompletionContentPartParam] = []
    if message.text:
        parts.append({"type": "text", "text": message.text})
    for png in message.images:
        url = f"data:image/png;base64,{encode_image(png)}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return {"role": "user", "content": parts}


def _text(content: Any) -> Any:
    if isinstance(content, list):  # some servers answer in parts, their reasoning among them
        return "".join(part["text"] for part in content if part["type"] == "text")
    return "" if content is None else content
