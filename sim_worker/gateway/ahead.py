"""Calls that the endpoint check expects to need, made side by side before it asks for them.

They only save time. One that fails is made again alone, so an endpoint that queues, refuses or
breaks under several calls is judged as if it had been sent one at a time.
"""

import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace

from egobench.chat import ChatReply, ChatRequest
from sim_worker.gateway.model import CallContext, RemoteModel, Retries
from sim_worker.messages import Endpoint

Call = tuple[Endpoint, ChatRequest]

_ONE_TRY = Retries(tries=1, tries_when_busy=1)
_LARGE_CALLS = 2
"""A server that takes calls in turn may need the time-out for each of them."""


class CallsAhead:
    def __init__(self, line: CallContext) -> None:
        self.were_sent = False
        self._job_stop = line.stop
        self._line = replace(line, retries=_ONE_TRY, stop=threading.Event())
        self._threads = ThreadPoolExecutor(8, "check")
        self._replies: dict[Call, Future[ChatReply]] = {}
        self._lock = threading.Lock()

    def send(self, calls: Iterable[Call]) -> None:
        """Those that have not been sent already."""
        with self._lock:
            for call in map(_as_sent, calls):
                if call not in self._replies and not self._line.stop.is_set():
                    self.were_sent = True
                    self._replies[call] = self._threads.submit(self._raw_reply, *call)

    def take(self, call: Call) -> ChatReply | None:
        """Its raw reply, once. This waits for all of them, so that the next call is alone."""
        with self._lock:
            while wait(self._replies.values(), timeout=0.1).not_done:
                if self._job_stop.is_set():
                    self.hang_up()
            reply = self._replies.pop(_as_sent(call), None)
        return reply.result() if reply and not reply.exception() else None

    def hang_up(self) -> None:
        self._line.stop.set()

    def _raw_reply(self, endpoint: Endpoint, request: ChatRequest) -> ChatReply:
        patient = endpoint.model_copy(update={"timeout_s": _LARGE_CALLS * endpoint.timeout_s})
        reply = RemoteModel(patient, self._line, "check").complete(request)
        return replace(reply, text=reply.raw or reply.text, raw=None)


def _as_sent(call: Call) -> Call:
    """Without what only changes how a reply is read."""
    endpoint, request = call
    findings = endpoint.findings.model_copy(update={"starts_in_reasoning": False})
    return endpoint.model_copy(update={"findings": findings}), request
