"""The worker's driver, with its engine in this process and any model in its seats."""

import threading
from types import SimpleNamespace
from unittest.mock import patch

from sim_worker.engines import setup_of
from sim_worker.engines.host import Host
from sim_worker.worker import builtin_driver
from sim_worker.worker.context import AttemptContext


class InProcess(Host):
    usable = True

    def __init__(self):
        super().__init__()
        self._turn = threading.Lock()

    def place(self, engine):
        return SimpleNamespace(usable=True, call=self._call, release=self.release), 0

    def _call(self, name, *arguments):
        with self._turn:
            try:
                return getattr(self, name)(*arguments)
            except KeyError as gone:
                raise RuntimeError from gone


class Context(AttemptContext):
    @property
    def out_dir(self):
        return self.work_dir


def play(job, *, assistant, human, out_dir, on_event, on_frame=len, render=True, **fields):
    def setup(job, **options):
        return setup_of(job, **options | ({} if render else {"render": False}))

    driver = builtin_driver.BuiltinDriver()
    driver.pool = InProcess()
    context = Context(job, out_dir, on_event, on_frame, bytes, threading.Event(), **fields)
    with patch.object(builtin_driver, "setup_of", setup):
        return driver.play(context, SimpleNamespace(assistant=assistant, human=human))
