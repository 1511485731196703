import pytest

from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint


@pytest.fixture
def fake():
    with FakeEndpoint(["Hi."]) as fake:
        yield fake
