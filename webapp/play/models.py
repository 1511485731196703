from django.db import models
from django.db.models import Q
from django.urls import reverse

from webapp.catalog.models import Task
from webapp.runs.models import Episode, Run


class Game(models.Model):
    """A trial of one episode, with a person in one seat. A guest's run has no owner."""

    class Seat(models.TextChoices):
        ASSISTANT = "assistant", "the Assistant"
        WEARER = "wearer", "the wearer"

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="game")
    seat = models.CharField(max_length=10, choices=Seat)
    slot = models.ForeignKey(Task, models.PROTECT, related_name="+")
    """The suite's own task. The episode may play a fresh draw of it."""
    twin = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    """The wearer's model on the same task, with the simulated Human."""
    is_first_try = models.BooleanField(default=False)
    """A signed-in person's first game of its slot, as the Assistant, on a fresh draw."""

    # Kept here, so that deleting the run takes no failure out of the People row.
    is_settled = models.BooleanField(default=False)
    passed = models.BooleanField(null=True)
    """None if it never began, or the platform lost it. A game that was given up has failed."""
    completion = models.FloatField(default=0)

    class Meta:
        indexes = [models.Index(fields=["run"], condition=Q(is_settled=False), name="open_games")]

    def __str__(self) -> str:
        return f"{self.slot} as {self.get_seat_display()}"

    def get_absolute_url(self) -> str:
        return reverse("play:game", args=[self.pk])

    @property
    def episode(self) -> Episode:
        return Episode.objects.select_related("job", "task", "attempt").get(run=self.run_id)
