"""A worker's gateway on a live server, whose episodes a test plays by hand."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F

from egobench.chat import ChatMessage, ChatRequest
from egoboard.relay import Relay, Target
from sim_worker.gateway import EpisodeModels
from sim_worker.messages import ClaimRequest
from sim_worker.worker.server import Server
from tests.support.server import wait_for
from webapp.relay import models as stored
from webapp.relay.models import Turn
from webapp.relay.presence import pause_deserted_runs


def request_of(*texts, images=()):
    return ChatRequest("Help.", tuple(ChatMessage("user", text, images) for text in texts))


class Gateway:
    def __init__(self, url, worker):
        self._server, self._engine = Server(url, worker.token), worker.engine
        self._threads, self._stops = ThreadPoolExecutor(), []

    def claim(self, kind="episode"):
        """The claim, and its job's models."""
        request = ClaimRequest(engine=self._engine, worker="test", kinds=(kind,))
        claim = wait_for(lambda: self._server.claim(request), "a job", 30)
        models = EpisodeModels(claim.job, lambda call: None)
        self._stops.append(models._line.stop)
        return claim, models

    def start(self, model, request):
        """A call that waits in the background, once its turn has reached the server."""
        known = set(Turn.objects.values_list("pk", "attempt"))
        call = self._threads.submit(model.complete, request)
        wait_for(
            lambda: call.done() or set(Turn.objects.values_list("pk", "attempt")) - known, "a turn"
        )
        return call

    def close(self):
        for stop in self._stops:
            stop.set()
        self._threads.shutdown()
        self._server.close()


@contextmanager
def relaying(server, fake):
    told = []
    relay = Relay(server, Target(fake.url(), fake.key).model_for(server.brief()), told.append)
    (thread := threading.Thread(target=relay.run)).start()
    try:
        yield told
    finally:
        relay.stop()
        thread.join()


def let_time_pass(**span):
    stored.Relay.objects.update(seen_at=F("seen_at") - timedelta(**span))
    Turn.objects.update(asked_at=F("asked_at") - timedelta(**span))
    pause_deserted_runs()
