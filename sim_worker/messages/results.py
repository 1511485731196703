"""How an attempt ends. Both engines, and uploaded runs, end in the same `EpisodeResult`."""

from typing import Annotated, Literal

from pydantic import Field

from egobench.assistant.diagnosis.results import Diagnosis
from egobench.assistant.events import HumanAction
from egobench.assistant.outcome import GoalResult, NativeOutcome
from egobench.message import ArtifactName, Message
from sim_worker.messages.films import FilmPlan
from sim_worker.messages.jobs import Endpoint, Findings, TokenParameter


class Span(Message):
    step: int
    start_s: float
    end_s: float


class Video(Message):
    file: ArtifactName
    captions: ArtifactName
    poster: ArtifactName
    fps: float = Field(gt=0)
    duration_s: float = Field(ge=0)
    timeline: tuple[Span, ...]


class EpisodeResult(Message):
    """A valid episode: the model's own result, whatever it earned."""

    kind: Literal["episode"] = "episode"
    native: NativeOutcome
    scores: dict[str, float] = {}
    """By the track's metrics, where those are not `native`'s own two."""
    validity: dict[str, bool]
    """InteractiveWorld's eight checks."""
    goals: tuple[GoalResult, ...]
    stop_reason: str
    ticks: int
    names: dict[str, str] = {}
    """Each object key in plain words."""
    video: Video | None = None
    film_plan: FilmPlan | None = None
    """In place of the video, until a job of its own has made that."""
    run_evidence_sha256: str = ""
    """InteractiveWorld's digest of its own files. Empty on the built-in engine."""
    raw_archive: ArtifactName | None = None
    """InteractiveWorld's own run directory, as a tar file. Never public."""
    requires_causal_review: bool = False
    """InteractiveWorld could not confirm that the Human did what the Assistant said."""
    amended: tuple[HumanAction, ...] = ()
    """Steps already sent, with what the engine learned only at the end."""
    diagnosis: Diagnosis | None = None
    """It gives the native result away. The server works out any that is missing."""

    @property
    def native_scores(self) -> dict[str, float]:
        native = self.native
        return self.scores or {
            "pass": float(native.strict_success),
            "completion": native.completion,
        }

    @property
    def distinct_goals(self) -> list[GoalResult]:
        """A verification point often says the same as a goal."""
        return list({(goal.text, goal.ok): goal for goal in self.goals}.values())


class CheckResult(Message):
    """The endpoints answered, given these adjustments, which the run keeps."""

    kind: Literal["check"] = "check"
    token_parameter: TokenParameter = "max_tokens"
    human_token_parameter: TokenParameter = "max_tokens"
    findings: Findings = Findings()
    human_findings: Findings = Findings()
    latency_s: float = 0.0
    warnings: tuple[str, ...] = ()
    """For the run's owner: what will not stop the run, but may cost it."""

    def adjusted(self, endpoint: Endpoint, role: Literal["assistant", "human"]) -> Endpoint:
        """The checked endpoint as the run's episodes should call it."""
        human = role == "human"
        return endpoint.model_copy(
            update={
                "token_parameter": self.human_token_parameter if human else self.token_parameter,
                "findings": self.human_findings if human else self.findings,
            }
        )


class Failure(Message):
    kind: Literal["failure"] = "failure"
    fault: Literal["endpoint", "human", "model", "platform"]
    """`human` is the Human's endpoint being down. `model` is a reply that voided the episode."""
    message: str = Field(max_length=2000)
    """For the run's owner: the cause and the fix. It may quote the endpoint, so is never public."""
    log: str = Field(default="", max_length=20_000)
    """The end of the engine's log, for the operator."""
    replayable: bool = True
    """False if the model was shown a broken episode, so that a retry must ask it afresh."""


Outcome = Annotated[EpisodeResult | CheckResult | Failure, Field(discriminator="kind")]
