"""The stored install's real episodes, which a later version must be able to film and diagnose."""

import os
import re
import signal
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from unittest.mock import patch

from egobench.assistant.scenarios import HOME
from egobench.assistant.scenarios.suites import write_drafts
from egobench.tracks import WORLD_MODEL
from egobench.world_model import tasks as seeded
from sim_worker.messages import Decision
from sim_worker.worker import server as worker_side
from sim_worker.worker.builtin_driver import BuiltinDriver
from sim_worker.worker.slots import Slots
from tests.support.server import SMOKE_ONLY, Server, wait_for


def brief_agent(messages):
    return "$interrupt$Look around.$note$It is private." if len(messages) == 2 else "$done$"


def leaving_agent(messages):
    """Stops its relay in the middle of a turn, once it has passed the check."""
    if os.environ.pop("IS_CHECKED", None):
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(5)
    os.environ["IS_CHECKED"] = "1"
    return "$silent$"


def open_drawn_boards(scratch):
    """`home` and `world-model`, of one slot each and with small frames, to keep the file small."""
    from webapp.catalog.services.importing import import_suite
    from webapp.catalog.services.seeded import load_suite

    write_drafts(scratch / "home", HOME.name, HOME.drafts()[:1])
    home = import_suite(None, scratch / "home", title=HOME.title, generator=HOME.name).suite
    home.boards.update(frame_max_side=96)
    with patch.multiple(seeded, ROOMS=seeded.ROOMS[:1], LEVELS=seeded.LEVELS[:1]):
        table = replace(seeded.SUITES["world-model"], kinds=("rearrangement",))
        return home.boards.get(), load_suite(WORLD_MODEL, table).boards.get()


def play(folder, scratch, admin, api_token):
    """Gives pages that only these have, each with words that it shows."""
    from django.test import Client

    from tests.support.pretend_worker import PretendWorker, submit
    from webapp.play.games import tidy_games
    from webapp.play.models import Game
    from webapp.runs.models import Run
    from webapp.runs.services.baselines import start_baseline
    from webapp.runs.services.workers import issue_worker_token

    home, world_models = open_drawn_boards(scratch)
    server = Server(folder, "--slots", "0", **SMOKE_ONLY, EGOBOARD_TOKEN=api_token)
    relay = ("submit", "--relay", "--board", home.slug, "--agent")
    (browser := Client()).force_login(admin)

    def open_turn():
        page = browser.get(game.get_absolute_url()).text
        return re.search(r'name="turn" value="(\d+)">\s*<fieldset class="speak" aria', page)

    with server, working(server, issue_worker_token(None, "real", [home, world_models])):
        server.command(*relay, f"{__name__}:brief_agent", "--public", "--trained-on-scenarios")
        start_baseline(None, world_models, Run.Control("engine"))
        browser.post("/play/start/", {"board": home.slug, "csrfmiddlewaretoken": "a" * 64})
        game = Game.objects.get(seat=Game.Seat.ASSISTANT)
        turn = wait_for(open_turn, "the game's first turn")[1]
        browser.post(f"{game.get_absolute_url()}move/", {"turn": turn, "act": "done"})
        wait_for(lambda: not Run.objects.filter(ended_at=None).exists(), "the runs' end")
        server.command(*relay, f"{__name__}:leaving_agent", check=False)
        wait_for(Run.objects.filter(state=Run.State.PAUSED).exists, "the pause")
    server.log_file.unlink()
    tidy_games()
    # These only pretend, as a world model's real failure leaves most of a megabyte of pictures.
    submit(admin, world_models, model="a-world-model", is_public=True)
    decision = Decision(step=0, tick=0, text="Plan 1", plans=("a",), chosen=0, frames=("f0.png",))
    scores = {"gain": 0, "success": 0, "spl": 0}
    PretendWorker([world_models]).drain(lambda task: False, events=(decision,), scores=scores)
    return {
        game.get_absolute_url(): "Not passed",
        f"{home.get_absolute_url()}?score=native": "1 person · 1 episode",
    }


class _NeverFilming(worker_side.Server):
    def claim(self, request):
        return super().claim(request.model_copy(update={"films": "none"}))


@contextmanager
def working(server, token):
    """A real worker that leaves the videos pending."""
    with closing(_NeverFilming(server.url, token)) as api, closing(BuiltinDriver()) as driver:
        slots = Slots(api, driver, episodes=2, poll_s=0.3)
        (thread := threading.Thread(target=slots.run)).start()
        try:
            yield
        finally:
            slots.stop()
            thread.join()
