"""The routes under `operations/` for who may do what, and who did."""

from typing import Any, cast

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.api import SecretSerializer
from webapp.accounts.authentication import IsAdmin
from webapp.accounts.models import LogEntry, Role, User
from webapp.accounts.services import set_roles
from webapp.catalog.models import Board
from webapp.core.api import FilteredList, validated
from webapp.operations import people
from webapp.runs.models import WorkerToken
from webapp.runs.services.workers import issue_worker_token, revoke_worker_token


class RolesSerializer(serializers.Serializer[Any]):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices), max_length=len(Role))


class PersonSerializer(RolesSerializer, serializers.ModelSerializer[User]):
    # The model's pattern allows any script's letters, but would mean only ASCII in JSON Schema.
    username = serializers.CharField(max_length=150)

    class Meta:
        model = User
        fields = ("id", "username", "email", "roles", "is_active")


class NewPersonSerializer(RolesSerializer):
    username = serializers.CharField(max_length=150)
    email = serializers.EmailField(max_length=254, required=False, allow_blank=True)


class InvitationSerializer(serializers.Serializer[Any]):
    person = PersonSerializer()
    sign_in_link = serializers.CharField(help_text="Shown only this once. Good for a day.")


class SignInLinkSerializer(serializers.Serializer[Any]):
    reset_password = serializers.BooleanField(
        default=False, help_text="Erase their password, so that they can set a new one."
    )


class PersonFilter(serializers.Serializer[Any]):
    username = serializers.CharField(source="username__iexact", max_length=150, required=False)


class PersonViewSet(FilteredList, mixins.ListModelMixin, viewsets.GenericViewSet[User]):
    """Everyone with an account."""

    queryset = User.objects.order_by("username")
    serializer_class = PersonSerializer
    filters = PersonFilter
    permission_classes = [IsAdmin]

    @extend_schema(request=NewPersonSerializer, responses={201: InvitationSerializer})
    def create(self, request: Request) -> Response:
        """Add someone, even while sign-up is closed, and get the link that signs them in once."""
        fields = validated(NewPersonSerializer, request.data)
        invitation = people.add_person(cast(User, request.user), **fields)
        return Response(InvitationSerializer(invitation).data, status.HTTP_201_CREATED)

    @extend_schema(request=SignInLinkSerializer, responses={201: InvitationSerializer})
    @action(detail=True, methods=["post"], url_path="sign-in-link")
    def sign_in_link(self, request: Request, pk: str) -> Response:
        """Get a new link that signs them in once. Any earlier one stops working."""
        person, options = self.get_object(), validated(SignInLinkSerializer, request.data)
        invitation = people.invite(cast(User, request.user), person, **options)
        return Response(InvitationSerializer(invitation).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def deactivate(self, request: Request, pk: str) -> Response:
        """Sign someone out everywhere, revoke their tokens and cancel their unfinished runs."""
        people.deactivate(cast(User, request.user), person := self.get_object())
        return Response(self.get_serializer(person).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def reactivate(self, request: Request, pk: str) -> Response:
        """Let them sign in again. Their old sessions and tokens stay revoked."""
        people.reactivate(cast(User, request.user), person := self.get_object())
        return Response(self.get_serializer(person).data)

    @extend_schema(request=RolesSerializer)
    @action(detail=True, methods=["post"])
    def roles(self, request: Request, pk: str) -> Response:
        """Give someone exactly these roles."""
        person = self.get_object()
        set_roles(cast(User, request.user), person, **validated(RolesSerializer, request.data))
        return Response(self.get_serializer(person).data)


class WorkerTokenSerializer(serializers.ModelSerializer[WorkerToken]):
    boards = serializers.ListField(
        child=serializers.SlugRelatedField("slug", queryset=Board.objects.all()),
        source="boards.all",
        max_length=1000,
    )

    class Meta:
        model = WorkerToken
        fields = ("id", "name", "boards", "all_boards", "created_at")
        read_only_fields = ("all_boards",)


class WorkerTokenViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[WorkerToken]):
    """The tokens with which workers claim jobs."""

    queryset = WorkerToken.objects.filter(revoked_at=None).order_by("pk")
    serializer_class = WorkerTokenSerializer
    permission_classes = [IsAdmin]

    @extend_schema(responses={201: SecretSerializer})
    def create(self, request: Request) -> Response:
        """Issue a token. Its workers receive the keys of everyone who submits to its boards."""
        fields = validated(WorkerTokenSerializer, request.data)
        secret = issue_worker_token(
            cast(User, request.user), fields["name"], fields["boards"]["all"]
        )
        return Response({"token": secret}, status.HTTP_201_CREATED)

    def destroy(self, request: Request, pk: str) -> Response:
        """Revoke a token, and queue its episodes again."""
        revoke_worker_token(cast(User, request.user), self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


class LogEntrySerializer(serializers.ModelSerializer[LogEntry]):
    actor = serializers.CharField(
        source="actor.username", allow_null=True, help_text="Null is the server's command line."
    )

    class Meta:
        model = LogEntry
        exclude = ("id",)


class LogViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[LogEntry]):
    """Who did what, the latest first."""

    queryset = LogEntry.objects.select_related("actor")
    serializer_class = LogEntrySerializer
    permission_classes = [IsAdmin]
