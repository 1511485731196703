"""Makes out a place in a row, from words such as "second", "far right" and "1 to 3"."""

import re
from collections.abc import Collection, Mapping

from egobench.assistant.humans.literal.lexicon import NUMBERS, ORDINALS
from egobench.assistant.humans.literal.tokens import Speech

LONGEST_ROW = 30
THROUGH = ("to", "through", "-", "—")
_DIRECTING = {"from", "to", "starting", "start", "counting", "count"}
_BEFORE_A_COUNT = {"the", "of", "its", "those", "these", "all", "are", "has"}
_APPOSING = {"and", ",", "or", "(", "—", "."}
_AT_THE_END = {"far", "extreme", "very", "furthest", "farthest", "most", "hand", "end", "edge"}


def number(word: str) -> int:
    return NUMBERS.get(word, 0) or (int(word) if re.fullmatch("[0-9]{1,2}", word) else 0)


def ordinal(word: str) -> int:
    is_figures = re.fullmatch("[0-9]{1,2}(st|nd|rd|th)", word)
    return int(word[:-2]) if is_figures else ORDINALS.get(word, 0)


def counted_off(
    numbers: Mapping[int, int], sides: Mapping[int, str], names: Collection[int], speech: Speech
) -> dict[int, int]:
    """The numbers that stand for ordinals, as in "2 of 4" and "three boxes from the left"."""
    # Of "one, two, three", the last.
    numbers = {
        at: it
        for at, it in numbers.items()
        if numbers.get(at + 2) != it + 1 or speech[at + 1] != ","
    }
    if lesser := {at: it for at, it in numbers.items() if it < max(numbers.values())}:
        # "Two of the four jars" is how many, and "jar two of four" which.
        first = min(names, default=0)
        return {at: it for at, it in lesser.items() if first < at or speech[at + 1] != "of"}
    starts = [at for at in sides if {"from", "along"} & {*speech.before(at)[:3]}]

    def is_a_rank(at: int) -> bool:
        is_counted = starts and (at + 1 not in names or "count" in speech.before(at)[:3])
        return speech[at - 1] not in _BEFORE_A_COUNT and (is_counted or at + 2 in numbers)

    return {at: it for at, it in numbers.items() if is_a_rank(at) and speech[at + 1] != "in"}


def one_rank(
    ordinals: Mapping[int, int], sides: Mapping[int, str], count: int, speech: Speech
) -> int:
    """Ordinals and sides are given by where they stand among the words. The last is -1."""
    is_directed = any(_DIRECTING.intersection(speech.before(at)[:3]) for at in sides)
    if count in ordinals.values() and (-1 in ordinals.values() or not is_directed):
        return -1
    ends = [side for at, side in sides.items() if _is_an_end(at, speech)]
    is_inside = any(
        1 < it < (count or LONGEST_ROW * (ends == ["left"])) for it in ordinals.values()
    )
    if not ordinals or (ends and len(ends) == len(sides) and not is_inside):
        # "The third, on the far right" is not counted from the right.
        rank = 1 + any(speech.before(at)[1:4] == ["from", "in", "one"] for at in sides)
        return rank if next(iter(ends or sides.values())) == "left" else -rank
    (at, rank), *others = sorted(ordinals.items())
    if rank > 0 and (lasts := [place for place, it in others if it == -1 and place - at < 5]):
        # The third from last, or the third and last.
        between = {*speech.before(lasts[0])[: lasts[0] - at]}
        return -1 if between & _APPOSING and not between & _DIRECTING else -rank
    if rank == -1 and (speech[at - 2] == "next" or "before" in speech.before(at)[:2]):
        return -2
    if rank == -1 and [*sides.values()] == ["left"] and "on" in speech.before(min(sides))[:3]:
        return 1
    # "The first two are out, so the third from the left" is the third.
    counted = [it for it in sorted(ordinals) if any(0 < side - it < 5 for side in sides)]
    at = next((it for it in (*counted, *ordinals) if ordinals[it] > 0), at)
    rank = ordinals[at]
    return -abs(rank) if _counted_from(at, sides, speech) == "right" else rank


def several_ranks(
    ordinals: Mapping[int, int], sides: Mapping[int, str], count: int, speech: Speech
) -> tuple[int, ...]:
    """Empty if the words mean all of a row."""
    places = sorted(ordinals)
    ranks = [ordinals[at] for at in places]
    if not ranks:
        ends = [1 if side == "left" else -1 for at, side in sides.items() if _is_an_end(at, speech)]
        return tuple(end * (n + 1) for end in ends[:1] for n in range(count))
    if not ranks[1:] and number(speech[places[0] + 1]):
        ranks = [ranks[0] * (n + 1) for n in range(count)]
    elif ranks[1:] and speech[places[1] - 1] in THROUGH and 0 < ranks[0] < ranks[1] <= LONGEST_ROW:
        ranks[:2] = range(ranks[0], ranks[1] + 1)
    flips = _counted_from(places[0], sides, speech) == "right"
    return tuple(-abs(it) if flips else it for it in ranks)


def _is_an_end(at: int, speech: Speech) -> bool:
    before = speech.before(at)[:4]
    is_far = speech[at].endswith("most") or _AT_THE_END & {*before[:3], speech[at + 1]}
    is_counted = {"from", "starting", "start", "counting", "count"} & {*before} or ordinal(
        before[0]
    )
    return bool(is_far and not is_counted)


def _counted_from(at: int, sides: Mapping[int, str], speech: Speech) -> str:
    """ "Left to right" is from the left, and so is "on the right, second from the left"."""
    ways = {place: side for place, side in sides.items() if not _is_an_end(place, speech)}
    said = (
        side for place, side in ways.items() if place > at and "from" in speech.before(place)[:3]
    )
    # "Go along to the right, and take the sixth" is from the left.
    rest = (it for place, it in (ways or sides).items() if place > at or speech[place - 2] != "to")
    return next(said, next(rest, ""))
