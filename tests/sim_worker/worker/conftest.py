import pytest

from sim_worker.worker.builtin_driver import BuiltinDriver
from tests.sim_worker.worker import scripted_engine
from tests.sim_worker.worker.fake_server import FakeServer
from tests.sim_worker.worker.running import working


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def worker(server):
    with working(server, BuiltinDriver(command=scripted_engine.COMMAND)) as slots:
        yield slots
