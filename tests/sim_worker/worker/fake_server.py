"""The server's side of `sim_worker.messages.leases`, in memory."""

import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from sim_worker.messages import (
    API_ROOT,
    LEASE_HEADER,
    WITH_KEYS,
    Claim,
    ClaimRequest,
    EventBatch,
    FilmReport,
    NextRequest,
    Report,
    UploadRequest,
    UploadUrls,
)

TOKEN = "worker-token-for-tests"


def wait_until(condition, timeout_s=60):
    end = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)
    return value


@dataclass
class Held:
    """A job, and all that the worker has sent about it."""

    claim: Claim
    events: list = field(default_factory=list)
    frames: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    heartbeats: int = 0
    outcome: object = None
    cancelled: bool = False
    watched: bool = False

    def wait(self):
        return wait_until(lambda: self.outcome)

    def of_kind(self, kind):
        return [event for event in self.events if event.kind == kind]


class FakeServer:
    def __init__(self):
        self.due = deque()
        self.attempts = {}
        self.claims = []
        self.downloads = {}
        self.received = bytearray()
        self.before = lambda operation: None
        """May wait, or return a status to answer in place of doing the work."""
        self.after = lambda operation: None
        """May return a status to answer although the work was done."""
        self._lock = threading.Lock()
        self._port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._http.fake = self
        self._port = self._http.server_port
        self.url = f"http://127.0.0.1:{self._port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def add(self, job, *, lease_s=20, time_limit_s=120, following=(), **terms):
        terms |= {"lease_s": lease_s, "time_limit_s": time_limit_s, "following": following}
        claim = Claim(attempt=uuid4(), lease=uuid4().hex, job=job, **terms)
        self.attempts[str(claim.attempt)] = held = Held(claim)
        with self._lock:
            self.due.append(held)
        return held

    def handle(self, path, headers, body):
        self.received += body
        operation = "store" if path.startswith("/store/") else path.rpartition("/")[2]
        if status := self.before(operation):
            return status, b""
        with self._lock:
            reply = self._route(path, headers, body)
        return (status, b"") if (status := self.after(operation)) else reply

    def _route(self, path, headers, body):
        if path in self.downloads:
            return 200, self.downloads[path]
        if path.startswith("/store/"):
            if "Authorization" in headers or LEASE_HEADER in headers:
                return 400, b""
            _, _, attempt, name = path.split("/", 3)
            self.attempts[attempt].files[name] = body
            return 200, b""
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, b""
        match path.removeprefix(f"/{API_ROOT}").split("/"):
            case ["claim"]:
                return self._claim(ClaimRequest.model_validate_json(body))
            case ["attempts" | "films", attempt, operation]:
                held = self.attempts[attempt]
                if held.cancelled or headers[LEASE_HEADER] != held.claim.lease:
                    return 409, b""
                return self._write(held, operation, body)
        return 404, b""

    def _claim(self, request):
        self.claims.append(request)
        for held in self.due:
            pace = (request.paces or {}).get(held.claim.lane)
            is_film = held.claim.job.kind == "film" and request.films != "none"
            if is_film or (held.claim.job.kind in request.kinds and not (pace and pace.is_full)):
                self.due.remove(held)
                return 200, held.claim.model_dump_json(context=WITH_KEYS).encode()
        return 204, b""

    def _write(self, held, operation, body):
        if operation == "events":
            batch = EventBatch.model_validate_json(body)
            if batch.first > len(held.events):
                return 400, b""
            held.events += batch.events[len(held.events) - batch.first :]
            held.heartbeats += not batch.events
        elif operation == "next":
            task_id = NextRequest.model_validate_json(body).task_id
            if self.due and self.due[0].claim.job.task_id == task_id:
                return 200, self.due.popleft().claim.model_dump_json(context=WITH_KEYS).encode()
        elif operation == "frame":
            held.frames.append(body)
        elif operation == "uploads":
            names = UploadRequest.model_validate_json(body).names
            urls = {name: f"/store/{held.claim.attempt}/{name}" for name in names}
            return 200, UploadUrls(urls=urls).model_dump_json().encode()
        elif operation == "outcome" and held.claim.job.kind == "film":
            held.outcome = FilmReport.model_validate_json(body)
        elif operation == "outcome":
            held.outcome = Report.model_validate_json(body).outcome
        if held.watched and operation in ("events", "progress"):
            return 200, b"{}"
        return 204, b""


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, reply = self.server.fake.handle(self.path, self.headers, body)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass
