import asyncio
import json
from uuid import UUID

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.layers import get_channel_layer
from django.core.cache import cache

from tests.support.played import EVENTS
from tests.support.pretend_worker import submit
from tests.support.sockets import Socket
from webapp.live import feed
from webapp.live.broadcast import group_of
from webapp.operations.people import deactivate
from webapp.runs import signals
from webapp.runs.models import Episode

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def claim(owner, board, worker):
    submit(owner, board, is_public=True, tasks=[board.suite.tasks.first().name])
    worker.pass_check()
    return worker.claim()


@pytest.fixture
def path(claim):
    return f"/ws/episodes/{Episode.objects.get().pk}/"


def steps(messages):
    return [(m["attempt"], m["step"]) for m in messages if isinstance(m, dict) and "step" in m]


def test_a_viewer_gets_public_events_and_frames_and_then_the_end(worker, claim, path):
    @async_to_sync
    async def watch():
        async with Socket(path) as socket:
            await socket.until(state="running")
            await sync_to_async(worker.send)(claim, "frame", b"jpeg", "PUT")
            assert await socket.receive() == b"jpeg"
            await sync_to_async(worker.finish)(claim)
            await socket.until(state="finished")
            assert await socket.receive() is None
            return socket.messages

    messages = watch()
    assert steps(messages) == [(1, 0), (1, 1), (1, 2), (1, 3)]
    sent = json.dumps([message for message in messages if isinstance(message, dict)])
    assert "Take the mug." in sent
    assert "private reasoning" not in sent
    assert "$interrupt$" not in sent
    assert feed._feeds == {}


def test_someone_who_joins_late_gets_every_event_and_the_last_frame(worker, claim, path):
    worker.events(claim)
    worker.send(claim, "frame", b"earlier", "PUT")

    @async_to_sync
    async def watch():
        async with Socket(path) as socket:
            while await socket.receive() != b"earlier":
                pass
            return socket.messages

    assert steps(watch()) == [(1, 0), (1, 1), (1, 2), (1, 3)]


def test_someone_who_reconnects_gets_only_what_they_missed(worker, claim, path):
    worker.events(claim)

    @async_to_sync
    async def watch():
        async with Socket(path, query="attempt=1&after=2") as socket:
            await socket.until(state="running")
            return socket.messages

    assert steps(watch()) == [(1, 2), (1, 3)]


def test_a_new_attempt_starts_the_viewer_afresh(worker, claim, path):
    worker.events(claim)
    worker.fail(claim, "platform")
    worker.events(worker.claim(), EVENTS[:1])

    @async_to_sync
    async def watch():
        async with Socket(path, query="attempt=1&after=5") as socket:
            await socket.until(state="running")
            return socket.messages

    assert steps(watch()) == [(2, 0)]


def test_events_arrive_though_the_channel_layer_loses_its_message(worker, claim, path, monkeypatch):
    monkeypatch.setattr(feed, "CATCH_UP_SECONDS", 0.05)
    monkeypatch.setattr(signals.episode_changed, "send_robust", lambda *args, **options: None)

    @async_to_sync
    async def watch():
        async with Socket(path) as socket:
            await socket.until(state="running")
            await asyncio.sleep(0.1)
            await sync_to_async(worker.events)(claim)
            await socket.until(step=3)
            return socket.messages

    assert len(steps(watch())) == 4


def test_a_stalled_viewer_holds_up_nobody_and_shares_the_subscription(worker, claim, path):
    @async_to_sync
    async def watch():
        async with Socket(path, buffer=1) as stalled, Socket(path) as quick:
            await sync_to_async(worker.events)(claim)
            await quick.until(step=3)
            for number in range(5):
                await sync_to_async(worker.send)(claim, "frame", b"%d" % number, "PUT")
                while await quick.receive() != b"%d" % number:
                    pass
            assert [len(each.viewers) for each in feed._feeds.values()] == [2]
            await stalled.until(step=3)
            while await stalled.receive() != b"4":
                pass
            return stalled.messages

    messages = watch()
    assert len(steps(messages)) == 4
    assert [message for message in messages if isinstance(message, bytes)] == [b"4"]


@pytest.mark.parametrize(
    ("options", "accepted"),
    [
        ({"origin": "http://testserver"}, True),
        ({"origin": "https://elsewhere.example"}, False),
        ({"origin": "http://testserver:81"}, False),
        ({"query": "after=x"}, False),
    ],
)
def test_other_sites_and_malformed_cursors_are_refused(path, options, accepted):
    assert Socket.accepts(path, **options) is accepted


def test_too_many_sockets_from_one_address_are_refused(path, settings):
    settings.SOCKETS_A_MINUTE = 2
    assert [Socket.accepts(path) for _ in range(3)] == [True, True, False]
    assert Socket.accepts(path, address="127.0.0.2")


def test_events_go_on_after_the_cache_has_lost_the_last_frame(worker, claim, path, monkeypatch):
    monkeypatch.setattr(feed, "CATCH_UP_SECONDS", 0.01)
    worker.send(claim, "frame", b"earlier", "PUT")

    @async_to_sync
    async def watch():
        async with Socket(path) as socket:
            while await socket.receive() != b"earlier":
                pass
            # As when Redis restarts: it is empty, and the subscription breaks.
            await cache.aclear()
            await get_channel_layer().group_send(
                group_of(UUID(path.split("/")[3])), {"type": "frame"}
            )
            await asyncio.sleep(0.1)
            await sync_to_async(worker.events)(claim)
            await asyncio.wait_for(socket.until(step=3), 10)
            return socket.messages

    assert len(steps(watch())) == 4


def test_a_deactivated_viewers_socket_closes_and_others_go_on(
    admin, outsider, as_user, worker, claim, path, monkeypatch
):
    monkeypatch.setattr(feed, "CATCH_UP_SECONDS", 0.01)
    theirs, anothers = as_user(outsider), as_user(admin)

    @async_to_sync
    async def watch():
        async with Socket(path, client=theirs) as gone, Socket(path, client=anothers) as stays:
            await gone.until(state="running")
            await sync_to_async(deactivate)(admin, outsider)
            assert await gone.receive() is None
            await sync_to_async(worker.finish)(claim)
            await stays.until(state="finished")

    watch()
