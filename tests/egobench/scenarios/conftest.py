import pytest

from egobench.assistant.scenarios import HOME, SMOKE
from taskpacks.release import read_release


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("home")
    HOME.write(directory)
    return read_release(directory)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    directory = tmp_path_factory.mktemp("smoke")
    SMOKE.write(directory)
    return read_release(directory)
