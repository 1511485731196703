from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from sim_worker import messages as m
from tests.support.pretend_worker import PretendWorker, submit
from webapp.core.errors import Refusal
from webapp.runs.models import Attempt, Run, WorkerToken
from webapp.runs.services.baselines import start_baselines
from webapp.runs.services.workers import renew_own_token, revoke_worker_token


def run_of(claim):
    return Attempt.objects.get(pk=claim.attempt).job.run


def test_runs_take_turns(owner, outsider, board, worker):
    first, second = submit(owner, board), submit(outsider, board)
    worker.pass_check()
    worker.pass_check()
    assert [run_of(worker.claim()) for _ in range(4)] == [first, second, first, second]


def test_a_check_goes_ahead_of_episodes(owner, board, worker):
    start_baselines(None, board)
    submit(owner, board)
    assert worker.claim().job.kind == "check"


def test_runs_on_one_endpoint_share_its_concurrency(owner, board, worker):
    for _ in range(2):
        submit(owner, board, concurrency=2)
        worker.pass_check()
    first, _ = worker.claim(), worker.claim()
    assert worker.claim() is None
    worker.finish(first)
    assert worker.claim() is not None


def test_a_worker_gets_only_its_engine_and_its_tokens_boards(owner, board):
    submit(owner, board)
    assert PretendWorker(engine="isaac").claim() is None
    assert PretendWorker(boards=[]).claim() is None
    assert PretendWorker(boards=[board]).claim() is not None


def test_a_revoked_token_claims_nothing_and_frees_its_episode(admin, board, worker):
    start_baselines(None, board)
    claim = worker.claim()
    revoke_worker_token(admin, WorkerToken.objects.get())
    assert worker.events(claim).status_code == 401
    assert Attempt.objects.get(pk=claim.attempt).job.state == "queued"


def test_a_lease_reaches_only_its_own_attempt(board, worker):
    start_baselines(None, board)
    mine, other = worker.claim(), worker.claim()
    assert worker.events(other.model_copy(update={"lease": mine.lease})).status_code == 403
    assert PretendWorker().events(mine).status_code == 403


def test_a_malformed_claim_is_answered_with_its_cause(worker):
    response = worker.client.post(f"/{m.API_ROOT}claim", "{}", "application/json")
    assert (response.status_code, "engine" in response.json()["detail"]) == (400, True)
    assert Client().post(f"/{m.API_ROOT}claim").status_code == 401


@pytest.mark.django_db(transaction=True)
def test_workers_racing_claim_each_job_once(board):
    start_baselines(None, board)
    workers = [PretendWorker() for _ in range(6)]

    def claim_all(worker):
        try:
            return [claim.attempt for claim in iter(worker.claim, None)]
        finally:
            connection.close()

    with ThreadPoolExecutor(len(workers)) as pool:
        claimed = [attempt for attempts in pool.map(claim_all, workers) for attempt in attempts]
    jobs = list(Attempt.objects.filter(pk__in=claimed).values_list("job", flat=True))
    assert len(jobs) == len(set(jobs)) == 6 * Run.objects.count()


def test_a_restart_does_not_bring_a_revoked_token_back(admin):
    secret = renew_own_token("x" * 32)
    assert renew_own_token(secret) == secret
    revoke_worker_token(admin, WorkerToken.objects.get())
    with pytest.raises(Refusal, match="revoked"):
        renew_own_token(secret)
