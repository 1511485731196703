"""A worker as a process: woken by Celery or by the clock, until a signal ends it."""

import logging
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from sim_worker.worker.builtin_driver import BuiltinDriver
from sim_worker.worker.context import EngineDriver
from sim_worker.worker.processes import scratch_folder
from sim_worker.worker.server import Server
from sim_worker.worker.slots import Slots

POLL_S = 1.0
POLL_WITH_BROKER_S = 15.0
"""A wake-up goes to one worker, perhaps a full one, and a broker can lose it."""

logger = logging.getLogger(__name__)


def run_worker(
    driver: EngineDriver,
    *,
    server_url: str,
    token: str,
    episodes: int = 1,
    gpu: str = "",
    broker_url: str = "",
    alive_file: Path | None = None,
) -> None:
    """Work until SIGTERM or Ctrl-C. Raises `TokenRefused` if the server won't have this worker."""
    with closing(Server(server_url, token, alive_file)) as server, ExitStack() as stack:
        scratch = None
        if isinstance(driver, BuiltinDriver):
            scratch = stack.enter_context(scratch_folder())
            stack.callback(driver.close)
        poll_s = POLL_WITH_BROKER_S if broker_url else POLL_S
        slots = Slots(server, driver, episodes=episodes, poll_s=poll_s, gpu=gpu, scratch=scratch)
        if broker_url:
            from sim_worker.worker.celery_app import consume, make_app

            app = make_app(broker_url, driver.name, slots.wake)
            threading.Thread(target=consume, args=(app,), daemon=True).start()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: slots.stop())
        how = f"woken by the {driver.name} queue" if broker_url else "polling"
        logger.info(
            "Working for %s with %d %s slot(s), %s.", server_url, episodes, driver.name, how
        )
        # Signal handlers run on this thread, so it must hold none of the locks that they take.
        with ThreadPoolExecutor(1) as claimer:
            claimer.submit(slots.run).result()
