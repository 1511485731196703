import pytest

from tests.sim_worker.worker.fake_server import FakeServer
from tests.sim_worker.worker.running import working
from tests.sim_worker.worker.scripted_engine import ScriptedDriver


@pytest.fixture
def server():
    with FakeServer() as server:
        yield server


@pytest.fixture
def worker(server):
    with working(server, ScriptedDriver()) as slots:
        yield slots
