"""Two web processes and two workers on PostgreSQL, Redis and S3."""

import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import httpx2
import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from tests.cluster.clients import Api, Viewer, decodes, review_next
from tests.e2e.pages import SLOW, seek, start_reviewing
from tests.sim_worker.gateway.fake_endpoint import Error, FakeEndpoint, Say
from tests.support.cluster import Cluster
from tests.support.processes import ROOT
from tests.support.server import SMOKE_ONLY, Server, clean_environment, wait_for

KEY = "sk-planted-cluster-77a1c09be2"

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(900)]


# These lock rows, race or lean on constraints, which is where the two databases differ most.
CONTENDED = (
    *(f"tests/webapp/runs/test_{it}.py" for it in ("claims", "leases", "videos", "pace")),
    "tests/adjudication/test_claims.py",
    "tests/webapp/core/test_repeats.py",
    "tests/webapp/leaderboard/test_snapshots.py",
    "tests/webapp/play/test_games.py",
)


@pytest.mark.parametrize(
    "paths",
    [
        pytest.param(CONTENDED, id="contended"),
        pytest.param(
            ("tests/webapp", "tests/adjudication"), id="all", marks=pytest.mark.exhaustive
        ),
    ],
)
def test_the_database_tests_pass_on_postgresql(services, paths):
    database = {"DATABASE_URL": services.new_install()["DATABASE_URL"]}
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-n",
        "2",
        "--dist",
        "loadfile",
        "--database-only",
    ]
    done = subprocess.run(
        [*command, *paths],
        cwd=ROOT,
        env=clean_environment(
            **database, EGOBOARD_RELEASE_DIR=os.getenv("EGOBOARD_RELEASE_DIR", "")
        ),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-8000:]


def test_a_run_is_played_watched_reviewed_and_ranked(services, tmp_path, new_page):
    answers = ["$silent$", Error(401), Say("$done$", delay_s=3)]
    cluster = Cluster(tmp_path, services.new_install(), EGOBOARD_ALLOWED_ENDPOINTS="127.0.0.1")
    with cluster, FakeEndpoint(answers, key=KEY, model="m") as endpoint:
        token = cluster.command("admin", "api-token", "test").stdout.strip()
        api = Api(cluster.urls, token)
        api.prepare(cluster, tmp_path)
        fields = {"board": "short", "model": "m", "base_url": endpoint.url(), "api_key": KEY}
        run = api.post("runs/", **fields, is_public=True)["id"]
        episodes = [episode["id"] for episode in api.every("episodes/", run=run)]
        viewers = [Viewer([url], episode) for url in cluster.urls for episode in episodes]
        cluster.command("backup", while_running := tmp_path / "backup.zip")

        wait_for(lambda: api.get(f"runs/{run}/")["state"] == "finished", "the run", 600)
        assert api.get(f"runs/{run}/")["summary"]["void_attempts"] == 1
        for viewer in viewers:
            viewer.join(60)
            steps = [step["step"] for step in api.every(f"episodes/{viewer.episode}/steps/")]
            assert (viewer.state, viewer.steps) == ("finished", steps)
            # Whichever web process its worker spoke to.
            assert viewer.frames > 0
        assert len(list(api.every("operations/workers/"))) == 2

        page = new_page(cluster.url)
        page.goto(cluster.command("admin", "sign-in-link").stdout.strip())
        page.goto(f"/episodes/{episodes[0]}/")
        expect(page.locator("video")).to_be_visible(timeout=SLOW)
        assert seek(page.locator("video"), 0.5)[1] == 512
        start_reviewing(page)
        expect(page.locator("#screen video")).to_be_visible(timeout=SLOW)
        assert seek(page.locator("#screen video"), 0.5)[1] == 512
        page.close()

        def ranked():
            review_next(api, {})
            return [
                row for row in api.get("boards/short/leaderboard/")["results"] if row["run"] == run
            ]

        assert wait_for(ranked, "the ranking", 600)[0]["overall"]["tasks"] == 4
        metrics = api.http.get(f"{cluster.urls[1]}/metrics").text
        assert "egoboard_jobs" in {
            family.name for family in text_string_to_metric_families(metrics)
        }

    assert KEY not in cluster.log
    with zipfile.ZipFile(while_running) as backup:
        assert not any(KEY.encode() in backup.read(name) for name in backup.namelist())
    lines = [
        json.loads(line) for web in cluster.webs for line in web.log_file.read_text().splitlines()
    ]
    assert any(line.get("run") == run and line["fault"] == "endpoint" for line in lines)


def test_a_backup_moves_an_embedded_install_to_a_cluster_and_back(services, tmp_path):
    folders = [tmp_path / name for name in ("embedded", "cluster", "again")]
    for folder in folders:
        folder.mkdir()
    with Server(folders[0], **SMOKE_ONLY) as embedded:
        token = embedded.command("admin", "api-token", "test").stdout.strip()
        api = Api([embedded.url], token)
        api.prepare(embedded, tmp_path)
        api.post("curation/boards/short/baselines/")
        wait_for(lambda: review_next(api, {}), "an episode to review", 300)
        wait_for(
            lambda: api.get("reviews/")["results"] or not review_next(api, {}), "a closed review"
        )
        reviews = api.get("reviews/")["results"]
        *_, unfilmed = (
            it["id"] for it in api.every("episodes/", board="short") if not it["video_url"]
        )
    embedded.command("backup", first := tmp_path / "first.zip")

    cluster = Cluster(folders[1], services.new_install(), webs=1, workers=1, **SMOKE_ONLY)
    cluster.command("restore", first)
    cluster.command("backup", second := tmp_path / "second.zip")
    Server(folders[2]).command("restore", second)
    assert contents(folders[2] / "data") == contents(embedded.data_dir)

    with cluster:
        api = Api(cluster.urls, token)
        assert api.get("reviews/")["results"] == reviews != []
        for episode in (reviews[0]["episode"], unfilmed):
            assert decodes(api.video_url({"id": episode}), tmp_path / "v.mp4")


def test_readiness_names_what_is_down(services, tmp_path):
    settings = services.new_install()
    with Cluster(tmp_path, settings, webs=1, workers=0, **SMOKE_ONLY) as cluster:
        services.redis.stop()
        try:
            response = httpx2.get(f"{cluster.url}/readyz", trust_env=False, timeout=60)
        finally:
            services.redis.start()
            services.redis.wait_until_ready()
    assert response.status_code == 503
    assert response.json() == {"database": True, "cache": False, "objects": True, "disk": True}


def contents(data_dir):
    """Every row and object of an embedded install."""
    with closing(sqlite3.connect(data_dir / "egoboard.sqlite3")) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        rows = {
            table: sorted(
                (list(map(parsed, row)) for row in database.execute(f"SELECT * FROM {table}")),
                key=digest,
            )
            for (table,) in tables
            if not table.startswith(("django_", "sqlite_", "auth_"))
        }
    objects = data_dir / "objects"
    files = {f.relative_to(objects): f.read_bytes() for f in objects.rglob("*") if f.is_file()}
    return rows, files


def parsed(value):
    """PostgreSQL reorders the keys of JSON columns."""
    is_object = isinstance(value, str) and value.startswith(("{", "[{"))
    return json.loads(value) if is_object else value


def digest(row):
    return json.dumps(row, sort_keys=True, default=repr)
