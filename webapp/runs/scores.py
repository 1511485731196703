"""The two scores of an episode, as a given viewer may see them."""

from dataclasses import dataclass

from django.db import models

from webapp.accounts.access import Viewer
from webapp.runs.access import can_see_native
from webapp.runs.models import Episode, Run
from webapp.runs.summary import Scores


class Measure(models.TextChoices):
    RUBRIC = "rubric"
    NATIVE = "native"

    @classmethod
    def asked_for(cls, name: str | None, *, default: "Measure") -> "Measure":
        return cls(name) if name in cls.values else default


@dataclass(frozen=True)
class Mark:
    passed: bool
    completion: float


@dataclass(frozen=True)
class Marked:
    episode: Episode
    mark: Mark | None


def mark_of(episode: Episode, measure: Measure, viewer: Viewer) -> Mark | None:
    """None while there is no such score, or while the episode awaits its blind review."""
    if measure == Measure.RUBRIC:
        passed, completion = episode.rubric_pass, episode.rubric_completion
    elif can_see_native(viewer, episode):
        passed, completion = episode.native_pass, episode.native_completion
    else:
        return None
    return None if passed is None or completion is None else Mark(passed, completion)


def scores_of(run: Run, measure: Measure) -> Scores:
    return run.summary.rubric if measure == Measure.RUBRIC else run.summary.native


def best_measure(*runs: Run) -> Measure:
    """The official score once it is complete, and the native one until then."""
    reviewed = all(run.summary.finished and not run.summary.unreviewed for run in runs)
    return Measure.RUBRIC if reviewed else Measure.NATIVE
