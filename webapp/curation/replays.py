"""Oracle replays: the proof that a task can be passed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction

from taskpacks import digest_of
from webapp.accounts.access import Actor
from webapp.catalog.models import Board, HumanPolicy, Suite, Task
from webapp.curation.validation import refuse_invalid
from webapp.runs.models import Episode, Job, Run
from webapp.runs.services.baselines import start_baseline

BOARD_SLUG = "oracle-replays"


@dataclass(frozen=True)
class Replay:
    episode: Episode

    @property
    def passed(self) -> bool:
        return bool(self.episode.native_pass)

    @property
    def pending(self) -> bool:
        return self.episode.state in Job.UNSETTLED

    @property
    def label(self) -> str:
        if self.episode.state != Job.State.FINISHED:
            return self.episode.state
        return "passed" if self.passed else "failed"


def replay_oracles(actor: Actor, tasks: Sequence[Task]) -> Run:
    """A faulty pack is refused here, since a worker would take its fault for the platform's."""
    # Validating takes half a second a task, which is too long for a whole imported suite.
    refuse_invalid(task for task in tasks if task.author_id or len(tasks) == 1)
    with transaction.atomic():
        return start_baseline(actor, _replay_board(), Run.Control.ORACLE_VERBAL, drafts=tasks)


def latest_replays(tasks: Iterable[Task]) -> dict[int, Replay]:
    """By task id. An oracle baseline counts too, and one that passed outranks any other."""
    episodes = Episode.objects.filter(
        task__in=[task.pk for task in tasks],
        run__control=Run.Control.ORACLE_VERBAL,
        # Any submitter can upload a run that calls itself the oracle's.
        run__source=Run.Source.HOSTED,
        run__deleted_at=None,
    )
    replays = [Replay(episode) for episode in episodes.select_related("job")]
    return {replay.episode.task_id: replay for replay in sorted(replays, key=lambda r: r.passed)}


def _replay_board() -> Board:
    """Unlisted and hidden, so that a replay is an ordinary episode that only curators see."""
    suite, _ = Suite.objects.get_or_create(
        digest=digest_of([]),
        defaults={"name": BOARD_SLUG, "version": 0, "title": "Drafts", "hidden": True},
    )
    board, _ = Board.objects.get_or_create(
        suite=suite,
        defaults={
            "slug": f"_{BOARD_SLUG}",
            "title": "Oracle replays",
            "human_policy": HumanPolicy.SCRIPTED,
            "is_listed": False,
            "is_open": False,
            "is_ranked": False,
        },
    )
    return board
