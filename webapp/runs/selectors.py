"""Reading runs."""

from dataclasses import dataclass, field

from django.db.models import Avg, F, Q, QuerySet
from django.db.models.functions import Coalesce

from webapp.accounts.access import Viewer
from webapp.catalog.models import TASK_FILES, Board, Task
from webapp.catalog.selectors import playable_tasks
from webapp.core.schema import described
from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.models.run import GAMES
from webapp.runs.pace import Limit, pace_of
from webapp.runs.scores import Measure, ScoredEpisode, score_of

SLOT = Coalesce("task__slot", "task")
"""An episode's `task.public_id`, for queries."""
TOKENS_A_SQUARE_SIDE = 0.8 / 28**2
"""A frame is four fifths as high as wide, and many models spend a token on 28 by 28 pixels."""
TEXT_TOKENS_A_CALL = 1000


def with_details(episodes: QuerySet[Episode]) -> QuerySet[Episode]:
    """With all that a row in a list shows."""
    related = episodes.select_related("job", "task", "run__board__suite")
    files = (f"task__{field}" for field in TASK_FILES)
    return related.defer(*files, "run__summary_data", "run__disclosure_data")


def in_slot(task: Task) -> Q:
    """The episodes that played this task, or another draw of its scenario and level."""
    return Q(task=task.public_id) | Q(task__slot=task.public_id)


def scored_episodes(
    run: Run, episodes: QuerySet[Episode], measure: Measure, viewer: Viewer
) -> list[ScoredEpisode]:
    """The run's among `episodes`, each with the score that the viewer may see."""
    discarded = set(run.jobs.discarded()) if run.summary.discarded else set()
    return [
        ScoredEpisode(
            episode,
            score_of(episode, measure, viewer),
            is_void=episode.state == Job.State.VOID and episode.job not in discarded,
        )
        for episode in with_details(episodes.filter(run=run)).prefetch_related("scores")
    ]


def shown_attempt(episode: Episode) -> Attempt | None:
    """The one that counts or, failing that, the latest."""
    return episode.attempt or episode.job.attempts.last()


@dataclass(frozen=True)
class Outlook:
    """Where an active run stands in the queue."""

    playing: int
    runs_ahead: int = field(metadata=described("Each starts one episode before this run does."))
    seconds_left: float | None
    calls_at_once: int | None = field(
        metadata=described("The most that its endpoint gets now, while episodes are queued.")
    )
    limited_by: Limit = field(metadata=described("Why no more of its episodes are playing."))


def outlook(run: Run) -> Outlook:
    summary = run.summary
    playing = run.jobs.filter(kind=Job.Kind.EPISODE, state=Job.State.RUNNING).count()
    rivals = Run.objects.filter(
        state=Run.State.RUNNING, jobs__state=Job.State.QUEUED, jobs__engine=run.board.engine
    )
    if run.last_claimed_at:
        ahead = Q(last_claimed_at=None) | Q(last_claimed_at__lt=run.last_claimed_at)
    else:
        ahead = Q(last_claimed_at=None, created_at__lt=run.created_at)
    pace = pace_of(run)
    return Outlook(
        calls_at_once=pace.calls_at_once,
        limited_by=pace.limited_by,
        playing=playing,
        runs_ahead=rivals.filter(ahead).distinct().count(),
        seconds_left=_seconds_left(run, playing)
        if summary.finished and run.state == Run.State.RUNNING
        else None,
    )


def _seconds_left(run: Run, playing: int) -> float:
    """By the latest episodes, which takes in turns, slots and the model's speed."""
    recent = Attempt.objects.filter(counted_for__run=run).order_by("-ended_at")
    spans = list(recent.values_list("started_at", "ended_at")[: max(10, 2 * playing)])
    took = max(end or start for start, end in spans) - min(start for start, _ in spans)
    # Those that are playing are half done, on average.
    done, left = len(spans) + playing / 2, run.summary.episodes - run.summary.settled - playing / 2
    return took.total_seconds() / done * left


@dataclass(frozen=True)
class Estimate:
    """What a run would ask of an endpoint, if every episode used all of its ticks."""

    episodes: int
    calls: int
    images: int
    input_tokens: int | None = field(
        metadata=described(
            "Of those calls, at a common rate for images. Models differ severalfold."
        )
    )
    usual_tokens: int | None = field(
        metadata=described("In and out, at the rate of this board's recent episodes, if any.")
    )
    seconds: float | None = field(
        metadata=described("From this board's recent episodes, one at a time, if there are any.")
    )


def estimate(
    board: Board, names: list[str], max_ticks: int | None, frame_cap: int | None
) -> Estimate:
    tasks = playable_tasks(board)
    budgets = (tasks.filter(name__in=names) if names else tasks).values_list("tick_budget")
    ticks = [min(budget or 0, max_ticks or budget or 0) for (budget,) in budgets]
    recent = (
        Episode.objects.filter(
            run__board=board,
            run__control=Run.Control.MODEL,
            run__source=Run.Source.HOSTED,
            calls__gt=0,
        )
        .exclude(run__in=Run.objects.filter(GAMES))
        .order_by("-finished_at")[:200]
    )
    usual = recent.aggregate(calls=Avg("calls"), seconds=Avg("duration_s"))
    counted = Episode.objects.filter(pk__in=recent.values("pk"), input_tokens__gt=0)
    tokens = counted.aggregate(each=Avg(F("input_tokens") + F("output_tokens")))["each"]
    images = sum(ticks) * (frame_cap or board.frame_cap)
    image_tokens = images * board.frame_max_side**2 * TOKENS_A_SQUARE_SIDE
    return Estimate(
        input_tokens=_roughly(image_tokens + sum(ticks) * TEXT_TOKENS_A_CALL)
        if board.track.plays_taskpacks
        else None,
        usual_tokens=_roughly(tokens / usual["calls"] * _usual_calls(ticks, usual["calls"]))
        if tokens
        else None,
        episodes=len(ticks),
        calls=sum(ticks),
        images=images,
        seconds=usual["seconds"] / usual["calls"] * _usual_calls(ticks, usual["calls"])
        if usual["calls"]
        else None,
    )


def _usual_calls(ticks: list[int], mean: float) -> float:
    return sum(min(budget, mean) for budget in ticks)


def _roughly(count: float) -> int:
    return int(float(f"{count:.2g}"))
