"""The runs to submit: from flags, a file or a call in Python."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from taskpacks.errors import InputError
from taskpacks.json_files import parse_json, read_limited, validate

MOST_RUNS = 100


class RunRequest(BaseModel):
    """The API's fields, with the name of a variable in place of each key."""

    model_config = ConfigDict(extra="forbid")

    board: str
    model: str
    name: str | None = None
    provider: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    relay: bool | None = None
    agent: str | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    send_temperature: bool | None = None
    timeout_s: int | None = None
    concurrency: int | None = None
    is_public: bool | None = None
    trained_on_scenarios: bool | None = None
    tasks: list[str] | None = None
    seed: int | None = None
    max_ticks: int | None = None
    frame_cap: int | None = None
    memory: str | None = None
    rollouts: int | None = None
    halt_on_patience: bool | None = None
    human_provider: str | None = None
    human_base_url: str | None = None
    human_model: str | None = None
    human_api_key_env: str | None = None
    review_trial: bool | None = None

    def body(self) -> dict[str, Any]:
        if self.agent and not self.relay:
            raise InputError("An agent runs on this machine, so it needs --relay.")
        kept_here = {"agent", "base_url", "api_key_env"} if self.relay else None
        body = self.model_dump(exclude_none=True, exclude=kept_here)
        for field in ("api_key", "human_api_key"):
            if (variable := body.pop(f"{field}_env", None)) is not None:
                body[field] = key_from(variable, field)
        return body


class _Config(BaseModel):
    model_config = ConfigDict(extra="allow")

    runs: list[dict[str, Any]]


def checked_body(board: str, model: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A server would ignore a misspelt setting, and play the run without it."""
    given = {"board": board, "model": model, **settings}
    keys = {name: key for name in ("api_key", "human_api_key") if (key := given.pop(name, None))}
    if given.get("relay") and (given.get("base_url") or "api_key" in keys):
        raise InputError("With a relay, give the URL and the key to `egoboard submit --relay`.")
    return validate(RunRequest, given, source="submit").body() | keys


def read_requests(config: Path | None, flags: Mapping[str, Any]) -> list[RunRequest]:
    """A run's own settings beat the flags, which beat those at the top of the file."""
    given = {name: value for name, value in flags.items() if value is not None}
    if "agent" in given:
        given.setdefault("model", given["agent"].rpartition("/")[2])
    if config is None:
        if missing := [name for name in ("board", "model") if name not in given]:
            raise InputError(f"Give --{missing[0]}, or --config.")
        return [RunRequest(**given)]
    parsed = validate(_Config, _parse(config), source=str(config))
    if not 0 < len(parsed.runs) <= MOST_RUNS:
        raise InputError(f"{config}: runs: list from 1 to {MOST_RUNS} runs.")
    shared = (parsed.model_extra or {}) | given
    return [
        validate(RunRequest, shared | run, source=str(config), at=("runs", index))
        for index, run in enumerate(parsed.runs)
    ]


def _parse(config: Path) -> object:
    data = read_limited(config)
    if config.suffix.lower() == ".json":
        return parse_json(data, source=str(config))
    try:
        text = data.decode("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError as error:
        raise InputError(f"{config}: not UTF-8 text (byte {error.start})") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{config}: not valid TOML: {error}{_stray(text, error)}") from None


def _stray(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Names a no-break space or a curly quote, which looks right. The line may hold a key."""
    place = re.search(r"line (\d+), column (\d+)", str(error))
    found = place and text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    return (
        f", at a {unicodedata.name(found, 'stray character').lower()}"
        if found and not found.isascii()
        else ""
    )


def key_from(variable: str, field: str) -> str:
    if key := os.environ.get(variable):
        return key
    # The name goes unsaid, in case it is the key itself.
    raise InputError(f"{field}_env must name an environment variable that is set.")
