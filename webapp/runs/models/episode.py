from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.urls import reverse

from webapp.catalog.models import Task
from webapp.runs.models.job import Attempt, Job
from webapp.runs.models.run import Run


class FirstError(models.TextChoices):
    VISUAL_GROUNDING = "visual-grounding", "Visual grounding"
    STATE_TRACKING = "state-tracking", "State tracking"
    REASONING = "reasoning"
    PLANNING = "planning"
    EXECUTABLE_INSTRUCTION = "executable-instruction", "Executable instruction"
    TIMING = "timing"


class Episode(models.Model):
    """One task of a run, and what it earned."""

    class ReviewBasis(models.TextChoices):
        SINGLE = "single", "single review"
        DOUBLE = "double", "double review"
        IMPORTED = "imported", "imported verdicts"

    id = models.UUIDField(primary_key=True, default=uuid4)
    run = models.ForeignKey(Run, models.CASCADE, related_name="episodes", db_index=False)
    task = models.ForeignKey(Task, models.PROTECT, related_name="episodes")
    """In a run with a draw of its own, the slot's public task until a worker first takes it."""
    job = models.OneToOneField(Job, models.CASCADE, related_name="episode")
    attempt = models.OneToOneField(Attempt, models.RESTRICT, null=True, related_name="counted_for")
    """The attempt that counts: the first valid one."""
    finished_at = models.DateTimeField(null=True)

    awaits_review = models.BooleanField(default=False, db_index=True)
    criteria_values = models.JSONField(default=dict)
    """The closed review's value for each criterion, by its key."""
    review_basis = models.CharField(max_length=10, choices=ReviewBasis, blank=True)
    self_reviewed = models.BooleanField(default=False)
    disputed = models.BooleanField(default=False)
    first_error = models.CharField(max_length=30, choices=FirstError, blank=True)
    first_error_step = models.PositiveIntegerField(null=True)

    # Of the counted attempt, and the Assistant's calls only.
    actions = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)
    truncated_replies = models.PositiveIntegerField(default=0)
    empty_replies = models.PositiveIntegerField(null=True)
    questions = models.PositiveIntegerField(null=True)
    """How often the wearer asked what was meant. InteractiveWorld doesn't mark that."""
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)
    latency_s = models.FloatField(default=0)
    duration_s = models.FloatField(default=0)

    class Meta:
        ordering = ["job_id"]
        constraints = [
            models.UniqueConstraint(fields=["run", "task"], name="task_once_a_run"),
            models.CheckConstraint(
                condition=Q(attempt__isnull=False) | Q(awaits_review=False),
                name="only_a_valid_attempt_is_reviewed",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.task} of {self.run}"

    def get_absolute_url(self) -> str:
        return reverse("runs:episode", args=[self.pk])

    @property
    def state(self) -> str:
        return self.job.state

    def scores_by(self, scorer: str) -> dict[str, float]:
        """By metric. Prefetch `scores` for a list of episodes."""
        return {row.metric: row.value for row in self.scores.all() if row.scorer == scorer}

    def passed_by(self, scorer: str) -> bool | None:
        scores = self.scores_by(scorer)
        return bool(scores[self.task.track.passes]) if scores else None

    @property
    def native_pass(self) -> bool | None:
        return self.passed_by("native")

    @property
    def rubric_pass(self) -> bool | None:
        return self.passed_by("rubric")

    @property
    def rubric_completion(self) -> float | None:
        return self.scores_by("rubric").get("completion")
