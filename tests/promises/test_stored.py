"""What users stored with a release opens, whole, in every later one."""

import itertools
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from importlib.metadata import version

import httpx2
import pytest

from sim_worker import messages
from tests.promises.reading import lost, read
from tests.promises.store import FOLDER, HUMAN_KEY, PASSWORD
from tests.support.server import SMOKE_ONLY, Server
from webapp.datadir import DATABASE_FILE

ARCHIVES = sorted(FOLDER.glob("*.tar.xz"))


def cases():
    """This version's own backup needs no migration, and test_backup.py restores such a one."""
    for archive, kept_as in itertools.product(ARCHIVES, ("folder", "backup")):
        can_wait = kept_as == "backup" and archive.name == f"{version('egoboard')}.tar.xz"
        marks = [pytest.mark.exhaustive] if can_wait else []
        yield pytest.param(archive, kept_as, id=f"{archive.name}-{kept_as}", marks=marks)


@pytest.mark.parametrize(("archive", "kept_as"), list(cases()))
def test_an_earlier_install_opens_whole(archive, kept_as, tmp_path):
    shutil.unpack_archive(archive, tmp_path, filter="data")
    record = json.loads((tmp_path / "record.json").read_text())
    server = Server(tmp_path, "--slots", "0", **SMOKE_ONLY)
    if kept_as == "backup":
        server.environment["EGOBOARD_SECRET_KEY"] = (server.data_dir / "secret-key").read_text()
        shutil.rmtree(server.data_dir)
        server.command("restore", tmp_path / "backup.zip")

    with server, client_of(server, record["api_token"]) as api:
        if archive.name.startswith("0.1.0") and kept_as != "backup":
            assert "Upgrading" in server.log
        for path, then in record["answers"].items():
            assert lost(then, read(api, path)) is None, path
        with client_of(server) as browser:
            sign_in(browser)
            for page in pages_in(record["answers"]):
                assert browser.get(page).status_code == 200, page
            for page, words in record.get("pages", {}).items():
                assert words in browser.get(page).text, page
        if token := record.get("filming_token"):
            with client_of(server, token) as worker:
                assert (
                    claim(worker, "builtin", kinds=(), films="all").json()["job"]["kind"] == "film"
                )
        with client_of(server, record["worker_token"]) as worker:
            assert HUMAN_KEY in next_job_on_the_isaac_board(api, worker)


def test_a_backup_upgrades_nothing_and_a_later_versions_install_is_refused(tmp_path):
    shutil.unpack_archive(ARCHIVES[0], tmp_path, filter="data")
    server = Server(tmp_path)
    with closing(sqlite3.connect(server.data_dir / DATABASE_FILE, isolation_level=None)) as stored:
        before = list(stored.iterdump())
        server.command("backup", tmp_path / "new.zip")
        assert list(stored.iterdump()) == before
        stored.execute("INSERT INTO django_migrations VALUES (999, 'runs', '999_a', '2030-01-01')")
    with (
        zipfile.ZipFile(tmp_path / "new.zip") as new,
        zipfile.ZipFile(tmp_path / "backup.zip") as old,
    ):
        assert set(new.namelist()) == set(old.namelist())
    with pytest.raises(AssertionError, match="A later version of Egoboard"):
        server.command("admin", "migrate")


def test_an_install_is_stored_and_a_loss_would_be_seen():
    assert ARCHIVES
    then = {"runs": [{"id": 1, "score": 0.0}], "note": None}
    assert (
        lost(then, {"runs": [{"id": 2}, {"id": 1, "score": 0.0, "new": 1}], "note": None}) is None
    )
    assert lost(then, {"runs": [{"id": 1, "score": 0.5}]}) == {"runs": then["runs"], "note": [None]}


def client_of(server, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=server.url, headers=headers, trust_env=False, timeout=60)


def sign_in(browser):
    browser.get("/accounts/login/")
    form = {"login": "admin", "password": PASSWORD}
    form["csrfmiddlewaretoken"] = browser.cookies["csrftoken"]
    assert browser.post("/accounts/login/", data=form).status_code == 302


def pages_in(answers):
    yield from ("/review/", "/review/agreement/", "/review/flags/")
    yield from (f"/review/episodes/{review['episode']}/" for review in answers["reviews/"])
    yield from (f"/boards/{board['slug']}/" for board in answers["boards/"])
    yield from (
        f"/{path}{item['id']}/" for path in ("runs/", "episodes/") for item in answers[path]
    )


def next_job_on_the_isaac_board(api, worker):
    run = {"board": "small-isaac", "model": "m", "base_url": "https://example.org/v1"}
    api.post("/api/v1/runs/", json=run).raise_for_status()
    return claim(worker, "isaac").text


def claim(worker, engine, **wishes):
    request = messages.ClaimRequest(engine=engine, worker="later", **wishes)
    return worker.post(f"/{messages.API_ROOT}claim", json=request.model_dump())
