"""What each review adds to the Agreement page, kept so that the page only counts rows.

All of it follows from the verdicts. The indexes hold every column that is counted.
"""

from django.db import models

from adjudication.models.review import Review
from webapp.accounts.models import User
from webapp.catalog.models import Board


class Tally(models.Model):
    board = models.ForeignKey(Board, models.CASCADE, related_name="+", db_index=False)

    class Meta:
        abstract = True


class ReviewTally(Tally):
    """A closed review's comparisons. Each is sorted JSON, so that equal ones are counted as one."""

    review = models.OneToOneField(Review, models.CASCADE, related_name="+")
    task_name = models.CharField(max_length=200)
    between_people = models.TextField()
    with_checks = models.TextField()
    with_goals = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["board", "task_name"]),
            models.Index(fields=["board", "between_people", "with_checks", "with_goals"]),
        ]

    def __str__(self) -> str:
        return f"tally of {self.review}"


class DisputeTally(Tally):
    """A criterion on which a reviewer couldn't tell, or differed from another or from the check."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="+")
    task_name = models.CharField(max_length=200)
    criterion = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["board", "task_name", "criterion", "review"])]

    def __str__(self) -> str:
        return f"dispute over {self.criterion}"


class ReadingTally(Tally):
    """A first reading's time, or a gold one's marks. A reviewer's record outlives a deleted run."""

    review = models.ForeignKey(Review, models.SET_NULL, null=True, related_name="+")
    reviewer = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    seconds = models.PositiveIntegerField(null=True)
    """None for gold."""
    gold_right = models.PositiveIntegerField(default=0)
    gold_answered = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["board", "reviewer", "seconds", "gold_right", "gold_answered"])
        ]

    def __str__(self) -> str:
        return f"reading by {self.reviewer}"
