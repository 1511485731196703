"""An engine: `python -m sim_worker.engines.host SOCKET PATIENCE_S`. It ends with its socket."""

import faulthandler
import gc
import os
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from multiprocessing.connection import Connection
from typing import Any

from egoworld import GraphicsCheck, GraphicsError, check_graphics
from sim_worker.engines.heap import trim_heap
from sim_worker.engines.playthrough import HumanCall, Playthrough
from sim_worker.engines.setups import AnySetup
from sim_worker.engines.world_model import WorldModelPlaythrough
from sim_worker.video import VideoError
from taskpacks import InputError

_NICENESS = 10


class Host:
    """The episodes of one engine, by key."""

    def __init__(self) -> None:
        self._episodes: dict[int, Playthrough | WorldModelPlaythrough] = {}
        # On Linux each thread has a priority of its own, and none can get a higher one back.
        self._background = ThreadPoolExecutor(1, initializer=os.nice, initargs=(_NICENESS,))

    def in_background(self, name: str, *arguments: object) -> object:
        """Another of these methods, with the time that other processes leave."""
        if sys.platform != "linux":
            return getattr(self, name)(*arguments)
        return self._background.submit(getattr(self, name), *arguments).result()

    def check_graphics(self) -> GraphicsCheck:
        return check_graphics()

    def open(self, key: int, setup: AnySetup) -> None:
        trim_heap()
        self._episodes[key] = setup.open()

    def fork(self, key: int, original: int) -> None:
        self._episodes[key] = deepcopy(self._episodes[original])

    def release(self, key: int) -> None:
        if episode := self._episodes.pop(key, None):
            episode.close()

    def call(self, key: int, method: str, *arguments: object) -> object:
        return getattr(self._episodes[key], method)(*arguments)


def serve(connection: Connection, patience_s: int) -> None:
    host = Host()
    gc.freeze()  # so that a full collection, which stalls a step, passes over all that is imported
    with suppress(EOFError, ConnectionError):
        while True:
            name, arguments = connection.recv()
            if patience_s:
                faulthandler.dump_traceback_later(patience_s, exit=True)
            answer = _answer(host, name, arguments)
            faulthandler.cancel_dump_traceback_later()
            connection.send(answer)


def _answer(host: Host, name: str, arguments: tuple[Any, ...]) -> tuple[object, Exception | None]:
    try:
        return getattr(host, name)(*arguments), None
    except (HumanCall, InputError, GraphicsError, VideoError) as error:
        return None, error
    except Exception as error:  # Of any class, which may not survive pickling.
        plain = RuntimeError(f"{type(error).__name__}: {error}")
        plain.add_note(traceback.format_exc())
        return None, plain


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])), int(sys.argv[2]))
    # Contexts that are freed while the interpreter shuts down only complain.
    os._exit(0)
