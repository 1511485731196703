"""Student's t distribution for whole degrees of freedom, which NumPy lacks."""

import math
from functools import cache


def two_sided_tail(t: float, degrees: int) -> float:
    """P(|T| > |t|), by the finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4."""
    angle = math.atan2(abs(t), math.sqrt(degrees))
    cosine, odd = math.cos(angle), degrees % 2
    series, term = 0.0, cosine**odd
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    inside = math.sin(angle) * series
    return max(0.0, 1 - ((angle + inside) * 2 / math.pi if odd else inside))


@cache
def critical_value(tail: float, degrees: int) -> float:
    """The t whose two-sided tail this is."""
    low, high = 0.0, math.pi / 2
    for _ in range(60):
        angle = (low + high) / 2
        t = math.sqrt(degrees) * math.tan(angle)
        low, high = (angle, high) if two_sided_tail(t, degrees) > tail else (low, angle)
    return t
