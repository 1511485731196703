"""The routes `comparison/` and `paper/`."""

from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from webapp.catalog.selectors import CATEGORIES
from webapp.core.api import validated_query
from webapp.leaderboard.comparison import Line, Order, compare
from webapp.leaderboard.paper import PAPER_URL, PaperRow, paper_rows
from webapp.runs.access import Audience
from webapp.runs.scores import Measure, best_measure


class ComparisonQuery(serializers.Serializer[Any]):
    run = serializers.ListField(child=serializers.UUIDField(), min_length=2)
    score = serializers.ChoiceField(Measure.choices, required=False)


class DifferingTask(BaseModel):
    task_id: str
    episodes: list[UUID]
    passed: list[bool]


class RunComparison(BaseModel):
    """Cells and episodes are in the order of `runs`."""

    runs: list[UUID]
    score: str
    lines: list[Line]
    differing: list[DifferingTask]
    withheld: int
    orders: list[Order]
    reversals: list[list[str]]


class ComparisonView(APIView):
    permission_classes = [permissions.AllowAny]

    @extend_schema(parameters=[ComparisonQuery], responses=RunComparison)
    def get(self, request: Request) -> Response:
        """Runs of one suite, paired by task. Each difference is from the first run."""
        query, audience = validated_query(ComparisonQuery, request), Audience.of(request)
        runs = audience.runs_in_order(query["run"])
        if len(runs) < len(set(query["run"])):
            raise Http404
        measure = Measure.asked_for(query.get("score"), default=best_measure(*runs))
        found = compare(runs, measure, audience)
        differing = [
            DifferingTask(
                task_id=row[0].episode.task.name,
                episodes=[each.episode.pk for each in row],
                passed=[bool(each.mark and each.mark.passed) for each in row],
            )
            for row in found.differing
        ]
        body = RunComparison.model_validate(
            vars(found)
            | {"runs": [run.pk for run in runs], "score": measure, "differing": differing}
        )
        return Response(body.model_dump(mode="json"))


class PaperFigures(BaseModel):
    source: str
    categories: tuple[str, ...]
    results: tuple[PaperRow, ...]


class PaperView(APIView):
    permission_classes = [permissions.AllowAny]

    @extend_schema(responses=PaperFigures)
    def get(self, request: Request) -> Response:
        """InteractiveBench as its paper reports it, in percent. None of it was measured here."""
        figures = PaperFigures(source=PAPER_URL, categories=CATEGORIES, results=paper_rows())
        return Response(figures.model_dump(mode="json"))
