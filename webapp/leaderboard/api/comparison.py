"""The routes `comparison/` and `paper/`."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.http import Http404
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework_dataclasses.serializers import DataclassSerializer

from egobench.assistant.diagnosis.parting import Parting
from webapp.catalog.selectors import CATEGORIES
from webapp.core.api import validated_query
from webapp.core.schema import described
from webapp.leaderboard.comparison import ComparisonRow, Order, compare
from webapp.leaderboard.paper import PAPER_URL, PaperRow, paper_rows
from webapp.runs.access import Audience
from webapp.runs.scores import Measure, best_measure


class ComparisonQuery(serializers.Serializer[Any]):
    run = serializers.ListField(child=serializers.UUIDField(), min_length=2)
    score = serializers.ChoiceField(Measure.choices, required=False)


@dataclass(frozen=True)
class DifferingTask:
    task_id: str = field(metadata=described("Of the suite's own task in the slot."))
    episodes: list[UUID]
    passed: list[bool]
    parting: Parting | None = field(metadata=described("Where they part ways, by their diagnoses."))


@dataclass(frozen=True)
class RunComparison:
    """Cells and episodes are in the order of `runs`."""

    runs: list[UUID]
    score: str
    lines: list[ComparisonRow]
    paired: bool = field(metadata=described("If not, blind reviews leave only the runs' totals."))
    blind: int = field(metadata=described("The tasks whose results a blind review keeps from you."))
    differing: list[DifferingTask]
    withheld: int = field(metadata=described("Further tasks that differ, of a hidden suite."))
    orders: list[Order]
    reversals: list[list[str]]


class ComparisonView(APIView):
    permission_classes = [permissions.AllowAny]

    @extend_schema(
        parameters=[ComparisonQuery], responses=DataclassSerializer(dataclass=RunComparison)
    )
    def get(self, request: Request) -> Response:
        """Runs of one suite, paired by slot. Each difference is from the first run."""
        query, audience = validated_query(ComparisonQuery, request), Audience.of(request)
        runs = audience.runs_in_order(query["run"])
        if len(runs) < len(set(query["run"])):
            raise Http404
        measure = Measure.asked_for(query.get("score"), default=best_measure(*runs)).on(
            runs[0].track
        )
        found = compare(runs, measure, audience)
        differing = [
            DifferingTask(
                task_id=name,
                episodes=[each.episode.pk for each in row],
                passed=[bool(each.score and each.score.passed) for each in row],
                parting=found.partings.get(name),
            )
            for name, row in found.differing.items()
        ]
        fields: dict[str, Any] = vars(found) | {"score": measure, "differing": differing}
        del fields["partings"], fields["diagnoses"]
        body = RunComparison(runs=[run.pk for run in runs], **fields)
        return Response(DataclassSerializer(body, dataclass=RunComparison).data)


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
