import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property

from django.db import models
from django.urls import reverse

from webapp.catalog.models import Board
from webapp.leaderboard.rows import BoardFacts, Placing
from webapp.runs.models import Run
from webapp.runs.scores import Measure


class Snapshot(models.Model):
    """A board's ranking under one protocol. It never changes, so it can be cited."""

    board = models.ForeignKey(Board, models.PROTECT, related_name="snapshots")
    protocol = models.PositiveSmallIntegerField()
    taken_at = models.DateTimeField()
    turn = models.PositiveIntegerField()
    """The highest is the present ranking. One that comes back gets a new turn, and no copy."""
    inputs_digest = models.CharField(max_length=71)
    categories = models.JSONField()
    facts_data = models.JSONField()
    placings_data = models.BinaryField()
    """A few bytes a run: any new run may move every rank, but leaves every `Entry` as it was."""

    class Meta:
        ordering = ["-protocol", "-turn"]

    def __str__(self) -> str:
        return f"{self.facts.title}, {self.taken_at:%Y-%m-%d %H:%M} UTC"

    def get_absolute_url(self) -> str:
        return reverse("leaderboard:snapshot", args=[self.board.slug, self.pk])

    @cached_property
    def facts(self) -> BoardFacts:
        return BoardFacts.model_validate(self.facts_data)

    @cached_property
    def placings(self) -> dict[Measure, list[Placing]]:
        """In the order of the ranking."""
        columns = json.loads(zlib.decompress(self.placings_data))
        return {
            measure: list(map(Placing._make, zip(*columns[measure], strict=True)))
            for measure in Measure
        }

    @staticmethod
    def packed(placings: Mapping[Measure, Sequence[Placing]]) -> bytes:
        columns = {measure: list(zip(*rows, strict=True)) for measure, rows in placings.items()}
        return zlib.compress(json.dumps(columns, separators=(",", ":")).encode())


class Entry(models.Model):
    """A run's figures by one measure. All the snapshots in which they are the same share it."""

    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    digest = models.CharField(max_length=71, unique=True)
    name = models.CharField(max_length=200)
    data = models.JSONField()
    """A `RunFigures`."""

    def __str__(self) -> str:
        return self.name


class EpisodeLines(models.Model):
    """A run's part of `episodes.csv`, as the public may see it. It can always be written again."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=71)
    """Of all that the lines depend on."""
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"lines of {self.run_id}"


class PendingRanking(models.Model):
    """Written with the change that it stands for, so a lost message can't leave a board stale."""

    board = models.ForeignKey(Board, models.CASCADE)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"ranking of {self.board}"
