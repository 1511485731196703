"""How many images fit a request, and which stay."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from math import ceil
from typing import TypeVar

T = TypeVar("T")

IMAGE_LIMIT = 32


class Worth(IntEnum):
    """How much a frame tells once its moment has passed."""

    MOVEMENT = 0
    CONTACT = 1
    """Such as the frame in which the hand touches a thing."""
    OUTCOME = 2
    """The last frame of an action."""
    LOOK = 3


_KEPT_SHARES = {Worth.LOOK: 5 / 8, Worth.OUTCOME: 3 / 8}
"""After a deep cut, older frames of each worth fill the cap up to this share."""


def evenly(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, evenly spaced and ending on the last."""
    count = min(count, len(items))
    return [items[ceil((i + 1) * len(items) / count) - 1] for i in range(count)]


def cut_history(
    turns: Sequence[Sequence[T]], cap: int, worth: Callable[[T], Worth]
) -> list[list[T]]:
    """What stays of each turn's frames, given those that have stayed so far.

    Nothing goes until the cap is passed, and then a whole block does. So a request usually starts
    with the one before it, which endpoints can cache. The block is all the movement, if that
    makes room, as what earlier cuts left then stays put. The newest frames have first call.
    """
    kept = [list(frames) for frames in turns]
    if sum(map(len, kept)) <= cap:
        return kept
    *older, newest = kept
    settled = [[frame for frame in frames if worth(frame) in _KEPT_SHARES] for frames in older]
    if sum(map(len, settled)) + len(newest) <= cap:
        return [*settled, newest]
    newest = most_telling(newest, cap, worth)
    room = cap - len(newest)
    past = [frame for frames in older for frame in frames]
    staying: list[T] = []
    for grade, share in _KEPT_SHARES.items():
        places = max(0, min(room, ceil(cap * share)) - len(staying))
        staying += [frame for frame in reversed(past) if worth(frame) is grade][:places]
    return [[frame for frame in frames if frame in staying] for frames in older] + [newest]


def most_telling(frames: list[T], count: int, worth: Callable[[T], Worth]) -> list[T]:
    """The last frame shows how things stand, so it is the last to go."""
    chosen = frames[-1:][:count]
    for grade in sorted(Worth, reverse=True):
        chosen += evenly([it for it in frames[:-1] if worth(it) is grade], count - len(chosen))
    return [frame for frame in frames if frame in chosen]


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
