"""A worker that speaks the real HTTP interface, and reports whatever a test tells it to."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.test import Client

from sim_worker import messages as m
from tests.support.played import EVENTS, FILES, result
from webapp.runs.models import Attempt
from webapp.runs.services.submission import Submission, submit_run
from webapp.runs.services.workers import issue_worker_token

KEY = "sk-planted-0123456789abcdef"


def submit(owner, board, **changes):
    fields = {"model": "model-a", "base_url": "https://example.org/v1", "api_key": KEY}
    return submit_run(owner, Submission(board=board, **fields | changes))


class PretendWorker:
    def __init__(self, boards=None, engine="builtin"):
        self.engine = engine
        self.token = issue_worker_token(None, "test", boards)
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})

    def claim(self, **changes):
        request = m.ClaimRequest(engine=self.engine, worker="pretend", **{"games": True} | changes)
        response = self.client.post(
            f"/{m.API_ROOT}claim", request.model_dump_json(), "application/json"
        )
        assert response.status_code in (200, 204), response.content
        return m.Claim.model_validate_json(response.content) if response.content else None

    def claim_next(self, claim, played=1, order=()):
        request = m.NextRequest(task_id=claim.following[0], played=played, order=order)
        response = self.send(claim, "next", request)
        return (
            m.Claim.model_validate_json(response.content) if response.status_code == 200 else None
        )

    def send(self, claim, route, message, method="POST"):
        kind = "films" if claim.job.kind == "film" else "attempts"
        return self.client.generic(
            method,
            f"/{m.API_ROOT}{kind}/{claim.attempt}/{route}",
            message if isinstance(message, bytes) else message.model_dump_json(),
            headers={m.LEASE_HEADER: claim.lease},
        )

    def events(self, claim, events=EVENTS, first=0):
        return self.send(claim, "events", m.EventBatch(first=first, events=events))

    def upload(self, claim, files=FILES):
        urls = self.send(claim, "uploads", m.UploadRequest(names=tuple(files))).json()["urls"]
        for name, content in files.items():
            assert Client().put(urls[name], content).status_code == 204

    def report(self, claim, outcome):
        return self.send(claim, "outcome", m.Report(outcome=outcome))

    def fail(self, claim, fault, message="It broke."):
        assert self.report(claim, m.Failure(fault=fault, message=message)).status_code == 204

    def finish(self, claim, passed=True, *, events=EVENTS, files=FILES, **changes):
        outcome = m.CheckResult()
        if claim.job.kind == "episode":
            self.events(claim, events)
            # Not by `upload`, whose five requests would slow most tests.
            for name, content in files.items():
                default_storage.save(Attempt(claim.attempt).object_name(name), ContentFile(content))
            outcome = result(passed, **changes)
        assert self.report(claim, outcome).status_code == 204

    def pass_check(self):
        claim = self.claim()
        assert claim.job.kind == "check"
        self.finish(claim)

    def drain(self, passes=lambda task_id: True, **changes):
        """Pass every check, and finish every episode that is due."""
        while claim := self.claim():
            self.finish(claim, claim.job.kind == "check" or passes(claim.job.task_id), **changes)
