"""OpenAI's Chat Completions, and the servers that imitate it."""

from typing import Any

import httpx2
from openai import OpenAI

from egobench.chat import ChatReply, ChatRequest
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers import NO_KEY
from sim_worker.gateway.urls import VENDOR_URLS, split_api_version
from sim_worker.gateway.wire import openai_messages
from sim_worker.messages import Endpoint

_OPENROUTER = "https://openrouter.ai/"
_REASONING_FIELDS = (
    "reasoning_content",
    "reasoning",
    "reasoning_text",
    "reasoning_details",
    "thinking",
)


def headers(key: str, url: str) -> dict[str, str]:
    if not key:
        return {}
    # Azure's dated API takes a key in its own header, and only an Entra token (a JWT) as a bearer.
    if split_api_version(url)[1] and not key.startswith("eyJ"):
        return {"api-key": key}
    return {"Authorization": f"Bearer {key}"}


def client_at(http: httpx2.Client, url: str) -> OpenAI:
    base_url, query = split_api_version(url)
    return OpenAI(
        api_key=NO_KEY, base_url=base_url, default_query=query, http_client=http, max_retries=0
    )


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    messages = openai_messages(request)
    completion = client_at(http, endpoint.base_url).chat.completions.create(
        model=endpoint.model, messages=messages, stream=False, **_options(endpoint, request)
    )
    if not completion.choices:
        raise Fault(Cause.MALFORMED, "The reply has no choices")
    choice, usage = completion.choices[0], completion.usage
    # OpenRouter reports a provider's failure in the choice, beside what had been generated.
    finish_reason = "error" if getattr(choice, "error", None) else str(choice.finish_reason or "")
    # Google's imitation leaves the whole message out of a refusal.
    withheld = finish_reason.startswith("content_filter") and not choice.message
    text = "" if withheld else _text(choice.message.content)
    if not text and getattr(choice.message, "refusal", None):
        finish_reason = "refusal"
    truncated = finish_reason.lower() in ("length", "model_length", "max_tokens")
    details = usage.prompt_tokens_details if usage else None
    return ChatReply(
        text=text,
        finish_reason=finish_reason,
        truncated=truncated,
        reasoning_only=not (text.strip() or truncated) and _has_reasoning(choice.message),
        cached_tokens=getattr(details, "cached_tokens", None),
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
    claude = endpoint.base_url.startswith(_OPENROUTER) and endpoint.model.startswith("anthropic/")
    if request.cache and claude:
        options["extra_body"] = {"cache_control": {"type": "ephemeral"}}
    return options


def _has_reasoning(message: object) -> bool:
    parts = getattr(message, "content", None)
    if isinstance(parts, list) and any(part["type"] == "thinking" for part in parts):
        return True
    thoughts = (getattr(message, name, None) for name in _REASONING_FIELDS)
    return any(each.strip() if isinstance(each, str) else each for each in thoughts)


def _text(content: Any) -> Any:
    if isinstance(content, list):  # some servers answer in parts, their reasoning among them
        return "".join(part["text"] for part in content if part["type"] == "text")
    return "" if content is None else content
