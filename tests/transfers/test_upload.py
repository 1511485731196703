import os
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from webapp.runs.models import Run
from webapp.runs.signals import swept
from webapp.transfers import tasks
from webapp.transfers.models import Upload
from webapp.transfers.services import uploads


@pytest.fixture
def archive(run_dir, tmp_path):
    return Path(shutil.make_archive(tmp_path / "my-run", "gztar", run_dir))


def send(client, name, data, /, **fields):
    file = SimpleUploadedFile(name, data)
    return client.post(reverse("transfers:upload"), {"file": file, **fields})


def test_an_upload_is_imported_in_the_background(owner, as_user, archive, objects):
    client = as_user(owner)
    url = send(client, archive.name, archive.read_bytes(), name="Ours").url
    assert "Waiting to start" in client.get(url).text
    assert not Run.objects.exists()

    upload = Upload.objects.get()
    for _ in range(2):
        tasks.import_upload(str(upload.pk))
    assert "Imported 2 new episodes" in client.get(url).text
    assert Upload.objects.get().tries == 1
    assert (Run.objects.get().name, Run.objects.get().owner) == ("Ours", owner)
    assert not any("uploads" in path.parts for path in objects())


def test_a_refusal_gives_the_cause_as_text(owner, as_user, isaac_board, committed, objects):
    client = as_user(owner)
    with committed():
        url = send(client, "<b>run.zip", b"not an archive").url
    assert "&lt;b&gt;run.zip: is not a whole zip or tar file" in client.get(url).text
    assert objects() == set()


def test_an_upload_is_its_owners_business(owner, outsider, as_user, isaac_board):
    url = send(as_user(owner), "run.zip", b"x").url
    assert [as_user(user).get(url).status_code for user in (None, outsider)] == [302, 404]


def test_uploads_are_rationed(owner, as_user, isaac_board, monkeypatch):
    monkeypatch.setattr(uploads, "UPLOADS_A_DAY", 1)
    send(as_user(owner), "run.zip", b"x")
    assert "files a day" in send(as_user(owner), "run.zip", b"x").text
    assert Upload.objects.count() == 1


def test_uploads_leave_room_on_the_queue(owner, as_user, isaac_board, committed):
    for _ in range(uploads.MOST_AT_ONCE):
        Upload.objects.create(owner=owner, state="running")
    with committed():
        send(as_user(owner), "run.zip", b"x")
    assert Upload.objects.get(file_name="run.zip").state == "waiting"


def test_the_sweep_clears_what_a_killed_import_left(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    for name in ("import-old", "import-new"):
        (tmp_path / name).mkdir()
    os.utime(tmp_path / "import-old", (0, 0))
    uploads.revive_uploads()
    assert [path.name for path in tmp_path.glob("import-*")] == ["import-new"]


def test_without_a_board_the_page_says_what_to_do(owner, as_user):
    assert "egoboard release import" in send(as_user(owner), "run.zip", b"x").text
    assert not Upload.objects.exists()


@pytest.mark.parametrize(
    ("state", "tries", "ends_as"),
    [("waiting", 0, "finished"), ("running", 1, "finished"), ("running", 2, "rejected")],
)
def test_the_sweep_mends_a_lost_message_or_a_dead_worker(
    owner, as_user, archive, committed, state, tries, ends_as
):
    send(as_user(owner), archive.name, archive.read_bytes())
    Upload.objects.update(state=state, tries=tries)
    with committed():
        swept.send_robust(Run)
    assert Upload.objects.get().state == state, "it was touched a moment ago"
    Upload.objects.update(touched_at=timezone.now() - timedelta(hours=1))
    with committed():
        swept.send_robust(Run)
    assert Upload.objects.get().state == ends_as


def test_in_the_browser_an_upload_leads_to_its_run(live_server, owner, archive, new_page):
    page = new_page(live_server.url, owner)
    page.goto(reverse("transfers:upload"))
    page.get_by_label("Run directory or evidence").set_input_files(archive)
    page.get_by_role("button", name="Upload").click()
    page.get_by_text("Waiting to start").wait_for()
    tasks.import_upload(str(Upload.objects.get().pk))
    page.get_by_role("link", name="Open the run").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download evidence").click()
    assert download.value.suggested_filename == "labvlm-8b-evidence.zip"
