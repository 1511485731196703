"""Starting the runs that need no model as their Assistant."""

from collections.abc import Sequence

from django.db import transaction

from webapp.accounts.access import Actor, require_role
from webapp.accounts.models import Role
from webapp.catalog.models import Board, Engine, HumanPolicy, Task
from webapp.catalog.selectors import playable_tasks
from webapp.core.errors import Refusal
from webapp.runs.models import Run
from webapp.runs.services.isaac_limits import oracle_can_play
from webapp.runs.services.starting import departures, start_run, use_boards_human

LAZY_EPISODES_AT_ONCE = 2


@transaction.atomic
def start_baselines(actor: Actor, board: Board) -> None:
    for control in board.track.baselines:
        start_baseline(actor, board, Run.Control(control))


def start_lazy_baselines(board: Board) -> None:
    """Once for each protocol. Where they would call a paid model, a curator starts them."""
    if board.track.lazy_baselines and board.human_policy != HumanPolicy.MODEL:
        Board.objects.select_for_update(no_key=True).get(pk=board.pk)
        if (
            not board.runs.filter(protocol=board.protocol)
            .exclude(control=Run.Control.MODEL)
            .exists()
        ):
            start_baselines(None, board)


@transaction.atomic
def start_baseline(
    actor: Actor, board: Board, control: Run.Control, *, drafts: Sequence[Task] = ()
) -> Run:
    """On the board's suite, in public; or on `drafts`, for curators alone."""
    require_role(actor, Role.CURATOR)
    tasks = drafts or list(playable_tasks(board))
    scripted = control == Run.Control.ORACLE_VERBAL and board.engine == Engine.ISAAC
    if scripted:
        tasks = list(filter(oracle_can_play, tasks))
    if not tasks or not all(task.playable for task in drafts):
        raise Refusal("There is no TaskPack to play.")
    run = Run(
        board=board,
        name=control,
        control=control,
        is_public=not drafts,
        seed=board.seed,
        frame_cap=board.frame_cap,
    )
    if board.track.lazy_baselines:
        run.concurrency = LAZY_EPISODES_AT_ONCE
    if scripted:
        # InteractiveWorld plays this baseline with no other Human, and without frames.
        run.human_policy = HumanPolicy.SCRIPTED
    else:
        use_boards_human(run, on_operators_key=True)
    run.departures = departures(run, tasks)
    run.wants_review = board.track.is_reviewed and not (drafts or run.is_trial)
    return start_run(actor, run, tasks)
