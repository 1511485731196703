"""Who is playing, and what there is to play."""

from dataclasses import dataclass
from itertools import groupby

from django.conf import settings
from django.contrib.sessions.backends.base import SessionBase
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from webapp.accounts.models import User
from webapp.catalog.models import Board, Engine, HumanPolicy, Task
from webapp.catalog.selectors import in_category_order, open_boards, playable_tasks
from webapp.play.models import Game
from webapp.runs.access import SHARE_LINKS

MOST_LINKS = 50


@dataclass(frozen=True)
class Player:
    """A guest is known by the read-only links to their games, which only their session has."""

    user: User | None
    session: SessionBase
    address: str

    @classmethod
    def of(cls, request: HttpRequest) -> "Player":
        user = request.user if isinstance(request.user, User) else None
        return cls(user, request.session, request.META.get("REMOTE_ADDR", ""))

    @property
    def may_play(self) -> bool:
        """An install that takes no strangers takes no guests."""
        return self.user is not None or settings.ALLOW_SIGN_UP

    def games(self) -> QuerySet[Game]:
        """Not even an admin can open, or move in, someone else's."""
        own = Q(run__owner=None, run__share_token__in=self.session.get(SHARE_LINKS, ()))
        if self.user:
            own |= Q(run__owner=self.user)
        games = Game.objects.filter(own, run__deleted_at=None).order_by("-run__created_at")
        return games.select_related("run__board__suite")

    def open_game(self) -> Game | None:
        return self.games().filter(run__ended_at=None).first()

    def remember(self, share_token: str) -> None:
        self.session[SHARE_LINKS] = [*self.session.get(SHARE_LINKS, []), share_token][-MOST_LINKS:]


def playable_boards() -> list[Board]:
    return list(filter(is_playable, open_boards()))


def is_playable(board: Board) -> bool:
    """Its games spend nobody's key or graphics card, and give no secret task away."""
    is_free = board.engine == Engine.BUILTIN and board.human_policy == HumanPolicy.LITERAL
    is_offered = board.is_open and board.is_listed and not board.suite.hidden
    return is_free and is_offered and board.track.plays_taskpacks


@dataclass(frozen=True)
class Offer:
    task: Task
    result: str
    """How the player's best game of it went: `passed`, `failed`, or empty."""


def offers_by_category(
    board: Board, player: Player, seat: str
) -> list[tuple[str, list[list[Offer]]]]:
    """Each category's scenarios, and each scenario's levels."""
    played = player.games().filter(seat=seat, run__board=board, passed__isnull=False)
    best = dict(played.order_by("passed").values_list("slot", "passed"))
    results = {slot: "passed" if passed else "failed" for slot, passed in best.items()}
    tasks = list(playable_tasks(board))

    def scenarios(category: str) -> list[list[Offer]]:
        own = groupby((it for it in tasks if it.category == category), lambda it: it.cluster)
        return [[Offer(it, results.get(it.pk, "")) for it in levels] for _, levels in own]

    return [(name, scenarios(name)) for name in in_category_order(it.category for it in tasks)]
