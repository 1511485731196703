"""Numbers as people read them."""

from django import template

register = template.Library()


@register.filter
def percent(share: float | str | None) -> str:
    return f"{share * 100:.1f}" if isinstance(share, int | float) else "–"


@register.filter
def signed_percent(share: float) -> str:
    return f"{share * 100:+.1f}".replace("-", "−")


@register.filter
def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes}:{rest:02}"


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
