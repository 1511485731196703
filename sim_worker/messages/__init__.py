"""What worker and server exchange, defined once."""

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech, Note, Step
from egobench.assistant.outcome import GoalResult, NativeOutcome
from egobench.assistant.settings import AssistantControl, EpisodeSettings, HumanPolicy
from egobench.message import ArtifactName, Message
from sim_worker.messages.events import (
    STEP_KINDS,
    Event,
    ModelCall,
)
from sim_worker.messages.jobs import (
    WITH_KEYS,
    AddressPolicy,
    CheckJob,
    Endpoint,
    Engine,
    EpisodeJob,
    Job,
    JobKind,
    Provider,
    RecordedReply,
    TokenParameter,
)
from sim_worker.messages.leases import (
    API_ROOT,
    LEASE_HEADER,
    MAX_FRAME_BYTES,
    WAKE_TASK,
    Claim,
    ClaimRequest,
    EventBatch,
    Report,
    UploadRequest,
    UploadUrls,
)
from sim_worker.messages.results import (
    CheckResult,
    EpisodeResult,
    Failure,
    Outcome,
    Span,
    Video,
)

__all__ = [
    "API_ROOT",
    "LEASE_HEADER",
    "MAX_FRAME_BYTES",
    "STEP_KINDS",
    "WAKE_TASK",
    "WITH_KEYS",
    "AddressPolicy",
    "ArtifactName",
    "AssistantControl",
    "AssistantTurn",
    "CheckJob",
    "CheckResult",
    "Claim",
    "ClaimRequest",
    "Endpoint",
    "Engine",
    "EpisodeJob",
    "EpisodeResult",
    "EpisodeSettings",
    "Event",
    "EventBatch",
    "Failure",
    "GoalResult",
    "HumanAction",
    "HumanPolicy",
    "HumanSpeech",
    "Job",
    "JobKind",
    "Message",
    "ModelCall",
    "NativeOutcome",
    "Note",
    "Outcome",
    "Provider",
    "RecordedReply",
    "Report",
    "Span",
    "Step",
    "TokenParameter",
    "UploadRequest",
    "UploadUrls",
    "Video",
]
