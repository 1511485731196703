"""A ranking as CSV, as a LaTeX table and as a citation."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from django.conf import settings

from egobench.metrics import Metric
from egobench.tracks import Track
from webapp.catalog.models import Engine
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.rows import Metrics, Row
from webapp.leaderboard.selectors import Selection
from webapp.runs.models import Run
from webapp.runs.scores import Measure

_BEFORE_METRICS = (
    *("run", "name", "submitter", "source", "is_baseline", "review", "self_reviewed", "rank"),
    *("best_rank", "worst_rank", "scored_tasks", "scored_pass_rate", "void_attempts"),
    *("truncated_replies", "tokens", "mean_latency_s"),
)
_AFTER_METRICS = (
    "empty_replies",
    "questions",
    "owner_runs",
    "owner_cancelled_runs",
    "trained_on_scenarios",
)
_FORMULA = re.compile(r"\s*[=+\-@]")
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After a row's `\\`, these two would be read as its options.
    "[": "{[}",
    "*": "{*}",
} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def ranking_csv(snapshot: Snapshot, rows: Sequence[Row]) -> str:
    track = snapshot.board.track
    figures = _figure_names(track)
    prefixes = ["", *(f"{category.lower()}_" for category in snapshot.categories)]
    metrics = (as_text(prefix + name) for prefix in prefixes for name in figures)
    lines = (
        [
            *(as_text(getattr(row, name)) for name in _BEFORE_METRICS),
            *(cell for of in (row.overall, *row.categories) for cell in _figures(of, track)),
            *[None] * len(figures) * (len(snapshot.categories) - len(row.categories)),
            *(getattr(row, name) for name in _AFTER_METRICS),
            snapshot.protocol,
            row.withheld_replays,
        ]
        for row in rows
    )
    header = [*_BEFORE_METRICS, *metrics, *_AFTER_METRICS, "protocol", "withheld_replays"]
    return to_csv([header, *lines])


def _figure_names(track: Track) -> list[str]:
    names = ["passed", "tasks"]
    for name in (metric.name for metric in track.metrics):
        names += ["pass_rate" if name == "pass" else name, f"{name}_low", f"{name}_high"]
    return names


def _figures(figures: Metrics, track: Track) -> Iterator[float | None]:
    yield from (figures.passed, figures.tasks)
    for metric in track.metrics:
        figure = figures.figure(metric.name)
        yield from (figure.estimate, figure.low, figure.high) if figure else (None, None, None)


def latex_table(snapshot: Snapshot, selection: Selection, rows: Sequence[Row]) -> str:
    first, *others = snapshot.board.track.metrics
    titles = (rf"{first.title.removesuffix(' rate')} [95\% CI]", *(each.title for each in others))
    header = ["Model", "Rank", *titles, *map(_latex, snapshot.categories)]
    body = [
        [
            _latex(row.name)
            + (" (baseline)" if row.is_baseline else "")
            + ("" if row.source == Run.Source.HOSTED else f" ({row.source})"),
            "--".join(str(rank) for rank in sorted({row.best_rank, row.worst_rank})),
            _number(row.overall, first, with_interval=True),
            *(_number(row.overall, metric) for metric in others),
            *(_number(figures, first) for figures in row.categories),
            *["--"] * (len(snapshot.categories) - len(row.categories)),
        ]
        for row in rows
    ]
    ranked = len(snapshot.placings[selection.measure])
    lines = [
        f"% {selection.measure.label} score in percent, {_protocol(snapshot)}. Needs booktabs.",
        *([f"% Filtered to {len(rows)} of {ranked} runs."] if selection.is_filtered else []),
        f"% {snapshot_url(snapshot, selection)}",
        *(_voids_comment(row) for row in rows if row.void_tasks),
        *(_replays_comment(row) for row in rows if row.withheld_replays),
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(cells) + r" \\" for cells in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def citation(snapshot: Snapshot, measure: Measure) -> str:
    title = f"{_latex(snapshot.facts.title)} leaderboard, {measure} score"
    return (
        f"@misc{{egoboard-{snapshot.board.slug}-{snapshot.pk}-{measure},\n"
        f"  title = {{{{Egoboard}}: {title}}},\n"
        f"  howpublished = {{\\url{{{snapshot_url(snapshot, Selection(measure))}}}}},\n"
        f"  note = {{Snapshot of {snapshot.taken_at:%Y-%m-%d}, {_protocol(snapshot)}}},\n"
        f"  year = {{{snapshot.taken_at.year}}}\n"
        "}"
    )


def snapshot_url(snapshot: Snapshot, selection: Selection) -> str:
    return f"{settings.PUBLIC_URL}{snapshot.get_absolute_url()}?{selection.query}"


def _protocol(snapshot: Snapshot) -> str:
    if snapshot.facts.engine == Engine.ISAAC:
        return f"InteractiveWorld's protocol at {snapshot.facts.pins[:19]}"
    return f"protocol {snapshot.protocol}"


def _voids_comment(row: Row) -> str:
    return (
        f"% {_latex(row.name)}: {row.void_tasks} void, which count as failed. InteractiveWorld's "
        f"figure leaves them out: {100 * (row.scored_pass_rate or 0):.1f}."
    )


def _replays_comment(row: Row) -> str:
    return f"% {_latex(row.name)}: {row.withheld_replays} played again, and counted once reviewed."


def _number(figures: Metrics, metric: Metric, *, with_interval: bool = False) -> str:
    if (figure := figures.figure(metric.name)) is None:
        return "--"
    mean, low, high = (metric.show(x or 0).replace("−", "$-$") for x in vars(figure).values())
    return f"{mean} [{low}, {high}]" if with_interval else mean


def _latex(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(printable.split()).translate(str.maketrans(_LATEX))


def to_csv(lines: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    return text.getvalue()


def as_text(cell: object) -> object:
    """A spreadsheet would run a name such as `=cmd|…` as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
