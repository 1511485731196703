"""Furnishing a room: first what the task names, then scenery that makes it look lived in."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from egoworld.catalogue import Category, lookup
from egoworld.scene.cast import natural_colour, scenery
from egoworld.scene.entity import Entity
from egoworld.scene.floorplan import SIDES, Side
from egoworld.scene.siting import RoomSiting, Site

_GAP = 0.3
_CORNER_PIECES = ("plant", "lamp", "coat_rack", "bin")
_SEATS_FOR = {"table": "straight_chair", "desk": "swivel_chair", "bed": "nightstand"}


def noun(category: Category) -> str:
    """The word by which one thing could be mistaken for another."""
    return category.name.split(" of ")[0].split()[-1]


@dataclass
class Props:
    """Makes scenery. Its keys hold a space, so that none can be a pack's."""

    counts: Counter[str] = field(default_factory=Counter)

    def make(self, category: Category) -> Entity:
        self.counts[category.key] += 1
        return scenery(f"{category.key} {self.counts[category.key]}", category)

    def filler(self, category: Category) -> Entity:
        return replace(self.make(category), filler=True, rgb=natural_colour(category, category.rgb))


class Furnisher:
    def __init__(
        self, siting: RoomSiting, pieces: Sequence[Entity], nouns: set[str], props: Props
    ) -> None:
        """`nouns` are those of the task's things in this room, which scenery must not share."""
        self._siting, self._rng, self._pieces = siting, siting.rng, pieces
        self._nouns, self._props = nouns, props
        self._back_wall = max(SIDES, key=self._wall_merit)
        self.on_top: list[tuple[Entity, str]] = []
        """Scenery that belongs on another piece, with that piece's key."""

    def _wall_merit(self, side: Side) -> float:
        siting = self._siting
        outside = siting.plan.is_outside_wall(siting.room, side)
        # A kitchen's run goes on round the next corner, so that wall counts too.
        onward = SIDES[(SIDES.index(side) + 1) % len(SIDES)]
        return 2 * outside + siting.plan.is_outside_wall(siting.room, onward) + self._rng.random()

    def furnish(self, scenery_share: float) -> bool:
        """Whether all the task's pieces found a place that can be reached."""
        wanted = self._siting.room.type.furniture
        groups = [[lookup(key) for key in group.split("+")] for group in wanted]
        groups = [group for group in groups if self._allowed(group[0])]
        groups = groups[: math.ceil(len(groups) * scenery_share)]
        fitted = [self._props.make(group[0]) for group in groups if group[0].siting == "fitted"]
        if not (self._site_fitted(fitted) and self._site_named()):
            return False
        for piece in self._pieces:
            if piece.shape in _SEATS_FOR and piece.size[2] > 0.5 and scenery_share:
                self._site_companions(piece, lookup(_SEATS_FOR[piece.shape]))
        for group in groups:
            if group[0].siting != "fitted":
                self._site_scenery(group)
        self._hang_decor()
        return self._siting.is_walkable()

    def _allowed(self, category: Category) -> bool:
        # A shop's other shelves are full, so nobody takes one for the task's.
        return category.shape == "store_shelf" or noun(category) not in self._nouns

    def _site_fitted(self, extras: list[Entity]) -> bool:
        """Kitchen units stand flush in a run, with scenery between those that the task names."""
        named = [piece for piece in self._pieces if piece.category.siting == "fitted"]
        run = [unit for unit in chain.from_iterable(zip_longest(named, extras)) if unit]
        run.sort(key=lambda unit: unit.size[2] > 1.3)
        along = self._siting.wall_start(self._back_wall) + 0.01
        previous = None
        for unit in run:
            gap = _GAP if previous in named and unit in named else 0.0
            found = next(self._siting.wall_sites(unit, along + gap), None)
            if found:
                self._siting.add(unit, found[1])
                along, previous = found[0] + unit.size[0] + 0.004, unit
            elif unit in named:
                return False
        return True

    def _site_named(self) -> bool:
        siting = self._siting
        loose = [piece for piece in self._pieces if piece.category.siting != "fitted"]
        order = [piece.category.key for piece in loose]
        loose.sort(key=lambda piece: (_is_island(piece), order.index(piece.category.key)))
        along = siting.wall_start(self._back_wall) + self._rng.uniform(0.5, 1.2)
        yaw = 0.0 if self._back_wall in ("north", "east") else math.pi
        for piece in loose:
            site = siting.island_site(piece, yaw) if _is_island(piece) else None
            if site is None and (found := next(siting.wall_sites(piece, along), None)):
                along, site = found[0] + piece.size[0] + self._rng.uniform(_GAP, 2 * _GAP), found[1]
            if site is None and piece.category.siting == "wall" and piece.size[2] < 1.3:
                site = siting.island_site(piece, yaw)
            if site is None:
                return False
            siting.add(piece, site)
        return True

    def _site_scenery(self, group: list[Category]) -> None:
        piece = self._props.make(group[0])
        site = self._siting.island_site(piece, 0.0) if _is_island(piece) else None
        site = site or self._best_wall_site(piece)
        if site:
            self._siting.add(piece, site)
            for companion in group[1:]:
                self._site_companions(piece, companion)

    def _best_wall_site(self, piece: Entity) -> Site | None:
        siting, room = self._siting, self._siting.room.box

        def merit(site: Site) -> float:
            from_corner = max(
                min(site.x - room.x0, room.x1 - site.x), min(site.y - room.y0, room.y1 - site.y)
            )
            if piece.shape in _CORNER_PIECES:
                return -from_corner
            if piece.shape in ("store_shelf", "wall_bars", "tall_cabinet"):
                return -siting.elbow_room(piece, site)
            return min(siting.elbow_room(piece, site), 0.8) + 0.35 * from_corner

        sites = [site for _, site in siting.wall_sites(piece, self._rng.uniform(0.02, 0.2), 0.25)]
        return max(sites, key=merit, default=None)

    def _site_companions(self, host: Entity, category: Category) -> None:
        if not self._allowed(category):
            return
        siting, site = self._siting, self._siting.sites[host.key]
        if not category.furniture:
            self.on_top.append((self._props.make(category), host.key))
            return
        for place in _companion_sites(host, site, category):
            companion = self._props.make(category)
            under = site.box(host.box) if "seat" in category.affordances else None
            if host.shape == "sofa":
                place = siting.island_site(companion, site.yaw, (place.x, place.y)) or place
            if siting.fits(companion, place, tucked_under=under):
                siting.add(companion, place, tucked=under is not None)

    def _hang_decor(self) -> None:
        siting = self._siting
        if siting.room.type.outdoors:
            return
        decor = [lookup(key) for key in siting.room.type.decor]
        if len(siting.plan.rooms) == 1:
            decor.insert(0, lookup("door"))
        for category in decor[:2]:
            self._hang(category)
        for key, site in list(siting.sites.items()):
            self._hang_above(siting.entities[key], site)
        for category in decor[2:]:
            self._hang(category)

    def _hang(self, category: Category) -> None:
        piece = self._props.make(category)
        if self._allowed(category) and (site := self._best_wall_site(piece)):
            self._siting.add(piece, site)

    def _hang_above(self, unit: Entity, site: Site) -> None:
        """Hoods over hobs, and cupboards or shelves over worktops."""
        if site.side is None or unit.category.siting != "fitted" or unit.size[2] > 1.0:
            return
        hob = unit.shape in ("stove", "griddle")
        choices = ["range_hood"] if hob else ["top_cabinet", "wall_mounted_shelf"]
        category = next(filter(self._allowed, map(lookup, choices)), None)
        if category is None or (not hob and not self._siting.room.type.splashback):
            return
        size = (unit.size[0] - 0.01, *category.size[1:])
        piece = self._props.make(replace(category, size=size))
        height = category.elevation if hob else 1.56
        above = site.beside(0, (unit.size[1] - size[1]) / 2, z=height)
        if self._siting.fits(piece, above):
            self._siting.add(piece, above)


def _is_island(piece: Entity) -> bool:
    return piece.category.siting == "island" or (piece.portable and piece.size[2] < 0.45)


def _companion_sites(host: Entity, site: Site, category: Category) -> list[Site]:
    width, depth, _ = host.size
    own_width, own_depth, _ = category.size
    if category.siting == "hung":
        above = site.beside(0, (depth - own_depth) / 2, z=category.elevation + 0.1)
        return [above] if site.side else []
    if host.shape == "bed":
        x = (width + own_width) / 2 + 0.06
        return [site.beside(way * x, (depth - own_depth) / 2) for way in (-1, 1)]
    if host.shape == "sofa":
        return [site.beside(0, -(depth + own_depth) / 2 - 0.82)]
    tucked = (depth + own_depth) / 2 - own_depth * 0.55
    if site.side is not None:
        # The front of a task's desk stays free, so its chair stands at the end.
        end = (width + own_depth) / 2 + 0.02
        front = site.beside(0, -tucked, math.pi)
        return [front] if host.kind == "scenery" else [site.beside(end, 0, -math.pi / 2)]
    count = max(1, int(width / 0.62))
    places = [width * ((index + 0.5) / count - 0.5) for index in range(count)]
    behind = [site.beside(x, tucked) for x in places]
    return behind + [site.beside(x, -tucked, math.pi) for x in places if host.kind == "scenery"]
