import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.cast", "tests.support.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def release_dir():
    """A checkout of InteractiveWorld, whole or partial."""
    if not (path := os.environ.get("EGOBOARD_RELEASE_DIR")):
        pytest.skip("EGOBOARD_RELEASE_DIR names no checkout of InteractiveWorld")
    return Path(path).resolve()


def pytest_addoption(parser):
    parser.addoption(
        "--database-only",
        action="store_true",
        help="Only the tests that use Django's database, without a browser.",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        items[:] = [item for item in items if _tests_the_database(item)]


def pytest_collection_finish():
    # Or each full collection would walk every imported module and collected test.
    gc.freeze()
    gc.set_threshold(20_000)


def _tests_the_database(item):
    fixtures = set(item.fixturenames)
    marked = item.get_closest_marker("django_db") or fixtures & {"db", "transactional_db"}
    return marked and "browser" not in fixtures
