"""0.1.0 kept an episode's scores in four columns."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

from tests.promises.store import FOLDER


def test_every_stored_score_becomes_a_row(tmp_path):
    shutil.unpack_archive(FOLDER / "0.1.0.tar.xz", tmp_path, filter="data")
    (database,) = (path for path in tmp_path.glob("*/*.sqlite3") if "broker" not in path.name)
    with closing(sqlite3.connect(database)) as then:
        expected = {
            (episode, scorer, metric, value)
            for scorer in ("native", "rubric")
            for metric in ("pass", "completion")
            for episode, value in then.execute(f"SELECT id, {scorer}_{metric} FROM runs_episode")
            if value is not None
        }
    assert {(scorer, value) for _, scorer, _, value in expected} >= {("native", 0), ("rubric", 1)}
    command = ["-m", "egoboard.cli", "admin", "migrate", "--data-dir", database.parent]
    subprocess.run([sys.executable, *command], check=True, env={})
    with closing(sqlite3.connect(database)) as now:
        rows = now.execute("SELECT episode_id, scorer, metric, value FROM runs_score")
        assert set(rows) == expected
