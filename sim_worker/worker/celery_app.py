"""The worker's Celery app. Its one task is a wake-up: the database owns the work."""

from collections.abc import Callable

from celery import Celery

from sim_worker.messages import WAKE_TASK, Engine
from sim_worker.worker.broker import broker_options


def make_app(broker_url: str, engine: Engine, wake: Callable[[], None]) -> Celery:
    app = Celery("sim_worker", set_as_current=False, fixups=[])
    app.conf.update(broker_options(broker_url), task_default_queue=engine)

    # It returns at once, so that a wake-up for a check never queues behind an episode.
    @app.task(name=WAKE_TASK, shared=False)
    def wake_up() -> None:
        wake()

    return app


def consume(app: Celery) -> None:
    """Run Celery's worker for good, without the command line's banner and signal handlers."""
    app.set_current()
    controller = app.WorkController(
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    controller.start()
