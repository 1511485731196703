"""The log of actions."""

from django.db.models import Model, QuerySet

from webapp.accounts.access import Actor
from webapp.accounts.models import LogEntry


def log(actor: Actor, action: str, subject: Model, detail: str = "") -> None:
    LogEntry.objects.create(
        actor=actor,
        action=action,
        subject_type=subject._meta.label_lower,
        subject_id=str(subject.pk),
        subject_name=str(subject)[:200],
        detail=detail,
    )


def history(subject: Model) -> QuerySet[LogEntry]:
    return LogEntry.objects.filter(
        subject_type=subject._meta.label_lower, subject_id=str(subject.pk)
    ).select_related("actor")
