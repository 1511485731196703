from uuid import uuid4

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from rubric import Criterion
from webapp.accounts.models import User
from webapp.runs.models import Attempt, Episode


class RoundKind(models.TextChoices):
    FIRST = "first", "First reading"
    SECOND_LOOK = "second-look", "Second look"
    TIE_BREAK = "tie-break", "Tie-break"
    APPEAL = "appeal", "Appeal"
    GOLD = "gold", "Gold"


class Review(models.Model):
    """The judging of one episode, in rounds. It is made when someone first takes the episode."""

    episode = models.ForeignKey(Episode, models.CASCADE, related_name="reviews")
    attempt = models.OneToOneField(Attempt, models.CASCADE, related_name="review")
    """What was judged. An episode that is voided and played again gets a new review."""

    # The round that is open. A closed review has no stage.
    stage = models.CharField(max_length=12, choices=RoundKind, blank=True)
    round = models.PositiveSmallIntegerField(default=1)
    seats = models.PositiveSmallIntegerField(default=1)
    """How many reviewers the round needs."""
    criteria = models.JSONField(default=list)
    """The keys of the criteria that the round decides."""
    round_opened_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)

    gold_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    """Who vouched for its result as an answer key."""
    is_tallied = models.BooleanField(default=False)
    """False for one that an earlier version stored, until the sweeper has tallied it."""

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(is_tallied=False), name="untallied")]

    def __str__(self) -> str:
        return f"review of {self.episode}"


class Assignment(models.Model):
    """One reviewer's part in one round. Its id is all that the workbench knows an episode by."""

    class State(models.TextChoices):
        OPEN = "open"
        SKIPPED = "skipped"
        FLAGGED = "flagged"
        SUBMITTED = "submitted"
        LATE = "late"
        """Submitted after its claim was lost: kept, but it decides nothing."""

    COMMITTED = (State.SUBMITTED, State.LATE)

    id = models.UUIDField(primary_key=True, default=uuid4)
    review = models.ForeignKey(Review, models.CASCADE, related_name="assignments", db_index=False)
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="assignments", db_index=False)
    stage = models.CharField(max_length=12, choices=RoundKind)
    round = models.PositiveSmallIntegerField()
    """0 for gold, which stands outside the rounds."""
    criteria = models.JSONField()
    blind = models.BooleanField(default=True)
    """False where this reviewer has committed to the episode before."""
    must_decide = models.BooleanField(default=False)
    """Nobody comes after, so "can't tell" is not an answer."""
    comes_before = models.ForeignKey(Attempt, models.SET_NULL, null=True, related_name="+")
    """For gold, the attempt whose place in the queue it took."""

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    seat = models.PositiveSmallIntegerField(null=True)
    """Which of the round's places it holds. None if it is only loaded ahead, or has lapsed."""
    expires_at = models.DateTimeField(default=timezone.now)
    created_at = models.DateTimeField(auto_now_add=True)
    active_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    """Time at work, without breaks."""
    submitted_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        indexes = [models.Index(fields=["reviewer", "-created_at"])]
        constraints = [
            models.UniqueConstraint(fields=["review", "round", "seat"], name="one_reviewer_a_seat"),
            models.UniqueConstraint(
                fields=["review", "round", "reviewer"], name="reviewer_once_a_round"
            ),
            models.CheckConstraint(
                condition=Q(seat=None) | Q(state__in=["open", "submitted"]),
                name="only_work_that_counts_holds_a_seat",
            ),
        ]

    def __str__(self) -> str:
        return str(self.pk)

    def get_absolute_url(self) -> str:
        return reverse("review:assignment", args=[self.pk])

    @property
    def is_committed(self) -> bool:
        return self.state in self.COMMITTED

    @property
    def apparent_stage(self) -> RoundKind:
        """Gold only measures a reviewer who can't tell it from the rest."""
        return RoundKind.FIRST if self.stage == RoundKind.GOLD else RoundKind(self.stage)

    def requires(self, criterion: Criterion) -> bool:
        """A later round is held for its criteria, so it leaves none of them optional."""
        return criterion.required or self.apparent_stage != RoundKind.FIRST

    @property
    def asked(self) -> list[Criterion]:
        rubric = self.review.episode.task.rubric
        return [criterion for criterion in rubric.criteria if criterion.key in self.criteria]
