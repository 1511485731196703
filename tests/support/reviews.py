"""Closing a review without going through the workbench."""

from webapp.runs.models import Episode
from webapp.runs.services.reviews import ReviewResult, record_review


def review(episode, passed=True, **changes):
    values = {c.key: float(passed) if c.graded else passed for c in episode.task.rubric.criteria}
    record_review(episode, ReviewResult(values=values, basis=Episode.ReviewBasis.SINGLE, **changes))
