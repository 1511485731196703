import errno
import shutil

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from tests.support.pretend_worker import submit
from webapp.core.disk import RESERVE_BYTES, spare_bytes
from webapp.core.storage import upload_url


@pytest.fixture
def leave(monkeypatch, tmp_path):
    """Makes the disk report this much free beyond the reserve."""
    usage = shutil.disk_usage(tmp_path)

    def leave(spare, total=1 << 40):
        shown = usage._replace(total=total, free=RESERVE_BYTES + spare)
        monkeypatch.setattr(shutil, "disk_usage", lambda path: shown)

    return leave


def test_no_file_is_written_into_the_reserve(leave, client):
    leave(10)
    assert client.put(upload_url("reserve/small"), b"x" * 10).status_code == 204
    assert client.put(upload_url("reserve/large"), b"x" * 11).status_code == 507
    with pytest.raises(OSError, match="reserve") as refusal:
        default_storage.save("reserve/large", ContentFile(b"x" * 11))
    assert refusal.value.errno == errno.ENOSPC
    assert default_storage.listdir("reserve")[1] == ["small"]


def test_a_small_disk_has_a_small_reserve(leave):
    leave(0, total=1 << 30)
    assert spare_bytes() > 400 << 20


def test_a_full_disk_is_not_ready_and_starts_no_episode_but_still_saves_rows(
    leave, owner, admin, board, worker, as_user, client
):
    assert client.get("/readyz").status_code == 200
    leave(0)
    response = client.get("/readyz")
    assert (response.status_code, response.json()["disk"]) == (503, False)
    submit(owner, board)
    worker.pass_check()
    assert worker.claim() is None
    assert "disk is full" in as_user(admin).get("/operate/").text
    leave(1 << 30)
    assert worker.claim().job.kind == "episode"
