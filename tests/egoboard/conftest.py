import pytest

from tests.support.short_suite import short_pack, write_short_suite


@pytest.fixture(scope="session")
def short_suite(tmp_path_factory):
    return write_short_suite(tmp_path_factory.mktemp("suites") / "short")


@pytest.fixture(scope="session")
def short_taskpack(tmp_path_factory):
    path = tmp_path_factory.mktemp("packs") / "short.taskpack.json"
    path.write_text(short_pack().text)
    return path
