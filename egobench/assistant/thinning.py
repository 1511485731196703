"""How many images fit a request, and which stay."""

from collections.abc import Sequence
from itertools import islice
from math import ceil
from typing import TypeVar

T = TypeVar("T")

IMAGE_LIMIT = 32
WHOLE_TURNS = 2


def evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced and ending on the last."""
    count = min(count, len(items))
    return [items[ceil((i + 1) * len(items) / count) - 1] for i in range(count)]


def thin_history(turns: Sequence[Sequence[T]], cap: int) -> list[list[T]]:
    """Each turn's images under the cap: the latest turns stay whole and older ones are thinned.

    Where even the latest turns are too many, the newest has first call on the cap.
    """
    bearing = (number for number in reversed(range(len(turns))) if turns[number])
    latest = list(islice(bearing, WHOLE_TURNS))
    kept: list[list[T]] = [[] for _ in turns]
    for number in latest:
        kept[number] = evenly(turns[number], cap)
        cap -= len(kept[number])
    older = [(n, image) for n, images in enumerate(turns) if n not in latest for image in images]
    for number, image in evenly(older, cap):
        kept[number].append(image)
    return kept


def share_budget(lengths: Sequence[int], budget: int, whole: int) -> list[int]:
    """Frames for each action: the last `whole` keep theirs, and the others share the rest."""
    if sum(lengths) <= budget:
        return list(lengths)
    split = max(0, len(lengths) - whole)
    earlier, recent = lengths[:split], list(lengths[split:])
    if not earlier:
        return recent
    share, spare = divmod(max(0, budget - sum(recent)), len(earlier))
    favoured = set(evenly(range(len(earlier)), spare))
    return [min(n, share + (i in favoured)) for i, n in enumerate(earlier)] + recent
