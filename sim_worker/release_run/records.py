"""The fields that we read from InteractiveWorld's JSON files. All others are ignored."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StringConstraints

from taskpacks.json_files import Sha256

FileName = Annotated[
    str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=200)
]
Count = Annotated[int, Field(ge=0, lt=2**31)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class RoleSettings(_Record):
    frame_cap: int = Field(default=32, ge=0, lt=2**15)
    tokens: Count = 0


class Configuration(_Record):
    assistant: RoleSettings | None = None
    human: RoleSettings | None = None
    human_invalid_attempt_limit: Count = 8
    human_http_attempt_limit: Count = 3
    max_ticks: Count = 0
    frame_budget: Count = 24
    frames_per_tick: Count = 4
    max_frames: Count = 256
    frame_max_side: Count = 512


class RubricIdentity(_Record):
    sha256: str = ""


class ExecutionIdentity(_Record):
    rubric: RubricIdentity = RubricIdentity()


class RunManifest(_Record):
    run_id: str
    execution_identity: ExecutionIdentity = ExecutionIdentity()
    execution_fingerprint: str = ""
    configuration: Configuration = Configuration()


class ProcessMetrics(_Record):
    assistant_spoken_turns: Count = 0


class ResultRow(_Record):
    """A line of `results.jsonl`. After an exception it has an `error` and little else."""

    task_id: FileName
    tag: FileName | None = None
    error: str | None = None
    run_evidence_sha256: Sha256 | None = None
    taskpack_file_sha256: Sha256 | None = None
    progress: float | None = Field(default=None, ge=0, le=1)
    validity_evidence: dict[str, StrictBool | None] | None = None
    native_taskpack_outcome: dict[str, Any] | None = None
    counters: dict[str, Any] | None = None
    process_metrics: ProcessMetrics = ProcessMetrics()
    seed: Count | None = None
    assistant_control: str | None = None
    assistant_model: str | None = None
    human_policy: str | None = None
    human_model: str | None = None

    def count(self, counter: str) -> object:
        return (self.counters or {}).get(counter, 0)


class GoalRow(_Record):
    """A goal, a count, a prohibition, a trace outcome or a verification point."""

    ok: bool
    id: str | None = None
    kind: str | None = None
    label: str | None = None
    description: str | None = None
    pred: str | None = None
    subject: str | None = None
    target: str | None = None
    command: str | None = None


class TaskGoal(_Record):
    progress: float
    sub_goals: list[GoalRow] = []
    verification_points: list[GoalRow] = []


class PrimitiveOutcome(_Record):
    ok: bool | None = None
    reason: str | None = None


class ActionAttempt(_Record):
    outcomes: list[PrimitiveOutcome] = []


class ActionRow(_Record):
    tick: int
    command: str = ""
    command_before_qualification: str | None = None
    human_raw: str | None = None
    failures: list[str] = []
    """Prose, or outcome codes where the simulator gave none."""
    attempts: list[ActionAttempt] = []


class HumanRow(_Record):
    human_action: str | None = None
    human_raw: str | None = None
    human_say: str | None = None
    human_retry_only: bool = False
    """A guard sent this reply back, so it had no effect."""
    visible_object_keys_internal: list[str] | None = None
    interaction_active_instruction: str | None = None
    interaction_private_plan: str | None = None
    interaction_planned_speech: str | None = None


class Counters(_Record):
    n_ticks: Count = 0
    stop_reason: str = ""
    requires_causal_review: bool = False


class EpisodeEvaluation(_Record):
    task_goal: TaskGoal
    counters: Counters = Counters()
    human_action_trace: list[ActionRow] = []
    transcript: list[HumanRow] = []


class DialogueEntry(_Record):
    tick: Count | None = None
    speaker: str = ""
    kind: str = ""
    text: str | None = None
    marker: str | None = None
    ref: str | None = None
    parse: dict[str, Any] | None = None
    meta: dict[str, Any] | None = None

    def detail(self, name: str) -> Any:
        return (self.meta or {}).get(name)


class DialogueLog(_Record):
    events: list[DialogueEntry]


class FrameProvenance(_Record):
    interval: int | None = None
    source: str = ""


class ImageRecord(_Record):
    file: FileName | None = None
    global_index: int | None = None
    provenance: FrameProvenance = FrameProvenance()


class Request(_Record):
    images: list[ImageRecord] = []


class HumanInput(_Record):
    frame_records: list[ImageRecord] = []


class CapturedTurn(_Record):
    turn: int
    human_inputs: list[HumanInput] = []


class CaptureIndex(_Record):
    turns: list[CapturedTurn] = []
