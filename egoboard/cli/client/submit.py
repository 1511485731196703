"""`egoboard submit`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

import typer

from egoboard.cli.client.connection import (
    DEFAULT_SERVER,
    DEFAULT_TOKEN_VARIABLE,
    AsJson,
    Server,
    TokenEnv,
    connect,
)
from egoboard.cli.client.status import Watch, report
from egoboard.cli.help import PROVIDERS
from egoboard.connection import Connection
from egoboard.run_requests import RunRequest, read_requests
from taskpacks.errors import InputError
from webapp.leaderboard.limits import MOST_RUNS

if TYPE_CHECKING:
    from egoboard.relay import Target

_relay = partial(typer.Option, rich_help_panel="A relay (for a model that the server can't reach)")
_request = partial(typer.Option, rich_help_panel="Requests (your choice, and shown with the run)")
_trial = partial(typer.Option, rich_help_panel="A trial (never ranked)")
Text = str | None
Number = int | None


def submit(
    board: Annotated[Text, typer.Option(help="As `egoboard leaderboard` lists them.")] = None,
    model: Annotated[Text, typer.Option(help="As the endpoint knows it.")] = None,
    base_url: Annotated[Text, typer.Option(help="Leave it out for a vendor's own API.")] = None,
    provider: Annotated[Text, typer.Option(help=PROVIDERS)] = None,
    api_key_env: Annotated[Text, typer.Option(help="The variable that holds the key.")] = None,
    name: Annotated[Text, typer.Option(help="Shown in tables.")] = None,
    public: Annotated[bool | None, typer.Option("--public", help="Publish it at once.")] = None,
    relay: Annotated[
        bool | None, _relay("--relay", help="Call the model from here. Its URL and key stay here.")
    ] = None,
    agent: Annotated[Text, _relay(help="MODULE:FUNCTION, in place of an endpoint.")] = None,
    run: Annotated[list[UUID] | None, _relay(help="Go on with this run, and make none.")] = None,
    trained_on_scenarios: Annotated[
        bool | None,
        typer.Option("--trained-on-scenarios", help="Declare training on our scenarios."),
    ] = None,
    max_tokens: Annotated[Number, _request(help="A reply's cap. Default: none.")] = None,
    reasoning_effort: Annotated[Text, _request(help="Such as low.")] = None,
    temperature: Annotated[bool | None, _request(help="Send 0, as is the default.")] = None,
    timeout_s: Annotated[Number, _request(help="For one try. Default 180.")] = None,
    concurrency: Annotated[
        Number, _request(help="Calls at once. Default: as many as the model takes.")
    ] = None,
    task_id: Annotated[list[str] | None, _trial(help="Only this task. May be repeated.")] = None,
    seed: Annotated[Number, _trial(help="Other room layouts.")] = None,
    max_ticks: Annotated[Number, _trial(help="The most turns in an episode.")] = None,
    frame_cap: Annotated[Number, _trial(help="The most images in a request.")] = None,
    memory: Annotated[
        Text, _trial(help="`notes`: a second call keeps notes on the frames.")
    ] = None,
    rollouts: Annotated[Number, _trial(help="Plans that a world model imagines at once.")] = None,
    halt_on_patience: Annotated[
        bool | None, _trial("--halt-on-patience", help="End where the wearer would give up.")
    ] = None,
    human_provider: Annotated[Text, _trial(help="As --provider, for the Human.")] = None,
    human_base_url: Annotated[Text, _trial(help="As --base-url, for the Human.")] = None,
    human_model: Annotated[
        Text, _trial(help="Makes the Human, or the planner, this model.")
    ] = None,
    human_api_key_env: Annotated[Text, _trial(help="The variable that holds its key.")] = None,
    review: Annotated[bool | None, _trial("--review", help="Ask reviewers to judge it.")] = None,
    config: Annotated[Path | None, typer.Option(help="A TOML or JSON file of runs.")] = None,
    watch: Watch = False,
    server: Server = DEFAULT_SERVER,
    token_env: TokenEnv = DEFAULT_TOKEN_VARIABLE,
    as_json: AsJson = False,
) -> None:
    """Submit a model to a board, or a set of runs from a file."""
    flags = {
        "board": board,
        "model": model,
        "base_url": base_url,
        "provider": provider,
        "api_key_env": api_key_env,
        "relay": relay,
        "agent": agent,
        "name": name,
        "is_public": public,
        "max_tokens": max_tokens,
        "reasoning_effort": reasoning_effort,
        "send_temperature": temperature,
        "timeout_s": timeout_s,
        "concurrency": concurrency,
        "tasks": task_id or None,
        "seed": seed,
        "max_ticks": max_ticks,
        "frame_cap": frame_cap,
        "memory": memory,
        "halt_on_patience": halt_on_patience,
        "trained_on_scenarios": trained_on_scenarios,
        "rollouts": rollouts,
        "human_provider": human_provider,
        "human_base_url": human_base_url,
        "human_model": human_model,
        "human_api_key_env": human_api_key_env,
        "review_trial": review,
    }
    if run:
        connection = connect(server, token_env)
        runs = _relay_again(connection, run, config, flags)
        report(connection, runs, watch=True, as_json=as_json, as_list=len(runs) > 1)
        return
    requests = read_requests(config, flags)
    bodies = [request.body() for request in requests]
    targets = {n: _target_of(request) for n, request in enumerate(requests) if request.relay}
    connection = connect(server, token_env)
    if config:
        _try_all(connection, config, bodies)
    runs = []
    for body in bodies:
        runs.append(connection.post("runs/", body))
        if watch or config:
            typer.echo(f"Submitted {runs[-1]['url']}", err=True)
    if len(runs) > 1:
        for link in comparison_links(connection, runs):
            typer.echo(f"Side by side: {link}", err=True)
    if targets:
        from egoboard.cli.client.relay import serve_runs

        serve_runs(connection, [(runs[n], it) for n, it in targets.items()], are_new=True)
        runs, watch = [connection.get(f"runs/{each['id']}/") for each in runs], True
    report(connection, runs, watch=watch, as_json=as_json, as_list=config is not None)


def _target_of(request: RunRequest) -> "Target":
    from egoboard.cli.client.relay import target_of  # with the gateway, which is slow to load

    return target_of(request)


def _relay_again(
    connection: Connection, ids: list[UUID], config: Path | None, flags: dict[str, Any]
) -> list[Any]:
    """The runs keep their own settings, so the command that made them can be given again."""
    from egoboard.cli.client.relay import serve_runs

    if not flags["relay"]:
        raise InputError("--run goes with --relay. To follow a run, see `egoboard status`.")
    runs = [connection.get(f"runs/{run_id}/") for run_id in dict.fromkeys(ids)]
    requests = read_requests(config, flags) if config else []
    targets = []
    for run in runs:
        own = {"board": run["board"], "model": run["model"]}
        same = (it for it in requests if (it.name or it.model) == run["name"])
        request = next(same, None) if config else read_requests(None, flags | own)[0]
        if request is None:
            raise InputError(f"{config} has no run named {run['name']}.")
        if not run["is_relayed"]:
            raise InputError(f"{run['url']} was not submitted with a relay.")
        if run["ended_at"] is None:
            targets.append((run, _target_of(request)))
    serve_runs(connection, targets, are_new=False)
    return [connection.get(f"runs/{run['id']}/") for run in runs]


def comparison_links(connection: Connection, runs: list[dict[str, Any]]) -> Iterator[str]:
    """A page takes a few runs of one suite. Each starts with the first run, as its reference."""
    suite_of = {board["slug"]: board["suite"]["id"] for board in connection.every("boards/")}
    by_suite = defaultdict(list)
    for run in runs:
        by_suite[suite_of[run["board"]]].append(f"run={run['id']}")
    for first, *others in by_suite.values():
        for start in range(0, len(others), MOST_RUNS - 1):
            query = "&".join([first, *others[start : start + MOST_RUNS - 1]])
            yield f"{connection.server}/compare/?{query}"


def _try_all(connection: Connection, config: Path, bodies: list[dict[str, Any]]) -> None:
    """So that a mistake in the last run, or the quota, doesn't leave half a set running."""
    needed: Counter[str] = Counter()
    left: dict[str, int | None] = {}
    for index, body in enumerate(bodies):
        try:
            cost = connection.post("runs/estimate/", body)
        except InputError as error:
            raise InputError(f"{config}: runs[{index}]: {error}") from None
        needed[body["board"]] += cost["episodes"]
        left[body["board"]] = cost["quota_left"]
    for board, quota in left.items():
        if quota is not None and needed[board] > quota:
            raise InputError(
                f"{config}: these runs need {needed[board]} episodes on {board}, "
                f"and you have {quota} left this week."
            )
