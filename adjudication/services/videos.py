"""Having the videos that a reviewer is about to open made first."""

from adjudication.case import oracle_plays
from adjudication.models import Assignment
from adjudication.queue import in_turn, open_to
from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.runs.models import PendingVideo
from webapp.runs.services.videos import want_videos

AHEAD = 4


def film_first(assignment: Assignment, *, is_open: bool) -> None:
    review = assignment.review
    if PendingVideo.objects.exists():
        want_videos([review.attempt_id, assignment.comes_before_id], awaited=is_open)
        want_videos(play.pk for play in oracle_plays(review.episode)[:1])


def film_next(reviewer: User, board: Board | None = None) -> None:
    if PendingVideo.objects.exists():
        coming = in_turn(reviewer, open_to(reviewer, board))
        for attempt_id in coming.values_list("attempt", flat=True)[:AHEAD]:
            want_videos([attempt_id])
