"""Closed reviews, and appeals against them. An open review is not here."""

from typing import cast
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import permissions, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.api import serializers
from adjudication.models import Appeal
from adjudication.services.appeals import appeal_verdict
from webapp.accounts.models import User
from webapp.core.api import FilteredList, validated
from webapp.runs.access import Audience, can_manage
from webapp.runs.models import Episode, has_score
from webapp.runs.selectors import with_details


@extend_schema_view(list=extend_schema(parameters=[serializers.ReviewFilter]))
class Reviews(FilteredList, viewsets.ReadOnlyModelViewSet[Episode]):
    """The closed reviews of the episodes that you can see, by the episode's id."""

    queryset = Episode.objects.none()
    serializer_class = serializers.Review
    filters = serializers.ReviewFilter
    permission_classes = [permissions.AllowAny]
    lookup_value_converter = "uuid"

    def get_queryset(self) -> QuerySet[Episode]:
        closed = Audience.of(self.request).episodes().filter(has_score("rubric"))
        return with_details(closed).prefetch_related("scores")

    @extend_schema(responses=serializers.Appeal(many=True))
    @action(detail=True, permission_classes=[permissions.IsAuthenticated])
    def appeals(self, request: Request, pk: UUID) -> Response:
        """For the run's owner and admins."""
        episode = self.get_object()
        if not can_manage(request.user, episode.run):
            raise PermissionDenied
        page = self.paginate_queryset(Appeal.objects.filter(review__attempt=episode.attempt_id))
        return self.get_paginated_response(serializers.Appeal(page, many=True).data)

    @extend_schema(request=serializers.Appeal, responses={201: serializers.Appeal})
    @appeals.mapping.post
    def appeal(self, request: Request, pk: UUID) -> Response:
        """Have one criterion decided again, by someone new if there is anyone. Once for each."""
        episode, fields = self.get_object(), validated(serializers.Appeal, request.data)
        appeal = appeal_verdict(cast(User, request.user), episode, **fields)
        return Response(serializers.Appeal(appeal).data, status.HTTP_201_CREATED)
