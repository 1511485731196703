"""Telling look-alikes apart by where they stand and how big they are."""

import math
import re
from collections.abc import Callable, Mapping, Sequence

from egoworld import Thing

AHEAD_DEGREES = 50
SIDEWAYS_DEGREES = 4
NEIGHBOUR_M = 1.0
CLEARLY = 0.03
"""Metres, or a share of size, below which two things are level and the word settles nothing."""

BODY_MARKS = ("myleft", "myright", "ahead", "behind")


def parent(thing: Thing) -> str | None:
    return thing.inside or thing.on


def holders(thing: Thing, things: Mapping[str, Thing]) -> list[str]:
    """What it rests on or in, and what that rests on, outwards."""
    chain: list[str] = []
    while (key := parent(thing)) and key in things and key not in chain:
        chain.append(key)
        thing = things[key]
    return chain


def gap(thing: Thing, other: Thing) -> float:
    return math.dist(thing.position[:2], other.position[:2])


def is_beside(thing: Thing, other: Thing) -> bool:
    reach = NEIGHBOUR_M + (max(other.size[:2]) + max(thing.size[:2])) / 2
    return thing.key != other.key and thing.room == other.room and gap(thing, other) <= reach


def left_to_right(pool: Sequence[Thing]) -> list[Thing]:
    """As one faces their support or, failing a common one, as one faces the group."""
    if len({parent(it) for it in pool}) == 1 and all(it.across is not None for it in pool):
        return sorted(pool, key=lambda it: it.across or 0.0)
    angles = [math.radians(it.bearing) for it in pool]
    middle = math.degrees(math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles))))
    return sorted(pool, key=lambda it: (it.bearing - middle + 180) % 360)


def lies_towards(mark: str, thing: Thing) -> bool:
    return {
        "myleft": thing.bearing < -SIDEWAYS_DEGREES,
        "myright": thing.bearing > SIDEWAYS_DEGREES,
        "ahead": abs(thing.bearing) < AHEAD_DEGREES,
        "behind": abs(thing.bearing) > 90,
    }[mark]


def least(pool: Sequence[Thing], measure: Callable[[Thing], float]) -> list[Thing]:
    lowest = min(map(measure, pool), default=0.0)
    return [thing for thing in pool if measure(thing) <= lowest + CLEARLY]


def by_mark(mark: str, pool: Sequence[Thing], row: Sequence[Thing]) -> list[Thing]:
    """`row` is all that is being counted: "the red jar, second from the left" counts every jar."""
    if counted := re.fullmatch(r"(left|right|nth)(\d)?", mark):
        return _counted(counted[1], int(counted[2] or 1), pool, row if counted[2] else pool)
    if mark == "middle":
        for line in (left_to_right(row), left_to_right(pool)):
            if len(line) % 2 and line[len(line) // 2] in pool:
                return [line[len(line) // 2]]
        return left_to_right(pool)[1:-1] or list(pool)
    if mark in BODY_MARKS:
        return _from_the_body(mark, pool)
    measures: dict[str, Callable[[Thing], float]] = {
        "nearest": lambda it: it.distance,
        "farthest": lambda it: -it.distance,
        "small": lambda it: math.log(math.prod(it.size)),
        "big": lambda it: -math.log(math.prod(it.size)),
        "high": lambda it: -it.position[2],
        "low": lambda it: it.position[2],
        "floor": lambda it: not it.on_floor,
        "held": lambda it: not it.held,
    }
    return least(pool, measures[mark]) if mark in measures else list(pool)


def _counted(side: str, nth: int, pool: Sequence[Thing], row: Sequence[Thing]) -> list[Thing]:
    for things in (row, pool):
        line = left_to_right(things)[:: -1 if side == "right" else 1]
        # 0 stands for "the last".
        if nth <= len(line) and line[nth - 1] in pool:
            return [line[nth - 1]]
    return []


def _from_the_body(mark: str, pool: Sequence[Thing]) -> list[Thing]:
    there = [thing for thing in pool if lies_towards(mark, thing)]
    if mark == "ahead":
        return least(there, lambda it: abs(it.bearing) / 100)
    if mark != "behind" and len(pool) <= 3 and len({parent(it) for it in pool} - {None}) == 1:
        return by_mark(mark.removeprefix("my"), pool, pool)
    return there


def by_neighbours(link: str, pool: Sequence[Thing], anchors: Sequence[Thing]) -> list[Thing]:
    pool = [thing for thing in pool if thing not in anchors] or list(pool)

    def nearness(thing: Thing) -> float:
        return min(gap(thing, anchor) for anchor in anchors)

    if link == "far_from":
        return least(pool, lambda it: -nearness(it))
    if link in ("left_of", "right_of"):
        if resting := [it for it in pool if parent(it) in [anchor.key for anchor in anchors]]:
            return by_mark(link.removesuffix("_of"), resting, resting)
        first = 0 if link == "left_of" else 1
        pool = [it for it in pool if any(left_to_right([it, a])[first] is it for a in anchors)]
    if link == "between":
        return least(pool, lambda it: max(gap(it, anchor) for anchor in anchors))
    return least([it for it in pool if any(is_beside(it, anchor) for anchor in anchors)], nearness)
