import pytest

from sim_worker import messages as m
from tests.support.pretend_worker import PretendWorker, submit
from tests.taskpacks.packs import write_many_frozen
from webapp.catalog.services.boards import set_human_key
from webapp.catalog.services.importing import import_suite
from webapp.runs.models import Attempt, Job
from webapp.runs.services.batches import TURN
from webapp.runs.services.control import cancel_run

ORDER = [f"ASK-{number}" for number in reversed(range(12))]
"""Not the suite's own order, as InteractiveWorld's manifest is not its rubric's."""


class Gpu(PretendWorker):
    def start(self):
        return self.claim(order=ORDER)

    def go_on(self, claim, played=1):
        return self.claim_next(claim, played, ORDER)


@pytest.fixture
def gpu(db):
    return Gpu(engine="isaac")


@pytest.fixture
def start_run(gpu, tmp_path):
    board = import_suite(None, write_many_frozen(tmp_path / "release", 12)).suite.boards.first()
    set_human_key(None, board, "operators-key", submitter_pays=False)

    def start_run(user, **changes):
        run = submit(user, board, **changes)
        gpu.pass_check()
        return run

    return start_run


def batch(claim):
    return [claim.job.task_id, *claim.following]


def run_of(claim):
    return Attempt.objects.get(pk=claim.attempt).job.run


def test_one_engine_plays_the_whole_run_with_a_lease_for_each_episode(gpu, start_run, owner):
    run = start_run(owner, concurrency=1)
    claim = gpu.start()
    assert batch(claim) == ORDER
    assert run.jobs.filter(state="running").count() == 1
    while claim.following:
        claim, ended = gpu.go_on(claim, played=TURN), claim
        assert gpu.start() is None
        gpu.finish(ended)
    gpu.finish(claim)
    assert Attempt.objects.filter(job__kind="episode", state="finished").count() == 12


def test_engines_that_start_together_get_equal_shares(gpu, start_run, owner):
    start_run(owner)
    firsts = [gpu.start() for _ in range(4)]
    assert sorted(ORDER.index(claim.job.task_id) for claim in firsts) == [0, 3, 6, 9]
    assert gpu.start() is None, "the endpoint takes four at once"
    assert gpu.go_on(gpu.go_on(gpu.go_on(firsts[0]))) is None, "the fourth task is another's"


def test_no_engine_is_started_for_what_a_running_one_would_finish_sooner(gpu, start_run, owner):
    start_run(owner, tasks=ORDER[:5])
    gpu.go_on(gpu.start())
    assert gpu.start() is None


def test_a_crash_costs_the_rest_nothing_and_its_task_waits_for_them(gpu, start_run, owner):
    start_run(owner)
    gpu.fail(gpu.start(), "platform")
    assert Attempt.objects.filter(job__kind="episode").count() == 1
    assert batch(gpu.start()) == ORDER[1:]
    assert batch(gpu.start()) == ORDER[:1]


def test_a_cancelled_run_gives_its_engine_nothing_more(gpu, start_run, owner):
    run = start_run(owner)
    claim = gpu.start()
    cancel_run(owner, run)
    assert gpu.go_on(claim) is None


def test_an_engine_gets_only_its_next_task_and_only_once(gpu, start_run, owner):
    start_run(owner)
    claim = gpu.start()
    assert gpu.send(claim, "next", m.NextRequest(task_id=ORDER[5], played=1)).status_code == 204
    assert gpu.go_on(claim).job.task_id == ORDER[1]
    assert gpu.go_on(claim) is None


def test_a_runs_only_engine_gives_way_after_its_turn(gpu, start_run, owner, outsider):
    start_run(owner)
    first = gpu.start()
    other = start_run(outsider)
    second = gpu.go_on(first, played=TURN - 1)
    assert gpu.go_on(second, played=TURN) is None
    gpu.finish(first), gpu.finish(second)
    assert run_of(gpu.start()) == other


def test_a_run_with_several_engines_shares_them_at_once(gpu, start_run, owner, outsider):
    start_run(owner)
    one, two = gpu.start(), gpu.start()
    other = start_run(outsider)
    assert gpu.go_on(one) is None
    gpu.finish(one)
    assert run_of(gpu.start()) == other
    assert gpu.go_on(two, played=TURN) is not None


def test_an_engine_stays_if_the_waiting_run_could_not_use_it(gpu, start_run, owner, outsider):
    start_run(outsider, concurrency=1)
    gpu.start()
    start_run(owner)
    mine = [gpu.start() for _ in range(3)]
    assert gpu.go_on(mine[0], played=TURN) is not None
    assert Job.objects.filter(state="running", run__owner=outsider).count() == 1
