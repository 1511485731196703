"""What curators need to know about tasks."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery, Window
from django.db.models.functions import Coalesce, RowNumber

from webapp.catalog.models import TASK_FILES, Board, Task
from webapp.catalog.selectors import HAS_TASKPACKS
from webapp.runs.models import Episode, Run, Score, has_score
from webapp.runs.scores import Measure
from webapp.runs.selectors import SLOT

ENOUGH_RUNS, LATEST_RUNS = 3, 50
FLAGS = {
    "easy": "everybody passes",
    "hard": "nobody passes",
    "disputed": "reviewers dispute it",
}


def flagged_tasks() -> dict[str, set[int]]:
    """Task ids by flag, from each board's latest standard runs. Rubric overrules native."""
    passes = Score.objects.filter(episode=OuterRef("pk"), metric="pass").values("value")
    age = Window(RowNumber(), partition_by="board", order_by="-created_at")
    standard = Run.objects.filter(
        control=Run.Control.MODEL, departures=[], summary_data__finished__gt=0
    )
    latest = standard.annotate(age=age).filter(age__lte=LATEST_RUNS).values_list("pk", flat=True)
    results = (
        Episode.objects.filter(run__in=list(latest))
        .filter(has_score(Measure.NATIVE, metric="pass"))
        .alias(result=Coalesce(*(Subquery(passes.filter(scorer=scorer)) for scorer in Measure)))
        .values(slot=SLOT)
        .annotate(
            played=Count("pk"),
            passed=Count("pk", filter=Q(result=1)),
            reviewed=Count("pk", filter=~Q(review_basis="")),
            disputes=Count("pk", filter=Q(disputed=True)),
        )
        .order_by()
    )
    tried = [row for row in results if row["played"] >= ENOUGH_RUNS]
    return {
        "easy": {row["slot"] for row in tried if row["passed"] == row["played"]},
        "hard": {row["slot"] for row in tried if not row["passed"]},
        "disputed": {
            row["slot"] for row in results if row["disputes"] >= max(2, row["reviewed"] / 4)
        },
    }


def curated_tasks() -> QuerySet[Task]:
    return (
        Task.objects.filter(HAS_TASKPACKS, slot=None)
        .defer(*TASK_FILES)
        .prefetch_related("suites")
        .order_by("-pk")
    )


def curated_boards() -> QuerySet[Board]:
    """Unlisted ones too, but not the one on which drafts are replayed."""
    return Board.objects.filter(suite__version__gt=0).select_related("suite")


@dataclass(frozen=True)
class DiffLine:
    change: str
    """`added`, `removed`, `place` or empty."""
    text: str


def differences(old: Task, new: Task) -> dict[str, list[DiffLine]]:
    """By part, for the parts that differ. Key order and spacing don't count."""
    parts = {
        "TaskPack": (old.pack_text, new.pack_text),
        "Opening": (old.opening_text, new.opening_text),
        "Criteria": (old.rubric_text, new.rubric_text),
        "Label images": (json.dumps(old.labels), json.dumps(new.labels)),
    }
    diffs = {name: list(_diff(*texts)) for name, texts in parts.items()}
    return {name: lines for name, lines in diffs.items() if lines}


def _diff(old: str, new: str) -> Iterator[DiffLine]:
    changes = {"+": "added", "-": "removed", "@": "place"}
    for line in list(difflib.unified_diff(_lines(old), _lines(new), lineterm=""))[2:]:
        yield DiffLine(changes.get(line[0], ""), line)


def _lines(text: str) -> list[str]:
    value = json.loads(text.encode() or b"null")
    return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False).split("\n")
