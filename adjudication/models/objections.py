"""A reviewer's objection to an episode, and a submitter's to a verdict."""

from django.db import models

from adjudication.models.review import Assignment, Review
from webapp.accounts.models import User


class Flag(models.Model):
    """Keeps an episode out of the queue until an admin has looked at it."""

    review = models.ForeignKey(Review, models.CASCADE, related_name="flags")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    resolved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reply = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"flag on {self.review.episode}"


class Appeal(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="appeals", db_index=False)
    criterion = models.TextField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    decision = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="appeals")
    changed = models.BooleanField(null=True)
    """Whether the decision changed the criterion's value. None until then."""

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["review", "criterion"], name="one_appeal_a_verdict")
        ]

    def __str__(self) -> str:
        return f"appeal of {self.criterion}"
