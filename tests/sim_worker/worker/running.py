"""Running workers in tests, and looking at what they leave."""

import json
import os
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sim_worker.messages import EpisodeJob, EpisodeSettings
from sim_worker.worker.server import Server
from sim_worker.worker.slots import Slots
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK
from tests.sim_worker.worker.fake_server import TOKEN, wait_until
from tests.support.short_suite import short_pack


def short_job(fake, **fields):
    pack = short_pack()
    return EpisodeJob(
        task_id=pack.task_id,
        taskpack=pack.text,
        assistant=fake.endpoint("http-json"),
        addresses=LOOPBACK,
        settings=EpisodeSettings(frame_cap=1),
        **fields,
    )


@contextmanager
def working(server, driver, *, episodes=1, poll_s=0.05, token=TOKEN):
    with closing(Server(server.url, token)) as client:
        slots = Slots(client, driver, episodes=episodes, poll_s=poll_s)
        thread = threading.Thread(target=slots.run)
        thread.start()
        try:
            yield slots
        finally:
            slots.stop()
            thread.join()


def alive(pids):
    return sorted(filter(_is_running, pids))


def _is_running(pid):
    with suppress(OSError):
        if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z"):
            return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def spawned(held):
    """What the scripted engine's `spawn` step started."""
    started = json.loads(wait_until(lambda: held.of_kind("note"))[0].text)
    return started["pids"], started["folder"]
