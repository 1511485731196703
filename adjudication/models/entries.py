"""What a reviewer enters. A change is a new revision, and the old ones stay."""

from typing import Any, NoReturn

from django.db import models
from django.db.models import Q

from adjudication.models.review import Assignment
from rubric import Criterion, Value
from webapp.runs.models import FirstError


class Answer(models.TextChoices):
    YES = "yes", "yes"
    NO = "no", "no"
    PARTIAL = "partial", "partly"
    CANT_TELL = "cant-tell", "can't tell"


class AppendOnly(models.QuerySet[Any]):
    def update(self, **fields: Any) -> NoReturn:
        raise TypeError("Entries are append-only: add a revision.")

    def delete(self) -> NoReturn:
        raise TypeError("Entries are append-only: add a revision.")


class Entry(models.Model):
    """Its author is the assignment's reviewer."""

    revision = models.PositiveIntegerField()
    change_id = models.CharField(max_length=64, blank=True, default="")
    """The sender's name for this change, which tells its retry from another tab's equal answer."""
    step = models.PositiveIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = AppendOnly.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        options["force_insert"] = True
        super().save(**options)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise TypeError("Entries are append-only: add a revision.")


class Verdict(Entry):
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="verdicts", db_index=False
    )
    criterion = models.TextField()
    """`Criterion.key`."""
    answer = models.CharField(max_length=10, choices=Answer, blank=True)
    """Blank after an undo, or while there is only a note."""
    credit = models.FloatField(null=True)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["revision"]
        constraints = [
            models.UniqueConstraint(
                fields=["assignment", "criterion", "revision"], name="verdicts_count_up"
            ),
            models.CheckConstraint(
                condition=Q(answer="partial", credit__isnull=False, credit__gt=0, credit__lt=1)
                | (~Q(answer="partial") & Q(credit=None)),
                name="only_partial_credit_has_an_amount",
            ),
        ]

    def __str__(self) -> str:
        if self.credit is not None:
            return f"{self.credit:.0%}"
        return self.get_answer_display() or "no answer"

    @property
    def amount(self) -> float | None:
        """From 0 to 1. None for "can't tell", which is never a no."""
        amounts: dict[str, float] = {Answer.YES: 1.0, Answer.NO: 0.0}
        return amounts.get(self.answer, self.credit)

    def value_for(self, criterion: Criterion) -> Value:
        return self.amount if criterion.graded or self.amount is None else bool(self.amount)


class ErrorTag(Entry):
    """Where a failed episode first went wrong."""

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, related_name="error_tags", db_index=False
    )
    kind = models.CharField(max_length=30, choices=FirstError, blank=True)

    class Meta:
        ordering = ["revision"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="error_tags_count_up")
        ]

    def __str__(self) -> str:
        return self.get_kind_display()
