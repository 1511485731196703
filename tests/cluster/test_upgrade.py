"""An earlier version's rows, upgraded where they lie in PostgreSQL."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from tests.promises.reading import lost, read
from tests.promises.test_stored import ARCHIVES, client_of
from tests.support.server import SMOKE_ONLY, Server, clean_environment

pytestmark = pytest.mark.cluster

MIGRATE = """
import json, sys, django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
django.setup()
MigrationExecutor(connection).migrate(list(json.loads(sys.argv[1]).items()))
"""


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda file: file.name)
def test_an_earlier_database_migrates_whole(archive, services, tmp_path):
    shutil.unpack_archive(archive, tmp_path, filter="data")
    record = json.loads((tmp_path / "record.json").read_text())
    variables = {
        "DATABASE_URL": services.new_install()["DATABASE_URL"],
        "EGOBOARD_SECRET_KEY": (tmp_path / "data/secret-key").read_text(),
    }
    move_to_postgresql(tmp_path / "data/egoboard.sqlite3", variables)

    server = Server(tmp_path, "--slots", "0", **variables, **SMOKE_ONLY)
    with server, client_of(server, record["api_token"]) as api:
        for path, then in record["answers"].items():
            assert lost(then, read(api, path)) is None, path


def move_to_postgresql(file, variables):
    """In the tables of the version that stored it."""
    with closing(sqlite3.connect(file)) as stored:
        applied = dict(stored.execute("SELECT app, name FROM django_migrations ORDER BY id"))
        environment = clean_environment(DJANGO_SETTINGS_MODULE="webapp.settings", **variables)
        command = [sys.executable, "-c", MIGRATE, json.dumps(applied)]
        subprocess.run(command, env=environment, check=True)
        tables = stored.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        with psycopg.connect(variables["DATABASE_URL"], options="-c timezone=UTC") as database:
            for (table,) in tables:
                if table not in ("django_migrations", "sqlite_sequence"):
                    copy(table, stored.execute(f"SELECT * FROM {table}"), database.cursor())
    file.unlink()


def copy(table, rows, cursor):
    columns = [column for column, *_ in rows.description]
    with cursor.copy(f"""COPY {table} ("{'", "'.join(columns)}") FROM STDIN""") as target:
        for row in rows:
            target.write_row(row)
    if "id" in columns:
        cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), 100000)", [table])
