"""The gateway as an engine's process sees it: an `http-json` endpoint on loopback, with no key."""

import hmac
import logging
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Protocol

import httpx2
from pydantic import Field

from egobench.chat import ChatModel, ChatReply, ChatRequest, EndpointError
from sim_worker.gateway.episode import Speaker
from sim_worker.gateway.wire import WireReply, WireRequest
from sim_worker.messages import Message

MAX_REQUEST_BYTES = 128 << 20

logger = logging.getLogger(__name__)


class Loopback(Message):
    """All that an engine needs in order to call. It is worthless once the attempt ends."""

    origin: str
    token: str = Field(repr=False)
    patience_s: float

    def url(self, speaker: Speaker) -> str:
        return f"{self.origin}/{speaker}"


@dataclass(frozen=True)
class LoopbackModel:
    gateway: Loopback
    speaker: Speaker

    def complete(self, request: ChatRequest) -> ChatReply:
        response = httpx2.post(
            self.gateway.url(self.speaker),
            content=WireRequest.of(request).model_dump_json(),
            headers={"Authorization": f"Bearer {self.gateway.token}"},
            timeout=self.gateway.patience_s,
            trust_env=False,
            verify=False,  # plain HTTP on loopback; this only skips loading the authorities
        )
        reply = WireReply.model_validate_json(response.content)
        if response.status_code == HTTPStatus.BAD_GATEWAY:
            raise EndpointError(reply.error)
        if not reply.ok:
            raise RuntimeError(f"The gateway refused the call: {reply.error}")
        return reply.to_chat()


class Models(Protocol):
    """What is served: `EpisodeModels`, or something that stands before them."""

    assistant: ChatModel | None
    human: ChatModel | None
    patience_s: float


@contextmanager
def serve(models: Models) -> Iterator[Loopback]:
    with _Server({"/assistant": models.assistant, "/human": models.human}) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            origin = f"http://127.0.0.1:{server.server_address[1]}"
            yield Loopback(origin=origin, token=server.token, patience_s=models.patience_s)
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):  # http.server's own asks DNS for its name, which can stall
    daemon_threads = True

    def __init__(self, models: Mapping[str, ChatModel | None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.models = models
        self.token = secrets.token_hex(32)


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def do_POST(self) -> None:
        try:
            status, reply = HTTPStatus.OK, WireReply.of(self._answer())
        except _Refused as refused:
            status, reply = refused.status, WireReply(ok=False, error=str(refused))
        except EndpointError as error:
            status, reply = HTTPStatus.BAD_GATEWAY, WireReply(ok=False, error=str(error))
        body = reply.model_dump_json(exclude_none=True).encode()
        with suppress(ConnectionError):  # the engine may have been stopped meanwhile
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def _answer(self) -> ChatReply:
        given = self.headers.get("Authorization", "").encode()
        if not hmac.compare_digest(given, f"Bearer {self.server.token}".encode()):
            raise _Refused(HTTPStatus.UNAUTHORIZED, "Wrong token.")
        request = self._read_request()
        if (model := self.server.models.get(self.path)) is None:
            raise _Refused(HTTPStatus.NOT_FOUND, "This episode has no model in that role.")
        if _is_start_up_probe(request):
            return ChatReply("OK")
        return model.complete(request)

    def _read_request(self) -> ChatRequest:
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 <= length <= MAX_REQUEST_BYTES:
                raise _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The request is too large.")
            return WireRequest.model_validate_json(self.rfile.read(length)).to_chat()
        except ValueError:
            raise _Refused(HTTPStatus.BAD_REQUEST, "That is no http-json request.") from None

    def log_message(self, format: str, *args: object) -> None:
        logger.debug(format, *args)


def _is_start_up_probe(request: ChatRequest) -> bool:
    """InteractiveWorld gives up if 8 tokens bring no text, as with any reasoning model."""
    only, *others = request.messages
    return request.max_tokens == 8 and not others and not only.images and only.text == "Say OK."
