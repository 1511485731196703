from django.db import models

from sim_worker.messages import Pace
from webapp.accounts.models import Token
from webapp.catalog.models import Board, Engine


class WorkerToken(Token):
    """Workers receive submitters' keys, so an admin issues these, for named boards."""

    boards = models.ManyToManyField(Board, blank=True)
    all_boards = models.BooleanField(default=False)
    is_own = models.BooleanField(default=False)
    """Of the workers that start with the server, so its secret comes from the deployment."""


class Worker(models.Model):
    token = models.ForeignKey(WorkerToken, models.PROTECT, related_name="workers")
    name = models.CharField(max_length=100)
    engine = models.CharField(max_length=10, choices=Engine)
    gpu = models.CharField(max_length=100, blank=True)
    last_seen_at = models.DateTimeField()
    paces = models.JSONField(null=True)
    """As its last claim gave them, and likewise `busy`."""
    busy = models.CharField(max_length=10, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["token", "name", "engine"], name="one_row_per_worker")
        ]

    def __str__(self) -> str:
        return self.name

    def pace_in(self, lane: str) -> Pace | None:
        pace = (self.paces or {}).get(lane)
        return Pace.model_validate(pace) if pace else None
