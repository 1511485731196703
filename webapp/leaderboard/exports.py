"""A ranking as CSV, as a LaTeX table and as a citation."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from django.conf import settings

from webapp.accounts.access import Viewer
from webapp.leaderboard.models import Snapshot
from webapp.leaderboard.rows import Metrics, Row
from webapp.runs.models import Episode, Run
from webapp.runs.scores import Measure, mark_of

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


def ranking_csv(snapshot: Snapshot, rows: Sequence[Row]) -> Iterator[str]:
    facts = [name for name in Row.model_fields if name not in ("overall", "categories")]
    figures = list(Metrics.model_fields)
    prefixes = ["", *(f"{category.lower()}_" for category in snapshot.categories)]
    yield _csv_line([*facts, *(prefix + name for prefix in prefixes for name in figures)])
    for row in rows:
        numbers = (getattr(of, name) for of in (row.overall, *row.categories) for name in figures)
        yield _csv_line([*(getattr(row, name) for name in facts), *numbers])


def episodes_csv(episodes: Iterable[Episode], viewer: Viewer) -> Iterator[str]:
    scores = [f"{measure}_{part}" for measure in Measure for part in ("pass", "completion")]
    yield _csv_line(["run", "name", "task", "category", "state", *scores, "actions", "url"])
    for episode in episodes:
        run, task = episode.run, episode.task
        cells: list[object] = [run.pk, run.name, task.name, task.category, episode.state]
        for measure in Measure:
            mark = mark_of(episode, measure, viewer)
            cells += [int(mark.passed), mark.completion] if mark else ["", ""]
        yield _csv_line([*cells, episode.actions, settings.PUBLIC_URL + episode.get_absolute_url()])


def latex_table(snapshot: Snapshot, measure: Measure, rows: Sequence[Row]) -> str:
    header = ["Model", "Rank", r"Pass [95\% CI]", "Completion", *map(_latex, snapshot.categories)]
    body = [
        [
            _latex(row.name)
            + (" (baseline)" if row.is_baseline else "")
            + ("" if row.source == Run.Source.HOSTED else f" ({row.source})"),
            "--".join(str(rank) for rank in sorted({row.best_rank, row.worst_rank})),
            _interval(row.overall),
            f"{row.overall.completion * 100:.1f}",
            *(f"{figures.pass_rate * 100:.1f}" for figures in row.categories),
        ]
        for row in rows
    ]
    lines = [
        f"% {measure.label} score in percent, from {snapshot_url(snapshot)}. Needs booktabs.",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(cells) + r" \\" for cells in body),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def citation(snapshot: Snapshot) -> str:
    return (
        f"@misc{{egoboard-{snapshot.board.slug}-{snapshot.pk},\n"
        f"  title = {{{{Egoboard}}: {_latex(snapshot.board.title)} leaderboard}},\n"
        f"  howpublished = {{\\url{{{snapshot_url(snapshot)}}}}},\n"
        f"  note = {{Snapshot of {snapshot.taken_at:%Y-%m-%d}}},\n"
        f"  year = {{{snapshot.taken_at.year}}}\n"
        "}"
    )


def snapshot_url(snapshot: Snapshot) -> str:
    return settings.PUBLIC_URL + snapshot.get_absolute_url()


def _interval(figures: Metrics) -> str:
    rate, low, high = (100 * x for x in (figures.pass_rate, figures.pass_low, figures.pass_high))
    return f"{rate:.1f} [{low:.1f}, {high:.1f}]"


def _latex(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(printable.split()).translate(str.maketrans(_LATEX))


def _csv_line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_as_text, cells))
    return line.getvalue()


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name such as `=cmd|…` as a formula."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+\-@]", cell) else cell
