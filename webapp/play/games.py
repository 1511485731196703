"""Starting and ending games."""

import random
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from webapp.accounts.models import User
from webapp.catalog.models import Answers, Board, Task
from webapp.catalog.selectors import CATEGORIES, playable_tasks
from webapp.core.errors import Refusal
from webapp.core.rate_limits import allows
from webapp.core.secrets import new_token
from webapp.play.models import Game
from webapp.play.players import Player
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.models.run import PERSON
from webapp.runs.services.checks import ration_checks
from webapp.runs.services.deletion import erase_run
from webapp.runs.services.notify import tell_viewers
from webapp.runs.services.progress import end_run, lock_run, refresh_run
from webapp.runs.services.starting import departures, start_run, use_boards_human
from webapp.runs.services.submission import Submission, plan_run, submit_run

GAMES_A_DAY = 100
GUEST_GAMES_A_DAY = 20
"""For each address."""
ABANDONED_AFTER = timedelta(days=1)
GUEST_GAMES_LAST = timedelta(days=7)
WEARER_TICKS = 3
"""Times the task's own budget: a person spends turns on looking that the Human skips."""
MOST_TICKS = 500


def suggested_task(board: Board, player: Player, seat: str) -> Task | None:
    """One of the easiest that the player has yet to try. A first game is plain guidance."""
    tried = set(player.games().filter(seat=seat).values_list("slot", flat=True))
    tasks = list(playable_tasks(board))
    random.shuffle(tasks)

    def order(task: Task) -> tuple[object, ...]:
        is_plain_start = not tried and task.category == CATEGORIES[0]
        return task.pk in tried, task.level or 0, not is_plain_start

    return min(tasks, key=order, default=None)


@transaction.atomic
def start_as_assistant(player: Player, board: Board, task: Task) -> Game:
    _admit(player)
    run = Run(
        board=board,
        owner=player.user,
        name=f"{player.user or 'A guest'} as the Assistant",
        assistant_seat=Run.Seat.PERSON,
        seed=board.seed,
        frame_cap=board.frame_cap,
        wants_review=False,
    )
    use_boards_human(run, on_operators_key=False)
    run.departures = [*departures(run, [task]), "Assistant: a person"]
    if board.answers == Answers.DRAWN:
        run.draw_seed = new_token()
    if player.user is None:
        player.remember(token := new_token())
        run.share_token = token
    # Deleted games too, and those in the other seat: each has shown them the scenario.
    earlier = Attempt.objects.filter(
        job__kind=Job.Kind.EPISODE, job__run__owner=player.user, job__run__game__slot=task
    )
    is_first_try = bool(player.user and run.draw_seed) and not earlier.exists()
    start_run(player.user, run, [task])
    return Game.objects.create(
        run=run, seat=Game.Seat.ASSISTANT, slot=task, is_first_try=is_first_try
    )


@transaction.atomic
def start_as_wearer(player: Player, model: Submission, task: Task, *, with_twin: bool) -> Game:
    """On the suite's own task, which the model's trials with the simulated Human play too."""
    if (user := player.user) is None:
        raise PermissionDenied("Sign in to be guided by your own model.")
    _admit(player)
    model = replace(model, tasks=[task.name])
    run = plan_run(user, model).run
    ration_checks(user)
    run.name = f"{run.name[:120]} guiding {user}"[:200]
    run.human_policy, run.wants_review = PERSON, False
    run.max_ticks = min(WEARER_TICKS * (task.tick_budget or MOST_TICKS), MOST_TICKS)
    run.departures = departures(run, [task])
    start_run(user, run, [task])
    twin = submit_run(user, model) if with_twin else None
    return Game.objects.create(run=run, seat=Game.Seat.WEARER, slot=task, twin=twin)


@transaction.atomic
def give_up(game: Game) -> None:
    if (run := lock_run(game.pk)).is_active:
        end_run(run, Run.State.CANCELLED)
        refresh_run(run)
        tell_viewers(game.episode.pk)
    settle(game)


def settle(game: Game) -> None:
    """Note how an ended game went."""
    run = Run.objects.get(pk=game.pk)
    if game.is_settled or run.is_active:
        return
    tally = run.summary.native.overall
    began = Attempt.objects.filter(job__run=run, job__kind=Job.Kind.EPISODE).exists()
    if tally.scored:
        game.passed, game.completion = bool(tally.passed), tally.mean_completion or 0
    elif run.state == Run.State.CANCELLED and began:
        game.passed = False
    game.is_settled = True
    game.save(update_fields=["passed", "completion", "is_settled"])


def tidy_games(**_: Any) -> None:
    """End those that were walked away from, settle those that ended, and erase old guests'."""
    now, unsettled = timezone.now(), Game.objects.filter(is_settled=False)
    left = unsettled.filter(run__paused_at__lt=now - ABANDONED_AFTER)
    # `idle_since` leaves out the time for which the server was off.
    for game in left.exclude(run__idle_since__gte=now - ABANDONED_AFTER):
        give_up(game)
    for game in unsettled.exclude(run__ended_at=None):
        settle(game)
    old = Run.objects.filter(
        owner=None,
        assistant_seat=Run.Seat.PERSON,
        deleted_at=None,
        ended_at__lt=now - GUEST_GAMES_LAST,
    )
    for run_id in old.values_list("pk", flat=True):
        with transaction.atomic():
            erase_run(lock_run(run_id))


def _admit(player: Player) -> None:
    if not player.may_play:
        raise PermissionDenied("Sign in to play.")
    if player.user:
        # Two starts at once must not both find no open game.
        User.objects.select_for_update(no_key=True).get(pk=player.user.pk)
    if player.open_game():
        raise Refusal("You have a game under way. Finish it or give it up first.")
    who, most = (
        (player.user.pk, GAMES_A_DAY) if player.user else (player.address, GUEST_GAMES_A_DAY)
    )
    if not allows("game", who, times=most, seconds=24 * 3600):
        more = "Come back tomorrow." if player.user else "Sign in to play more."
        raise Refusal(f"You can start {most} games a day. {more}")
