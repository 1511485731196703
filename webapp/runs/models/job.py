"""The queue. The database owns the work; a Celery message is only a wake-up."""

from datetime import timedelta
from functools import cached_property
from uuid import uuid4

from django.db import models
from django.db.models import Count, Exists, OuterRef, Q
from django.utils import timezone
from pydantic import TypeAdapter

from sim_worker.messages import EpisodeResult, Event
from webapp.catalog.models import Engine
from webapp.runs.models.run import Run
from webapp.runs.models.worker import Worker

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)

ENDPOINT_VOID_LIMIT = 2
UNCOUNTED_FILES_LAST = timedelta(days=7)


class JobQuerySet(models.QuerySet["Job"]):
    def void_by_our_fault(self) -> "JobQuerySet":
        """Episodes given up with the endpoint's allowance unspent, and not failed by the model."""
        endpoint_voids = Count("attempts", filter=Q(attempts__fault=Attempt.Fault.ENDPOINT))
        return (
            self.filter(kind=Job.Kind.EPISODE, state=Job.State.VOID)
            .exclude(attempts__fault=Attempt.Fault.MODEL)
            .alias(endpoint_voids=endpoint_voids)
            .filter(endpoint_voids__lt=ENDPOINT_VOID_LIMIT)
        )

    def discarded(self) -> "JobQuerySet":
        """Episodes whose result an admin voided, and that have not been played again."""
        had_result = Attempt.objects.filter(job=OuterRef("pk")).exclude(result_text="")
        return self.void_by_our_fault().filter(Exists(had_result))


class Job(models.Model):
    class Kind(models.TextChoices):
        CHECK = "check"
        EPISODE = "episode"

    class State(models.TextChoices):
        WAITING = "waiting"
        """For the run's endpoint check."""
        QUEUED = "queued"
        RUNNING = "running"
        FINISHED = "finished"
        VOID = "void"
        CANCELLED = "cancelled"

    UNSETTLED = (State.WAITING, State.QUEUED, State.RUNNING)

    run = models.ForeignKey(Run, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.EPISODE)
    engine = models.CharField(max_length=10, choices=Engine)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due_at = models.DateTimeField(default=timezone.now)
    lane = models.CharField(max_length=64, blank=True)
    """Jobs of one lane call the same endpoint, and share its concurrency."""
    slot = models.PositiveSmallIntegerField(null=True)
    """Which of the lane's places a running job holds."""
    attempts_before_retry = models.PositiveSmallIntegerField(default=0)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["state", "engine", "due_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["lane", "slot"], condition=Q(state="running"), name="one_job_per_slot"
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_paused(self) -> bool:
        return self.state in (self.State.WAITING, self.State.QUEUED) and self.run.is_paused


class Attempt(models.Model):
    """One try at a job, held under a lease."""

    class State(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        VOID = "void"
        CANCELLED = "cancelled"

    class Fault(models.TextChoices):
        ENDPOINT = "endpoint", "The endpoint's fault"
        HUMAN = "human", "The Human's endpoint was down"
        MODEL = "model", "The model's failure"
        PLATFORM = "platform", "The platform's fault"
        RUNNER = "runner", "It failed on the machine that ran it"
        """Of an uploaded run."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    job = models.ForeignKey(Job, models.CASCADE, related_name="attempts")
    number = models.PositiveSmallIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    worker = models.ForeignKey(Worker, models.PROTECT, null=True, related_name="attempts")
    """None for an uploaded episode."""
    follows = models.OneToOneField("self", models.SET_NULL, null=True, related_name="follower")
    """The attempt whose running engine this one took over."""
    following = models.JSONField(default=list)
    """The tasks that its engine will ask for next, by name and in order."""
    lease_fingerprint = models.CharField(max_length=64, blank=True)
    lease_expires_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    fault = models.CharField(max_length=10, choices=Fault, blank=True)
    message = models.TextField(blank=True)
    log = models.TextField(blank=True)
    replayable = models.BooleanField(default=True)
    """False if the model was shown a broken episode, so that a retry asks it afresh."""
    result_text = models.TextField(blank=True)
    frames_deleted = models.BooleanField(default=False)
    """They were older than the operator keeps them. The video stays."""

    class Meta:
        ordering = ["number"]
        indexes = [models.Index(fields=["state", "lease_expires_at"])]
        constraints = [
            models.UniqueConstraint(fields=["job", "number"], name="attempts_count_up"),
            models.UniqueConstraint(
                fields=["job"],
                condition=Q(state__in=["running", "finished"]),
                name="one_attempt_runs_or_counts",
            ),
        ]

    def __str__(self) -> str:
        return f"attempt {self.number}"

    @cached_property
    def result(self) -> EpisodeResult | None:
        return EpisodeResult.model_validate_json(self.result_text) if self.result_text else None

    @property
    def has_files(self) -> bool:
        """Those of an attempt that doesn't count are deleted after a week."""
        if self.state == self.State.FINISHED or self.ended_at is None:
            return True
        return timezone.now() - self.ended_at < UNCOUNTED_FILES_LAST

    @property
    def has_frames(self) -> bool:
        return self.has_files and not self.frames_deleted

    @property
    def folder(self) -> str:
        return f"attempts/{self.pk}"

    def object_name(self, artifact: str) -> str:
        """Where one of this attempt's files is stored."""
        return f"{self.folder}/{artifact}"


class StoredEvent(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="events", db_index=False)
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=20)
    text = models.TextField()
    """JSON, as text: PostgreSQL's JSONB refuses characters that a model may say."""

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["attempt", "number"], name="events_count_up")
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.number}"

    @cached_property
    def event(self) -> Event:
        return _EVENT.validate_json(self.text)
