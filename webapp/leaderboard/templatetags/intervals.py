"""A row's figures, drawn and spelled out."""

import math

from django import template
from django.template.defaultfilters import pluralize
from django.utils.html import format_html
from django.utils.safestring import SafeString

from egobench.metrics import Figure, Metric
from egobench.tracks import Track
from webapp.core.templatetags.figures import span_as
from webapp.leaderboard.rows import Metrics, Row
from webapp.runs.models import Run

register = template.Library()


@register.simple_tag
def interval(figure: Figure | None, metric: Metric) -> SafeString:
    if figure is None or figure.low is None or figure.high is None:
        return SafeString()
    return format_html(
        '<svg class="interval" aria-hidden="true"><line x2="100%" y1="4" y2="4"/>'
        '<line x1="{}" x2="{}" y1="4" y2="4"/><circle cx="{}" cy="4" r="3"/></svg>',
        *(f"{metric.merit(x):.1%}" for x in (figure.low, figure.high, figure.estimate)),
    )


@register.filter
def spelled_out(figures: Metrics, track: Track) -> str:
    parts = [f"Passed {figures.passed} of {figures.tasks}."]
    for metric in (track.headline, track.second):
        if figure := figures.figure(metric.name):
            parts.append(
                f"{metric.title} {metric.show(figure.estimate)}% ({span_as(figure, metric)})."
            )
    return " ".join(parts)


@register.filter
def counts(row: Row, track: Track) -> list[str]:
    """What stands beside a score and helps to explain it."""
    found = [
        _counted(row.void_tasks or None, "void task"),
        f"{row.withheld_replays:,} played again, and counted once reviewed"
        if row.withheld_replays
        else "",
        _counted(row.questions, "question"),
    ]
    if row.source == Run.Source.HOSTED and not row.is_baseline:
        found += [
            _counted(row.void_attempts, "void attempt"),
            "" if track.provider else f"{row.truncated_replies:,} truncated",
            "" if row.empty_replies is None else f"{row.empty_replies:,} empty",
            _counted(row.tokens or None, "token"),
            f"{row.mean_latency_s:.1f} s a call" if row.mean_latency_s else "",
        ]
    return list(filter(None, found))


def _counted(count: int | None, noun: str) -> str:
    return "" if count is None else f"{count:,} {noun}{pluralize(count)}"


@register.filter
def p_value(value: float) -> str:
    """Rounded down, so that a coloured difference never reads 0.050."""
    return "< 0.001" if value < 0.001 else f"= {math.floor(round(value * 1000, 6)) / 1000:.3f}"
