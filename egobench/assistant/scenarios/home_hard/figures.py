"""What there is to match, count and trace, and how fine each is at each level."""

from collections.abc import Sequence
from itertools import product
from math import ceil, isqrt

from egobench.assistant.scenarios.authoring import Draft
from taskpacks.schema.figure import BOUNDS, Figure, FigureForm

ByLevel = tuple[int, int, int, int, int]

# How many cuts, corners, leaves or tiles it has, and how far one of them is changed.
_DETAIL: dict[FigureForm, tuple[ByLevel, ByLevel]] = {
    "key": ((6, 22, 26, 30, 34), (2, 1, 1, 1, 1)),
    "ticket": ((7, 28, 35, 42, 48), (3, 1, 1, 1, 1)),
    "outline": ((11, 36, 45, 54, 62), (3, 1, 1, 1, 1)),
    "sprigs": ((7, 50, 72, 100, 130), (2, 2, 2, 2, 2)),
    "weave": ((4**2, 12**2, 15**2, 18**2, 21**2), (1, 1, 1, 1, 1)),
}
_CHANGES: ByLevel = (2, 1, 1, 1, 1)
_COUNTS: dict[FigureForm, ByLevel] = {
    "tablets": (18, 110, 150, 190, 235),
    "sticks": (13, 63, 83, 103, 112),
    "stack": (13, 76, 112, 126, 138),
}
_WINDING: ByLevel = (7, 13, 15, 17, 18)


def look_alikes(draft: Draft, form: FigureForm, count: int) -> list[Figure]:
    """Each departs from one unseen original in places of its own, so none is the odd one out."""
    dice, span = draft.dice, BOUNDS[form].largest + 1
    length, step = (draft.by_level(*it) for it in _DETAIL[form])
    original, seed = [dice.below(span) for _ in range(length)], dice.below(2**31)
    places = _quiet_tiles(original) if form == "weave" and draft.level else range(length)
    made: list[tuple[int, ...]] = []
    while len(made) < count:
        values = list(original)
        # More are changed only where there are more look-alikes than places.
        for place in dice.sample(places, draft.by_level(*_CHANGES) + (len(made) >= len(places))):
            near = [it for it in (values[place] - step, values[place] + step) if 0 <= it < span]
            values[place] = dice.pick(near)
        if not any(it in made for it in _poses(form, tuple(values))):
            made.append(tuple(values))
    return [turned(draft, Figure(form=form, values=it, seed=seed)) for it in dice.shuffled(made)]


def turned(draft: Draft, figure: Figure, form: FigureForm | None = None) -> Figure:
    """The same thing, lying another way round."""
    dice = draft.dice
    by = dice.between(90, 270, step=90) if figure.form == "weave" else dice.between(40, 320)
    return figure.model_copy(update={"form": form or figure.form, "turn": (figure.turn + by) % 360})


def usual_count(draft: Draft, form: FigureForm) -> int:
    """There is room for five more."""
    return draft.by_level(*_COUNTS[form]) + draft.dice.below(3)


def heap(draft: Draft, form: FigureForm, count: int) -> Figure:
    """So many in all: in as few stacks as will hold them."""
    piles = ceil(count / BOUNDS[form].largest)
    values = [(count + n) // piles for n in range(piles)]
    if piles > 1:
        moved = draft.dice.between(0, min(3, BOUNDS[form].largest - values[-1]))
        values[0], values[-1] = values[0] - moved, values[-1] + moved
    return Figure(
        form=form, values=tuple(draft.dice.shuffled(values)), seed=draft.dice.below(2**31)
    )


def tangle(draft: Draft, numbers: Sequence[int]) -> Figure:
    """Leads from A, B and so on to these numbers."""
    seed, winding = draft.dice.below(2**31), draft.by_level(*_WINDING)
    return Figure(form="leads", values=tuple(numbers), seed=seed, winding=winding)


def _poses(form: FigureForm, values: tuple[int, ...]) -> list[tuple[int, ...]]:
    """The values of each figure that would look the same, once turned."""
    if form == "outline":
        return [values[n:] + values[:n] for n in range(len(values))]
    poses, size = [values], isqrt(len(values))
    for _ in range(3 * (form == "weave")):
        columns = (poses[-1][column::size][::-1] for column in range(size))
        poses.append(tuple(1 - tile for column in columns for tile in column))
    return poses


def _quiet_tiles(tiles: Sequence[int]) -> list[int]:
    """Those whose turning makes or breaks no small circle, which would stand out at a glance."""
    size = isqrt(len(tiles))
    loud = set()
    for corner in (row * size + column for row, column in product(range(size - 1), repeat=2)):
        circle = {corner: 0, corner + 1: 1, corner + size: 1, corner + size + 1: 0}
        astray = [place for place, value in circle.items() if tiles[place] != value]
        if len(astray) <= 1:
            loud |= set(astray or circle)
    return [place for place in range(len(tiles)) if place not in loud]
