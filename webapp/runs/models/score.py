from collections.abc import Iterable, Mapping
from uuid import UUID

from django.db import models
from django.db.models import Exists, OuterRef

from webapp.runs.models.episode import Episode


class ScoreQuerySet(models.QuerySet["Score"]):
    def record(self, episode: Episode, scorer: str, values: Mapping[str, float]) -> None:
        """In place of whatever this scorer gave the episode before."""
        self.filter(episode=episode, scorer=scorer).delete()
        self.bulk_create(
            Score(episode=episode, scorer=scorer, metric=metric, value=value)
            for metric, value in values.items()
        )

    def by_episode(self) -> dict[tuple[UUID, str], dict[str, float]]:
        """Each episode's and scorer's values, by metric."""
        found: dict[tuple[UUID, str], dict[str, float]] = {}
        rows: Iterable[tuple[UUID, str, str, float]]
        rows = self.values_list("episode", "scorer", "metric", "value")
        for episode, scorer, metric, value in rows:
            found.setdefault((episode, scorer), {})[metric] = value
        return found


class Score(models.Model):
    """What one scorer gave one episode on one of its track's metrics."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="scores", db_index=False)
    scorer = models.CharField(max_length=20)
    metric = models.CharField(max_length=40)
    value = models.FloatField()

    objects = ScoreQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["episode", "scorer", "metric"], name="one_value_a_metric"
            )
        ]

    def __str__(self) -> str:
        return f"{self.scorer} {self.metric}: {self.value:g}"


def has_score(scorer: str, *, episode: str = "pk", **where: object) -> Exists:
    """For filtering episodes, or rows whose field `episode` is one."""
    return Exists(Score.objects.filter(episode=OuterRef(episode), scorer=scorer, **where))
