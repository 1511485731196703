import sqlite3
import zipfile
from contextlib import closing

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.serializers import serialize

from taskpacks import InputError
from tests.support.pretend_worker import KEY, submit
from webapp.operations.backup import DATABASE, back_up, restore
from webapp.operations.databases import database_is_empty
from webapp.runs.models import Attempt, Episode, Run

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def backup(owner, board, worker, tmp_path, settings, client):
    objects = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "objects"}}
    settings.STORAGES = settings.STORAGES | {"default": objects}
    client.force_login(owner)
    submit(owner, board)
    worker.pass_check()
    worker.finish(worker.claim())
    back_up(file := tmp_path / "backup.zip")
    return file


def rows():
    return [serialize("python", model.objects.order_by("pk")) for model in (Run, Episode, Attempt)]


def wipe():
    call_command("flush", interactive=False, verbosity=0)


def test_a_restore_gives_back_every_row_and_object_but_no_readable_key(
    backup, settings, worker, client
):
    before = rows()
    video = Episode.objects.exclude(attempt=None).get().attempt.object_name("video.mp4")
    wipe()
    default_storage.delete(video)
    with zipfile.ZipFile(backup, "a") as archive:
        archive.mkdir("objects")  # As when it was unpacked and zipped again.
    restore(backup)
    assert (rows(), default_storage.size(video)) == (before, 10)
    with zipfile.ZipFile(backup) as archive:
        for secret in (KEY, client.cookies["sessionid"].value):
            assert secret.encode() not in archive.read(DATABASE)
    settings.SECRET_KEY = "another install's"
    assert (worker.claim(), Run.objects.get().state) == (None, "paused")


def test_nothing_is_overwritten(backup):
    with pytest.raises(InputError, match="already exists"):
        back_up(backup)
    with pytest.raises(InputError, match="already holds data"):
        restore(backup)


def test_a_cut_backup_and_a_later_versions_are_refused(backup, tmp_path):
    wipe()
    (cut := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        restore(cut)

    with zipfile.ZipFile(backup) as archive:
        database = archive.extract(DATABASE, tmp_path)
    with closing(sqlite3.connect(database, isolation_level=None)) as later:
        later.execute(
            "INSERT INTO django_migrations VALUES (9999, 'runs', '9999_next', '2030-01-01')"
        )
    with zipfile.ZipFile(newer := tmp_path / "later.zip", "w") as archive:
        archive.write(database, DATABASE)
    with pytest.raises(InputError, match="later version"):
        restore(newer)
    assert database_is_empty()
