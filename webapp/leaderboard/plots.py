"""A ranking's plots, laid out in percent. The template draws them as SVG, with no script."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_uppercase
from urllib.parse import urlencode

from django.urls import reverse

from egobench.metrics import Figure, Metric
from webapp.core.templatetags.figures import span_as
from webapp.leaderboard.rows import Metrics, Row

COLOURS = 6
"""So many runs are told apart by colour, and shown by category and by level."""
_LOG_MARGIN = 0.12


@dataclass(frozen=True)
class Series:
    row: Row
    letter: str
    colour: int | None

    def link(self, **query: str) -> str:
        """To the episodes behind a mark."""
        run = reverse("runs:run", args=[self.row.run])
        return "" if self.row.is_withdrawn else f"{run}?{urlencode(query)}#episodes"


@dataclass(frozen=True)
class Mark:
    """From the left and from the top."""

    series: Series
    x: float
    y: float
    low: float
    high: float
    title: str
    link: str


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    marks: list[Mark]
    joins: list[tuple[Mark, Mark]] = field(default_factory=list)
    baselines: list[tuple[float, str]] = field(default_factory=list)
    is_scatter: bool = False


def series_of(rows: Sequence[Row]) -> list[Series]:
    models = (row for row in rows if not row.is_baseline)
    return [
        Series(row, letter, number if number < COLOURS else None)
        for number, (letter, row) in enumerate(zip(ascii_uppercase, models, strict=False))
    ]


@dataclass(frozen=True)
class Plotter:
    rows: Sequence[Row]
    metric: Metric
    measure: str

    def plots(self, by_level: Mapping[object, Mapping[int, Figure]]) -> list[Plot]:
        """Those that have something to show. `by_level` has each run's figures."""
        series = series_of(self.rows)
        categories = {
            it.letter: {each.category: self._of(each) for each in it.row.categories}
            for it in series[:COLOURS]
        }
        levels = {
            it.letter: {
                str(level): figure for level, figure in sorted(by_level[it.row.run].items())
            }
            for it in series[:COLOURS]
            if it.row.run in by_level
        }
        plots = (
            self._scatter("tokens", "tokens an episode", _tokens_an_episode),
            self._scatter("latency", "seconds a call", lambda row: row.mean_latency_s),
            self._grouped("category", categories),
            self._grouped("level", levels, joined=True),
        )
        return [plot for plot in plots if plot]

    def _scatter(self, name: str, unit: str, cost: Callable[[Row], float | None]) -> Plot | None:
        points = [
            (series, value, figure)
            for series in series_of(self.rows)
            if (value := cost(series.row)) and (figure := self._of(series.row.overall))
        ]
        if not points:
            return None
        known = ((row.name, self._of(row.overall)) for row in self.rows if row.is_baseline)
        baselines = [(name, figure) for name, figure in known if figure]
        y = _ScoreAxis(self.metric, [*(it[2] for it in points), *(it[1] for it in baselines)])
        x = _LogAxis([it[1] for it in points])
        marks = [
            self._mark(series, x.at(value), y, figure, f"{_count(value)} {unit}")
            for series, value, figure in reversed(points)  # the best is drawn last, on top
        ]
        return Plot(
            name,
            f"{self.metric.title} against {unit}",
            [(x.at(tick), _count(tick)) for tick in x.ticks()],
            y.ticks(),
            marks,
            baselines=_merged((y.at(figure.estimate), name) for name, figure in baselines),
            is_scatter=True,
        )

    def _grouped(
        self, facet: str, figures: Mapping[str, Mapping[str, Figure | None]], joined: bool = False
    ) -> Plot | None:
        """`figures` has each series' by group."""
        groups = list(dict.fromkeys(group for own in figures.values() for group in own))
        if len(groups) < 2:
            return None
        y = _ScoreAxis(self.metric, [it for own in figures.values() for it in own.values() if it])
        width, marks, joins = 100 / len(groups), list[Mark](), list[tuple[Mark, Mark]]()
        shown = [series for series in series_of(self.rows) if series.letter in figures]
        for place, series in enumerate(shown):
            shift = (place - (len(shown) - 1) / 2) * width * (0.06 if joined else 0.12)
            own = [
                self._mark(
                    series,
                    (groups.index(group) + 0.5) * width + shift,
                    y,
                    figure,
                    f"{facet} {group}",
                    **{facet: group},
                )
                for group, figure in figures[series.letter].items()
                if figure
            ]
            marks += own
            joins += pairwise(own) if joined else ()
        ticks = [(round((n + 0.5) * width, 2), group) for n, group in enumerate(groups)]
        return Plot(facet, f"{self.metric.title} by {facet}", ticks, y.ticks(), marks, joins)

    def _of(self, figures: Metrics) -> Figure | None:
        return figures.figure(self.metric.name)

    def _mark(
        self, series: Series, x: float, y: "_ScoreAxis", figure: Figure, where: str, **query: str
    ) -> Mark:
        score = f"{self.metric.show(figure.estimate)}% ({span_as(figure, self.metric)})"
        low, high = _bounds(figure)
        return Mark(
            series,
            round(x, 2),
            *(y.at(figure.estimate), y.at(low), y.at(high)),
            title=f"{series.row.name}, {where}: {score}",
            link=series.link(score=self.measure, **query),
        )


class _ScoreAxis:
    """From zero, or below it, to the next quarter above the highest interval."""

    def __init__(self, metric: Metric, figures: Sequence[Figure]) -> None:
        bounds = [0.0, *(bound for figure in figures for bound in _bounds(figure))]
        self._step = 0.1 if max(bounds) - min(bounds) <= 0.5 else 0.25
        self._first = math.floor(min(bounds) / self._step)
        self._last = max(math.ceil(max(bounds) / self._step), self._first + 1)
        self._metric = metric

    def at(self, value: float) -> float:
        return round(100 * (self._last - value / self._step) / (self._last - self._first), 2)

    def ticks(self) -> list[tuple[float, str]]:
        values = (n * self._step for n in range(self._first, self._last + 1))
        return [(self.at(it), self._metric.show(it).removesuffix(".0")) for it in values]


class _LogAxis:
    def __init__(self, values: Sequence[float]) -> None:
        low, high = math.log10(min(values)), math.log10(max(values))
        # At least a decade, so that it has ticks, and close costs look close.
        spare = max((high - low) * _LOG_MARGIN, (1 - (high - low)) / 2)
        self._low, self._high = low - spare, high + spare

    def at(self, value: float) -> float:
        return round(100 * (math.log10(value) - self._low) / (self._high - self._low), 2)

    def ticks(self) -> list[float]:
        steps = (1, 2, 5) if self._high - self._low < 2.2 else (1,)
        decades = range(math.floor(self._low), math.ceil(self._high) + 1)
        values = (step * 10.0**decade for decade in decades for step in steps)
        return [value for value in values if 1 < self.at(value) < 99]


def _bounds(figure: Figure) -> tuple[float, float]:
    low, high = figure.low, figure.high
    return (figure.estimate,) * 2 if low is None or high is None else (low, high)


def _merged(baselines: Iterable[tuple[float, str]]) -> list[tuple[float, str]]:
    """Those of one height share a label."""
    names: dict[float, list[str]] = {}
    for y, name in baselines:
        names.setdefault(y, []).append(name)
    return [(y, ", ".join(own)) for y, own in names.items()]


def _tokens_an_episode(row: Row) -> float:
    played = min(row.scored_tasks + row.withheld_replays, row.overall.tasks)
    return row.tokens / max(played, 1)


def _count(value: float) -> str:
    size, unit = next((it for it in ((1e6, "M"), (1e3, "k")) if value >= it[0]), (1, ""))
    return f"{float(f'{value / size:.3g}'):g}{unit}"
