"""Sockets that open only where the policy permits, and last only until a deadline."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

import httpcore2

from sim_worker.gateway.addresses import Target, permits, refusal
from sim_worker.gateway.faults import Cause, Fault
from sim_worker.messages import AddressPolicy

CONNECT_TIMEOUT_S = 10.0
_STOP_POLL_S = 0.25


def _resolve(host: str, port: int) -> list[str]:
    return [str(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


@dataclass(frozen=True)
class Network:
    """How names become addresses, and addresses connections."""

    resolve: Callable[[str, int], Sequence[str]] = _resolve
    connect: Callable[[str, int, float], httpcore2.NetworkStream] = (
        httpcore2.SyncBackend().connect_tcp
    )


class Deadline:
    """A limit on a whole try. A socket's own time-out starts anew with every byte."""

    def __init__(self, seconds: float, stop: threading.Event) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds
        self._stop = stop

    def remaining_s(self) -> float:
        if self._stop.is_set():
            raise Fault(Cause.STOPPED, "The call was stopped")
        if (remaining := self._end - time.monotonic()) <= 0:
            raise self.passed()
        return remaining

    def passed(self) -> Fault:
        return Fault(Cause.TIMED_OUT, f"The endpoint gave no answer within {self._seconds:.3g} s")


class GuardedBackend(httpcore2.NetworkBackend):
    """Resolves once and connects to the very address it checked, so DNS gets no second say."""

    def __init__(
        self, target: Target, policy: AddressPolicy, network: Network, deadline: Deadline
    ) -> None:
        self._target = target
        self._policy = policy
        self._network = network
        self._deadline = deadline

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.NetworkStream:
        reason = ""
        for address in self._permitted_addresses(host, port):
            patience_s = min(CONNECT_TIMEOUT_S, self._deadline.remaining_s())
            try:
                stream = self._network.connect(address, port, patience_s)
            except (httpcore2.ConnectError, httpcore2.ConnectTimeout) as error:
                reason = str(error)
            else:
                return _TimedStream(stream, self._deadline)
        raise Fault(Cause.UNREACHABLE, f"Could not connect to {self._target} ({reason})")

    def _permitted_addresses(self, host: str, port: int) -> list[str]:
        try:
            found = [ip_address(text) for text in self._network.resolve(host, port)]
        except (OSError, UnicodeError):
            found = []
        if not found:
            raise Fault(Cause.UNREACHABLE, f"The name {host} does not resolve")
        permitted = [str(each) for each in found if permits(self._policy, self._target, each)]
        if not permitted:
            raise Fault(Cause.REFUSED_ADDRESS, refusal(self._target, found[0]))
        return permitted


class _TimedStream(httpcore2.NetworkStream):
    def __init__(self, stream: httpcore2.NetworkStream, deadline: Deadline) -> None:
        self._stream = stream
        self._deadline = deadline

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        while True:
            try:
                return self._stream.read(max_bytes, min(_STOP_POLL_S, self._deadline.remaining_s()))
            except httpcore2.ReadTimeout:
                continue

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        piece = 1 << 14  # small enough that a peer who reads slowly still meets the deadline
        for start in range(0, len(buffer), piece):
            self._stream.write(buffer[start : start + piece], self._deadline.remaining_s())

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> httpcore2.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._deadline.remaining_s())
        return _TimedStream(secured, self._deadline)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
