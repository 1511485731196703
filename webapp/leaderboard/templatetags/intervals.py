"""Intervals, drawn and spelled out."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from webapp.leaderboard.rows import Metrics

register = template.Library()


@register.simple_tag
def interval(value: float, low: float, high: float) -> SafeString:
    return format_html(
        '<svg class="interval" aria-hidden="true"><line x2="100%" y1="4" y2="4"/>'
        '<line x1="{}" x2="{}" y1="4" y2="4"/><circle cx="{}" cy="4" r="3"/></svg>',
        *(f"{share:.1%}" for share in (low, high, value)),
    )


@register.filter
def spelled_out(figures: Metrics) -> str:
    return (
        f"Passed {figures.passed} of {figures.tasks} "
        f"({figures.pass_low:.0%} to {figures.pass_high:.0%}). "
        f"Completion {figures.completion:.1%} "
        f"({figures.completion_low:.0%} to {figures.completion_high:.0%})."
    )
