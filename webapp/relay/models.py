"""What waits between a worker and whoever holds a seat. It is dropped once its job is settled."""

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from sim_worker.messages.turns import Answer, TurnRequest
from webapp.runs.models import Attempt, Job, Run


class Relay(models.Model):
    """The process that answers for a run. A newer one takes its place."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="relay")
    holder = models.UUIDField()
    seen_at = models.DateTimeField(null=True)
    """None once it has said that it is leaving."""

    def __str__(self) -> str:
        return f"the relay of {self.run}"


class Turn(models.Model):
    """It belongs to the job, so an answer outlives the attempt that asked for it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="turns", db_index=False)
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="turns")
    """The latest to ask it."""
    role = models.CharField(max_length=10)
    number = models.PositiveIntegerField()
    is_for_person = models.BooleanField()
    words_sha256 = models.CharField(max_length=71)
    request_text = models.TextField()
    answer_text = models.TextField(blank=True)
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["job", "role", "number"], name="a_turn_is_asked_once")
        ]
        indexes = [models.Index(fields=["job"], condition=Q(answer_text=""), name="open_turns")]

    def __str__(self) -> str:
        return f"{self.role} turn {self.number}"

    @cached_property
    def request(self) -> TurnRequest:
        return TurnRequest.model_validate_json(self.request_text)

    @property
    def answer(self) -> Answer | None:
        return Answer.model_validate_json(self.answer_text) if self.answer_text else None


class TurnImage(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="turn_images", db_index=False)
    digest = models.CharField(max_length=64)
    number = models.PositiveIntegerField()
    """Of the turn that brought it."""
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "digest"], name="image_once_a_job")]

    def __str__(self) -> str:
        return self.digest
