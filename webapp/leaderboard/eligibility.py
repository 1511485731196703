"""Which runs are ranked, and why the others are not."""

from webapp.runs.models import Run
from webapp.runs.scores import Measure


def why_unranked(run: Run, measure: Measure) -> str:
    """Empty for a run that is ranked."""
    summary = run.summary
    reasons = (
        (not run.board.is_ranked, "This board is not ranked"),
        (run.is_trial, f"Trial: {', '.join(run.departures)}"),
        (run.is_active, f"{summary.settled} of {summary.episodes} episodes settled"),
        (run.state != Run.State.FINISHED, run.state.capitalize()),
        (
            summary.discarded,
            f"{summary.discarded} of {summary.episodes} episodes were voided by an admin, "
            "and wait to be played again",
        ),
        (not summary.finished, "Every episode is void"),
        (
            measure == Measure.RUBRIC and summary.unreviewed,
            f"{summary.unreviewed} of {summary.finished} episodes await review",
        ),
        (not run.is_public, "Private: publish it to rank it"),
    )
    return next((reason for holds, reason in reasons if holds), "")
