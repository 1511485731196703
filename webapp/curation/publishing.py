"""Publishing a suite of curated tasks."""

from collections import Counter
from collections.abc import Sequence

from django.db import transaction

from taskpacks import digest_of
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import Suite, Task
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.suites import create_suite
from webapp.core.errors import Refusal
from webapp.curation.replays import latest_replays, replay_oracles


def publish_suite(curator: User, title: str, tasks: Sequence[Task], *, hidden: bool) -> Suite:
    """Freeze approved tasks whose oracles pass, and open a built-in board for them."""
    require_role(curator, Role.CURATOR)
    _refuse_unless_ready(tasks, hidden)
    _refuse_unless_oracles_pass(curator, tasks)
    digest = digest_of(
        sorted(digest_of([task.rubric_text, task.opening, task.labels]) for task in tasks)
    )
    with transaction.atomic():
        if same := Suite.objects.filter(digest=digest).first():
            raise Refusal(f"Exactly these tasks are already published, as {same}.")
        suite = create_suite(curator, title, tasks, digest=digest, hidden=hidden)
        open_board(curator, suite)
    return suite


def _refuse_unless_ready(tasks: Sequence[Task], hidden: bool) -> None:
    twice = [name for name, count in Counter(task.name for task in tasks).items() if count > 1]
    others = Task.objects.filter(
        pack_sha256__in=[task.pack_sha256 for task in tasks], suites__hidden=not hidden
    )
    problems = {
        "These are not approved": [t.name for t in tasks if t.state != Task.State.APPROVED],
        "These have no TaskPack": [task.name for task in tasks if not task.playable],
        "A suite holds one version of a task. Choose one of": twice,
        f"These are in a {'public' if hidden else 'hidden'} suite": sorted(
            set(others.values_list("name", flat=True))
        ),
    }
    for problem, names in problems.items():
        if names:
            raise Refusal(f"{problem}: {_some(names)}.")


def _refuse_unless_oracles_pass(curator: User, tasks: Sequence[Task]) -> None:
    replays = latest_replays(tasks)
    if unplayed := [task for task in tasks if task.pk not in replays]:
        replay_oracles(curator, unplayed)
        replays = latest_replays(tasks)
    unproven = {task.name: replays[task.pk] for task in tasks if not replays[task.pk].passed}
    if failed := [name for name, replay in unproven.items() if not replay.pending]:
        raise Refusal(f"The oracle doesn't pass these tasks: {_some(failed)}.")
    if unproven:
        raise Refusal(
            f"A worker is replaying the oracles of {_some(list(unproven))}. "
            "Publish again once they have passed."
        )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
