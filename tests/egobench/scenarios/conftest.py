import pytest

from egobench.assistant.scenarios import HOME_SEED, write_home, write_smoke
from taskpacks.release import read_release


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    directory = tmp_path_factory.mktemp("home")
    write_home(directory, HOME_SEED)
    return read_release(directory)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    directory = tmp_path_factory.mktemp("smoke")
    write_smoke(directory)
    return read_release(directory)
