import pytest

from tests.support.processes import running_services


@pytest.fixture(scope="session")
def services():
    with running_services() as services:
        yield services
