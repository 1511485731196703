"""The routes `runs/` and `episodes/`."""

from collections.abc import Callable
from typing import Any, cast

from django.db.models import Prefetch, QuerySet
from django.urls import reverse
from django.urls.converters import UUIDConverter
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from egobench.assistant.diagnosis.profile import DiagnosisProfile
from webapp.accounts.authentication import IsAdmin
from webapp.accounts.models import User
from webapp.core.api import FilteredList, SerializerClass, validated, validated_query
from webapp.runs.access import Audience
from webapp.runs.api.serializers import (
    DeclarationSerializer,
    EpisodeDiagnosis,
    EpisodeSerializer,
    EstimateSerializer,
    KeysSerializer,
    NameSerializer,
    OutlookSerializer,
    PrioritySerializer,
    ProfileSerializer,
    RunSerializer,
    ScoreQuery,
    ShareLinkSerializer,
    ShareSerializer,
    StepSerializer,
    SubmissionSerializer,
)
from webapp.runs.diagnoses import diagnosis_for, profile_for
from webapp.runs.models import Attempt, Episode, Job, Run
from webapp.runs.profile import profile_of
from webapp.runs.recording import placed_steps
from webapp.runs.scores import Measure
from webapp.runs.selectors import (
    SLOT,
    estimate,
    outlook,
    scored_episodes,
    shown_attempt,
    with_details,
)
from webapp.runs.services import control
from webapp.runs.services.deletion import delete_run
from webapp.runs.services.quota import quota_for
from webapp.runs.services.submission import Submission, plan_run, submit_run
from webapp.runs.services.videos import want_videos


class RunFilter(serializers.Serializer[Any]):
    board = serializers.CharField(source="board__slug", required=False)
    owner = serializers.CharField(source="owner__username", required=False)
    state = serializers.ChoiceField(Run.State.choices, required=False)


class RunViewSet(FilteredList, viewsets.ReadOnlyModelViewSet[Run]):
    """Public runs, and with a token your own and those shared with you."""

    queryset = Run.objects.none()
    serializer_class = RunSerializer
    filters = RunFilter
    lookup_value_regex = UUIDConverter.regex
    permission_classes = [permissions.IsAuthenticatedOrReadOnly]

    def get_queryset(self) -> QuerySet[Run]:
        return Audience.of(self.request).runs().select_related("board", "owner")

    @extend_schema(request=SubmissionSerializer, responses={201: RunSerializer})
    def create(self, request: Request) -> Response:
        """Submit a model. The run is `checking` until a worker has tried the endpoint."""
        submission = Submission(**validated(SubmissionSerializer, request.data))
        run = submit_run(cast(User, request.user), submission)
        return Response(self.get_serializer(run).data, status.HTTP_201_CREATED)

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete the run and its files, for good. Snapshots and your quota go on counting it."""
        delete_run(cast(User, request.user), self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(request=SubmissionSerializer, responses=EstimateSerializer)
    @action(detail=False, methods=["post"])
    def estimate(self, request: Request) -> Response:
        """Validate a submission and say what it would cost, without making it."""
        submission = Submission(**validated(SubmissionSerializer, request.data))
        plan = plan_run(cast(User, request.user), submission)
        names = [task.name for task in plan.tasks]
        cost = estimate(submission.board, names, submission.max_ticks, submission.frame_cap)
        left = quota_for(cast(User, request.user), submission.board)
        return Response(EstimateSerializer(vars(cost) | {"quota_left": left}).data)

    @extend_schema(responses=OutlookSerializer)
    @action(detail=True)
    def outlook(self, request: Request, pk: str) -> Response:
        """The run's place in the queue, and the time left."""
        return Response(OutlookSerializer(outlook(self.get_object())).data)

    @extend_schema(parameters=[ScoreQuery], responses=ProfileSerializer)
    @action(detail=True)
    def profile(self, request: Request, pk: str) -> Response:
        """Pass rates by capability and by length, and the first errors."""
        run, measure = self.get_object(), validated_query(ScoreQuery, request)["score"]
        rows = scored_episodes(run, Audience.of(request).episodes(), Measure(measure), request.user)
        return Response(ProfileSerializer(profile_of(rows)).data)

    @extend_schema(responses=DiagnosisProfile)
    @action(detail=True)
    def diagnosis(self, request: Request, pk: str) -> Response:
        """Levels, first errors and their causes, over the episodes whose diagnosis you may see."""
        episodes = list(with_details(self.get_object().episodes.all()))
        return Response(profile_for(Audience.of(request), episodes).model_dump(mode="json"))

    @extend_schema(request=DeclarationSerializer)
    @action(detail=True, methods=["post"])
    def declare(self, request: Request, pk: str) -> Response:
        """Say whether the model was trained on Egoboard's scenarios. Its row shows it."""
        return self._apply(control.declare_training, DeclarationSerializer)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop the run and erase its keys."""
        return self._apply(control.cancel_run)

    @extend_schema(request=KeysSerializer)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Check the endpoint now and go on, with new keys if any are given."""
        return self._apply(control.resume_run, KeysSerializer)

    @extend_schema(request=KeysSerializer)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Play again the episodes that the platform's faults left void."""
        return self._apply(control.retry_voids, KeysSerializer)

    @extend_schema(request=NameSerializer)
    @action(detail=True, methods=["post"])
    def rename(self, request: Request, pk: str) -> Response:
        """Change the name that tables show. Earlier snapshots keep the old one."""
        return self._apply(control.rename_run, NameSerializer)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, pk: str) -> Response:
        """Let anyone see the run."""
        return self._apply(control.set_public, public=True)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Make the run private, and revoke its link. Earlier snapshots keep its figures."""
        return self._apply(control.set_public, public=False)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def review(self, request: Request, pk: str) -> Response:
        """Queue a trial's episodes for review."""
        return self._apply(control.request_review)

    @extend_schema(request=PrioritySerializer)
    @action(detail=True, methods=["post"], permission_classes=[IsAdmin])
    def prioritise(self, request: Request, pk: str) -> Response:
        """Set the run's review priority: a higher one is reviewed first. For admins."""
        return self._apply(control.set_review_priority, PrioritySerializer)

    @extend_schema(request=ShareSerializer)
    @action(detail=True, methods=["post"])
    def share(self, request: Request, pk: str) -> Response:
        """Let one person see the run."""
        return self._apply(control.set_shared, ShareSerializer, shared=True)

    @extend_schema(request=ShareSerializer)
    @action(detail=True, methods=["post"])
    def unshare(self, request: Request, pk: str) -> Response:
        """Stop sharing the run with one person."""
        return self._apply(control.set_shared, ShareSerializer, shared=False)

    @extend_schema(request=None, responses=ShareLinkSerializer)
    @action(detail=True, methods=["post"])
    def link(self, request: Request, pk: str) -> Response:
        """Make a read-only link, in place of any earlier one."""
        self._apply(control.set_share_link, enabled=True)
        path = reverse("runs:shared", args=[self.get_object().share_token])
        return Response({"url": request.build_absolute_uri(path)})

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def unlink(self, request: Request, pk: str) -> Response:
        """Revoke the read-only link."""
        return self._apply(control.set_share_link, enabled=False)

    def _apply(
        self, service: Callable[..., None], body: SerializerClass | None = None, **arguments: Any
    ) -> Response:
        run = self.get_object()
        fields = validated(body, self.request.data) if body else {}
        service(self.request.user, run, **fields, **arguments)
        return Response(self.get_serializer(self.get_object()).data)


class EpisodeFilter(serializers.Serializer[Any]):
    run = serializers.UUIDField(required=False)
    board = serializers.CharField(source="run__board__slug", required=False)
    task_id = serializers.CharField(source="task__name", required=False)
    slot = serializers.IntegerField(min_value=1, max_value=2**31 - 1, required=False)
    state = serializers.ChoiceField(Job.State.choices, source="job__state", required=False)


class EpisodeViewSet(FilteredList, viewsets.ReadOnlyModelViewSet[Episode]):
    """The episodes of the runs that you can see. Live ones are at `/ws/episodes/<id>/`."""

    queryset = Episode.objects.none()
    serializer_class = EpisodeSerializer
    filters = EpisodeFilter
    permission_classes = [permissions.AllowAny]

    def get_queryset(self) -> QuerySet[Episode]:
        attempts = Prefetch("job__attempts", Attempt.objects.defer("result_text", "log"))
        episodes = with_details(Audience.of(self.request).episodes()).alias(slot=SLOT)
        return episodes.select_related("attempt__pending_video").prefetch_related(
            attempts, "scores"
        )

    def get_object(self) -> Episode:
        episode: Episode = super().get_object()
        want_videos([episode.attempt_id], awaited=True)
        return episode

    @extend_schema(responses=StepSerializer(many=True), filters=False)
    @action(detail=True)
    def steps(self, request: Request, pk: str) -> Response:
        """The dialogue and actions, with each step's place in the video."""
        attempt = shown_attempt(self.get_object())
        steps: Any = placed_steps(attempt) if attempt else []
        page = self.paginate_queryset(steps)
        return self.get_paginated_response(StepSerializer(page, many=True).data)

    @extend_schema(responses=EpisodeDiagnosis)
    @action(detail=True)
    def diagnosis(self, request: Request, pk: str) -> Response:
        """Each turn's grades, the first error and where the task was lost. As blind as `native`."""
        shown = diagnosis_for(Audience.of(request), self.get_object())
        return Response(EpisodeDiagnosis(**vars(shown)).model_dump(mode="json"))
