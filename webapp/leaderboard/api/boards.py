"""The route `boards/`, with each board's leaderboard."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from egobench.metrics import Metric
from webapp.catalog.models import Answers, Board, Suite
from webapp.catalog.selectors import listed_boards
from webapp.core.api import validated_query
from webapp.leaderboard.exports import snapshot_url
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.rows import Row
from webapp.leaderboard.selectors import (
    KINDS,
    Selection,
    Unranked,
    latest_snapshot,
    rows_of,
    select,
    unranked_runs,
)
from webapp.runs.api.serializers import ScoreQuery
from webapp.runs.scores import Measure
from webapp.runs.summary import Tally


class SuiteSerializer(serializers.ModelSerializer[Suite]):
    class Meta:
        model = Suite
        fields = ("id", "name", "version", "title", "digest", "hidden", "published_at")


class BoardSerializer(serializers.ModelSerializer[Board]):
    suite = SuiteSerializer()
    human = serializers.CharField(source="human_name")
    track = serializers.CharField(source="track_name")
    is_official = serializers.BooleanField()
    is_paused = serializers.BooleanField()
    protocol = serializers.IntegerField(
        help_text="The version that new runs play. On Isaac Sim, 1: the suite's pins fix it."
    )
    answers = serializers.ChoiceField(
        Answers.choices, help_text="`drawn`: each standard run gets tasks of its own."
    )

    class Meta:
        model = Board
        fields = (
            *("slug", "title", "description", "suite", "engine", "human", "submitter_pays_human"),
            *("seed", "frame_cap", "frame_max_side", "review_policy", "allow_self_review"),
            *("weekly_quota", "is_ranked", "is_official", "is_open", "is_paused"),
            *("protocol", "answers", "track"),
        )


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    class Meta:
        model = Snapshot
        fields = ("id", "taken_at", "protocol")


class UnrankedSerializer(serializers.Serializer[Any]):
    run = serializers.UUIDField(source="run.pk")
    name = serializers.CharField(source="run.name")
    reason = serializers.CharField()
    overall = DataclassSerializer[Tally](dataclass=Tally)


class LeaderboardQuery(ScoreQuery):
    snapshot = serializers.IntegerField(min_value=1, max_value=2**53, required=False)
    protocol = serializers.IntegerField(
        min_value=1,
        max_value=1000,
        required=False,
        help_text="By default, the latest with a ranking.",
    )
    q = serializers.CharField(max_length=1000, required=False, help_text="Words in the run's name.")
    show = serializers.ChoiceField(list(KINDS), required=False)
    sort = serializers.CharField(
        max_length=1000, required=False, help_text="`name`, a metric or a category."
    )


class Leaderboard(BaseModel):
    """A whole ranking, so `next` is always null."""

    board: str
    score: str
    metrics: tuple[Metric, ...] = Field(description="Runs are ranked by the first.")
    protocol: int
    answers: str
    snapshot: int | None
    taken_at: str | None
    permanent_url: str | None
    next: str | None = None
    results: list[Row]


class BoardViewSet(viewsets.ReadOnlyModelViewSet[Board]):
    """Runs are ranked only within a board."""

    queryset = listed_boards()
    serializer_class = BoardSerializer
    permission_classes = [permissions.AllowAny]
    lookup_field = "slug"
    lookup_value_regex = r"[-\w]+"

    @extend_schema(parameters=[LeaderboardQuery], responses=Leaderboard)
    @action(detail=True)
    def leaderboard(self, request: Request, slug: str) -> Response:
        """The latest ranking or a dated one, by any rubric score unless `score=native`."""
        query = validated_query(LeaderboardQuery, request)
        protocol, snapshot_id = query.pop("protocol", None), query.pop("snapshot", None)
        # A snapshot may have been cited, so it outlives its board's listing.
        cited = snapshot_id and get_object_or_404(Snapshot, board__slug=slug, pk=snapshot_id)
        board = cited.board if cited else self.get_object()
        selection = Selection(Measure(query.pop("score")).on(board.track), **query)
        snapshot = cited or latest_snapshot(board, protocol)
        leaderboard = Leaderboard(
            board=board.slug,
            score=selection.measure,
            metrics=board.track.metrics,
            protocol=snapshot.protocol if snapshot else protocol or board.protocol,
            answers=snapshot.facts.answers if snapshot else board.answers,
            snapshot=snapshot.pk if snapshot else None,
            taken_at=snapshot.taken_at.isoformat() if snapshot else None,
            permanent_url=snapshot_url(snapshot, selection) if snapshot else None,
            results=rows_of(select(snapshot, selection)),
        )
        return Response(leaderboard.model_dump(mode="json"))

    @extend_schema(responses=SnapshotSerializer(many=True))
    @action(detail=True)
    def snapshots(self, request: Request, slug: str) -> Response:
        """Every ranking that the board has had, the latest first."""
        snapshots: Any = self.get_object().snapshots.defer("placings_data").order_by("-pk")
        page = self.paginate_queryset(snapshots)
        return self.get_paginated_response(SnapshotSerializer(page, many=True).data)

    @extend_schema(parameters=[ScoreQuery], responses=UnrankedSerializer(many=True))
    @action(detail=True)
    def unranked(self, request: Request, slug: str) -> Response:
        """The runs that the ranking leaves out, each with the reason."""
        board = self.get_object()
        measure = Measure(validated_query(ScoreQuery, request)["score"]).on(board.track)
        runs: Any = unranked_runs(board, latest_snapshot(board), measure, request.user)
        page: Any = self.paginate_queryset(runs)
        rows = [Unranked.of(run, measure, [], request.user) for run in page]
        return self.get_paginated_response(UnrankedSerializer(rows, many=True).data)
