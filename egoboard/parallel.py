"""Work that is spread over processes."""

import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from typing import TypeVar

from sim_worker.engines import cores

T = TypeVar("T")
R = TypeVar("R")


def on_all_cores(
    work: Callable[[T], R], items: Sequence[T], jobs: int | None = None
) -> Iterator[tuple[T, R]]:
    """Each item with its result, as it is ready."""
    workers = min(jobs or cores(), len(items))
    if workers <= 1:
        yield from ((item, work(item)) for item in items)
        return
    # OpenGL does not survive a fork.
    pool = ProcessPoolExecutor(workers, mp_context=get_context("spawn"), initializer=_leave_ctrl_c)
    try:
        futures = {pool.submit(work, item): item for item in items}
        yield from ((futures[future], future.result()) for future in as_completed(futures))
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c() -> None:
    """The parent answers it, and lets the work in hand end whole."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
