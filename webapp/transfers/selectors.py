from django.db.models import QuerySet

from rubric import Rubric
from webapp.accounts.access import Actor, has_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import Board, Engine, Suite
from webapp.catalog.selectors import listed_boards
from webapp.transfers.models import Upload


def boards_for(actor: Actor) -> list[Board]:
    """The boards that take runs of InteractiveWorld from this person, the newest suite first."""
    boards = listed_boards().filter(engine=Engine.ISAAC).order_by("-suite_id", "pk")
    if actor is not None and not has_role(actor, Role.CURATOR):
        boards = boards.filter(is_open=True, suite__hidden=False)
    return list(boards)


def uploads_for(user: User) -> QuerySet[Upload]:
    return Upload.objects.all() if user.is_admin else user.uploads.all()


def rubric_of(suite: Suite) -> Rubric:
    tasks = suite.tasks.defer("pack_text").order_by("suitetask__position")
    return Rubric.build(suite.title, (task.rubric for task in tasks))
