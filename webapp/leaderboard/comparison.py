"""Runs of one suite, side by side, paired by task."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from rubric.statistics import Difference, paired_difference
from taskpacks import InputError
from webapp.catalog.models import Task
from webapp.catalog.selectors import suite_categories
from webapp.leaderboard.limits import MOST_RUNS
from webapp.leaderboard.ranking import clusters_of
from webapp.runs.access import Audience
from webapp.runs.models import Episode, Job, Run
from webapp.runs.scores import Marked, Measure, mark_of
from webapp.runs.selectors import with_details

OVERALL = "Overall"
FEWEST_BLIND_TASKS = 5
"""A rate over fewer would tell how an episode went that still awaits its blind review."""


@dataclass(frozen=True)
class Column:
    episodes: dict[int, Episode]
    """By task, for the tasks on which the run is settled and scored."""
    passes: dict[int, bool]


@dataclass(frozen=True)
class Cell:
    pass_rate: float
    against_first: Difference | None


@dataclass(frozen=True)
class Line:
    label: str
    tasks: int
    cells: list[Cell]


@dataclass(frozen=True)
class Order:
    """The models of one condition (a board and its departures), best first."""

    condition: str
    pass_rates: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    lines: list[Line]
    """Overall, then by category, on the tasks that all of the runs share."""
    differing: list[list[Marked]]
    withheld: int
    """Further tasks that differ, whose episodes are hidden or await a blind review."""
    orders: list[Order]
    reversals: list[tuple[str, str]]
    """Pairs of models that one condition orders one way, and another the other way."""


def compare(runs: Sequence[Run], measure: Measure, audience: Audience) -> Comparison:
    if len(runs) > MOST_RUNS:
        raise InputError(f"Compare at most {MOST_RUNS} runs at once.")
    if len({run.board.suite_id for run in runs}) > 1:
        raise InputError("These runs played different suites, so their tasks can't be paired.")
    columns = [_column(run, measure) for run in runs]
    shared = [
        episode.task
        for task_id, episode in columns[0].episodes.items()
        if all(task_id in column.passes for column in columns)
    ]
    groups = {OVERALL: shared} | {
        name: [task for task in shared if task.category == name]
        for name in suite_categories(runs[0].board.suite)
    }
    marked = {
        task.pk: [_marked(column.episodes[task.pk], measure, audience) for column in columns]
        for task in shared
    }
    blind = {pk for pk, row in marked.items() if any(_is_blind(each) for each in row)}
    lines = [
        _line(label, tasks, columns)
        for label, tasks in groups.items()
        if len(tasks) >= (FEWEST_BLIND_TASKS if any(task.pk in blind for task in tasks) else 1)
    ]
    differing = [pk for pk in marked if len({column.passes[pk] for column in columns}) > 1]
    is_open = audience.episodes().filter(run__in=runs).exists()
    named = [marked[pk] for pk in differing if is_open and pk not in blind]
    orders = _orders(runs, lines[0]) if lines and lines[0].label == OVERALL else []
    return Comparison(lines, named, len(differing) - len(named), orders, _reversals(orders))


def _marked(episode: Episode, measure: Measure, audience: Audience) -> Marked:
    return Marked(episode, mark_of(episode, measure, audience.user))


def _is_blind(marked: Marked) -> bool:
    return marked.mark is None and marked.episode.attempt_id is not None


def _column(run: Run, measure: Measure) -> Column:
    episodes, passes = {}, {}
    for episode in with_details(run.episodes.exclude(job__in=run.jobs.discarded())):
        # As in a ranking, a void episode counts as failed.
        passed = False if episode.state == Job.State.VOID else getattr(episode, f"{measure}_pass")
        if passed is not None:
            episodes[episode.task_id], passes[episode.task_id] = episode, passed
    return Column(episodes, passes)


def _line(label: str, tasks: Sequence[Task], columns: Sequence[Column]) -> Line:
    first, *others = ([column.passes[task.pk] for task in tasks] for column in columns)
    cells = [Cell(fmean(first), None)] + [
        Cell(fmean(other), paired_difference(other, first, clusters=clusters_of(tasks)))
        for other in others
    ]
    return Line(label, len(tasks), cells)


def _orders(runs: Sequence[Run], overall: Line) -> list[Order]:
    by_condition: dict[str, dict[str, float]] = {}
    for run, cell in sorted(zip(runs, overall.cells, strict=True), key=lambda p: -p[1].pass_rate):
        condition = ", ".join([run.board.title, *run.departures])
        by_condition.setdefault(condition, {}).setdefault(run.model or run.name, cell.pass_rate)
    orders = [Order(name, rates) for name, rates in by_condition.items() if len(rates) > 1]
    comparable = any(
        len(a.pass_rates.keys() & b.pass_rates.keys()) > 1 for a, b in combinations(orders, 2)
    )
    return orders if comparable else []


def _reversals(orders: Sequence[Order]) -> list[tuple[str, str]]:
    ahead = {
        (better, worse)
        for order in orders
        for better, worse in combinations(order.pass_rates, 2)
        if order.pass_rates[better] > order.pass_rates[worse]
    }
    return sorted(pair for pair in ahead if pair[::-1] in ahead and pair[0] < pair[1])
