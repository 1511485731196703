from typing import Any

from django.apps import AppConfig

from webapp.runs.signals import frames_expiring, reviewing, run_deleted, swept


class AdjudicationConfig(AppConfig):
    name = "adjudication"

    def ready(self) -> None:
        swept.connect(_on_sweep)
        run_deleted.connect(_on_run_deleted)
        reviewing.connect(_attempts_held_by)
        frames_expiring.connect(_attempts_still_shown)


def _on_sweep(**signal: Any) -> None:
    from adjudication.services.rounds import follow_policy_changes
    from adjudication.services.tallies import tally_stored_reviews

    follow_policy_changes()
    tally_stored_reviews()


def _on_run_deleted(run: Any, **signal: Any) -> None:
    from adjudication.models import Review

    Review.objects.filter(episode__run=run).delete()


def _attempts_still_shown(**signal: Any) -> Any:
    """Those under appeal, and gold ones, which missing frames would give away."""
    from adjudication.models import Review

    return Review.objects.exclude(stage="", gold_by=None).values("attempt")


def _attempts_held_by(user: Any, **signal: Any) -> Any:
    """Not gold ones, which a diagnosis that went missing would give away."""
    from adjudication.models import Assignment, RoundKind

    if not user.can_review:
        return ()
    held = Assignment.objects.filter(reviewer=user, state=Assignment.State.OPEN, blind=True)
    still_open = held.exclude(stage=RoundKind.GOLD).exclude(review__stage="")
    return still_open.values_list("review__attempt", flat=True)
