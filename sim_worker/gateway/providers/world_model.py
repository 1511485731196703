"""A world model's endpoint: an image and plans in, frames out.

A reply that can't be used is the model's own result, so it is passed on and never retried.
"""

import httpx2

from egobench.chat import ChatReply, ChatRequest
from egobench.world_model import wire
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.providers.http_json import headers
from sim_worker.messages import Endpoint

__all__ = ["headers", "send"]


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    query = wire.Query.from_chat(request, endpoint.model)
    try:
        response = http.post(
            endpoint.base_url,
            content=query.model_dump_json(),
            extensions={"max_reply_bytes": wire.MAX_REPLY_BYTES},
        )
        return ChatReply(wire.to_text(query.read_reply(response.content)))
    except wire.BadReply as problem:
        return ChatReply(wire.to_text(problem))
    except Fault as fault:
        if fault.cause is not Cause.TOO_LONG:
            raise
        return ChatReply(wire.to_text(wire.BadReply(f"{fault.summary}. Send JPEG frames.")))
