"""Drawing an arrangement from the wearer's eyes. A thing is modelled when first in view."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from random import Random
from typing import Any

import numpy as np

from egoworld.arrangement import Arrangement
from egoworld.catalogue import RGB
from egoworld.clip import Pixels
from egoworld.geometry import Array, Frame
from egoworld.render.arms import SKINS, SLEEVES, posed_arm
from egoworld.render.batches import Mesh, meshes_of
from egoworld.render.looks import Look, contact_shadow, model_of, without_identity
from egoworld.render.mesh import WHITE, Model, Paint
from egoworld.render.rooms import RoomModel
from egoworld.render.sensor import OUTDOORS, develop
from egoworld.render.spills import model_of_spill
from egoworld.render.stage import MESH_SLOTS, PICTURE_SLOTS, View, shared_stage
from egoworld.scene.cast import tint_rgb
from egoworld.scene.declarations import read_spills
from egoworld.scene.entity import Entity
from taskpacks import TaskPack

_WATER = (0.6, 0.8, 0.93)
_NOWHERE = (1.0, -1.0, 1.0, -1.0)


@dataclass(frozen=True)
class _Placed:
    meshes: list[Mesh]
    rows: Array
    """For each: its centre, its radius, and its rotation."""

    @classmethod
    def of(cls, meshes: list[tuple[Mesh, Frame]]) -> "_Placed":
        rows = np.empty((len(meshes), 13))
        for row, (mesh, frame) in zip(rows, meshes, strict=True):
            row[:3] = frame.position + frame.rotation @ mesh.centre
            row[3], row[4:] = mesh.radius, frame.rotation.ravel()
        return cls([mesh for mesh, _ in meshes], rows)


class Renderer:
    def __init__(self, first: Arrangement, pack: TaskPack | None, size: tuple[int, int]) -> None:
        self._scene = scene = first.scene
        self._size = size
        rng = Random(f"{scene.look_seed}/wearer")
        self._skin, self._sleeve = rng.choice(SKINS), rng.choice(SLEEVES)
        self._spills = read_spills(pack)[0] if pack else {}
        self._rooms = list(scene.plan.rooms)
        # Small things come first and walls last, so that the depth test spares the most shading.
        self._keys = sorted(scene.entities, key=lambda key: math.prod(scene.entities[key].size))
        self._index = {key: index for index, key in enumerate(self._keys)}
        surfaces = [
            (box, index, make)
            for index, room in enumerate(scene.plan.rooms.values())
            for box, make in RoomModel(first, room).surfaces()
        ]
        self._surfaces = [partial(_placed_surface, make) for _, _, make in surfaces]
        # For each thing and then each surface: a sphere around it, its room, and its meshes.
        self._spheres = np.zeros((len(self._keys) + len(surfaces), 4))
        self._room_of = np.zeros(len(self._spheres), dtype=int)
        self._placed: list[_Placed | None] = [None] * len(self._spheres)
        for index, (box, room, _) in enumerate(surfaces, start=len(self._keys)):
            self._spheres[index] = (*box.centre, math.hypot(*box.size) / 2)
            self._room_of[index] = room
        self._doorways = [(way, way.box.corners()) for way in scene.plan.doorways]
        self._own_meshes = cache(_meshes)
        self._last: Arrangement | None = None

    def draw(self, now: Arrangement) -> Pixels:
        with shared_stage() as stage:
            pixels = stage.draw(self.view(now))
        if camera := self._scene.camera:
            return develop(pixels, camera, now.before, now.pose)
        return np.ascontiguousarray(pixels)

    def view(self, now: Arrangement) -> View:
        for key in self._changed(now):
            self._locate(now, key)
        self._last = now
        windows = self._windows(now)
        near = np.flatnonzero(_in_view(now.camera, self._spheres, windows[self._room_of])).tolist()
        arms = [
            posed_arm(now.pose, hand, side, self._skin, self._sleeve) if hand else None
            for side, hand in ((1.0, now.pose.right), (-1.0, now.pose.left))
        ]
        passing = [*(pair for arm in arms if arm for pair in arm.meshes), *self._stream(now)]
        placed = [_Placed.of(passing), *(self._placed[i] or self.place(now, i) for i in near)]
        rows = np.concatenate([each.rows for each in placed])
        meshes = [mesh for each in placed for mesh in each.meshes]
        rooms = np.repeat([-2, *self._room_of[near]], [len(each.meshes) for each in placed])
        shown = np.flatnonzero(_in_view(now.camera, rows[:, :4], windows[rooms]))
        if len(shown) > PICTURE_SLOTS:
            shown = _largest(shown, meshes, rows, now.camera)
        camera = self._scene.camera
        return View(
            size=self._size,
            camera=now.camera,
            fov=now.pose.fov,
            meshes=[meshes[index] for index in shown.tolist()],
            positions=rows[shown, :3],
            rotations=rows[shown, 4:],
            hands=[arm.bones if arm else None for arm in arms],
            skin=self._skin,
            outdoors=OUTDOORS[camera.light] if camera else WHITE,
        )

    def _changed(self, now: Arrangement) -> list[str]:
        """The things that may differ from the last frame drawn."""
        last, state = self._last, now.state
        if last is None:
            return self._keys
        was = last.state
        changed = {*now.in_hand, *now.swinging, *last.in_hand, *last.swinging}
        if was.placements is not state.placements:
            changed |= {
                k for k, place in state.placements.items() if place is not was.placements[k]
            }
        for name in ("running", "cut", "cooked", "absent", "blank"):
            changed |= getattr(was, name) ^ getattr(state, name)
        for name in ("openness", "tints"):
            changed |= {key for key, _ in getattr(was, name).items() ^ getattr(state, name).items()}
        for name in was.hidden_effects ^ state.hidden_effects:
            changed |= (
                {self._scene.names[self._spills[name].surface]} if name in self._spills else set()
            )
        found = changed = changed & self._index.keys()
        # A lid that comes or goes changes what shows beneath it.
        places = [each.placements[key] for key in changed for each in (was, state)]
        changed |= {p.parent for p in places if p.parent and p.region and p.region.kind == "rim"}
        while found:
            found = {k for k, place in state.placements.items() if place.parent in found} - changed
            changed = changed | found
        return list(changed)

    def _locate(self, now: Arrangement, key: str) -> None:
        entity, state, index = self._scene.entities[key], now.state, self._index[key]
        frame, self._placed[index] = now.frame(key), None
        self._spheres[index] = (*frame.apply(entity.box.centre), _reach(entity))
        if state.is_absent(key) or _is_covered(now, key):
            self._room_of[index] = -1
        elif key in self._scene.room_doors or state.root(key) in now.in_hand:
            self._room_of[index] = -2
        else:
            self._room_of[index] = self._rooms.index(self._scene.plan.room_at(*frame.position[:2]))

    def place(self, now: Arrangement, index: int) -> _Placed:
        """Model a thing or a surface as it is now."""
        if index >= len(self._keys):
            placed = self._surfaces[index - len(self._keys)]()
        else:
            placed = _Placed.of(list(self._parts(now, self._scene.entities[self._keys[index]])))
        self._placed[index] = placed
        return placed

    def _parts(self, now: Arrangement, entity: Entity) -> Iterator[tuple[Mesh, Frame]]:
        key, state, frame = entity.key, now.state, now.frame(entity.key)
        rgb = tint_rgb(state.tints.get(key)) or entity.rgb
        look = Look(rgb, key in state.cut, key in state.cooked, self._scene.lived_in)
        unmet = {
            "off" if key in state.running else "on",
            "shut" if now.openness(key) else "open",
            "bare" if now.marks(key) else "printed",
            "resting" if key in now.in_hand or frame.rotation[2, 2] < 0.99 else "held",
        }
        # A file may change between one world and the next, so a scan is never shared.
        scanned = any(mark.content.image for mark in entity.marks)
        made = (self._own_meshes if scanned else _shared_meshes)(without_identity(entity), look)
        for leaf, meshes in made.items():
            moved = (
                frame
                if leaf is None
                else frame @ entity.fittings.leaves[leaf].frame(now.openness(key))
            )
            yield from ((mesh, moved) for mesh in meshes if mesh.when not in unmet)
        for name, spill in self._spills.items():
            if self._scene.names[spill.surface] == key and name not in state.hidden_effects:
                pieces = model_of_spill(spill, entity).pieces[None]
                yield from ((mesh, frame) for mesh in meshes_of(pieces))

    def _stream(self, now: Arrangement) -> list[tuple[Mesh, Frame]]:
        if now.pouring is None or not (source := now.state.held):
            return []
        entity = self._scene.entities[source]
        x, y, z = now.frame(source).apply((0.0, 0.0, entity.size[2]))
        rgb = entity.category.rgb if entity.category.product else _WATER
        return [(_stream(rgb, round(float(z - now.pouring), 2)), Frame.at((x, y, now.pouring)))]

    def _windows(self, now: Arrangement) -> Array:
        """The part of the view in which each room can show: left, right, bottom and top slopes.

        Two rows follow the rooms', for what shows anywhere and what shows nowhere.
        """
        camera, up = now.camera, math.tan(now.pose.fov / 2)
        across = up * self._size[0] / self._size[1]
        whole = (-across, across, -up, up)
        doors = (door for door in self._scene.room_doors if not now.openness(door))
        shut = [self._spheres[self._index[door], :2] for door in doors]
        ways = [
            (way.rooms, _outline(camera, corners, whole))
            for way, corners in self._doorways
            if not any(way.box.covers(*door) for door in shut)
        ]
        windows = np.array([*[_NOWHERE] * len(self._rooms), whole, _NOWHERE])

        def look_into(room: str, window: tuple[float, ...], passed: frozenset[str]) -> None:
            row = windows[self._rooms.index(room)]
            known = window if row[0] > row[1] else row.tolist()
            row[:] = [
                widest(a, b) for widest, a, b in zip((min, max) * 2, known, window, strict=True)
            ]
            for rooms, outline in ways:
                seen = tuple(
                    f(a, b) for f, a, b in zip((max, min) * 2, window, outline, strict=True)
                )
                if room in rooms and seen[0] < seen[1] and seen[2] < seen[3]:
                    for other in set(rooms) - passed - {room}:
                        look_into(other, seen, passed | {room})

        look_into(self._scene.plan.room_at(*camera.position[:2]), whole, frozenset())
        return windows


def _is_covered(now: Arrangement, key: str) -> bool:
    """What is shut in is not drawn, so nothing shows through a door or a lid, however tall."""
    lids = (
        now.lid_on(container)
        for container in now.enclosures(key)
        if now.scene.entities[container].shape not in ("glass", "beaker", "wineglass")
    )
    lidded = any(lid and lid not in now.in_hand for lid in lids)
    return key not in now.in_hand and (lidded or now.is_shut_away(key))


def _outline(camera: Frame, corners: Array, whole: tuple[float, ...]) -> tuple[float, ...]:
    x, y, z = ((corners - camera.position) @ camera.rotation).T
    if y.max() < -0.3:
        return _NOWHERE
    if y.min() < 0.05:
        return whole
    x, z = x / y, z / y
    return (x.min(), x.max(), z.min(), z.max())


def _in_view(camera: Frame, spheres: Array, windows: Array) -> Any:
    """Which spheres reach into their windows. MuJoCo would draw them all."""
    local = (spheres[:, :3] - camera.position) @ camera.rotation
    beyond = (local[:, [0, 0, 2, 2]] - local[:, [1]] * windows) * (-1, 1, -1, 1)
    within = (beyond < spheres[:, [3]] * np.hypot(1, windows)).all(axis=1)
    return within & (windows[:, 0] < windows[:, 1]) & (local[:, 1] > -spheres[:, 3])


def _largest(shown: Any, meshes: list[Mesh], rows: Array, camera: Frame) -> Any:
    """As many as the stage has slots for. Those that look smallest are left out."""
    sizes = rows[shown, 3] / np.linalg.norm(rows[shown, :3] - camera.position, axis=1)
    kept = []
    pictures: set[object] = set()
    for index in shown[np.argsort(-sizes)][:MESH_SLOTS].tolist():
        if meshes[index].picture in pictures or len(pictures) < PICTURE_SLOTS:
            pictures.add(meshes[index].picture)
            kept.append(index)
    return np.sort(kept)


def _reach(entity: Entity) -> float:
    """How far from its middle any part of it may be: an open door, a sign, a tap or steam."""
    doors = max((max(leaf.box.size[:2]) for leaf in entity.fittings.leaves), default=0.0)
    signs = (math.dist(mark.centre, entity.box.centre) + mark.width for mark in entity.marks)
    spare = 0.3 if entity.category.furniture else max(entity.size) * 0.5 + 0.03
    return max([math.hypot(*entity.size) / 2 + doors + spare, *signs])


def _meshes(entity: Entity, look: Look) -> dict[int | None, list[Mesh]]:
    model = model_of(entity, look)
    if not entity.category.furniture or "pushable" in entity.affordances:
        contact_shadow(model, entity)
    return {leaf: meshes_of(pieces) for leaf, pieces in model.pieces.items()}


_shared_meshes = lru_cache(maxsize=1024)(_meshes)


def _placed_surface(make: Callable[[], Model]) -> _Placed:
    origin = Frame.at((0, 0, 0))
    return _Placed.of([(mesh, origin) for mesh in meshes_of(make().pieces[None])])


@lru_cache(maxsize=32)
def _stream(rgb: RGB, height: float) -> Mesh:
    model = Model()
    model.tube([(0, 0, 0), (0, 0, height or 0.01)], 0.004, Paint(rgb, "gloss"))
    return meshes_of(model.pieces[None])[0]
