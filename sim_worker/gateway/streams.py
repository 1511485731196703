"""Server-sent events from an OpenAI-like server that streams though it was asked not to."""

import json
import re
from typing import Any

import httpx2

from sim_worker.gateway.faults import Cause, Fault

_TEXTS = ("content", "reasoning_content", "reasoning", "refusal")
_RESPONSE_ENDS = ("response.completed", "response.incomplete", "response.failed")


def is_event_stream(body: bytes) -> bool:
    return re.match(rb"\s*(?:data|event|id|retry)?:", body) is not None


def join_stream(body: bytes) -> bytes:
    """The JSON body that the same reply would have had without streaming."""
    headers = {"Content-Type": "text/event-stream"}
    request = httpx2.Request("POST", "/")
    stream = httpx2.Response(200, headers=headers, content=body + b"\n\n", request=request)
    events = [event.data for event in httpx2.EventSource(stream) if event.data]
    chunks = [json.loads(data) for data in events if data != "[DONE]"]
    return json.dumps(_joined(chunks, ended="[DONE]" in events)).encode()


def _joined(chunks: list[dict[str, Any]], *, ended: bool) -> object:
    for chunk in chunks:
        if chunk.get("error"):
            return chunk
        if chunk.get("type") in _RESPONSE_ENDS:
            return chunk["response"]
    choices = [choice for chunk in chunks for choice in chunk.get("choices") or ()]
    if not choices:
        raise Fault(Cause.MALFORMED, "The endpoint streams, though it was asked not to")
    reasons = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    if not (reasons or ended):
        raise Fault(Cause.BROKEN, "The reply's stream broke off")
    deltas = [choice.get("delta") or choice.get("message") or {} for choice in choices]
    message = {name: "".join(delta.get(name) or "" for delta in deltas) for name in _TEXTS}
    return {
        "choices": [{"message": message, "finish_reason": reasons[-1] if reasons else None}],
        "usage": next((chunk["usage"] for chunk in reversed(chunks) if chunk.get("usage")), None),
    }
