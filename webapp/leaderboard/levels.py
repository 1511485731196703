"""Ranked runs' scores at each level of a generated suite."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models.functions import Coalesce

from egobench.metrics import Figure
from webapp.catalog.models import Board, level_of
from webapp.runs.models import Run, Score
from webapp.runs.scores import Measure


def scores_by_level(
    board: Board, run_ids: Sequence[object], measure: Measure
) -> dict[object, dict[int, Figure]]:
    """By run, as they stand now. A void task counts as failed, as in the ranking.

    Levels cut across categories, so with them a native total could give single episodes away to
    reviewers. A run that awaits its blind review is left out, and so is a hidden suite.
    """
    if board.suite.hidden or not run_ids:
        return {}
    slots = defaultdict(list)
    for pk, name, scenario in board.suite.tasks.values_list("pk", "name", "scenario"):
        if level := level_of(name, scenario):
            slots[level].append((pk, scenario))
    if len(slots) < 2:
        return {}
    runs = Run.objects.filter(pk__in=run_ids, is_public=True)
    if measure == Measure.NATIVE:
        runs = runs.filter(blind_categories=[])
    metric = board.track.headline
    values: dict[object, dict[int, float]] = defaultdict(dict)
    scores = Score.objects.filter(episode__run__in=runs, scorer=measure, metric=metric.name)
    slot = Coalesce("episode__task__slot", "episode__task")
    for run_id, task, value in scores.values_list("episode__run", slot, "value"):
        values[run_id][task] = value
    return {
        run_id: {
            level: metric.estimate(
                [own.get(pk, metric.worst) for pk, _ in tasks], [scenario for _, scenario in tasks]
            )
            for level, tasks in slots.items()
        }
        for run_id, own in values.items()
    }
