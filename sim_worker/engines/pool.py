"""The engine processes, and the calls that go to them."""

import functools
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from multiprocessing import Pipe
from pathlib import Path
from queue import SimpleQueue
from typing import Any

_IMPORT_ROOT = str(Path(__file__).parents[2])


class EngineCrashed(RuntimeError):
    """An engine's process died. `during_call` tells the call that it died in from later ones."""

    def __init__(self, exit_code: int, *, during_call: bool) -> None:
        how = f"signal {-exit_code}" if exit_code < 0 else f"exit code {exit_code}"
        super().__init__(f"The engine crashed, with {how}")
        self.during_call = during_call


class EngineProcess:
    """One process, which takes calls in turn from any thread.

    It is a new interpreter: OpenGL does not survive a fork, and `multiprocessing` would run the
    caller's script again, and refuses to start from a vector environment's workers.
    """

    def __init__(self, environment: Mapping[str, str], patience_s: int) -> None:
        self.is_busy = False
        self.keys: set[int] = set()
        """The episodes that it holds."""
        self._owner = os.getpid()
        self._calls: SimpleQueue[tuple[Future[Any], str, tuple[object, ...]] | None] = SimpleQueue()
        self._connection, theirs = Pipe()
        arguments = (str(theirs.fileno()), str(patience_s))
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "sim_worker.engines.host", *arguments],
                env={"OMP_NUM_THREADS": "1", **with_import_root(environment)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is the caller's to handle
            )
        # A thread of its own, so that an interrupted caller leaves no message half read.
        threading.Thread(target=self._relay, name="engine", daemon=True).start()

    @property
    def usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def call(self, name: str, *arguments: object) -> Any:
        future: Future[Any] = Future()
        self._calls.put((future, name, arguments))
        return future.result()

    def release(self, key: int) -> None:
        """Takes no lock and does not wait, as the garbage collector calls it."""
        self.keys.discard(key)
        self._calls.put((Future(), "release", (key,)))

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._calls.put(None)

    def _relay(self) -> None:
        crashed = False
        with self._connection:
            for future, name, arguments in iter(self._calls.get, None):
                self.is_busy = True
                try:
                    self._connection.send((name, arguments))
                    result, error = self._connection.recv()
                except (EOFError, OSError):
                    error = EngineCrashed(self._process.wait(), during_call=not crashed)
                    crashed = True
                except Exception as unpicklable:
                    error = unpicklable
                self.is_busy = False
                if error:
                    future.set_exception(error)
                else:
                    future.set_result(result)


class EnginePool:
    """Up to `size` engines, started as they are needed, with `environment` or this process's.

    One that spends `patience_s` on a call crashes itself. 0 sets no limit.
    """

    def __init__(
        self, size: int, environment: Mapping[str, str] | None = None, patience_s: int = 0
    ) -> None:
        self._patience_s = patience_s
        self.size = size
        self._environment = os.environ if environment is None else environment
        self._engines: list[EngineProcess] = []
        self._keys = itertools.count()
        self._lock = threading.Lock()
        self._closed = False

    @property
    def load(self) -> float:
        """The share of its engines that are at work just now."""
        return sum(engine.is_busy for engine in self._engines) / self.size

    def warm_up(self, episodes: int) -> EngineProcess:
        """Start the engines that so many episodes will need, and give one of them."""
        with self._lock:
            while len(self._engines) < min(self.size, episodes):
                self._engines.append(EngineProcess(self._environment, self._patience_s))
            return self._engines[0]

    def place(self, engine: EngineProcess | None = None) -> tuple[EngineProcess, int]:
        """A key for one more episode, on `engine` or else on the one that holds the fewest."""
        with self._lock:
            if self._closed:
                raise RuntimeError("The engines have been stopped")
            if engine is None:
                engines = [each for each in self._engines if each.usable]
                if len(engines) < self.size and all(each.keys for each in engines):
                    engines.append(EngineProcess(self._environment, self._patience_s))
                    self._engines.append(engines[-1])
                engine = min(engines, key=lambda each: len(each.keys))
            engine.keys.add(key := next(self._keys))
            return engine, key

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for engine in self._engines:
            engine.stop()


def with_import_root(environment: Mapping[str, str]) -> dict[str, str]:
    """So that a new interpreter imports this very copy of Egoboard."""
    path = os.pathsep.join(filter(None, (_IMPORT_ROOT, environment.get("PYTHONPATH"))))
    return {**environment, "PYTHONPATH": path}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shared_pool() -> EnginePool:
    """This process's own pool, which lasts as long as it does. A forked child gets another."""
    return _pool_of(os.getpid())


@functools.cache
def _pool_of(process: int) -> EnginePool:
    return EnginePool(cores())
