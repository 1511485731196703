"""Moving all rows between this server's database and a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.models import Model
from django.db.utils import ConnectionHandler

from webapp.core.errors import Refusal
from webapp.core.versions import is_from_earlier_version, is_from_later_version

FILE = "file"
# Every migration makes the first two itself, a session would sign its reader in, and
# a form's receipt may hold a token.
_NOT_COPIED = ("contenttypes", "auth", "sessions", "core")


def save_database(file: Path) -> None:
    """As of one moment, while the server goes on working. An earlier version's stays as it is."""
    server = connections[DEFAULT_DB_ALIAS]
    if server.vendor == "sqlite":
        server.cursor().execute("VACUUM INTO %s", [str(file)])
        with closing(sqlite3.connect(file)) as copy:
            tables = {"django_session", "core_receipt"} & set(server.introspection.table_names())
            deletions = "".join(f"DELETE FROM {table};" for table in tables)
            copy.executescript(f"PRAGMA secure_delete = ON; {deletions}")
        return
    if is_from_earlier_version(server):
        raise Refusal(
            "This database is an earlier version's. Back it up with that version, "
            "or first run `egoboard admin migrate`, which can't be undone."
        )
    with _opened(file), transaction.atomic():
        server.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        _copy_rows(DEFAULT_DB_ALIAS, FILE)


def load_database(file: Path) -> None:
    with _opened(file):
        _copy_rows(FILE, DEFAULT_DB_ALIAS)


def database_is_empty() -> bool:
    tables = connections[DEFAULT_DB_ALIAS].introspection.table_names()
    return not any(it._meta.db_table in tables and it._base_manager.exists() for it in _models())


@contextmanager
def _opened(file: Path) -> Iterator[None]:
    """The file as a second database, brought to this version by the ordinary migrations."""
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
    connections[FILE] = DatabaseWrapper(
        ConnectionHandler({"default": sqlite}).settings["default"], FILE
    )
    try:
        if is_from_later_version(connections[FILE]):
            raise Refusal("This backup is from a later version of Egoboard. Upgrade first.")
        call_command("migrate", database=FILE, verbosity=0)
        yield
    finally:
        connections[FILE].close()
        del connections[FILE]


def _models() -> list[type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.app_label not in _NOT_COPIED]


def _copy_rows(source: str, target: str) -> None:
    """By SQL, because saving a model would stamp it with today's date."""
    connection = connections[target]
    quote = connection.ops.quote_name
    with transaction.atomic(using=target), connection.cursor() as cursor:
        for model in _models():
            fields = model._meta.concrete_fields
            insert = "INSERT INTO {} ({}) VALUES ({})".format(
                quote(model._meta.db_table),
                ", ".join(quote(str(field.column)) for field in fields),
                ", ".join(["%s"] * len(fields)),
            )
            stored = model._base_manager.using(source).order_by()
            rows = (
                [f.get_db_prep_save(v, connection) for f, v in zip(fields, row, strict=True)]
                for row in stored.values_list(*(field.attname for field in fields)).iterator()
            )
            while batch := list(islice(rows, 1000)):
                cursor.executemany(insert, batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)
