"""API tokens and roles, as DRF sees them."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from webapp.accounts.access import has_role
from webapp.accounts.models import ApiToken, Role, User
from webapp.core.secrets import fingerprint


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        live = ApiToken.objects.filter(revoked_at=None, user__is_active=True)
        token = live.filter(fingerprint=fingerprint(key)).select_related("user").first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.")
        return token.user, token


class IsCurator(permissions.BasePermission):
    role = Role.CURATOR

    def has_permission(self, request: Request, view: Any) -> bool:
        return has_role(request.user, self.role)


class IsAdmin(IsCurator):
    role = Role.ADMIN


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
