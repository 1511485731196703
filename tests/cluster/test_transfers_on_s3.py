"""An upload, its import and its export, with every object in a real bucket."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.urls import reverse

from sim_worker.release_run import read_run
from tests.release_run.writer import write_run
from tests.support.processes import S3_SECRET, running_bucket_server
from tests.transfers.conftest import entries, isaac_board, run_dir  # noqa: F401
from tests.transfers.helpers import episode_of, review
from webapp.core.storage import object_names, prepare_storage
from webapp.transfers.models import Upload
from webapp.transfers.services.exporting import export_run, write_export
from webapp.transfers.services.uploads import process_upload

pytestmark = pytest.mark.cluster


@pytest.fixture(autouse=True)
def bucket(settings, monkeypatch):
    monkeypatch.setenv("AWS_REGION", "eu-west-2")
    with running_bucket_server() as url:
        keys = {"access_key": "egoboard", "secret_key": S3_SECRET}
        options = {"bucket_name": "transfers", "endpoint_url": url, **keys}
        backend = {"BACKEND": "webapp.core.s3.BucketStorage", "OPTIONS": options}
        settings.STORAGES = {**settings.STORAGES, "default": backend}
        prepare_storage()
        yield


def test_a_run_is_uploaded_watched_and_exported(owner, as_user, run_dir, entries, tmp_path):  # noqa: F811
    browser = as_user(owner)
    with Path(shutil.make_archive(tmp_path / "packed", "gztar", run_dir)).open("rb") as file:
        browser.post(reverse("transfers:upload"), {"file": file})
    process_upload(Upload.objects.get().pk)

    upload = Upload.objects.get()
    assert upload.state == "finished", upload.message
    assert list(object_names("uploads")) == []
    episode = episode_of(upload.run, "ASK-1")
    attempt = episode.attempt
    video = default_storage.url(attempt.object_name(attempt.result.video.file))
    assert browser.get(video, headers={"Range": "bytes=4-7"}).getvalue() == b"ftyp"

    # As a hosted episode has, which brings its own run directory.
    hosted = write_run(tmp_path / "hosted", entries[:1])
    with Path(shutil.make_archive(tmp_path / "raw", "tar", hosted)).open("rb") as file:
        default_storage.save(attempt.object_name("run.tar"), file)
    attempt.result_text = attempt.result.model_copy(
        update={"raw_archive": "run.tar"}
    ).model_dump_json()
    attempt.save()
    review(episode, True)

    download = browser.get(reverse("transfers:export", args=[upload.run.pk])).getvalue()
    with zipfile.ZipFile(io.BytesIO(download)) as archive:
        assert archive.read("runs/ASK-1.tar") == (tmp_path / "raw.tar").read_bytes()
        assert json.loads(archive.read("evidence/adjudicated/ASK-1.json"))["task_id"] == "ASK-1"
    write_export(export_run(None, upload.run), tmp_path / "export", overwrite=False)
    assert read_run(tmp_path / "export/runs/ASK-1").episodes["ASK-1"].verify()
