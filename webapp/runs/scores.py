"""The two scores of an episode and of a run, as a given viewer may see them."""

from dataclasses import dataclass, replace

from django.db import models

from webapp.accounts.access import Viewer
from webapp.runs.access import can_see_native, can_see_native_totals
from webapp.runs.models import Episode, Run
from webapp.runs.summary import RunSummary, TaskResult, Totals


class Measure(models.TextChoices):
    RUBRIC = "rubric"
    NATIVE = "native"

    @classmethod
    def asked_for(cls, name: str | None, *, default: "Measure") -> "Measure":
        return cls(name) if name in cls.values else default


@dataclass(frozen=True)
class EpisodeScore:
    passed: bool
    completion: float


@dataclass(frozen=True)
class ScoredEpisode:
    episode: Episode
    score: EpisodeScore | None
    is_void: bool
    """And so counts as failed, which one that an admin voided does not."""

    @property
    def result(self) -> TaskResult | None:
        task = self.episode.task
        if self.score:
            return TaskResult(task.category, task.cluster, self.score.passed, self.score.completion)
        return TaskResult(task.category, task.cluster, is_void=True) if self.is_void else None


def score_of(episode: Episode, measure: Measure, viewer: Viewer) -> EpisodeScore | None:
    """None while there is no such score, or while a blind review keeps it from the viewer."""
    if measure == Measure.RUBRIC:
        passed, completion = episode.rubric_pass, episode.rubric_completion
    elif can_see_native(viewer, episode):
        passed, completion = episode.native_pass, episode.native_completion
    else:
        return None
    return None if passed is None or completion is None else EpisodeScore(passed, completion)


def summary_for(viewer: Viewer, run: Run) -> RunSummary:
    """Pages and routes show this, and never `run.summary`'s native totals."""
    if can_see_native_totals(viewer, run):
        return run.summary
    return replace(run.summary, native=Totals(), native_withheld=True)


def totals_of(summary: RunSummary, measure: Measure) -> Totals:
    return summary.rubric if measure == Measure.RUBRIC else summary.native


def best_measure(*runs: Run) -> Measure:
    """The official score once it is complete, and the native one until then."""
    reviewed = all(run.summary.finished and not run.summary.unreviewed for run in runs)
    return Measure.RUBRIC if reviewed else Measure.NATIVE
