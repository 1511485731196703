"""Roles, as views and services ask about them."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from webapp.accounts.models import Role, User

Viewer = User | AnonymousUser
Actor = User | None
"""None is the operator, at the server's command line, who may do anything."""

P = ParamSpec("P")
R = TypeVar("R")


class UserRequest(HttpRequest):
    """A request to a view that needs a sign-in, which is every view that doesn't opt out."""

    user: User


def has_role(viewer: Viewer, role: Role) -> bool:
    return isinstance(viewer, User) and viewer.has_role(role)


def require_role(actor: Viewer | None, role: Role) -> None:
    if actor is not None and not has_role(actor, role):
        raise PermissionDenied(f"This needs the {role} role, which an admin can give you.")


def role_required(
    role: Role,
) -> Callable[[Callable[Concatenate[UserRequest, P], R]], Callable[..., R]]:
    def decorate(view: Callable[Concatenate[UserRequest, P], R]) -> Callable[..., R]:
        @wraps(view)
        def guarded(request: UserRequest, /, *args: P.args, **kwargs: P.kwargs) -> R:
            require_role(request.user, role)
            return view(request, *args, **kwargs)

        return guarded

    return decorate
