"""A reviewer's work. Every route takes an assignment's id, and only its reviewer's."""

from typing import Any, cast
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from adjudication.api import serializers
from adjudication.case import case_of, filming_for, frame_names, oracle_attempt
from adjudication.media import serve_blind
from adjudication.models import Assignment
from adjudication.queue import progress_of
from adjudication.services import claims, entries, flags, rounds
from adjudication.services.videos import film_first, film_next
from adjudication.sheets import Sheet
from webapp.accounts.access import require_role
from webapp.accounts.models import Role, User
from webapp.catalog.models import TASK_FILES
from webapp.core.api import WhateverIsAccepted, validated, validated_query
from webapp.runs.models import Attempt

_VIDEO = {(200, "video/mp4"): OpenApiTypes.BINARY, (206, "video/mp4"): OpenApiTypes.BINARY}


class Assignments(mixins.ListModelMixin, viewsets.GenericViewSet[Assignment]):
    """Your own assignments, the latest first."""

    queryset = Assignment.objects.none()
    serializer_class = serializers.AssignmentSummary
    content_negotiation_class = WhateverIsAccepted
    lookup_value_converter = "uuid"

    @property
    def reviewer(self) -> User:
        return cast(User, self.request.user)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_role(self.reviewer, Role.REVIEWER)

    def get_queryset(self) -> QuerySet[Assignment]:
        own = self.reviewer.assignments.select_related("review__episode__task__slot")
        if self.action == "retrieve":
            return own
        tasks = ("review__episode__task", "review__episode__task__slot")
        files = (f"{task}__{field}" for task in tasks for field in TASK_FILES)
        return own.defer(*files).order_by("-created_at")

    @extend_schema(request=serializers.Claim, responses={200: serializers.Work, 204: None})
    def create(self, request: Request) -> Response:
        """Claim the next episode for ten minutes. 204 means that nothing is left for you."""
        asked = validated(serializers.Claim, request.data)
        if assignment := claims.claim(self.reviewer, **asked):
            film_first(assignment, is_open=not asked.get("ahead"))
        if asked.get("ahead"):
            film_next(self.reviewer, asked.get("board"))
        return _work(assignment) if assignment else _done()

    @extend_schema(responses=serializers.Work)
    def retrieve(self, request: Request, pk: UUID) -> Response:
        """The episode, blind, and what you have entered."""
        film_first(assignment := self.get_object(), is_open=True)
        return _work(assignment)

    @extend_schema(parameters=[serializers.QueueFilter], responses=serializers.Progress)
    @action(detail=False)
    def progress(self, request: Request) -> Response:
        """How much you have done, and how much is left."""
        progress = progress_of(self.reviewer, **validated_query(serializers.QueueFilter, request))
        return Response(serializers.Progress(progress).data)

    @extend_schema(request=None, responses=serializers.Hold)
    @action(detail=True, methods=["post"])
    def hold(self, request: Request, pk: UUID) -> Response:
        """Renew the claim, as saving a verdict also does. 409, with the reason, if it is lost."""
        held = claims.hold(self.reviewer, self.get_object())
        return Response(
            serializers.Hold({"expires_at": held.expires_at, "sheet": Sheet.of(held)}).data
        )

    @extend_schema(request=serializers.Verdict, responses=serializers.Verdict)
    @action(detail=True, methods=["post"])
    def verdicts(self, request: Request, pk: UUID) -> Response:
        """Add a revision of one verdict. Safe to repeat. 409 if that revision is another's."""
        assignment, fields = self.get_object(), validated(serializers.Verdict, request.data)
        verdict = entries.save_verdict(self.reviewer, assignment, **fields)
        return Response(serializers.Verdict(verdict).data)

    @extend_schema(request=serializers.ErrorTag, responses=serializers.ErrorTag)
    @action(detail=True, methods=["post"], url_path="first-error")
    def first_error(self, request: Request, pk: UUID) -> Response:
        """Say where a failed episode first went wrong. Revisions count as a verdict's do."""
        assignment, fields = self.get_object(), validated(serializers.ErrorTag, request.data)
        tag = entries.tag_first_error(self.reviewer, assignment, **fields)
        return Response(serializers.ErrorTag(tag).data)

    @extend_schema(request=serializers.Submit, responses=serializers.Receipt)
    @action(detail=True, methods=["post"])
    def submit(self, request: Request, pk: UUID) -> Response:
        """Commit to your verdicts. Safe to repeat."""
        assignment, fields = self.get_object(), validated(serializers.Submit, request.data)
        receipt = rounds.submit(self.reviewer, assignment, **fields)
        return Response(serializers.Receipt(receipt).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"])
    def skip(self, request: Request, pk: UUID) -> Response:
        """Leave the episode to others. It comes back when you have nothing else."""
        claims.skip(self.reviewer, self.get_object())
        return _done()

    @extend_schema(request=serializers.Flag, responses={204: None})
    @action(detail=True, methods=["post"])
    def flag(self, request: Request, pk: UUID) -> Response:
        """Report a broken episode to the admins, and take it out of the queue."""
        flags.flag_episode(
            self.reviewer, self.get_object(), **validated(serializers.Flag, request.data)
        )
        return _done()

    @extend_schema(responses=_VIDEO)
    @action(detail=True)
    def video(self, request: Request, pk: UUID) -> HttpResponseBase:
        """The episode's video, with byte ranges."""
        assignment = self.get_object()
        return self._video_of(None if filming_for(assignment) else assignment.review.attempt)

    @extend_schema(responses=_VIDEO)
    @action(detail=True, url_path="oracle-video")
    def oracle_video(self, request: Request, pk: UUID) -> HttpResponseBase:
        """The oracle's play of the same task."""
        return self._video_of(oracle_attempt(self.get_object().review.episode))

    @extend_schema(responses={(200, "image/*"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="frames/<int:number>")
    def frame(self, request: Request, pk: UUID, number: int) -> HttpResponseBase:
        """An image exactly as the model was sent it."""
        attempt = self.get_object().review.attempt
        if number >= len(names := frame_names(attempt)):
            raise Http404
        return serve_blind(request._request, attempt.object_name(names[number]))

    def _video_of(self, attempt: Attempt | None) -> HttpResponseBase:
        if not (attempt and attempt.result and attempt.result.video):
            raise Http404
        return serve_blind(self.request._request, attempt.object_name(attempt.result.video.file))


def _work(assignment: Assignment) -> Response:
    work: dict[str, Any] = {"sheet": Sheet.of(assignment), "case": case_of(assignment)}
    return Response(serializers.Work(work).data)


def _done() -> Response:
    return Response(status=status.HTTP_204_NO_CONTENT)
