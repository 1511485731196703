"""The route `tokens/`."""

from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.models import ApiToken, User
from webapp.accounts.services import create_api_token, revoke_api_token
from webapp.core.api import validated


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ("id", "name", "created_at")


class SecretSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="Shown only this once.")


class TokenViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[ApiToken]):
    """Your own API tokens."""

    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return cast(User, self.request.user).api_tokens.filter(revoked_at=None).order_by("pk")

    @extend_schema(responses={201: SecretSerializer})
    def create(self, request: Request) -> Response:
        """Make a token."""
        name = validated(TokenSerializer, request.data)["name"]
        secret = create_api_token(cast(User, request.user), name)
        return Response({"token": secret}, status.HTTP_201_CREATED)

    def destroy(self, request: Request, pk: str) -> Response:
        """Revoke a token."""
        revoke_api_token(cast(User, request.user), self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)
