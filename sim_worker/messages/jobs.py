"""What the server hands to a worker."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, SecretStr, SerializationInfo, field_serializer

from egobench.assistant.settings import AssistantControl, EpisodeSettings, HumanPolicy
from egobench.message import Message
from egobench.tracks import DEFAULT_TRACK
from sim_worker.messages.events import ModelCall
from sim_worker.messages.films import FilmJob

Engine = Literal["builtin", "isaac"]
JobKind = Literal["check", "episode"]
Provider = Literal["openai-compatible", "openai", "anthropic", "gemini", "http-json", "world-model"]
Control = Literal[AssistantControl, "none", "frozen", "engine"]
"""`model`, or one of the track's baselines."""
TokenParameter = Literal["max_tokens", "max_completion_tokens"]

WITH_KEYS = {"with_keys": True}
"""The serialisation context of the one response that carries keys: a claim's."""


class Findings(Message):
    """What the endpoint check learned about an endpoint, for the run's calls to go by."""

    responses_api: bool = False
    """The model is served only through OpenAI's Responses API."""
    refuses_temperature: bool = False
    default_max_tokens: int = 16_384
    """For an API that requires a cap: room to think, lowered if the model allows less."""
    starts_in_reasoning: bool = False
    """Its chat template opens the reasoning, so a reply cut off before any tag is all thought."""
    tokens_per_image: float = 0.0
    tokens_per_word: float = 0.0
    """Both as its own counts showed. 0 where they tell nothing."""


class Endpoint(Message):
    provider: Provider = "openai-compatible"
    base_url: str = ""
    """Empty means the vendor's own."""
    model: str
    api_key: SecretStr = SecretStr("")
    timeout_s: float = 180.0
    max_tokens: int | None = None
    token_parameter: TokenParameter = "max_tokens"
    reasoning_effort: str = ""
    send_temperature: bool = True
    findings: Findings = Findings()
    is_relayed: bool = False
    """Its turns go to the server, at `base_url`, for a relay or a person: see `messages.turns`."""

    @field_serializer("api_key", when_used="json")
    def _key_only_on_request(self, key: SecretStr, info: SerializationInfo) -> str:
        return key.get_secret_value() if info.context == WITH_KEYS else ""


class AddressPolicy(Message):
    """Where model calls may go, besides global addresses over HTTPS."""

    allow_loopback: bool = False
    allowed: tuple[str, ...] = ()
    """`EGOBOARD_ALLOWED_ENDPOINTS`: host names, `host:port` pairs, addresses or networks."""


class RecordedReply(Message):
    """An answer from a voided attempt, given again so that failing on purpose gains nothing."""

    role: Literal["assistant", "human"]
    text: str
    """As the endpoint sent it."""
    finish_reason: str = ""
    truncated: bool = False
    reasoning_only: bool = False
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    latency_s: float = 0.0
    request_sha256: str = ""
    """Of the request that it answered. Empty fits any."""

    @classmethod
    def of(cls, call: ModelCall) -> Self:
        return cls(text=call.reply, **call.model_dump(include=set(cls.model_fields)))


class EpisodeJob(Message):
    kind: Literal["episode"] = "episode"
    track: str = DEFAULT_TRACK
    engine: Engine = "builtin"
    task_id: str
    taskpack: str
    """The file's text, unchanged, because its hash is its identity."""
    opening: dict[str, JsonValue] | None = None
    """The task's row of `interaction_openings.json`."""
    label_urls: dict[str, str] = {}
    """Where to fetch each label image, by its path under `assets/labels/`."""
    frozen: bool = False
    """One of InteractiveWorld's own tasks, which its runner plays by id."""
    control: Control = "model"
    assistant: Endpoint | None = None
    """The model under test, in any track. `human` is the model in the track's other role."""
    human_policy: HumanPolicy = "literal"
    human: Endpoint | None = None
    settings: EpisodeSettings = EpisodeSettings()
    rollouts: int | None = None
    addresses: AddressPolicy = AddressPolicy()
    is_game: bool = False
    """A person plays one of its seats, and waits for each step."""
    replay: tuple[RecordedReply, ...] = ()
    conversation: str = Field(default="", pattern=r"^[0-9A-Za-z-]{0,64}$")
    """An opaque id that endpoints see, the same for all attempts. Empty means a random one."""


class CheckJob(Message):
    """Try a run's endpoints with the largest real request, before any episode is queued."""

    kind: Literal["check"] = "check"
    track: str = DEFAULT_TRACK
    rollouts: int | None = None
    assistant: Endpoint | None = None
    human: Endpoint | None = None
    settings: EpisodeSettings = EpisodeSettings()
    addresses: AddressPolicy = AddressPolicy()


Job = Annotated[EpisodeJob | CheckJob | FilmJob, Field(discriminator="kind")]
