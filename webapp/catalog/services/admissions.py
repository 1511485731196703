"""Who may submit to a hidden board. An endpoint keeps the tasks that it is sent."""

from django.db import transaction

from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.accounts.services import user_called
from webapp.catalog.models import Board
from webapp.core.errors import Refusal


@transaction.atomic
def set_admitted(actor: Actor, board: Board, username: str, admitted: bool) -> None:
    """Runs that the person has already submitted go on."""
    require_role(actor, Role.ADMIN)
    if not board.suite.hidden:
        raise Refusal("This board's tasks are not hidden, so it admits every submitter.")
    user = user_called(username)
    if admitted:
        board.admitted.add(user)
    else:
        board.admitted.remove(user)
    log(
        actor,
        "admitted a submitter to" if admitted else "barred a submitter from",
        board,
        str(user),
    )
