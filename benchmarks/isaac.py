"""A 120-task run on Isaac workers, against the same run by InteractiveWorld's own runner.

    python -m benchmarks.isaac [--gpus 8] [--speed-up 6] [--newcomer]

Both sides use the tests' stand-in launcher, whose Isaac Sim only sleeps, at the same time and on
this machine's loopback. The server and the workers are the real ones. The sleeps are shortened by
--speed-up and Egoboard's own work is not, so that work weighs that many times too much.
With --newcomer, a second submitter's run arrives a fifth of the way in.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from egoboard.cli.server import open_server
from sim_worker.isaac import Install, IsaacDriver
from sim_worker.worker.service import POLL_S
from tests.sim_worker.gateway.calling import KEY
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint, attentive
from tests.sim_worker.isaac.machine import Machine
from tests.sim_worker.worker.running import working
from tests.support.server import Server
from tests.taskpacks.packs import write_many_frozen

TASKS, TICKS = 120, 2
START_S, SWITCH_S, EPISODE_S = 450, 50, 180
"""The middles of the ranges that InteractiveWorld's users report, and a short episode."""


def either_role(call):
    """The own runner's calls don't pass the gateway, and so name no role."""
    if "What now" in call.text:
        return "$done$" if len(call.turns) > 1 else "$interrupt$Pick up the mug."
    return "[Grab] <mug> (1)" if "Pick up the mug." in call.text else attentive(call)


def own_runner_s(machine, fake, gpus):
    flags = {"gpus": ",".join(map(str, range(gpus))), "output-dir": machine.root / "own"}
    flags["assistant-control"] = "model"
    for role in ("assistant", "human"):
        flags |= {f"{role}-base-url": fake.url("http-json"), f"{role}-api-key-env": "KEY"}
    install, started = Install(machine.checkout), time.monotonic()
    command = [install.launcher("interactiveworld.sh"), *(f"--{k}={v}" for k, v in flags.items())]
    subprocess.run(command, env=install.environment() | {"KEY": KEY}, check=True)
    return time.monotonic() - started


def open_board(machine, fake):
    from webapp.catalog.models import Board
    from webapp.catalog.services.importing import import_suite

    board = import_suite(None, machine.checkout).suite.boards.get(engine="isaac")
    human = {"human_provider": "http-json", "human_base_url": fake.url("http-json")}
    Board.objects.filter(pk=board.pk).update(**human)
    return Board.objects.get(pk=board.pk)


def submit(name, board, fake, gpus):
    from webapp.accounts.models import User
    from webapp.runs.services.submission import Submission, submit_run

    owner = User.objects.create(username=name, is_admin=True)
    endpoint = {"provider": "http-json", "base_url": fake.url("http-json"), "model": name}
    return submit_run(owner, Submission(board=board, concurrency=gpus, **endpoint))


def wait_for(run, episodes):
    while run.jobs.filter(kind="episode", state="finished").count() < episodes:
        run.refresh_from_db()
        assert run.is_active or run.summary_data["finished"] == TASKS, run.problem or run.state
        time.sleep(2)


def attempts_of(*runs):
    from webapp.runs.models import Attempt

    return Attempt.objects.filter(job__run__in=runs, job__kind="episode").order_by("started_at")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", type=int, default=8)
    parser.add_argument("--speed-up", type=float, default=6)
    parser.add_argument("--newcomer", action="store_true")
    options = parser.parse_args()
    gpus, speed_up = options.gpus, options.speed_up

    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        (folder := Path(name, "machine")).mkdir()
        machine = Machine(folder, partial(write_many_frozen, count=TASKS))
        sleeps = {"start_s": START_S, "switch_s": SWITCH_S, "tick_s": EPISODE_S / TICKS}
        machine.behave(**{key: seconds / speed_up for key, seconds in sleeps.items()})
        os.environ |= machine.environment | {"EGOBOARD_ALLOWED_ENDPOINTS": "127.0.0.1"}
        fake = stack.enter_context(FakeEndpoint(either_role))
        allowed = {"EGOBOARD_ALLOWED_ENDPOINTS": "127.0.0.1"}
        server = stack.enter_context(Server(Path(name), "--slots", "0", **allowed))
        token = server.command("admin", "worker-token", "gpus").stdout.strip()
        open_server(server.data_dir)
        board = open_board(machine, fake)
        for gpu in range(gpus):
            driver = IsaacDriver(Install(machine.checkout, gpu))
            stack.enter_context(working(server, driver, poll_s=POLL_S, token=token))

        own = stack.enter_context(ThreadPoolExecutor()).submit(own_runner_s, machine, fake, gpus)
        runs = [submit("first", board, fake, gpus)]
        if options.newcomer:
            wait_for(runs[0], TASKS // 5)
            runs.append(submit("newcomer", board, fake, gpus))
        for run in runs:
            wait_for(run, TASKS)
        report(runs, own.result(), options)


def report(runs, own_s, options):
    attempts = list(attempts_of(*runs))
    took_s = (max(each.ended_at for each in attempts) - attempts[0].started_at).total_seconds()
    starts = sum(each.follows_id is None for each in attempts)
    print(f"{options.gpus} GPU(s), {len(runs)} run(s), {options.speed_up:g} times as fast as life")
    print(f"InteractiveWorld's own runner, one run: {own_s:.0f} s")
    print(f"Egoboard: {took_s:.0f} s, {len(attempts)} attempts, {starts} starts of Isaac Sim")
    print(f"Ratio: {took_s / (own_s * len(runs)):.3f}")
    if options.newcomer:
        waited_s = (attempts_of(runs[1])[0].started_at - runs[1].created_at).total_seconds()
        turns = waited_s * options.speed_up / (SWITCH_S + EPISODE_S)
        print(f"The newcomer had a GPU after the time of {turns:.1f} episodes")
    print(f"Load average over 15 minutes: {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
