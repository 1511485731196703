"""Google's Gemini API (`generateContent`)."""

import re

import httpx2
from google.genai import Client, types
from google.genai.client import DebugConfig

from egobench.chat import ChatMessage, ChatReply, ChatRequest, media_type
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers import NO_KEY
from sim_worker.gateway.transport import tls_context
from sim_worker.messages import Endpoint


def headers(key: str, url: str) -> dict[str, str]:
    return {"x-goog-api-key": key} if key else {}


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    client = _client(http, endpoint.base_url)
    thinking = None
    if endpoint.reasoning_effort:
        level = types.ThinkingLevel(endpoint.reasoning_effort)
        thinking = types.ThinkingConfig(thinking_level=level)
    contents: list[types.ContentUnionDict] = [
        types.Content(
            role="model" if message.role == "assistant" else "user", parts=_parts(message)
        )
        for message in request.messages
    ]
    response = client.models.generate_content(
        model=endpoint.model,
        contents=contents,
        config=types.GenerateContentConfig(
            system_instruction=request.system or None,
            temperature=0 if endpoint.send_temperature else None,
            max_output_tokens=request.max_tokens,
            thinking_config=thinking,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        ),
    )
    return _reply(response)


def _client(http: httpx2.Client, base_url: str) -> Client:
    versioned = re.fullmatch(r"(.+//.+)/(v\d\w*)", base_url)
    # The SDK also builds clients that we never use. Given no context, each loads one afresh.
    context = tls_context()
    options = types.HttpOptions(
        base_url=versioned[1] if versioned else base_url,
        api_version=versioned[2] if versioned else "v1beta",
        httpx_client=http,
        client_args={"verify": context},
        async_client_args={"verify": context, "ssl": context, "trust_env": False},
    )
    no_replays = DebugConfig(client_mode=None)
    return Client(vertexai=False, api_key=NO_KEY, http_options=options, debug_config=no_replays)


def _parts(message: ChatMessage) -> list[types.Part]:
    text = [types.Part(text=message.text)] if message.text else []
    images = [
        types.Part.from_bytes(data=each, mime_type=media_type(each)) for each in message.images
    ]
    # The API refuses an empty turn, which a model's own earlier reply may be.
    return [*text, *images] or [types.Part(text=" ")]


def _reply(response: types.GenerateContentResponse) -> ChatReply:
    reason: types.FinishReason | types.BlockedReason | None
    candidate = response.candidates[0] if response.candidates else None
    if candidate and (candidate.content or candidate.finish_reason):
        parts = (candidate.content.parts if candidate.content else None) or []
        reason = candidate.finish_reason
    elif response.prompt_feedback and response.prompt_feedback.block_reason:
        parts, reason = [], response.prompt_feedback.block_reason  # a refusal is the model's result
    else:
        raise Fault(Cause.MALFORMED, "The reply has no candidates")
    usage = response.usage_metadata
    return ChatReply(
        text="".join(part.text for part in parts if part.text and not part.thought),
        finish_reason=reason.value if reason else "",
        truncated=reason == types.FinishReason.MAX_TOKENS,
        input_tokens=usage.prompt_token_count if usage else None,
        cached_tokens=usage.cached_content_token_count if usage else None,
        # Thoughts count as output, as they do for the other vendors.
        output_tokens=(
            (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
            if usage
            else None
        ),
    )
