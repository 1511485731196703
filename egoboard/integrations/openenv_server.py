"""The environment behind OpenEnv's protocol, for trainers on other machines."""

from copy import deepcopy
from typing import Any
from uuid import uuid4

from gymnasium.error import ResetNeeded
from pydantic import Field

from egobench.assistant import PROTOCOL
from egoboard.environment.assistant import AssistantEnv
from egoboard.errors import MissingExtra
from taskpacks import InputError

try:
    from fastapi import FastAPI, Request
    from fastapi.responses import JSONResponse
    from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app
    from openenv.core.env_server.types import EnvironmentMetadata
except ModuleNotFoundError as error:
    raise MissingExtra("openenv") from error


class AssistantAction(Action):
    reply: str = Field(description="The model's raw reply.")


class AssistantObservation(Observation):
    text: str = Field(description="What the wearer said since the last reply.")
    frames: list[str] = Field(description="The new frames, as data URLs.")
    messages: list[dict[str, Any]] = Field(
        description="The whole request that a board would send now, as OpenAI-style messages."
    )
    info: dict[str, Any] = Field(
        description="The task. At the end, either its `result` or why it is `void`."
    )


class AssistantEnvironment(Environment[AssistantAction, AssistantObservation, State]):
    """One session. A void episode ends with no reward at all, and not with 0."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env: AssistantEnv) -> None:
        super().__init__()
        self._env = env
        self._state = State()

    @property
    def state(self) -> State:
        return self._state

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **options: Any
    ) -> AssistantObservation:
        observation, info = self._env.reset(seed=seed, options=options)
        self._state = State(episode_id=episode_id or str(uuid4()))
        return self._observation(observation["text"], info, reward=None, done="void" in info)

    def step(
        self, action: AssistantAction, timeout_s: float | None = None, **_: Any
    ) -> AssistantObservation:
        observation, reward, scored, void, info = self._env.step(action.reply)
        self._state.step_count += 1
        return self._observation(
            observation["text"], info, reward=None if void else reward, done=scored or void
        )

    def get_metadata(self) -> EnvironmentMetadata:
        description = "Talk a simulated wearer of camera glasses through a task."
        return EnvironmentMetadata(name="egoboard", description=description, version=str(PROTOCOL))

    def close(self) -> None:
        self._env.close()

    def _observation(
        self, text: str, info: dict[str, Any], *, reward: float | None, done: bool
    ) -> AssistantObservation:
        messages = self._env.messages()
        parts = messages[-1]["content"] if messages else ""
        frames = [] if isinstance(parts, str) else [it["image_url"]["url"] for it in parts[1:]]
        return AssistantObservation(
            text=text, frames=frames, messages=messages, info=info, reward=reward, done=done
        )


def make_app(env: AssistantEnv, sessions: int) -> FastAPI:
    """An ASGI application that gives each of up to `sessions` clients a copy of `env`."""
    app: FastAPI = create_fastapi_app(
        lambda: AssistantEnvironment(deepcopy(env)),
        AssistantAction,
        AssistantObservation,
        max_concurrent_envs=sessions,
    )
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(ResetNeeded, _point_to_the_socket)
    return app


def _refuse(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)


def _point_to_the_socket(request: Request, error: Exception) -> JSONResponse:
    detail = "OpenEnv keeps no episode between HTTP requests. Use its client, which opens /ws."
    return JSONResponse({"detail": detail}, 409)
