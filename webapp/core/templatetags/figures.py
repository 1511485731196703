"""Numbers as people read them."""

from typing import Any

from django import template

from egobench.metrics import Figure, Metric

register = template.Library()


@register.filter
def percent(share: float | str | None) -> str:
    return f"{share * 100:.1f}" if isinstance(share, int | float) else "–"


@register.filter
def signed_percent(share: float) -> str:
    return f"{share * 100:+.1f}".replace("-", "−")


@register.filter
def figure_for(figures: Any, metric: Metric) -> Figure | None:
    """Of a tally, or of a ranked row's figures."""
    return figures.figure(metric.name) if figures else None


@register.filter
def as_metric(value: float | str | None, metric: Metric) -> str:
    return metric.show(value) if isinstance(value, int | float) else "–"


@register.filter
def span_as(figure: Figure | None, metric: Metric) -> str:
    if figure is None or figure.low is None or figure.high is None:
        return ""
    return (" to " if metric.low < 0 else "–").join(map(metric.show, (figure.low, figure.high)))


@register.filter
def heading(metric: Metric) -> str:
    return f"{metric.title}, %" if metric.is_share else metric.title


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
