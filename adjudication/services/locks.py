"""One lock for each review. It is taken before the run's."""

from django.core.exceptions import PermissionDenied

from adjudication.models import Assignment, Review, RoundKind
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board
from webapp.runs.models import Episode


def seats_on(board: Board) -> int:
    return 2 if board.review_policy == Board.ReviewPolicy.DOUBLE else 1


def lock_review(review_id: int) -> Review:
    Review.objects.select_for_update(no_key=True).only("pk").get(pk=review_id)
    # Read after the wait, so that the episode is as fresh as the review.
    related = Review.objects.select_related("attempt", "episode__task", "episode__run__board")
    return related.get(pk=review_id)


def lock_review_of(episode: Episode) -> Review:
    """Makes the review if nobody has touched the episode yet."""
    review, _ = Review.objects.get_or_create(
        attempt_id=episode.attempt_id,
        defaults={
            "episode": episode,
            "is_tallied": True,
            "stage": RoundKind.FIRST if episode.awaits_review else "",
            "seats": seats_on(episode.run.board),
            "criteria": [criterion.key for criterion in episode.task.rubric.criteria],
        },
    )
    return lock_review(review.pk)


def lock_own(reviewer: User, assignment: Assignment) -> Assignment:
    """The assignment as it is now, with its review locked."""
    require_role(reviewer, Role.REVIEWER)
    if assignment.reviewer_id != reviewer.pk:
        raise PermissionDenied("This assignment is someone else's.")
    return lock_review(assignment.review_id).assignments.get(pk=assignment.pk)
