from django.db import models

from webapp.accounts.models import Token
from webapp.catalog.models import Board, Engine


class WorkerToken(Token):
    """Workers receive submitters' keys, so an admin issues these, for named boards."""

    boards = models.ManyToManyField(Board, blank=True)
    all_boards = models.BooleanField(default=False)
    is_embedded = models.BooleanField(default=False)
    """The token of the worker that `egoboard up` starts. Its secret changes at every start."""


class Worker(models.Model):
    token = models.ForeignKey(WorkerToken, models.PROTECT, related_name="workers")
    name = models.CharField(max_length=100)
    engine = models.CharField(max_length=10, choices=Engine)
    gpu = models.CharField(max_length=100, blank=True)
    last_seen_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["token", "name", "engine"], name="one_row_per_worker")
        ]

    def __str__(self) -> str:
        return self.name
