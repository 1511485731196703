import sqlite3
from contextlib import closing

import pytest
from celery import Celery
from sqlalchemy import Engine, event

from sim_worker.worker import broker_options

pytestmark = pytest.mark.filterwarnings("ignore:The ``noload`` loader")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "broker.sqlite3"


def pass_one_message(file):
    with Celery(set_as_current=False, fixups=[]) as app:
        app.conf.update(broker_options(f"sqla+sqlite:///{file}"))
        with (
            app.connection_for_write() as connection,
            connection.SimpleQueue("builtin", no_ack=True) as queue,
        ):
            queue.put("wake up")
            return queue.get(timeout=5).payload


@pytest.mark.parametrize("step", ["CREATE TABLE kombu_queue", "INSERT INTO kombu_queue"])
def test_another_process_may_set_up_the_broker_a_moment_sooner(file, step):
    beaten = []

    def rival(connection, cursor, statement, parameters, *_):
        if statement.strip().startswith(step) and not beaten:
            beaten.append(statement)
            with closing(sqlite3.connect(file)) as other, other:
                other.execute(statement, parameters)

    event.listen(Engine, "before_cursor_execute", rival)
    try:
        assert pass_one_message(file) == "wake up"
    finally:
        event.remove(Engine, "before_cursor_execute", rival)
    assert beaten


def test_a_delivered_message_leaves_the_file(file):
    pass_one_message(file)

    with closing(sqlite3.connect(file)) as database:
        assert database.execute("SELECT count(*) FROM kombu_message").fetchone() == (0,)
