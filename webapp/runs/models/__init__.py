from webapp.runs.models.diagnosis import StoredDiagnosis
from webapp.runs.models.episode import Episode, FirstError
from webapp.runs.models.job import Attempt, Job, StoredEvent
from webapp.runs.models.run import Run
from webapp.runs.models.score import Score, has_score
from webapp.runs.models.video import PendingVideo
from webapp.runs.models.worker import Worker, WorkerToken

__all__ = [
    "Attempt",
    "Episode",
    "FirstError",
    "Job",
    "PendingVideo",
    "Run",
    "Score",
    "StoredDiagnosis",
    "StoredEvent",
    "Worker",
    "WorkerToken",
    "has_score",
]
