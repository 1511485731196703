from functools import cached_property

from django.db import models
from django.urls import reverse

from webapp.catalog.models import Board
from webapp.leaderboard.rows import Row
from webapp.runs.models import Run
from webapp.runs.scores import Measure


class Snapshot(models.Model):
    """A board's ranking at one moment. It never changes, so it can be cited."""

    board = models.ForeignKey(Board, models.PROTECT, related_name="snapshots")
    taken_at = models.DateTimeField()
    inputs_digest = models.CharField(max_length=71)
    categories = models.JSONField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.board}, {self.taken_at:%Y-%m-%d %H:%M} UTC"

    def get_absolute_url(self) -> str:
        return reverse("leaderboard:snapshot", args=[self.board.slug, self.pk])


class Standing(models.Model):
    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="standings", db_index=False)
    measure = models.CharField(max_length=10, choices=Measure)
    position = models.PositiveIntegerField()
    run = models.ForeignKey(Run, models.PROTECT, related_name="standings")
    name = models.CharField(max_length=200)
    data = models.JSONField()

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint(
                fields=["snapshot", "measure", "position"], name="one_run_per_position"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def row(self) -> Row:
        return Row.model_validate(self.data)


class PendingRanking(models.Model):
    """Written with the change that it stands for, so a lost message can't leave a board stale."""

    board = models.ForeignKey(Board, models.CASCADE)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"ranking of {self.board}"
