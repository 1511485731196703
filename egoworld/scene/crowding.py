"""Furniture as it is lived with: uneven rows, things behind things, and clutter around them."""

import math
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from random import Random

import numpy as np
from numpy.typing import NDArray

from egoworld.catalogue import Category, lookup
from egoworld.geometry import Box, Vec, clamp, crossings
from egoworld.placing import Spot, local_box, posed_size
from egoworld.scene.entity import Entity, Region
from egoworld.scene.furnish import Props, noun
from egoworld.state import Placement, Relation

_GAP = 0.008
_TURN = math.radians(28)
_LEAST_APART = 0.045
"""Between the middles of neighbours in the order, so that the order is plain from the front."""
_MOST_FILLERS = 40
_MOST_HIDDEN = 0.4
"""How much of a named thing clutter may hide."""
_SPARE_ROOM: Vec = (0.17, 0.14, 0.2)
_FAMILIES = (
    {
        "bottle",
        "wine_bottle",
        "spray_bottle",
        "pump_bottle",
        "squeeze_bottle",
        "pill_bottle",
        "jug",
    },
    {"box", "carton", "parcel", "gift", "crate", "case"},
    {"can", "aerosol"},
    {"jar", "shaker", "tub"},
    {"mug", "cup", "tumbler", "glass"},
    {"book", "notebook"},
)
_GRID = np.array([(x, 0.3, z) for x in (0.2, 0.5, 0.8) for z in (0.2, 0.55, 0.9)])


@dataclass(frozen=True)
class Slot:
    """A thing in a row, with whatever stands hidden behind it."""

    things: tuple[Entity, ...]
    spot: Spot


def uneven_row(
    slots: Sequence[Slot], holder: str, relation: Relation, regions: Sequence[Region], rng: Random
) -> dict[str, Placement]:
    """Near their spots and strictly in their order, on as few shelves as will do.

    Empty if they cannot be fitted so.
    """
    slots = sorted(slots, key=lambda slot: slot.spot[0])
    for count in range(1, len(regions) + 1):
        placed: dict[str, Placement] = {}
        for index, region in enumerate(regions[:count]):
            share = slots[index::count]
            tries = (
                _row(share, Placement(relation, holder, region=region), rng, looseness, rows)
                for looseness, rows in ((1.0, 1), (0.4, 1), (0.5, 2), (0.0, 2), (0.0, 3))
            )
            placed |= next(filter(None, tries), {})
        if len(placed) == sum(len(slot.things) for slot in slots):
            return placed
    return {}


def _row(
    slots: Sequence[Slot], place: Placement, rng: Random, looseness: float, rows: int
) -> dict[str, Placement]:
    assert place.region is not None
    area = place.region.box
    yaws, boxes = [], []
    for index, slot in enumerate(slots):
        yaw = rng.uniform(-_TURN, _TURN) * looseness * (len(slot.things) == 1)
        yaw *= min(1.0, 0.16 / max(slot.things[0].size[:2]))
        sizes = [posed_size(thing.size, "level", yaw) for thing in slot.things]
        width, height = (max(size[axis] for size in sizes) for axis in (0, 2))
        depth = sum(size[1] for size in sizes) + _GAP * (len(sizes) - 1)
        if width > area.size[0] or depth > area.size[1] or height > area.size[2]:
            return {}
        across, back = slot.spot
        x = area.centre[0] + clamp(across, -1, 1) * (area.size[0] - width) / 2
        y = clamp(back, 0, 1) * (area.size[1] - depth) + rng.uniform(-0.07, 0.07) * looseness
        if rows > 1:
            y = index % rows * min(area.size[1] / rows, 0.17)
        y = area.y0 + depth / 2 + clamp(y, 0, area.size[1] - depth)
        yaws.append(yaw)
        x += rng.uniform(-0.05, 0.05) * looseness
        boxes.append(Box.standing((width, depth, height), x, y, area.z0))
    xs = _in_order(boxes, area)
    placed = {}
    for slot, yaw, box, x in zip(slots, yaws, boxes, xs, strict=False):
        front = box.y0
        for thing in slot.things:
            depth = posed_size(thing.size, "level", yaw)[1]
            placed[thing.key] = replace(place, position=(x, front + depth / 2, area.z0), yaw=yaw)
            front += depth + _GAP
    return placed


def _in_order(boxes: Sequence[Box], area: Box) -> list[float]:
    """Each box's x, once pushed clear of the others and into the area. Empty if they overflow."""

    def apart(first: Box, second: Box) -> float:
        abreast = first.y0 < second.y1 + _GAP and second.y0 < first.y1 + _GAP
        clear = (first.size[0] + second.size[0]) / 2
        # What stands further back seems nearer the middle, which must not change the order.
        ordered = max(_LEAST_APART, clear * 0.55) + 0.15 * abs(first.centre[1] - second.centre[1])
        return max(ordered, clear + _GAP) if abreast else ordered

    xs: list[float] = []
    for box in boxes:
        clear = (x + apart(other, box) for other, x in zip(boxes, xs, strict=False))
        xs.append(max(box.centre[0], area.x0 + box.size[0] / 2, *clear))
    for index, box in reversed(list(enumerate(boxes))):
        later = zip(boxes[index + 1 :], xs[index + 1 :], strict=True)
        xs[index] = min(
            xs[index], area.x1 - box.size[0] / 2, *(x - apart(box, o) for o, x in later)
        )
        if xs[index] < area.x0 + box.size[0] / 2 - 1e-9:
            return []
    return xs


@cache
def clutter_places() -> list[dict[str, str]]:
    text = files("egoworld.catalogue").joinpath("clutter.toml").read_text(encoding="utf-8")
    return list(tomllib.loads(text)["places"])


def usual_clutter(piece: Entity, room_type: str, named: Iterable[Entity]) -> list[Category]:
    """What such a piece would hold, less all that could be taken for one of the task's things."""
    place = next(
        place
        for place in clutter_places()
        if piece.shape in place.get("shapes", "").split()
        or room_type in place.get("rooms", "").split()
        or len(place) == 1
    )
    shapes, words = set[str](), set[str]()
    for entity in (entity for entity in named if entity.portable):
        shapes.update([entity.shape], *(kin for kin in _FAMILIES if entity.shape in kin))
        said = [entity.category.product or "", *(mark.content.title for mark in entity.marks)]
        words.update([noun(entity.category)], " ".join(said).lower().split())
    return [
        kind
        for kind in map(lookup, place["things"].split())
        if kind.shape not in shapes and not words & {noun(kind), *(kind.product or "").split()}
    ]


def _height(kind: Category) -> float:
    return kind.size[2]


class Clutterer:
    """Fills one piece with things that no command can name."""

    def __init__(
        self, piece: Entity, standing: Sequence[tuple[Entity, Placement]], rng: Random, props: Props
    ) -> None:
        self._piece, self._rng, self._props = piece, rng, props
        self._taken = [local_box(entity, place) for entity, place in standing]
        # Points on each named thing, and which of them clutter hides from someone at the front.
        self._points = np.array([box[:3] + _GRID * box.size for box in self._taken]).reshape(-1, 3)
        self._hidden = np.zeros(len(self._points), dtype=bool)
        self._used: Counter[str] = Counter()
        self.added: list[tuple[Entity, Placement]] = []

    def fill(self, kinds: Sequence[Category], density: float, expected: Sequence[Vec]) -> None:
        """`expected` are the sizes of what the task will put here, for which room is left."""
        regions = list({region.box: region for region in reversed(self._piece.regions)}.values())
        regions = [region for region in reversed(regions) if region.kind != "well"]
        if self._piece.fittings.top in regions and self._piece.fittings.top.kind == "shelf":
            level = self._piece.fittings.top.box.z0
            regions = [regions[0], *(region for region in regions[1:] if region.box.z0 != level)]
        for inside in {region.encloses for region in regions}:
            self._reserve([r for r in regions if r.encloses == inside], [*expected, _SPARE_ROOM])
        for region in regions if kinds else ():
            self._fill(region, kinds, density, round(_MOST_FILLERS * density / len(regions) ** 0.5))

    def _reserve(self, regions: Sequence[Region], sizes: Sequence[Vec]) -> None:
        """As near the front as can be, so that what is put there later is in sight."""
        for width, depth, height in sorted(sizes, key=lambda size: -size[0] * size[1]):
            size = (width + 0.02, depth + 0.02, height)
            for region in regions:
                area = region.box
                xs = np.arange(area.x0 + size[0] / 2, area.x1 - size[0] / 2, 0.02).tolist()
                ys = np.arange(area.y0 + size[1] / 2, area.y1 - size[1] / 2, 0.04).tolist()
                xs.sort(key=abs)
                boxes = (Box.standing(size, x, y, area.z0) for y in ys for x in xs)
                if free := next(filter(self._is_free, boxes), None):
                    self._taken.append(free._replace(y0=area.y0))
                    break

    def _is_free(self, box: Box) -> bool:
        return not any(map(box.overlaps, self._taken))

    def _fill(self, region: Region, kinds: Sequence[Category], density: float, most: int) -> None:
        area, rng = region.box, self._rng
        headroom = min(area.size[2] - 0.01, 0.34)
        kinds = [k for k in kinds if k.size[2] < headroom and k.size[1] < area.size[1]]
        # Tall things stand at the back, and each row is filled from the left with uneven gaps.
        rows = max(1, min(4, int(area.size[1] / 0.13)))
        found: list[tuple[Category, Placement]] = []
        for row in range(rows) if kinds else ():
            x = area.x0
            while x < area.x1:
                choices = rng.choices(
                    kinds, [0.15 ** min(self._used[kind.key], 20) for kind in kinds], k=2
                )
                kind = (max if row == 0 else rng.choice((min, max)))(choices, key=_height)
                x += rng.uniform(0.004, 0.02) + rng.expovariate(density / (1.03 - density) / 0.06)
                for _ in range(rng.randint(2, 4) if self._piece.shape == "store_shelf" else 1):
                    yaw = rng.gauss(0, 0.3) * min(1.0, 0.12 / max(kind.size[:2]))
                    size = posed_size(kind.size, "level", yaw)
                    back = 1 - (row + rng.uniform(0, 0.5)) / (rows - 0.5)
                    y = area.y0 + size[1] / 2 + back * (area.size[1] - size[1])
                    box = Box.standing(size, x + size[0] / 2, y, area.z0)
                    if area.holds(box) and self._is_free(box) and self._admit(box, region):
                        relation: Relation = "in" if region.encloses else "on"
                        position = (*box.centre[:2], area.z0)
                        found.append(
                            (kind, Placement(relation, self._piece.key, position, yaw, region))
                        )
                        x, self._used[kind.key] = box.x1 + 0.003, self._used[kind.key] + 1
        for kind, place in rng.sample(found, min(most, len(found))):
            self.added.append((self._props.filler(kind), place))

    def _admit(self, box: Box, region: Region) -> bool:
        """Take the place, unless that would hide too much of a named thing."""
        if len(self._points):
            hidden = self._hidden | self._shadow(box, region)
            if hidden.reshape(-1, len(_GRID)).mean(axis=1).max() > _MOST_HIDDEN:
                return False
            self._hidden = hidden
        self._taken.append(box)
        return True

    def _shadow(self, box: Box, region: Region) -> NDArray[np.bool_]:
        height = 1.6 - self._piece.category.elevation
        eye = (0.0, -self._piece.size[1] / 2 - 0.85, min(height, region.box.z1 + 0.12))
        return crossings(eye, self._points, np.array([box[:3]]), np.array([box[3:]]))[:, 0]
