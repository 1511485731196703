"""The standing cast, and the smoke suite's board."""

import pytest
from django.core.cache import cache
from django.test import Client


def _person(name, **roles):
    @pytest.fixture(name=name)
    def person(db, django_user_model):
        return django_user_model.objects.create_user(name, f"{name}@example.org", **roles)

    return person


owner = _person("owner")
outsider = _person("outsider")
reviewer = _person("reviewer", is_reviewer=True)
curator = _person("curator", is_curator=True)
admin = _person("admin", is_admin=True)


@pytest.fixture
def as_user():
    """`as_user(owner).get(…)`. None is a visitor."""

    def client_of(user):
        client = Client()
        if user:
            client.force_login(user)
        return client

    return client_of


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    cache.clear()


@pytest.fixture(scope="session")
def smoke_dir(tmp_path_factory):
    from egobench.assistant.scenarios import SMOKE

    folder = tmp_path_factory.mktemp("smoke")
    SMOKE.write(folder)
    return folder


@pytest.fixture(scope="session")
def _smoke_as_read(smoke_dir):
    """Reading and assessing the packs is most of an import, and the same for every test."""
    from egoworld.fairness import assess
    from taskpacks.release import read_release

    release = read_release(smoke_dir)
    return release, {task.task_id: assess(task.pack, None) for task in release.tasks}


@pytest.fixture
def board(db, smoke_dir, _smoke_as_read):
    from webapp.catalog.services import importing, tasks

    release, assessments = _smoke_as_read
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(importing, "read_release", lambda *_, **__: release)
        patch.setattr(tasks, "assess", lambda pack, _: assessments[pack.task_id])
        return importing.import_suite(None, smoke_dir, title="Smoke").suite.boards.get()


@pytest.fixture
def worker(db):
    from tests.support.pretend_worker import PretendWorker

    return PretendWorker()


@pytest.fixture
def committed(django_capture_on_commit_callbacks, monkeypatch):
    """`with committed():` runs what waits for a commit, the `web` queue's tasks included."""
    from webapp.celery import app

    monkeypatch.setitem(app.conf, "task_always_eager", True)
    monkeypatch.setitem(app.conf, "task_eager_propagates", True)
    return lambda: django_capture_on_commit_callbacks(execute=True)
