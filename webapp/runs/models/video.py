from django.db import models
from django.utils import timezone

from webapp.runs.models.job import Attempt
from webapp.runs.models.worker import Worker


class PendingVideo(models.Model):
    """A counted attempt's video that is still to be made. The row goes once that is stored."""

    attempt = models.OneToOneField(
        Attempt, models.CASCADE, primary_key=True, related_name="pending_video"
    )
    due_at = models.DateTimeField(default=timezone.now)
    """When a worker may take it: as the last lease expires, or some time after a failure."""
    worker = models.ForeignKey(Worker, models.PROTECT, null=True, related_name="videos")
    lease_fingerprint = models.CharField(max_length=64, blank=True)
    done = models.FloatField(default=0)
    failures = models.PositiveIntegerField(default=0)

    wanted_at = models.DateTimeField(null=True)
    wanted_until = models.DateTimeField(null=True, db_index=True)
    """Somebody is likely to open it before then."""
    awaited_until = models.DateTimeField(null=True)
    """Somebody has it open, and their page keeps putting this later."""

    def __str__(self) -> str:
        return f"video of {self.attempt_id}"

    @property
    def is_filming(self) -> bool:
        return bool(self.lease_fingerprint) and self.due_at > timezone.now()

    @property
    def is_wanted(self) -> bool:
        return self.wanted_until is not None and self.wanted_until > timezone.now()
