import os
import sqlite3
import subprocess
from contextlib import closing

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from taskpacks import InputError
from tests.support.server import EGOBOARD, SMOKE_ONLY, clean_environment
from webapp.datadir import DATABASE_FILE, use_data_dir


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    kept = {name: value for name, value in os.environ.items() if "EGOBOARD_" not in name}
    kept.pop("DATABASE_URL", None)
    monkeypatch.setattr(os, "environ", kept)
    monkeypatch.chdir(tmp_path)


def open_to_others(folder):
    return {path.name for path in (folder, *folder.iterdir()) if path.stat().st_mode & 0o077}


def test_an_existing_install_is_closed_to_other_users(tmp_path):
    (folder := tmp_path / "data").mkdir()
    (folder / "objects").mkdir()
    for name in (DATABASE_FILE, f"{DATABASE_FILE}-wal", "secret-key"):
        (folder / name).touch()
    for path in (folder, *folder.iterdir()):
        path.chmod(0o755)
    assert open_to_others(use_data_dir(folder, create=False)) == set()


def test_in_a_folder_with_other_files_only_ours_are_closed_journals_too(tmp_path):
    (tmp_path / "notes.txt").touch()
    for path in (tmp_path, tmp_path / "notes.txt"):
        path.chmod(0o755)
    with closing(sqlite3.connect(use_data_dir(tmp_path) / DATABASE_FILE)) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (x);")
        assert (tmp_path / f"{DATABASE_FILE}-wal").exists()
        assert open_to_others(tmp_path) == {tmp_path.name, "notes.txt"}


@pytest.mark.parametrize(
    "command",
    [
        "admin sign-in-link",
        "admin sign-in-link --data-dir mistyped",
        "admin api-token name",
        "admin worker-token name",
        "admin migrate",
        "admin migrate --data-dir mistyped",
        "backup backup.zip",
        "release import .",
        "release import . --data-dir mistyped",
        "runs import .",
        "runs export 00000000-0000-0000-0000-000000000000",
        "serve web",
        "serve queue",
    ],
)
def test_a_command_in_the_wrong_directory_creates_nothing(command, tmp_path):
    with pytest.raises(InputError, match="There is no Egoboard install in"):
        CliRunner().invoke(app, command, catch_exceptions=False)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.exhaustive
def test_migrate_makes_an_install_when_it_is_asked_to(tmp_path):
    command = [EGOBOARD, "admin", "migrate", "--create", "--data-dir", "new"]
    subprocess.run(command, env=clean_environment(**SMOKE_ONLY), check=True)
    with closing(sqlite3.connect(tmp_path / "new" / DATABASE_FILE)) as database:
        assert database.execute("SELECT slug FROM catalog_board").fetchall() == [("smoke",)]
