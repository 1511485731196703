import pytest

from tests.release_run.writer import write_run
from tests.taskpacks.packs import write_small_release
from webapp.catalog.models import Board, Engine, HumanPolicy
from webapp.catalog.services.importing import import_suite


@pytest.fixture
def isaac_board(db, tmp_path):
    """Three tasks of our own, on a board like InteractiveWorld's."""
    suite = import_suite(None, write_small_release(tmp_path / "release")).suite
    return Board.objects.create(
        slug="small-isaac",
        title="Small on Isaac",
        suite=suite,
        engine=Engine.ISAAC,
        human_policy=HumanPolicy.MODEL,
        human_provider="gemini",
        human_model="gemini-3.1-pro-preview",
    )


@pytest.fixture
def entries(isaac_board):
    return [task.rubric for task in isaac_board.suite.tasks.order_by("name")]


@pytest.fixture
def run_dir(tmp_path, entries):
    """ASK-1 passes, FIND-2 fails and WATCH-3 is void."""
    return write_run(
        tmp_path / "run", entries, gpus=("0", "3"), failing=["FIND-2"], void=["WATCH-3"]
    )


@pytest.fixture(autouse=True)
def objects(settings, tmp_path):
    """Lists what is stored, in a folder of this test's own."""
    folder = tmp_path / "objects"
    options = {**settings.STORAGES["default"], "OPTIONS": {"location": folder}}
    settings.STORAGES = {**settings.STORAGES, "default": options}
    return lambda: {
        path
        for top in ("attempts", "uploads")
        for path in folder.glob(f"{top}/**/*")
        if path.is_file()
    }
