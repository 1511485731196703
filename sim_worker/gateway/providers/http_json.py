"""InteractiveWorld's own format, for a lab's own server."""

import httpx2

from egobench.chat import ChatReply, ChatRequest
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.gateway.wire import WireReply, WireRequest
from sim_worker.messages import Endpoint


def headers(key: str, url: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def send(http: httpx2.Client, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
    left_out = set() if endpoint.send_temperature else {"temperature", "do_sample"}
    body = WireRequest.of(request).model_dump_json(exclude=left_out, exclude_none=True)
    reply = WireReply.model_validate(http.post(endpoint.base_url, content=body).json())
    if not reply.ok:
        raise Fault(Cause.BROKEN, 'The endpoint answered "ok": false')
    if "text" not in reply.model_fields_set:
        raise Fault(Cause.MALFORMED, 'The reply has no "text"')
    return reply.to_chat()
