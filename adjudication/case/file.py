"""An assignment's case file. Fields are listed one by one, so nothing new leaks in by itself."""

from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.urls import reverse

from adjudication.case.earlier import EarlierReadings, earlier_readings
from adjudication.case.masking import masked
from adjudication.case.things import TrackedObject, Tracker
from adjudication.case.trace import TraceStep, trace_of
from adjudication.models import Assignment, RoundKind
from sim_worker.messages import AssistantTurn
from webapp.catalog.briefs import Brief, brief_of, names_for
from webapp.catalog.naming import Names
from webapp.core.schema import described
from webapp.runs.models import Attempt, Episode, Run, has_score
from webapp.runs.recording import PlacedStep, placed_steps
from webapp.runs.services.videos import Filming, filming_of


@dataclass(frozen=True)
class Question:
    """A criterion, as it is put to the reviewer."""

    key: str
    text: str
    graded: bool = field(metadata=described("It takes partial credit."))
    required: bool
    appeal: str = field(metadata=described("In an appeal, the submitter's reason."))


@dataclass(frozen=True)
class Footage:
    """The episode's video."""

    url: str
    fps: float
    duration_s: float


@dataclass(frozen=True)
class Case:
    """All that a reviewer is shown of an episode."""

    task: Brief
    criteria: list[Question]
    steps: list[TraceStep]
    things: list[TrackedObject]
    video: Footage | None
    filming: Filming | None = field(
        metadata=described("Set while the video is to come. Read the assignment again for it.")
    )
    oracle_video_url: str | None
    frame_urls: list[str]
    admin_notes: list[str]
    requires_causal_review: bool = field(
        metadata=described(
            "InteractiveWorld could not confirm that the Human's actions followed from the "
            "Assistant's words."
        )
    )
    earlier: EarlierReadings | None = field(
        metadata=described("Null unless you have submitted a review of this episode before.")
    )


def case_of(assignment: Assignment) -> Case:
    review = assignment.review
    episode, attempt = review.episode, review.attempt
    plain = attempt.result.names if attempt.result else {}
    filming = filming_for(assignment)
    video = attempt.result.video if attempt.result and not filming else None
    names = names_for(episode.task, plain)
    tracker = Tracker(episode.task.pack, names, plain)
    frames = frame_names(attempt)
    placed = placed_steps(attempt)
    if filming:
        placed = [PlacedStep(each.event, None, None) for each in placed]
    steps = trace_of(placed, episode.run, names, tracker, frames)

    def url(route: str, *args: int) -> str:
        return reverse(f"assignment-{route}", args=[assignment.pk, *args])

    replies = review.flags.exclude(reply="").values_list("reply", flat=True)
    return Case(
        task=brief_of(episode.task, names),
        criteria=_questions(assignment, names),
        steps=steps,
        things=tracker.things(),
        video=Footage(url("video"), video.fps, video.duration_s) if video else None,
        filming=filming,
        oracle_video_url=url("oracle-video") if oracle_attempt(episode) else None,
        frame_urls=[url("frame", number) for number in range(len(frames))],
        admin_notes=[masked(reply, episode.run) for reply in dict.fromkeys(replies)],
        requires_causal_review=bool(attempt.result and attempt.result.requires_causal_review),
        earlier=earlier_readings(assignment),
    )


def filming_for(assignment: Assignment) -> Filming | None:
    """Gold waits for the video of the episode whose place it took, or it would be known by that."""
    return filming_of(assignment.review.attempt) or filming_of(assignment.comes_before)


def frame_names(attempt: Attempt) -> list[str]:
    """Each image that the model was sent, once, in order."""
    turns = (stored.event for stored in attempt.events.filter(kind="assistant"))
    sent = (name for turn in turns if isinstance(turn, AssistantTurn) for name in turn.frames)
    return list(dict.fromkeys(sent))


def oracle_attempt(episode: Episode) -> Attempt | None:
    """The latest of its oracle's plays that has been filmed."""
    return next((play for play in oracle_plays(episode) if play.result and play.result.video), None)


def oracle_plays(episode: Episode) -> QuerySet[Attempt]:
    """The last few successful plays of the same task by the oracle, on the same engine."""
    plays = Attempt.objects.filter(
        has_score("native", episode="counted_for", metric="pass", value=1),
        Q(counted_for__run__owner=None) | Q(counted_for__run__is_public=True),
        counted_for__task=episode.task_id,
        counted_for__run__control=Run.Control.ORACLE_VERBAL,
        counted_for__run__source=Run.Source.HOSTED,
        counted_for__run__board__engine=episode.run.board.engine,
    ).exclude(counted_for=episode)
    return plays.order_by("-ended_at")[:3]


def _questions(assignment: Assignment, names: Names) -> list[Question]:
    review = assignment.review
    appeals = (
        review.appeals.select_related("author") if assignment.stage == RoundKind.APPEAL else ()
    )
    reasons = {
        appeal.criterion: masked(appeal.reason, review.episode.run, appeal.author.username)
        for appeal in appeals
    }
    return [
        Question(
            key=criterion.key,
            text=names.gloss(criterion.description),
            graded=criterion.graded,
            required=assignment.requires(criterion),
            appeal=reasons.get(criterion.key, ""),
        )
        for criterion in assignment.asked
    ]
