"""The server, as a worker talks to it. `sim_worker.messages.leases` is the contract."""

import mimetypes
import time
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
from tenacity import Retrying, retry_if_exception_type, wait_exponential_jitter

from sim_worker.messages import (
    API_ROOT,
    LEASE_HEADER,
    Claim,
    ClaimRequest,
    EventBatch,
    FilmProgress,
    FilmReport,
    Message,
    NextRequest,
    Outcome,
    Report,
    UploadRequest,
    UploadUrls,
)

PARTING_S = 3.0
"""How long a worker that is shutting down still waits for a server that doesn't answer."""


class ServerError(Exception):
    """The server or its storage refused a request."""


class Unavailable(ServerError):
    """No answer for now, as during a restart."""


class TokenRefused(ServerError):
    pass


class LeaseLost(ServerError):
    """The attempt is no longer this worker's, so nothing more may be written to it."""


class Server:
    def __init__(self, url: str, token: str, alive_file: Path | None = None) -> None:
        self._alive_file = alive_file
        self.url = httpx2.URL(f"{url.rstrip('/')}/")
        self._token = token
        # A proxy may be a remote lab's only way here, but would swallow calls to this machine.
        is_local = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        self._http = httpx2.Client(timeout=httpx2.Timeout(30, connect=5), trust_env=not is_local)

    def close(self) -> None:
        self._http.close()

    def claim(self, request: ClaimRequest) -> Claim | None:
        return self.read_claim(self.call("POST", "claim", request))

    def read_claim(self, response: httpx2.Response) -> Claim | None:
        if response.status_code == HTTPStatus.NO_CONTENT:
            return None
        try:
            claim = Claim.model_validate_json(response.content)
        except ValueError:
            raise ServerError(
                f"The answer from {self.url} is no claim that this worker can read. "
                "Check the URL, and that server and worker run the same version."
            ) from None
        # Only the worker knows by which address it reaches the server.
        relayed = {
            role: endpoint.model_copy(update={"base_url": str(self.url.join(endpoint.base_url))})
            for role in ("assistant", "human")
            if (endpoint := getattr(claim.job, role, None)) and endpoint.is_relayed
        }
        return claim.model_copy(update={"job": claim.job.model_copy(update=relayed)})

    def call(
        self, method: str, path: str, body: Message | bytes, lease: str = "", timeout_s: float = 30
    ) -> httpx2.Response:
        is_frame = isinstance(body, bytes)
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": "image/jpeg" if is_frame else "application/json",
        } | ({LEASE_HEADER: lease} if lease else {})
        content = body if isinstance(body, bytes) else body.model_dump_json().encode()
        response = self._send(method, API_ROOT + path, content, headers, timeout_s)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            raise TokenRefused(f"{self.url} refused the worker's token. An admin can issue one.")
        if lease and response.status_code in (HTTPStatus.CONFLICT, HTTPStatus.FORBIDDEN):
            raise LeaseLost("The attempt was cancelled, or its lease expired.")
        if self._alive_file and response.is_success:
            with suppress(OSError):  # a stale file already tells the health check
                self._alive_file.touch()
        return _checked(response, f"The server's {path.rpartition('/')[2]}")

    def download(self, url: str) -> bytes:
        return _checked(self._send("GET", url, None, {}), "A download").content

    def upload(self, url: str, path: Path) -> None:
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        with path.open("rb") as file:
            response = self._send("PUT", url, file, {"Content-Type": kind}, timeout_s=120)
        _checked(response, f"The upload of {path.name}")

    def _send(
        self,
        method: str,
        url: str,
        content: bytes | Iterable[bytes] | None,
        headers: dict[str, str],
        timeout_s: float = 30,
    ) -> httpx2.Response:
        target = self.url.join(url)
        timeout = httpx2.Timeout(timeout_s, connect=5)
        try:
            return self._http.request(
                method, target, content=content, headers=headers, timeout=timeout
            )
        except httpx2.TransportError as error:
            reason = str(error) or type(error).__name__
            raise Unavailable(f"No answer from {target.netloc.decode()}: {reason}") from None


def _checked(response: httpx2.Response, what: str) -> httpx2.Response:
    if response.is_success:
        return response
    status = response.status_code
    if status == HTTPStatus.INSUFFICIENT_STORAGE:
        raise ServerError(f"{what} failed: the server's disk is full.")
    passing = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
    is_json = "json" in response.headers.get("content-type", "")
    detail = f" {response.text[:300]}" if is_json else ""
    raise (Unavailable if passing else ServerError)(f"{what} failed with HTTP {status}.{detail}")


class Lease:
    """Requests on one attempt. Each is repeated for as long as the server might still come back."""

    def __init__(self, server: Server, claim: Claim) -> None:
        self._server = server
        self._claim = claim
        self._patience_s = 3 * claim.lease_s
        self._give_up_at = float("inf")
        self.heartbeat_s = min(claim.lease_s / 4, 5.0)
        """Short even under a long lease, since it is also how a cancellation arrives."""

    def give_up_in(self, seconds: float) -> None:
        self._give_up_at = min(self._give_up_at, time.monotonic() + seconds)

    def post_events(self, batch: EventBatch) -> bool:
        """Gives whether somebody is watching."""
        return bool(self._post("events", batch).content)

    def post_progress(self, done: float) -> bool:
        """Gives whether somebody is waiting for the video."""
        return bool(self._post("progress", FilmProgress(done=done)).content)

    def report_film(self, report: FilmReport) -> None:
        self._post("outcome", report)

    def put_frame(self, jpeg: bytes) -> None:
        path = f"attempts/{self._claim.attempt}/frame"
        with suppress(ServerError):  # a frame may be dropped, and the heartbeat notices the rest
            self._server.call("PUT", path, jpeg, self._claim.lease, timeout_s=5)

    def upload_urls(self, names: Iterable[str]) -> dict[str, str]:
        response = self._post("uploads", UploadRequest(names=tuple(names)))
        return UploadUrls.model_validate_json(response.content).urls

    def upload(self, url: str, path: Path) -> None:
        self._retrying()(self._server.upload, url, path)

    def download(self, url: str) -> bytes:
        return self._retrying()(self._server.download, url)

    def claim_next(self, request: NextRequest) -> Claim | None:
        return self._server.read_claim(self._post("next", request))

    def report(self, outcome: Outcome) -> None:
        self._post("outcome", Report(outcome=outcome))

    def _post(self, name: str, body: Message) -> httpx2.Response:
        kind = "films" if self._claim.job.kind == "film" else "attempts"
        path = f"{kind}/{self._claim.attempt}/{name}"
        return self._retrying()(self._server.call, "POST", path, body, self._claim.lease)

    def _retrying(self) -> Retrying:
        end = time.monotonic() + self._patience_s
        return Retrying(
            retry=retry_if_exception_type(Unavailable),
            wait=wait_exponential_jitter(0.1, max=min(self.heartbeat_s, 2), jitter=0.1),
            stop=lambda _: time.monotonic() > min(end, self._give_up_at),
            reraise=True,
        )
