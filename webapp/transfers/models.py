from uuid import uuid4

from django.db import models
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.runs.models import Run
from webapp.runs.signals import run_deleted


class RunOrigin(models.Model):
    """Which run directory a self-reported run came from, so that it is known when resumed."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="origin")
    identity = models.CharField(max_length=71, db_index=True)

    def __str__(self) -> str:
        return self.identity


class Upload(models.Model):
    """A file sent from the browser, on its way to becoming a run."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running", "Importing"
        FINISHED = "finished", "Imported"
        REJECTED = "rejected", "Refused"

    UNSETTLED = (State.WAITING, State.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(User, models.CASCADE, related_name="uploads")
    file_name = models.CharField(max_length=255)
    created_at = models.DateTimeField(auto_now_add=True)

    board = models.ForeignKey(Board, models.CASCADE, null=True)
    """None leaves the choice to the run's TaskPack hashes."""
    name = models.CharField(max_length=200, blank=True)
    is_public = models.BooleanField(default=False)
    use_evidence = models.BooleanField(default=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    touched_at = models.DateTimeField(default=timezone.now)
    stage = models.CharField(max_length=60, blank=True)
    percent = models.PositiveSmallIntegerField(default=0)
    """Of the stage."""
    message = models.TextField(blank=True)
    """What was imported, or why nothing was."""
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="uploads")

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("transfers:progress", args=[self.pk])

    @property
    def object_name(self) -> str:
        return f"uploads/{self.pk}"

    @property
    def is_settled(self) -> bool:
        return self.state not in self.UNSETTLED


@receiver(run_deleted)
def forget_deleted_run(run: Run, **_: object) -> None:
    """Uploading its directory again then makes a new run."""
    RunOrigin.objects.filter(run=run).delete()
    run.uploads.filter(state=Upload.State.FINISHED).delete()
