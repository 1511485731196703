"""`egoboard submit --relay`, at a terminal."""

import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from egoboard.cli.output import CommandFailed
from egoboard.connection import Connection
from egoboard.evaluation.agents import import_agent
from egoboard.relay import ModelDown, Relay, RelayServer, Target
from egoboard.run_requests import RunRequest, key_from
from egoboard.text import printable
from taskpacks import InputError

REFRESH_S = 0.25


def target_of(request: RunRequest) -> Target:
    if request.agent and (request.base_url or request.api_key_env or request.provider):
        raise InputError("--agent plays the Assistant: leave out the endpoint's flags.")
    return Target(
        base_url=request.base_url or "",
        api_key=key_from(request.api_key_env, "api_key").strip() if request.api_key_env else "",
        provider=request.provider or "",
        agent=import_agent(request.agent) if request.agent else None,
        is_thread_safe=(request.concurrency or 1) > 1,
    )


def serve_runs(
    connection: Connection, runs: Sequence[tuple[Any, Target]], *, are_new: bool
) -> None:
    """Until all have ended. A new run whose model fails its check is rejected."""
    console = Console(stderr=True, soft_wrap=True, highlight=False)

    def tell(line: str) -> None:
        console.print(printable(line), markup=False)

    relays, problems = {}, []
    for run, target in runs:
        server = RelayServer(connection, run["id"])
        tell(f"Checking {run['name']}…")
        try:
            relay = Relay(server, target.model_for(server.brief()), tell)
            relay.check()
        except (ModelDown, InputError) as error:
            if are_new:
                server.reject()
            problems.append(printable(f"{run['name']}: {error}"))
        else:
            relays[relay] = run
            tell(f"Relaying for {run['url']}")
    # A scheduler ends a job with SIGTERM, and the run should pause as promptly as on Ctrl-C.
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _show_progress(console, relays)
    except KeyboardInterrupt:
        flags = " ".join(f"--run {run['id']}" for run in relays.values())
        tell(f"Paused. To go on, give the same command {flags}")
        raise
    finally:
        for relay in relays:
            relay.stop()
    if problems:
        raise CommandFailed("\n".join(problems))


def _show_progress(console: Console, relays: dict[Relay, Any]) -> None:
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn())
    pending = {_in_background(relay.run) for relay in relays}
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    ) as progress:
        bars = {relay: progress.add_task("", total=None) for relay in relays}
        logged = dict.fromkeys(relays, 0)
        while pending:
            done, pending = wait(pending, REFRESH_S)
            for future in done:
                future.result()
            for relay, run in relays.items():
                if (now := relay.progress) is None:
                    continue
                line = printable(
                    f"{run['name']}: {relay.trouble or now.state}, {relay.calls} calls"
                )
                progress.update(
                    bars[relay], description=escape(line), completed=now.settled, total=now.episodes
                )
                if not console.is_terminal and now.settled > logged[relay]:  # a job's log
                    logged[relay] = now.settled
                    console.print(f"{line}, {now.settled}/{now.episodes} episodes", markup=False)


def _in_background(work: Callable[[], None]) -> Future[None]:
    """On a daemon thread, so that Ctrl-C need not wait for a poll."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            work()
            future.set_result(None)
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
