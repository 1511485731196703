import pytest

from tests.support.pretend_worker import submit


@pytest.fixture
def play(owner, board, worker, committed):
    """A public run that passes the first `passes` tasks, or those of these numbers."""
    names = list(board.suite.tasks.order_by("pk").values_list("name", flat=True))

    def finished_run(model, passes, *, by=owner, **changes):
        numbers = range(passes) if isinstance(passes, int) else passes
        with committed():
            run = submit(by, board, **{"model": model, "is_public": True} | changes)
            worker.drain(lambda task_id: names.index(task_id) in numbers)
        run.refresh_from_db()
        return run

    return finished_run
