"""The two scores of an episode and of a run, as a given viewer may see them."""

from dataclasses import dataclass, field, replace

from django.db import models

from egobench.tracks import Track
from webapp.accounts.access import Viewer
from webapp.runs.access import can_manage, can_see_native, can_see_native_totals
from webapp.runs.models import Episode, Run
from webapp.runs.summary import RunSummary, TaskResult, Totals


class Measure(models.TextChoices):
    RUBRIC = "rubric"
    NATIVE = "native"

    @classmethod
    def asked_for(cls, name: str | None, *, default: "Measure") -> "Measure":
        return cls(name) if name in cls.values else default

    def on(self, track: Track) -> "Measure":
        """This, unless the track has no such scorer."""
        return self if self in track.scorers else Measure(track.scorers[0])


@dataclass(frozen=True)
class EpisodeScore:
    passed: bool
    completion: float
    metrics: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ScoredEpisode:
    episode: Episode
    score: EpisodeScore | None
    is_void: bool
    """And so counts as failed, which one that an admin voided does not."""

    @property
    def result(self) -> TaskResult | None:
        task = self.episode.task
        if not (self.score or self.is_void):
            return None
        scores = self.score.metrics if self.score else {}
        return TaskResult.of(task.track, task.category, task.cluster, scores)


def score_of(episode: Episode, measure: Measure, viewer: Viewer) -> EpisodeScore | None:
    """None while there is no such score, or while a blind review keeps it from the viewer."""
    scores, track = episode.scores_by(measure), episode.task.track
    if not scores or (measure == Measure.NATIVE and not can_see_native(viewer, episode)):
        return None
    return EpisodeScore(bool(scores[track.passes]), scores[track.partial], scores)


def summary_for(viewer: Viewer, run: Run) -> RunSummary:
    """Pages and routes show this, and never `run.summary`'s native totals."""
    if can_manage(viewer, run):
        return run.summary
    if can_see_native_totals(viewer, run):
        return public_summary(run)
    return replace(run.summary, native=Totals(), native_withheld=True)


def public_summary(run: Run) -> RunSummary:
    """Of a run whose totals anybody may see. Rankings are made from it."""
    return replace(
        run.summary,
        native=run.disclosure.shown(run.summary.native),
        categories_withheld=run.disclosure.is_pooled,
        withheld_replays=run.disclosure.withheld_replays,
    )


def totals_of(summary: RunSummary, measure: Measure) -> Totals:
    return summary.rubric if measure == Measure.RUBRIC else summary.native


def best_measure(*runs: Run) -> Measure:
    """The official score once it is complete, and the native one until then."""
    reviewed = all(run.summary.finished and not run.summary.unreviewed for run in runs)
    return Measure.RUBRIC if reviewed else Measure.NATIVE
