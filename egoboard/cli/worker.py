"""`egoboard worker` and `egoboard doctor`."""

import logging
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from egoboard.cli.output import EXIT_FAILED, print_json
from egoboard.cli.paths import usable_path
from taskpacks.errors import InputError

if TYPE_CHECKING:
    from sim_worker.isaac import Install
    from sim_worker.messages import EpisodeJob
    from sim_worker.worker.context import EngineDriver
    from sim_worker.worker.doctor import Finding

BUILTIN_SLOTS = 80
"""Enough for one run at its highest concurrency. A slot that waits for a model costs no core."""

app = typer.Typer(no_args_is_help=True)


class EngineName(StrEnum):
    builtin = "builtin"
    isaac = "isaac"


Engine = Annotated[EngineName, typer.Option(help="What simulates the episodes.")]
Gpu = Annotated[int | None, typer.Option(min=0, metavar="N", help="The GPU's physical index.")]
Slots = Annotated[
    int | None,
    typer.Option(min=1, max=256, metavar="N", help="The most episodes at once: 80, or 1 on isaac."),
]
Server = Annotated[
    str, typer.Option(metavar="URL", envvar="EGOBOARD_SERVER_URL", help="The Egoboard server.")
]
TokenEnv = Annotated[
    str, typer.Option(metavar="V", help="The variable that holds the worker's token.")
]
ReleaseDir = Annotated[
    Path | None,
    typer.Option(
        metavar="D", envvar="EGOBOARD_RELEASE_DIR", help="For isaac: the InteractiveWorld checkout."
    ),
]


@app.command()
def worker(
    engine: Engine = EngineName.builtin,
    gpu: Gpu = None,
    slots: Slots = None,
    server: Server = "",
    token_env: TokenEnv = "EGOBOARD_WORKER_TOKEN",
    release_dir: ReleaseDir = None,
) -> None:
    """Play a server's episodes on this machine.

    With EGOBOARD_BROKER_URL or REDIS_URL set, Celery wakes the worker. Without, it polls.
    """
    from sim_worker.worker.builtin_driver import BuiltinDriver
    from sim_worker.worker.server import TokenRefused
    from sim_worker.worker.service import run_worker

    server_url, token = _server_url(server), _token(token_env)
    driver: EngineDriver = BuiltinDriver(gpu)
    card = "" if gpu is None else str(gpu)
    if engine is EngineName.isaac:
        from sim_worker.isaac import IsaacDriver, check_install

        install = _install(release_dir, gpu)
        findings = {finding.name: finding for finding in check_install(install, slots or 1)}
        if not _print_findings(findings.values(), err=True):
            raise typer.Exit(EXIT_FAILED)
        driver, card = IsaacDriver(install), findings["gpu"].detail.partition(",")[0]
    _start_logging()
    alive_file = os.environ.get("EGOBOARD_ALIVE_FILE")
    try:
        run_worker(
            driver,
            server_url=server_url,
            token=token,
            episodes=slots or (1 if engine is EngineName.isaac else BUILTIN_SLOTS),
            gpu=card,
            broker_url=os.environ.get("EGOBOARD_BROKER_URL") or os.environ.get("REDIS_URL", ""),
            alive_file=Path(alive_file) if alive_file else None,
        )
    except TokenRefused as error:
        raise InputError(str(error)) from None


@app.command()
def doctor(
    engine: Engine = EngineName.builtin,
    episode: Annotated[
        bool, typer.Option("--episode", help="Also play one baseline task, which calls no model.")
    ] = False,
    task_id: Annotated[str | None, typer.Option(metavar="ID", help="That task.")] = None,
    gpu: Gpu = None,
    slots: Slots = None,
    server: Server = "",
    token_env: TokenEnv = "EGOBOARD_WORKER_TOKEN",
    release_dir: ReleaseDir = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Check that this machine can be a worker. Each failure comes with its fix."""
    from sim_worker.worker.doctor import check_machine, check_server

    install = _install(release_dir, gpu) if engine is EngineName.isaac else None
    server_url, token = (_server_url(server), _token(token_env)) if server else ("", "")
    play = episode or task_id is not None

    def examine() -> "Iterator[Finding]":
        yield from check_machine()
        if server_url:
            yield check_server(server_url, token, "isaac" if install else "builtin")
        if install:
            yield from _examine_isaac(install, slots or 1, play, task_id)
        else:
            yield from _examine_builtin(gpu, play, task_id)

    if as_json:
        findings = list(examine())
        ready = all(finding.ok for finding in findings)
        checks = [asdict(each) | ({"fix": ""} if each.ok else {}) for each in findings]
        print_json({"engine": engine, "ok": ready, "checks": checks})
    else:
        ready = _print_findings(examine())
        typer.echo("Ready." if ready else "Not ready.")
    raise typer.Exit(0 if ready else EXIT_FAILED)


def _examine_builtin(gpu: int | None, play: bool, task_id: str | None) -> "Iterator[Finding]":
    from sim_worker.worker.builtin_driver import BuiltinDriver
    from sim_worker.worker.doctor import check_episode, check_graphics

    yield (graphics := check_graphics())
    if play and graphics.ok:
        with closing(BuiltinDriver(gpu)) as driver:
            yield check_episode(driver, _smoke_job(task_id))


def _examine_isaac(
    install: "Install", slots: int, play: bool, task_id: str | None
) -> "Iterator[Finding]":
    """Each stage needs the one before it."""
    from sim_worker.isaac import IsaacDriver, check_imports, check_install
    from sim_worker.worker.doctor import check_episode

    for stage in (check_install(install, slots), check_imports(install)):
        failed = False
        for finding in stage:
            failed |= not finding.ok
            yield finding
        if failed:
            return
    if play:
        yield check_episode(IsaacDriver(install), install.baseline_job(task_id))


def _smoke_job(task_id: str | None) -> "EpisodeJob":
    from egobench.assistant.scenarios import SMOKE
    from sim_worker.messages import EpisodeJob
    from taskpacks.release import read_release

    with tempfile.TemporaryDirectory() as folder:
        SMOKE.write(Path(folder, "smoke"))
        tasks = read_release(Path(folder, "smoke")).tasks
    packs = {task.task_id: task.pack for task in tasks if task.pack}
    if (pack := packs.get(task_id or next(iter(packs)))) is None:
        raise InputError(f"--task-id: the smoke suite holds {', '.join(packs)}.")
    return EpisodeJob(
        task_id=pack.task_id, taskpack=pack.text, opening=pack.opening, control="oracle-verbal"
    )


def _print_findings(findings: "Iterable[Finding]", *, err: bool = False) -> bool:
    ready = True
    for finding in findings:
        mark = typer.style("ok  ", fg="green") if finding.ok else typer.style("FAIL", fg="red")
        typer.echo(f"{mark}  {finding.name:<11} {finding.detail}", err=err)
        if not finding.ok:
            ready = False
            for line in (*finding.fix.splitlines(), *finding.log.splitlines()[-40:]):
                typer.echo(f"{'':<18}{line}", err=err)
    return ready


def _start_logging() -> None:
    from pythonjsonlogger.json import JsonFormatter

    formatters = {
        "text": logging.Formatter("%(asctime)s worker %(levelname)s %(message)s", "%H:%M:%S"),
        "json": JsonFormatter("%(asctime)s %(levelname)s %(name)s %(message)s"),
    }
    if (name := os.environ.get("EGOBOARD_LOG_FORMAT", "").strip() or "text") not in formatters:
        raise InputError("EGOBOARD_LOG_FORMAT must be text or json.")
    handler = logging.StreamHandler()
    handler.setFormatter(formatters[name])
    logging.basicConfig(handlers=[handler])
    # Only our own lines: the HTTP libraries' would hold signed URLs.
    logging.getLogger("sim_worker").setLevel(logging.INFO)


def _install(release_dir: Path | None, gpu: int | None) -> "Install":
    from sim_worker.isaac import Install

    if release_dir is None:
        raise InputError(
            "Name the InteractiveWorld checkout with --release-dir D, or in EGOBOARD_RELEASE_DIR."
        )
    return Install(usable_path(release_dir).resolve(), gpu or 0)


def _server_url(text: str) -> str:
    from sim_worker.gateway import normalise_base_url

    if not text.strip():
        raise InputError("Name the server with --server URL, or in EGOBOARD_SERVER_URL.")
    try:
        return normalise_base_url("http-json", text)
    except InputError as error:
        raise InputError(f"--server: {error}") from None


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip()
    if not token:
        # A token given in place of a name must not be printed.
        where = variable if variable.isupper() else "the variable that --token-env names"
        raise InputError(f"Put the worker's token in {where}. An admin can issue one.")
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"{variable} holds a character that no token has. Paste it again.")
    return token
