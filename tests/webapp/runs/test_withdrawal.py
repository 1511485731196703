"""Whoever loses access to a run loses it at once, by every door."""

import re
import time

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from tests.support.pretend_worker import submit
from tests.support.sockets import Socket
from webapp.accounts.services import create_api_token
from webapp.live import feed
from webapp.runs import recording
from webapp.runs.services import control
from webapp.runs.services.deletion import delete_run


@pytest.fixture
def run(owner, board, worker):
    run = submit(owner, board, tasks=[board.suite.tasks.first().name])
    worker.drain()
    return run


def media_urls(client, run, **headers):
    """From the API, the episode's page, one of its steps, and the wall."""
    episode = run.episodes.get()
    fields = client.get(f"/api/v1/episodes/{episode.pk}/", headers=headers).json()
    paths = (episode.get_absolute_url(), f"{episode.get_absolute_url()}steps/1/", "/live/")
    pages = "".join(client.get(path).text for path in paths)
    return [fields["video_url"], fields["captions_url"], *re.findall(r'"(/objects/.*?)"', pages)]


def statuses(client, urls):
    return {client.get(url).status_code for url in urls}


def test_withdrawing_stops_every_file_that_anyone_had_an_address_for(run, owner, as_user):
    control.set_public(owner, run, True)
    visitor = as_user(None)
    urls = media_urls(visitor, run) + media_urls(as_user(owner), run)
    assert {url.rpartition(".")[2] for url in urls} == {"mp4", "vtt", "jpg", "png"}
    assert statuses(visitor, urls) == {200}
    control.set_public(owner, run, False)
    assert (statuses(visitor, urls), statuses(as_user(owner), urls)) == ({404}, {200})


def test_withdrawing_revokes_the_link(run, owner, as_user):
    link = as_user(owner).post(f"/api/v1/runs/{run.pk}/link/").json()["url"]
    (visitor := as_user(None)).get(link)
    urls = media_urls(visitor, run)
    assert statuses(visitor, urls) == {200}
    for action in ("publish", "withdraw"):
        as_user(owner).post(f"/runs/{run.pk}/{action}/")
    assert statuses(visitor, [link, run.get_absolute_url(), *urls]) == {404}


def test_a_private_videos_url_needs_no_token_while_its_holder_has_access(
    run, owner, outsider, as_user, monkeypatch
):
    control.set_shared(owner, run, "outsider", True)
    player, token = as_user(None), create_api_token(outsider, "script")
    urls = media_urls(player, run, Authorization=f"Bearer {token}")
    assert statuses(player, urls) == {200}
    with monkeypatch.context() as later:
        now = time.time()
        later.setattr(recording.time, "time", lambda: now + 7 * 3600)
        assert statuses(player, urls) == {404}
    control.set_shared(owner, run, "outsider", False)
    assert statuses(player, urls) == {404}


def test_a_rejected_run_is_never_public(owner, board, worker, as_user):
    run = submit(owner, board, is_public=True)
    worker.fail(worker.claim(), "endpoint")
    for path in ("/runs/", "/api/v1/runs/", "/api/v1/episodes/", "/boards/smoke/"):
        assert str(run.pk) not in as_user(None).get(path).text
    assert as_user(None).get(run.get_absolute_url()).status_code == 404
    assert str(run.pk) in as_user(owner).get("/runs/").text


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("way", ["withdraw", "unlink", "unshare", "delete"])
def test_a_socket_closes_on_whoever_loses_access_and_on_nobody_else(
    way, owner, outsider, board, worker, as_user, monkeypatch
):
    monkeypatch.setattr(feed, "CATCH_UP_SECONDS", 0.05)
    run = submit(owner, board, tasks=[board.suite.tasks.first().name], is_public=way == "withdraw")
    worker.pass_check()
    claim, theirs, owners = worker.claim(), as_user(outsider), as_user(owner)
    if way == "unlink":
        theirs.get(owners.post(f"/api/v1/runs/{run.pk}/link/").json()["url"])
    elif way != "withdraw":
        control.set_shared(owner, run, "outsider", True)
    path = f"/ws/episodes/{run.episodes.get().pk}/"

    @async_to_sync
    async def watch():
        async with Socket(path, client=theirs) as gone, Socket(path, client=owners) as stays:
            await gone.until(state="running")
            if way == "delete":
                await sync_to_async(delete_run)(owner, run)
                while await gone.receive() is not None:
                    pass
                return
            await sync_to_async(owners.post)(f"/runs/{run.pk}/{way}/", {"username": "outsider"})
            assert await gone.receive() is None
            await sync_to_async(worker.finish)(claim)
            await stays.until(state="finished")

    watch()
    assert not Socket.accepts(path, client=theirs)
