"""A seat whose turns go back to the server, for a relay or a person to answer."""

import functools
import time
from http import HTTPStatus
from urllib.parse import urlsplit

import httpx2

from egobench.chat import ChatReply, ChatRequest, EndpointError
from sim_worker.gateway.cleaning import clean_reply
from sim_worker.gateway.model import CallContext, RemoteModel
from sim_worker.messages import Endpoint
from sim_worker.messages.turns import (
    AWAY_AFTER_S,
    WAIT_S,
    Answer,
    Question,
    QuestionState,
    TurnRequest,
    TurnRole,
)

MAX_IMAGE_BYTES_AT_ONCE = 8 << 20
_RECONNECT_S = 0.5
_FAILED = "The model behind the relay gave no answer. The relay's own terminal says why."


class RelayedModel(RemoteModel):
    """Its endpoint is our own server, so no address is guarded. The relay does the retrying."""

    def __init__(self, endpoint: Endpoint, line: CallContext, role: TurnRole) -> None:
        super().__init__(endpoint, line, role)
        self._turn_role = role
        self._sent: set[str] = set()

    def complete(self, request: ChatRequest) -> ChatReply:
        answer = self._ask(request)
        if answer.failed:
            raise EndpointError(_FAILED)
        reply = ChatReply(**answer.model_dump(exclude={"failed"}))
        return self.receive(request, clean_reply(reply, ""))

    def _ask(self, request: ChatRequest) -> Answer:
        words, images = TurnRequest.of(request)
        unsent = [digest for digest in images if digest not in self._sent]
        self._sent.update(images)
        # The server notices an absence first, and then ends the attempt at nobody's cost.
        patience_s = self._line.retries.budget_s(self._endpoint) + 1.5 * AWAY_AFTER_S
        end = time.monotonic() + patience_s
        while not self._line.stop.is_set():
            question = Question(
                role=self._turn_role, number=self.turn, request=words, images=_some(unsent, images)
            )
            if (state := self._post(question)) is None:
                # While our own server is down, no clock runs against the model.
                self._line.stop.wait(_RECONNECT_S)
                end = time.monotonic() + patience_s
            elif state.answer:
                return state.answer
            elif time.monotonic() > end:
                raise EndpointError(f"The relay gave no answer within {patience_s:.0f} s.")
            else:
                unsent = list(state.missing)
        raise EndpointError("The call was stopped.")

    def _post(self, question: Question) -> QuestionState | None:
        """None if the server is not there."""
        url = self._endpoint.base_url
        headers = {"Authorization": f"Bearer {self._key}", "Content-Type": "application/json"}
        try:
            response = _client(urlsplit(url).hostname).post(
                url, content=question.model_dump_json(), headers=headers
            )
        except httpx2.TransportError:
            return None
        if response.is_server_error or response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
            return None
        if not response.is_success:
            # The attempt has ended, or the fault is ours: either way it is not the model's.
            self._line.stop.set()
            raise EndpointError(f"The server refused a relayed turn ({response.status_code}).")
        return QuestionState.model_validate_json(response.content)


def _some(digests: list[str], images: dict[str, bytes]) -> dict[str, bytes]:
    """As many as fit in one request. The server asks for the rest."""
    chosen, size = dict[str, bytes](), 0
    for digest in digests:
        if (size := size + len(images[digest])) > MAX_IMAGE_BYTES_AT_ONCE and chosen:
            break
        chosen[digest] = images[digest]
    return chosen


@functools.cache
def _client(host: str | None) -> httpx2.Client:
    """A proxy may be a lab's only way to the server, but would swallow calls to this machine."""
    return httpx2.Client(
        timeout=httpx2.Timeout(WAIT_S + 30, connect=5),
        limits=httpx2.Limits(max_connections=None),
        trust_env=host not in ("localhost", "127.0.0.1", "::1"),
    )
