"""Who may see what of a run. Pages, the API and sockets all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from webapp.accounts.access import Viewer, has_role
from webapp.accounts.models import Role
from webapp.catalog.models import Task
from webapp.catalog.selectors import visible_tasks
from webapp.runs.models import Episode, Run

SHARE_LINKS = "share_links"
"""The session's list of the read-only links that it has followed."""


@dataclass(frozen=True)
class Audience:
    user: Viewer
    share_tokens: tuple[str, ...] = ()

    @classmethod
    def of(cls, request: Any) -> "Audience":
        return cls(request.user, tuple(request.session.get(SHARE_LINKS, ())))

    def runs(self) -> QuerySet[Run]:
        runs = Run.objects.filter(deleted_at=None)
        if has_role(self.user, Role.ADMIN):
            return runs
        allowed = Q(is_public=True) & ~Q(state=Run.State.REJECTED)
        allowed |= Q(share_token__in=self.share_tokens)
        if not isinstance(self.user, AnonymousUser):
            allowed |= Q(owner=self.user) | Q(pk__in=self.user.shared_runs.values("pk"))
        if has_role(self.user, Role.CURATOR):
            allowed |= ~Q(control=Run.Control.MODEL) & Q(owner=None)
        return runs.filter(allowed)

    def runs_in_order(self, ids: Sequence[UUID]) -> list[Run]:
        """Those of these runs that the audience may see, each once."""
        found = self.runs().select_related("board__suite").in_bulk(ids)
        return [found[pk] for pk in dict.fromkeys(ids) if pk in found]

    def episodes(self) -> QuerySet[Episode]:
        """A hidden suite's episodes show its tasks, so even their owner sees only totals."""
        episodes = Episode.objects.filter(run__in=self.runs())
        if has_role(self.user, Role.CURATOR):
            return episodes
        return episodes.filter(run__board__suite__hidden=False)

    def sees_episodes_of(self, run: Run) -> bool:
        """Of a run that it may see."""
        return not run.board.suite.hidden or has_role(self.user, Role.CURATOR)

    def can_open(self, task: Task) -> bool:
        """A drawn task holds its answer, so it opens only once its episode has a result."""
        if task.slot_id is None or not task.track.plays_taskpacks:
            return visible_tasks(self.user).filter(pk=task.pk).exists()
        played = Episode.objects if has_role(self.user, Role.CURATOR) else self.episodes()
        return played.filter(task=task, attempt__isnull=False).exists()


def can_manage(viewer: Viewer, run: Run) -> bool:
    """Owner or admin. Only they see the endpoint's address, its errors and its raw replies."""
    return has_role(viewer, Role.ADMIN) or (viewer.is_authenticated and run.owner_id == viewer.pk)


def blind_categories_for(viewer: Viewer, run: Run) -> Sequence[str]:
    """Reviews are blind, so an episode's own native result waits for its category's last review.

    Were it shown after its own, taking it from the category's total would give the others away.
    """
    return () if can_manage(viewer, run) else run.blind_categories


def can_see_native(viewer: Viewer, episode: Episode) -> bool:
    return episode.task.category not in blind_categories_for(viewer, episode.run)


def can_see_native_totals(viewer: Viewer, run: Run) -> bool:
    """A total that moves as each episode ends, or that covers a few, would tell how they went."""
    is_whole = run.state == Run.State.FINISHED and not run.is_trial
    return is_whole or run.is_baseline or not blind_categories_for(viewer, run)
