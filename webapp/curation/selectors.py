"""What curators need to know about tasks."""

import difflib
import json
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from webapp.catalog.models import TASK_FILES, Board, Task
from webapp.catalog.selectors import HAS_TASKPACKS
from webapp.runs.models import Episode, Run, Score, has_score
from webapp.runs.scores import Measure
from webapp.runs.selectors import SLOT

ENOUGH_RUNS = 3
FLAGS = {
    "easy": "everybody passes",
    "hard": "nobody passes",
    "disputed": "reviewers dispute it",
}


def flagged_tasks() -> dict[str, set[int]]:
    """Task ids by flag, from models' standard runs. A rubric result overrules the native one."""
    passes = Score.objects.filter(episode=OuterRef("pk"), metric="pass").values("value")
    results = (
        Episode.objects.filter(run__control=Run.Control.MODEL, run__departures=[])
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
    conditions = {
        "easy": Q(played__gte=ENOUGH_RUNS, passed=F("played")),
        "hard": Q(played__gte=ENOUGH_RUNS, passed=0),
        "disputed": Q(disputes__gte=2) & Q(reviewed__lte=F("disputes") * 4),
    }
    return {
        flag: {row["slot"] for row in results.filter(condition)}
        for flag, condition in conditions.items()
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
