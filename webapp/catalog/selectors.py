"""Reading the catalogue."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from egobench.tracks import TRACKS
from webapp.accounts.access import Viewer, has_role
from webapp.accounts.models import Role
from webapp.catalog.models import TASK_FILES, Board, Engine, Suite, Task

CATEGORIES = ("Guidance", "Planning", "Accessibility", "Decision", "Prevention", "Finding")
HAS_TASKPACKS = Q(track_name__in=[name for name, track in TRACKS.items() if track.plays_taskpacks])
"""The tasks and suites that the gallery shows and curators edit."""


def listed_boards() -> QuerySet[Board]:
    return Board.objects.filter(is_listed=True).select_related("suite")


def open_boards() -> QuerySet[Board]:
    return listed_boards().filter(is_open=True)


def suite_tasks(suite: Suite) -> QuerySet[Task]:
    tasks = Task.objects.filter(suitetask__suite=suite).defer(*TASK_FILES)
    return tasks.order_by("suitetask__position")


def playable_tasks(board: Board) -> QuerySet[Task]:
    """Isaac Sim plays InteractiveWorld's tasks by id, even one whose pack we can't read."""
    by_id = Q(frozen=True) & ~Q(pack_text="") if board.engine == Engine.ISAAC else Q()
    return suite_tasks(board.suite).filter(Q(playable=True) | by_id)


def suite_categories(suite: Suite) -> list[str]:
    return in_category_order(suite.tasks.values_list("category", flat=True).distinct())


def in_category_order(names: Iterable[str]) -> list[str]:
    """The paper's order, then any others."""
    present = set(names)
    return [name for name in CATEGORIES if name in present] + sorted(present - set(CATEGORIES))


def visible_suites(viewer: Viewer) -> QuerySet[Suite]:
    suites = Suite.objects.filter(HAS_TASKPACKS, pk__in=Suite.tasks.through.objects.values("suite"))
    return suites if has_role(viewer, Role.CURATOR) else suites.filter(hidden=False)


def visible_tasks(viewer: Viewer) -> QuerySet[Task]:
    """Drafts and hidden suites are for curators. No list holds the runs' own draws."""
    if has_role(viewer, Role.CURATOR):
        return Task.objects.filter(HAS_TASKPACKS, slot=None)
    shown = Task.objects.filter(suites__hidden=False).values("pk")
    return Task.objects.filter(HAS_TASKPACKS, pk__in=shown)
