import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["tests.support.cast", "tests.support.browser"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def release_dir():
    """A checkout of the InteractiveWorld release, whole or partial."""
    if not (path := os.environ.get("EGOBOARD_RELEASE_DIR")):
        pytest.skip("EGOBOARD_RELEASE_DIR names no checkout of the release")
    return Path(path).resolve()
