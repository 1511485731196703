"""The route `boards/`, with each board's leaderboard."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.catalog.models import Board, Suite
from webapp.catalog.selectors import listed_boards
from webapp.core.api import validated_query
from webapp.leaderboard.exports import snapshot_url
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.rows import Row
from webapp.leaderboard.selectors import Unranked, standings, unranked_runs
from webapp.runs.api.serializers import ScoreQuery, TallySerializer
from webapp.runs.scores import Measure


class SuiteSerializer(serializers.ModelSerializer[Suite]):
    class Meta:
        model = Suite
        fields = ("id", "name", "version", "title", "digest", "hidden", "published_at")


class BoardSerializer(serializers.ModelSerializer[Board]):
    suite = SuiteSerializer()
    human = serializers.CharField(source="human_name")
    is_official = serializers.BooleanField()
    is_paused = serializers.BooleanField()

    class Meta:
        model = Board
        fields = (
            *("slug", "title", "description", "suite", "engine", "human", "submitter_pays_human"),
            *("seed", "frame_cap", "frame_max_side", "review_policy", "allow_self_review"),
            *("weekly_quota", "is_ranked", "is_official", "is_open", "is_paused"),
        )


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    class Meta:
        model = Snapshot
        fields = ("id", "taken_at")


class UnrankedSerializer(serializers.Serializer[Any]):
    run = serializers.UUIDField(source="run.pk")
    name = serializers.CharField(source="run.name")
    reason = serializers.CharField()
    overall = TallySerializer()


class LeaderboardQuery(ScoreQuery):
    snapshot = serializers.IntegerField(min_value=1, max_value=2**53, required=False)


class Leaderboard(BaseModel):
    """A whole ranking, so `next` is always null."""

    board: str
    score: str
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
        """The latest ranking or a dated one, by the rubric score unless `score=native`."""
        board, query = self.get_object(), validated_query(LeaderboardQuery, request)
        snapshot = board.snapshots.first()
        if "snapshot" in query:
            snapshot = get_object_or_404(board.snapshots, pk=query["snapshot"])
        leaderboard = Leaderboard(
            board=board.slug,
            score=query["score"],
            snapshot=snapshot.pk if snapshot else None,
            taken_at=snapshot.taken_at.isoformat() if snapshot else None,
            permanent_url=snapshot_url(snapshot) if snapshot else None,
            results=[standing.row for standing in standings(snapshot, query["score"])],
        )
        return Response(leaderboard.model_dump(mode="json"))

    @extend_schema(responses=SnapshotSerializer(many=True))
    @action(detail=True)
    def snapshots(self, request: Request, slug: str) -> Response:
        """Every ranking that the board has had, the latest first."""
        snapshots: Any = self.get_object().snapshots.all()
        page = self.paginate_queryset(snapshots)
        return self.get_paginated_response(SnapshotSerializer(page, many=True).data)

    @extend_schema(parameters=[ScoreQuery], responses=UnrankedSerializer(many=True))
    @action(detail=True)
    def unranked(self, request: Request, slug: str) -> Response:
        """The runs that the ranking leaves out, each with the reason."""
        board = self.get_object()
        measure = Measure(validated_query(ScoreQuery, request)["score"])
        runs: Any = unranked_runs(board, board.snapshots.first(), measure, request.user)
        page: Any = self.paginate_queryset(runs)
        rows = [Unranked.of(run, measure, []) for run in page]
        return self.get_paginated_response(UnrankedSerializer(rows, many=True).data)
