import errno
import logging
import os
import subprocess
import sys
import time
from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from sim_worker import messages as m
from tests.support.pretend_worker import submit
from tests.support.processes import ROOT
from tests.support.server import clean_environment
from webapp.core.cache import DataOnly
from webapp.core.logs import WithoutSecrets
from webapp.core.storage import upload_url
from webapp.runs.models import Attempt, StoredEvent
from webapp.runs.services.cleanup import clear_abandoned_files


def test_metrics_count_the_queue_and_the_faults(admin, board, worker, as_user):
    submit(admin, board)
    worker.pass_check()
    worker.finish(worker.claim())
    worker.fail(worker.claim(), "platform")
    text = as_user(admin).get("/metrics", headers={"Accept": "text/plain"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["egoboard_jobs", "builtin", "queued"] == 5
    assert samples["egoboard_attempts_total", "platform", "void"] == 1
    assert samples["egoboard_episodes_awaiting_review",] == 1


def test_the_operator_sees_a_failed_attempts_log(admin, board, worker, as_user):
    submit(admin, board)
    worker.report(
        worker.claim(), m.Failure(fault="platform", message="Crashed.", log="<last line>")
    )
    assert "&lt;last line&gt;" in as_user(admin).get("/operate/failures/").text
    assert "pretend" in as_user(admin).get("/operate/").text


def test_only_old_files_that_no_result_names_are_cleared(owner, board, worker):
    submit(owner, board)
    worker.pass_check()
    counted, old_void, new_void, running = (worker.claim() for _ in range(4))
    worker.finish(counted)
    for claim in (old_void, new_void, running):
        worker.upload(claim)
    worker.fail(old_void, "platform")
    worker.fail(new_void, "platform")
    long_ago = timezone.now() - timedelta(days=8)
    Attempt.objects.filter(pk__in=[counted.attempt, old_void.attempt]).update(ended_at=long_ago)
    orphan, importing = uuid4(), uuid4()
    videos = {
        key: f"attempts/{key}/video.mp4"
        for key in (*(c.attempt for c in (counted, old_void, new_void, running)), orphan, importing)
    }
    for key in (orphan, importing):
        default_storage.save(videos[key], ContentFile(b"video"))
    for key in videos.keys() - {importing}:
        os.utime(default_storage.path(videos[key]), (time.time(), long_ago.timestamp()))

    clear_abandoned_files()
    gone = {key for key, name in videos.items() if not default_storage.exists(name)}
    assert gone == {old_void.attempt, orphan}


def test_a_full_disk_refuses_an_upload_clearly_and_keeps_the_old_object(client, monkeypatch):
    def full(*files):
        raise OSError(errno.ENOSPC, "No space left on device")

    name = default_storage.save("full/video.mp4", ContentFile(b"old"))
    monkeypatch.setattr("shutil.copyfileobj", full)
    response = client.put(upload_url(name), b"newer")
    assert (response.status_code, default_storage.size(name)) == (507, 3)
    assert "disk is full" in response.json()["detail"]


@pytest.mark.django_db(transaction=True)
def test_a_full_database_refuses_a_batch_whole_and_takes_it_later(owner, board, worker):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be told that its disk is full")
    submit(owner, board)
    worker.pass_check()
    claim = worker.claim()
    events = [m.Note(text="x" * 100_000)] * 100
    connection.cursor().execute("PRAGMA max_page_count = 1")
    try:
        assert (worker.events(claim, events).status_code, StoredEvent.objects.count()) == (507, 0)
    finally:
        connection.cursor().execute("PRAGMA max_page_count = 1000000")
    assert (worker.events(claim, events).status_code, StoredEvent.objects.count()) == (204, 100)


def test_a_path_that_is_a_permission_stays_out_of_the_log():
    record = logging.makeLogRecord(
        {"msg": "Failed: %s", "args": ("/account/link/s3cret/",), "request": object()}
    )
    WithoutSecrets().filter(record)
    assert record.getMessage() == "Failed: /account/link/…/"
    assert not hasattr(record, "request")


@pytest.mark.parametrize("value", [7, True, b"12", "12", [1.5, 2.5]])
def test_the_cache_keeps_values_as_data(value):
    stored = DataOnly().dumps(value)
    loaded = DataOnly().loads(stored if isinstance(stored, bytes) else str(stored).encode())
    assert (loaded, type(loaded)) == (value, type(value))


def test_a_public_server_passes_djangos_deployment_checks_and_has_every_migration(tmp_path):
    script = (
        "from django.core.management import call_command as run;"
        "run('check', '--deploy', '--fail-level', 'WARNING');"
        "run('makemigrations', '--check', '--dry-run')"
    )
    done = subprocess.run(
        [sys.executable, ROOT / "manage.py", "shell", "-c", script],
        env=clean_environment(EGOBOARD_URL="https://example.org", EGOBOARD_DATA_DIR=str(tmp_path)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
