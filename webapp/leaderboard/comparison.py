"""Runs of one suite, side by side, paired by slot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import fmean

from egobench.assistant.diagnosis.parting import Parting, parting_of
from egobench.assistant.diagnosis.profile import DiagnosisProfile
from egobench.metrics import Metric
from rubric.statistics import Difference, Interval, paired_difference, unpaired_difference
from taskpacks import InputError
from webapp.catalog.models import Engine, Task
from webapp.catalog.selectors import in_category_order
from webapp.core.schema import described
from webapp.leaderboard.limits import MOST_RUNS
from webapp.runs.access import Audience
from webapp.runs.diagnoses import diagnoses_for, profile_for
from webapp.runs.models import Episode, Run
from webapp.runs.scores import Measure, ScoredEpisode, summary_for, totals_of
from webapp.runs.selectors import scored_episodes
from webapp.runs.summary import Tally, TaskResult, Totals

OVERALL = "Overall"


@dataclass(frozen=True)
class Cell:
    pass_rate: float
    value: float = field(metadata=described("Of the metric by which the board ranks."))
    against_first: Difference | None


@dataclass(frozen=True)
class ComparisonRow:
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
    lines: list[ComparisonRow]
    """Overall, then by category."""
    paired: bool
    """If not, the lines come from the runs' totals, because their episodes' results are blind."""
    blind: int
    """The slots that a blind review keeps from the viewer, whether or not the runs differ there."""
    differing: dict[str, list[ScoredEpisode]]
    """By the name of the suite's own task in the slot."""
    withheld: int
    """Further slots on which they differ, of a hidden suite."""
    orders: list[Order]
    reversals: list[tuple[str, str]]
    """Pairs of models that one condition orders one way, and another the other way."""
    partings: dict[str, Parting]
    """Where they part ways on the slots in `differing`, as far as the viewer may know."""
    diagnoses: list[DiagnosisProfile]
    """Each run's, over the slots that are paired."""


def compare(runs: Sequence[Run], measure: Measure, audience: Audience) -> Comparison:
    """Nothing in it depends on a result that the audience can't see, but through a run's totals."""
    _require_comparable(runs)
    columns = [
        {
            row.episode.task.public_id: row
            for row in scored_episodes(run, Episode.objects.all(), measure, audience.user)
        }
        for run in runs
    ]
    shared = [
        [column[slot] for column in columns]
        for slot in columns[0]
        if all(slot in column and _is_settled(column[slot], measure) for column in columns)
    ]
    known = [rows for rows in shared if all(row.result for row in rows)]
    totals = [totals_of(summary_for(audience.user, run), measure) for run in runs]
    paired = len(known) == len(shared) or any(each.overall.tasks != len(shared) for each in totals)
    lines = _paired_rows(known, runs[0].track.headline) if paired else _unpaired_rows(totals)
    differing = [rows for rows in known if len({result.passed for result in _results(rows)}) > 1]
    named = differing if audience.episodes().filter(run__in=runs).exists() else []
    names = dict(runs[0].board.suite.tasks.values_list("pk", "name"))
    orders = _orders(runs, lines[0]) if lines else []
    by_name = {_name_of(rows[0].episode.task, names): rows for rows in named}
    return Comparison(
        partings=_partings(by_name, audience),
        diagnoses=[
            profile_for(audience, [row.episode for row in own]) for own in zip(*known, strict=True)
        ],
        lines=lines,
        paired=paired,
        blind=len(shared) - len(known),
        differing=by_name,
        withheld=len(differing) - len(named),
        orders=orders,
        reversals=_reversals(orders),
    )


def _partings(
    slots: Mapping[str, Sequence[ScoredEpisode]], audience: Audience
) -> dict[str, Parting]:
    seen = diagnoses_for(audience, [row.episode for rows in slots.values() for row in rows])
    return {
        name: parting
        for name, rows in slots.items()
        if all(row.episode.pk in seen for row in rows)
        and (parting := parting_of([seen[row.episode.pk] for row in rows]))
    }


def _require_comparable(runs: Sequence[Run]) -> None:
    if len(runs) > MOST_RUNS:
        raise InputError(f"Compare at most {MOST_RUNS} runs at once.")
    if len({run.board.suite_id for run in runs}) > 1:
        raise InputError("These runs played different suites, so their tasks can't be paired.")
    if len({run.protocol for run in runs if run.board.engine == Engine.BUILTIN}) > 1:
        raise InputError("These runs played different protocols, so their scores don't compare.")


def _name_of(task: Task, names: Mapping[int, str]) -> str:
    return names[task.slot_id] if task.slot_id else task.name


def _is_settled(row: ScoredEpisode, measure: Measure) -> bool:
    return row.is_void or bool(row.episode.scores_by(measure))


def _results(rows: Sequence[ScoredEpisode]) -> list[TaskResult]:
    return [result for row in rows if (result := row.result)]


def _paired_rows(slots: Sequence[Sequence[ScoredEpisode]], metric: Metric) -> list[ComparisonRow]:
    results = [_results(rows) for rows in slots]
    groups = {OVERALL: results} | {
        name: [slot for slot in results if slot[0].category == name]
        for name in in_category_order(slot[0].category for slot in results)
    }
    return [_paired_row(label, group, metric) for label, group in groups.items() if group]


def _paired_row(label: str, slots: Sequence[Sequence[TaskResult]], metric: Metric) -> ComparisonRow:
    columns = list(zip(*slots, strict=True))
    values = [[result.value(metric) or 0 for result in column] for column in columns]
    clusters = [result.cluster for result in columns[0]]
    differences = [None, *(_difference(metric, own, values[0], clusters) for own in values[1:])]
    cells = [
        Cell(fmean(result.passed for result in column), fmean(own), difference)
        for column, own, difference in zip(columns, values, differences, strict=True)
    ]
    return ComparisonRow(label, len(slots), cells)


def _difference(
    metric: Metric, first: Sequence[float], second: Sequence[float], clusters: Sequence[str]
) -> Difference:
    """The test takes scores from 0 to 1, so its result is scaled back to the metric's range."""
    merits = ([metric.merit(value) for value in values] for values in (first, second))
    found, scale = paired_difference(*merits, clusters=clusters), metric.high - metric.low
    interval = Interval(found.interval.low * scale, found.interval.high * scale)
    return replace(found, difference=found.difference * scale, interval=interval)


def _unpaired_rows(totals: Sequence[Totals]) -> list[ComparisonRow]:
    groups = {OVERALL: [each.overall for each in totals]} | {
        name: [each.categories[name] for each in totals]
        for name in in_category_order(totals[0].categories)
        if all(name in each.categories for each in totals)
    }
    return [
        ComparisonRow(
            label,
            first.tasks,
            [
                Cell(first.pass_rate or 0, first.pass_rate or 0, None),
                *(_against(first, other) for other in others),
            ],
        )
        for label, (first, *others) in groups.items()
    ]


def _against(first: Tally, other: Tally) -> Cell:
    assert first.pass_interval and other.pass_interval
    rate, first_rate = other.pass_rate or 0, first.pass_rate or 0
    return Cell(
        rate, rate, unpaired_difference(rate, other.pass_interval, first_rate, first.pass_interval)
    )


def _orders(runs: Sequence[Run], overall: ComparisonRow) -> list[Order]:
    by_condition: dict[str, dict[str, float]] = {}
    for run, cell in sorted(zip(runs, overall.cells, strict=True), key=lambda p: -p[1].value):
        condition = ", ".join([run.board.title, *run.departures])
        by_condition.setdefault(condition, {}).setdefault(run.model or run.name, cell.value)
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
