"""Stores a small install of this version, for every later one to open:

    python -m tests.promises.store

Run it once for each release that changes what is stored, and never replace an earlier file.
"""

import json
import shutil
import tarfile
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from egoboard.cli.server import open_server
from tests.promises.playing import play
from tests.promises.reading import read, routes

FOLDER = Path(__file__).with_name("stored")
PASSWORD = "only for this stored install"
HUMAN_KEY = "sk-only-for-this-stored-install"
LEFT_EMPTY = ("auth", "contenttypes", "socialaccount", "account", "SignInLink", "PendingRanking")


def fill(folder, scratch):
    """Use every part of the product once, and give the tokens that it issued."""
    from django.core.files import File

    from adjudication.services.gold import set_gold
    from egobench.assistant.scenarios import SMOKE
    from tests.adjudication.reviewing import Desk, review_all
    from tests.adjudication.workbench import filmed
    from tests.release_run.writer import write_run
    from tests.support.pretend_worker import PretendWorker, submit
    from tests.support.short_suite import short_pack
    from tests.taskpacks.packs import write_small_release
    from webapp.accounts.models import User
    from webapp.accounts.services import create_api_token
    from webapp.catalog.services.boards import change_board, open_board, set_human_key
    from webapp.catalog.services.importing import import_suite
    from webapp.curation.drafts import TaskEdit, save_draft
    from webapp.play.games import start_as_wearer, tidy_games
    from webapp.play.players import Player
    from webapp.runs.services.control import set_share_link, set_shared
    from webapp.runs.services.diagnosing import diagnose_stored
    from webapp.runs.services.submission import Submission
    from webapp.transfers.models import Upload
    from webapp.transfers.services.uploads import process_upload, queue_upload

    admin = User.objects.create_user("admin", password=PASSWORD, is_admin=True)
    owner = User.objects.create_user("owner", "owner@example.org")
    first, second, third = (
        User.objects.create_user(f"reviewer{n}", is_reviewer=True) for n in (1, 2, 3)
    )
    SMOKE.write(scratch / "smoke")
    board = import_suite(None, scratch / "smoke", title="Smoke").suite.boards.get()
    change_board(admin, board, {"weekly_quota": 50})
    worker = PretendWorker([board])

    passing = submit(owner, board, model="modèle-α", is_public=True)
    worker.pass_check()
    worker.fail(worker.claim(), "platform", "The engine crashed.")
    worker.drain(**filmed())
    review_all(first, "yes")
    failing = submit(owner, board, model="private-model")
    set_shared(owner, failing, "admin", True)
    set_share_link(owner, failing, True)
    worker.drain(lambda task: False, **filmed())
    tagged = Desk(first).claim()
    tagged.post("first-error", revision=1, kind="timing", step=1)
    tagged.finish("no")
    Desk(first).review("cant-tell")
    review_all(first, "no")
    review_all(second, "no")

    appealed = failing.episodes.first()
    appeal = {"criterion": next(iter(appealed.criteria_values)), "reason": "See step 2."}
    path = f"/api/v1/reviews/{appealed.pk}/appeals/"
    answer = Desk(owner).client.post(path, appeal, "application/json")
    assert answer.status_code == 201, answer.content
    Desk(third).review("yes")
    set_gold(admin, passing.episodes.first(), True)

    guide = Submission(board=board, model="guide", base_url="https://example.org/v1")
    worn = start_as_wearer(Player(admin, {}, ""), guide, board.suite.tasks.first(), with_twin=True)
    worker.drain(**filmed())
    tidy_games()

    save_draft(admin, TaskEdit(pack=short_pack()))
    PretendWorker().drain(**filmed())

    suite = import_suite(None, write_small_release(scratch / "release")).suite
    human = {"human_policy": "model", "human_provider": "gemini", "human_model": "a-model"}
    isaac = open_board(admin, suite, suffix="isaac", engine="isaac", **human)
    set_human_key(admin, isaac, HUMAN_KEY, submitter_pays=False)
    entries = [task.rubric for task in suite.tasks.order_by("name")]
    run_dir = write_run(scratch / "run", entries, failing=["FIND-2"])
    with Path(shutil.make_archive(run_dir, "tar", run_dir)).open("rb") as file:
        queue_upload(upload := Upload(owner=owner, board=isaac, file_name="run.tar"), File(file))
    process_upload(upload.pk)
    desk = Desk(first)
    desk.review("yes")
    desk.claim().post("flag", reason="The video is black.")

    api_token = create_api_token(admin, "stored")
    pages = play(folder, scratch, admin, api_token)
    diagnose_stored(seconds=600)
    return {
        "api_token": api_token,
        "worker_token": PretendWorker([isaac], "isaac").token,
        "filming_token": PretendWorker().token,
        "pages": pages | {worn.get_absolute_url(): "With the simulated Human"},
    }


def empty_tables():
    from django.apps import apps

    models = (
        m for m in apps.get_models() if {m._meta.app_label, m.__name__}.isdisjoint(LEFT_EMPTY)
    )
    return [model.__name__ for model in models if not model.objects.exists()]


def write_install(folder, scratch):
    data = open_server(folder / "data", create=True)
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from django.db import connection

    from webapp.celery import app
    from webapp.operations.backup import back_up

    settings.ALLOWED_HOSTS = ["testserver"]
    app.conf.update(task_always_eager=True, task_eager_propagates=True)
    record = fill(folder, scratch)
    assert empty_tables() == [], f"fill() stores no {empty_tables()}"
    client = httpx2.Client(
        transport=httpx2.WSGITransport(get_wsgi_application()),
        base_url="http://testserver",
        headers={"Authorization": f"Bearer {record['api_token']}"},
    )
    record["answers"] = {path: read(client, path) for path in routes(client)}
    (folder / "record.json").write_text(json.dumps(record, indent=1))
    back_up(folder / "backup.zip")
    connection.cursor().execute("VACUUM")
    connection.close()
    for leftover in (*data.glob("*.lock"), *data.glob("broker.*"), data / "url"):
        leftover.unlink()


if __name__ == "__main__":
    with TemporaryDirectory() as install, TemporaryDirectory() as scratch:
        write_install(Path(install), Path(scratch))
        with tarfile.open(FOLDER / f"{version('egoboard')}.tar.xz", "x:xz") as archive:
            archive.add(
                install, ".", filter=lambda entry: entry.replace(uname="", gname="", deep=False)
            )
