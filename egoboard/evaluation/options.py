"""What an evaluation was asked to do. It names keys' variables, and never holds a key."""

import os
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from egobench.assistant.factory import check_players
from egobench.assistant.scenarios import SUITES
from egobench.tracks import ASSISTANT, WORLD_MODEL, Track
from egobench.world_model.tasks import MOST_ROLLOUTS
from egoboard.evaluation.tasks import MOST_DRAWS
from sim_worker.gateway import VENDOR_URLS, check_address, normalise_base_url, parse_allowed
from sim_worker.messages import (
    AddressPolicy,
    Control,
    Endpoint,
    EpisodeResult,
    EpisodeSettings,
    HumanPolicy,
    Provider,
)
from taskpacks import InputError

VENDOR_KEYS: dict[Provider, str] = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
}
TIMEOUTS_S = {"assistant": 180.0, "human": 360.0}
FREE_ON_RESUME = {
    "suite": True,
    "taskpack": True,
    "openings": True,
    "task_ids": True,
    "categories": True,
    "draws": True,
    "video": True,
    "io_capture": True,
    "assistant": {"api_key_env", "timeout_s", "base_url"},
    "human": {"api_key_env", "timeout_s", "base_url"},
}
"""What may change without changing any score. The tasks are compared by hash instead."""


class EndpointOptions(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    provider: Provider = "openai-compatible"
    model: str = ""
    base_url: str = ""
    api_key_env: str = ""
    timeout_s: float | None = Field(default=None, gt=0)
    frame_cap: int = Field(default=32, ge=1, le=32)
    tokens: int = Field(default=0, ge=0)
    reasoning_effort: str = ""
    temperature: bool = True

    def endpoint(self, role: str) -> Endpoint:
        if not self.model:
            baselines = (
                ", --agent, or --assistant-control for a baseline" if role == "assistant" else ""
            )
            raise InputError(f"Give --{role}-model{baselines}")
        try:
            base_url = normalise_base_url(self.provider, self.base_url)
            check_address(base_url or VENDOR_URLS[self.provider], address_policy())
        except InputError as error:
            flag = "world-model" if self.provider == "world-model" else f"{role}-base-url"
            raise InputError(f"--{flag}: {error}") from None
        return Endpoint(
            provider=self.provider,
            base_url=base_url,
            model=self.model,
            api_key=SecretStr(self._key(role, base_url)),
            timeout_s=self.timeout_s or TIMEOUTS_S[role],
            max_tokens=self.tokens or None,
            reasoning_effort=self.reasoning_effort,
            send_temperature=self.temperature,
        )

    def _key(self, role: str, base_url: str) -> str:
        if self.api_key_env:
            if not (key := os.environ.get(self.api_key_env, "").strip()):
                # Not quoted, as people paste the key itself here.
                raise InputError(f"--{role}-api-key-env names a variable that is not set")
            return key
        names = [f"INTERACTIVEWORLD_{role.upper()}_API_KEY"]
        # A vendor's key goes to that vendor's host and to no other.
        if self.provider in VENDOR_KEYS and base_url in ("", VENDOR_URLS[self.provider]):
            names.append(VENDOR_KEYS[self.provider])
        return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


class Options(BaseModel):
    model_config = ConfigDict(frozen=True)

    suite: str = ""
    taskpack: str = ""
    openings: str = ""
    task_ids: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    draws: int = Field(default=1, ge=1, le=MOST_DRAWS)
    agent: str = ""
    """`MODULE:FUNCTION`, where a Python function plays the Assistant."""
    assistant_control: Control = "model"
    assistant: EndpointOptions = EndpointOptions()
    human_policy: HumanPolicy | None = None
    human: EndpointOptions = EndpointOptions()
    seed: int = Field(default=0, ge=0)
    max_ticks: int = Field(default=0, ge=0)
    frame_max_side: int = Field(default=512, ge=64, le=2048)
    rollouts: int | None = Field(default=None, ge=1, le=MOST_ROLLOUTS)
    halt_on_patience: bool = False
    render: bool = True
    video: Literal["off", "failures", "all"] = "off"
    io_capture: Literal["auto", "off"] = "auto"

    @property
    def track(self) -> Track:
        return WORLD_MODEL if self.suite in WORLD_MODEL.suites else ASSISTANT

    @property
    def chosen_human(self) -> HumanPolicy:
        return self.human_policy or ("literal" if self.human == EndpointOptions() else "model")

    @property
    def settings(self) -> EpisodeSettings:
        suite = self.track.suites.get(self.suite)
        return EpisodeSettings(
            seed=self.seed,
            max_ticks=self.max_ticks or None,
            frame_cap=self.assistant.frame_cap,
            frame_max_side=suite.frame_side if suite else self.frame_max_side,
            halt_on_patience=self.halt_on_patience,
        )

    @property
    def assistant_name(self) -> str:
        return self.agent or self.assistant.model or self.assistant_control

    def films(self, result: EpisodeResult) -> bool:
        return self.video == "all" or (
            self.video == "failures" and not result.native.strict_success
        )

    def check(self) -> None:
        if self.track is WORLD_MODEL:
            return self._check_world_model()
        is_anchor = self.assistant_control not in ("model", *ASSISTANT.baselines)
        if is_anchor or self.rollouts or self.assistant.provider == WORLD_MODEL.provider:
            raise InputError("--world-model and --rollouts go with --suite world-model")
        if bool(self.suite) == bool(self.taskpack):
            raise InputError(f"Give either --suite ({', '.join(SUITES)} or a folder) or --taskpack")
        if self.taskpack and self.draws > 1:
            raise InputError("--draws goes with a generated --suite")
        plain_endpoint = EndpointOptions(frame_cap=self.assistant.frame_cap)
        if self.agent and (self.assistant_control != "model" or self.assistant != plain_endpoint):
            raise InputError("--agent plays the Assistant: leave out the other --assistant flags")
        if self.openings and not self.taskpack:
            raise InputError("--openings goes with --taskpack. A suite has its own")
        if self.video != "off" and not self.render:
            raise InputError("--video needs frames: leave out --no-render")
        if self.assistant_control != "model" and self.assistant.model:
            raise InputError(f"{self.assistant_control} is no model: leave out --assistant-model")
        if self.chosen_human != "model" and self.human != EndpointOptions():
            raise InputError(f"The {self.chosen_human} Human has no endpoint: leave out its flags")
        return check_players(self.assistant_control, self.chosen_human)

    def _check_world_model(self) -> None:
        is_endpoint = self.assistant.provider == WORLD_MODEL.provider
        if is_endpoint == (self.assistant_control in WORLD_MODEL.baselines) or self.agent:
            raise InputError("Give --world-model: none, frozen, engine or an endpoint's URL")
        for name in ("taskpack", "openings", "max_ticks", "frame_max_side", "render"):
            if getattr(self, name) != getattr(Options(), name):
                raise InputError(f"--{name.replace('_', '-')} is not for this suite")
        if WORLD_MODEL.suites[self.suite].needs_vision_model and not self.human.model:
            raise InputError("This suite's planner is a vision model: give --planner-model")

    def scoring_terms(self) -> dict[str, Any]:
        """What two invocations must share for their episodes to count as one run."""
        terms = self.model_dump(exclude=FREE_ON_RESUME)  # type: ignore[arg-type]
        for role in ("assistant", "human"):
            terms |= {f"{role}_{name}": value for name, value in terms.pop(role).items()}
        return terms | {"human_policy": self.chosen_human}


def address_policy() -> AddressPolicy:
    allowed = parse_allowed(os.environ.get("EGOBOARD_ALLOWED_ENDPOINTS", ""))
    return AddressPolicy(allow_loopback=True, allowed=allowed)
