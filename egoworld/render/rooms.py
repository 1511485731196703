"""Floors, walls and ceilings, with their light and shadow painted on.

Shadow maps cost five times as much as all else on a CPU. Furniture doesn't move, so its soft
shadows, the corners' shade and the windows' light are worked out once, into each surface's picture.
"""

from collections.abc import Sequence
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from egoworld.arrangement import Arrangement
from egoworld.catalogue.colours import from_hex
from egoworld.geometry import Box, Frame
from egoworld.render.mesh import WHITE, Model, Paint
from egoworld.render.textures import Field, Pictures, noise, to_image
from egoworld.scene.floorplan import SIDES, Room, Side, pierced, wall_behind

_FLOOR_PX = 128
_SHADE_PX = 32
_PAINTS = ("#ece6da", "#dfe5dc", "#dce4ea", "#eee2d0", "#e9e7e2")
_FEATURES = ("#a9bba8", "#9fb4c4", "#d9b99a", "#c9c0b0", "#b8c4c0")
_WOODS = ("#c9a172", "#b08558", "#d6b78c", "#a07a56")
_CARPETS = ("#9aa0a6", "#b3a998", "#8794a3")
_RUGS = (
    ("#d9d0be", "#8a5a48"),
    ("#6f8496", "#e6dfd0"),
    ("#b06a50", "#ead9bc"),
    ("#8a9a84", "#efe8d8"),
)
_SKY = from_hex("#a9d2f4")
_TRIM = Paint(from_hex("#f6f4ef"), "gloss")
_YAWS = dict(zip(SIDES, (0.0, -np.pi / 2, np.pi, np.pi / 2), strict=True))

Rect = tuple[float, float, float, float]


def _blot(size: tuple[float, float], rects: Sequence[Rect], blur: float) -> Field:
    """How much each point of a surface is covered by blurred rectangles. Rows run upwards."""
    picture = Image.new("L", (round(size[0] * _SHADE_PX), round(size[1] * _SHADE_PX)))
    draw = ImageDraw.Draw(picture)
    for rect in rects:
        x0, y0, x1, y1 = (value * _SHADE_PX for value in rect)
        draw.rectangle((x0, y0, max(x0, x1 - 1), max(y0, y1 - 1)), 255)
    blurred = picture.filter(ImageFilter.GaussianBlur(blur * _SHADE_PX))
    return np.asarray(np.asarray(blurred) / 255, dtype=np.float32)


def _edges(size: tuple[float, float], reach: float) -> Field:
    """1 along a surface's edges, fading inwards."""
    across, up = (np.linspace(0, side, round(side * _SHADE_PX), dtype=np.float32) for side in size)
    fades = [np.exp(-np.minimum(axis, axis[-1] - axis) / reach) for axis in (across, up)]
    return np.asarray(1 - (1 - fades[0]) * (1 - fades[1][:, None]), dtype=np.float32)


def _lit(colour: Field, light: Field) -> Image.Image:
    rows, columns = colour.shape[:2]
    fine = np.asarray(
        Image.fromarray(light.astype(np.float32)).resize((columns, rows), Image.Resampling.BILINEAR)
    )
    # Shade is a little warmer than light, as it is where light has bounced off wood.
    warmth = np.array([0.88, 1.0, 1.12], dtype=np.float32)
    return to_image((colour * (1 - (1 - fine[..., None]) * warmth))[::-1])


def _tiling(
    size: tuple[float, float],
    px: int,
    tile: tuple[float, float],
    stagger: float,
    spread: float,
    joint: float,
) -> Field:
    """The brightness of boards or tiles, each a little different, and of their joints."""
    x, y = (np.arange(round(side * px), dtype=np.float32) / px for side in size)
    row = (y / tile[1]).astype(int)[:, None]
    along = x / tile[0] + (row * stagger).astype(np.float32)
    tones = np.random.default_rng(3).uniform(1 - spread, 1 + spread, (64, 64)).astype(np.float32)
    seam = (along % 1 < 1.1 / px / tile[0]) | (y[:, None] / tile[1] % 1 < 1.1 / px / tile[1])
    return np.asarray(
        tones[row % 64, along.astype(int) % 64] * np.where(seam, joint, 1), np.float32
    )


def _flooring(kind: str, size: tuple[float, float], rng: Random) -> Field:
    pixels = (round(size[0] * _FLOOR_PX), round(size[1] * _FLOOR_PX))
    if kind == "planks":
        grain = 1 + 0.03 * noise(1, (pixels[0] // 50, pixels[1] // 2), pixels)
        level, colour = (
            _tiling(size, _FLOOR_PX, (1.25, 0.156), 0.37, 0.075, 0.72) * grain,
            rng.choice(_WOODS),
        )
    elif kind == "grass":
        tufts = 0.1 * noise(2, (pixels[0] // 2, pixels[1] // 2), pixels)
        level, colour = 1 + tufts + 0.05 * noise(3, (14, 14), pixels), "#6aa044"
    elif kind in ("carpet", "concrete"):
        level = (
            1
            + 0.03 * noise(2, (pixels[0] // 2, pixels[1] // 2), pixels)
            + 0.012 * noise(3, (9, 9), pixels)
        )
        colour = rng.choice(_CARPETS) if kind == "carpet" else "#b4b2ac"
    else:
        side, colour = (
            (0.25, "#b07a60")
            if kind == "quarry"
            else (0.5, rng.choice(("#d8d2c6", "#c4c8c8", "#d9cdb8")))
        )
        level = _tiling(size, _FLOOR_PX, (side, side), 0, 0.03, 0.74) * (
            1 + 0.014 * noise(4, (30, 30), pixels)
        )
        if kind == "chequer":
            x, y = (np.arange(count) // round(side * _FLOOR_PX) for count in pixels)
            level = level * np.where((x + y[:, None]) % 2, 1.06, 0.74)
    return np.asarray(level[..., None] * from_hex(colour), dtype=np.float32)


def _fence_and_sky(size: tuple[float, float]) -> Field:
    """A garden's wall: boards, a hedge behind them, and the sky."""
    pixels = (round(size[0] * _FLOOR_PX), round(size[1] * _FLOOR_PX))
    height = np.linspace(0, size[1], pixels[1])[:, None, None]
    boards = _tiling(size, _FLOOR_PX, (0.14, 9.0), 0, 0.08, 0.55)[..., None] * from_hex("#b08c60")
    leaves = 1 + 0.2 * noise(6, (pixels[0] // 6, pixels[1] // 6), pixels)[..., None]
    treetops = 1.85 + 0.13 * noise(7, (round(size[0] * 3), 6), pixels)[..., None]
    behind = np.where(height < treetops, leaves * from_hex("#3f7a3a"), _SKY)
    return np.asarray(np.where(height < 1.25, boards, behind), dtype=np.float32)


def _lay_rug(floor: Field, rng: Random) -> None:
    rows, columns = floor.shape[:2]
    ground, pattern = (from_hex(colour) for colour in rng.choice(_RUGS))
    rug = floor[int(rows * 0.28) : int(rows * 0.72), int(columns * 0.24) : int(columns * 0.76)]
    rug[:] = ground
    depth, width = len(rug), len(rug[0])
    y, x = np.indices((depth, width))
    edge = np.minimum(np.minimum(x, x.max() - x), np.minimum(y, y.max() - y))
    lattice = ((x + y) % 44 < 2) | ((x - y) % 44 < 2)
    rug[(edge > 10) & (edge < 17)] = pattern
    rug[lattice & (edge > 24)] = np.add(pattern, ground) / 2
    rug *= 1 + 0.025 * noise(5, (width // 2, depth // 2), (width, depth))[..., None]


class RoomModel:
    def __init__(self, now: Arrangement, room: Room, pictures: Pictures) -> None:
        self._now, self._room, self._pictures = now, room, pictures
        self._rng = Random(f"{now.scene.look_seed}/{room.key}/look")
        self._pieces = [
            (entity, now.box(key))
            for key, entity in now.scene.entities.items()
            if now.state.placements[key].relation == "floor"
            and not (entity.portable or "pushable" in entity.affordances or entity.shape == "door")
            and key not in now.state.absent
            and room.box.covers(*now.box(key).centre[:2])
        ]
        self._paint, self._feature = self._rng.choice(_PAINTS), self._rng.choice(_FEATURES)
        self._glaze = self._rng.choice(("#b9d3d6", "#c4d6c8", "#c6d2e0"))
        self._feature_side = self._rng.choice(SIDES)

    def surfaces(self) -> list[Model]:
        """Each is a model of its own, so that those out of view cost nothing."""
        return [self._floor(), self._ceiling(), *map(self._wall, SIDES)]

    def _baked(self, picture: Image.Image) -> Paint:
        return Paint(WHITE, self._pictures.add("baked", object(), lambda: picture))

    def _floor(self) -> Model:
        room, model = self._room.box, Model()
        size = room.size[:2]
        colour = _flooring(self._rng.choice(self._room.type.floors), size, self._rng)
        if self._room.type.rug:
            _lay_rug(colour, self._rng)

        def rect(box: Box) -> Rect:
            return (box.x0 - room.x0, box.y0 - room.y0, box.x1 - room.x0, box.y1 - room.y0)

        standing = [rect(box.grown(0.02)) for _, box in self._pieces if box.z0 < 0.1]
        windows = [
            rect(box.grown(0.5 * min(box.size[:2]) + 0.9))
            for e, box in self._pieces
            if e.shape == "window"
        ]
        light = (1 - 0.3 * _blot(size, standing, 0.06)) * (1 - 0.28 * _blot(size, standing, 0.25))
        light *= (0.97 - 0.22 * _edges(size, 0.3)) * (1 + 0.16 * _blot(size, windows, 0.5))
        corners = [
            (room.x0, room.y0, 0),
            (room.x1, room.y0, 0),
            (room.x1, room.y1, 0),
            (room.x0, room.y1, 0),
        ]
        model.quad(corners, self._baked(_lit(colour, light)))
        return model

    def _ceiling(self) -> Model:
        room, model = self._room.box, Model()
        outline = [(room.x0, room.y1), (room.x1, room.y1), (room.x1, room.y0), (room.x0, room.y0)]
        corners = [(x, y, room.z1) for x, y in outline]
        if self._room.type.outdoors:
            model.quad(corners, self._baked(to_image(np.full((8, 8, 3), _SKY, dtype=np.float32))))
            return model
        light = 0.97 - 0.17 * _edges(room.size[:2], 0.5)
        colour = np.full((*light.shape, 3), (0.97, 0.965, 0.95), dtype=np.float32)
        model.quad(corners, self._baked(_lit(colour, light)))
        for share in (0.28, 0.72) if room.size[0] > 4.6 else (0.5,):
            lamp = Box.standing(
                (0.46, 0.46, 0.08), room.x0 + room.size[0] * share, room.centre[1], room.z1 - 0.08
            )
            model.turned(
                [(0, 0), (0.7, 0.2), (0.94, 0.7)], lamp, Paint(from_hex("#fffdf0"), "glow")
            ).shade = np.ones(1)
            model.turned([(0.94, 0.7), (1, 0.7), (1, 1)], lamp, Paint(from_hex("#b9b4a8"), "metal"))
        return model

    def _wall(self, side: Side) -> Model:
        room, model = self._room.box, Model()
        slab = wall_behind(room, side)
        # The wall's own frame: x along it from the left, y into it, z up.
        turned = Frame.at((0, 0, 0), _YAWS[side])
        local = slab.moved(turned.inverse())
        frame = turned @ Frame.at((local.x0, local.y0, 0))
        size = (local.size[0], room.z1)
        paint = self._baked(self._wall_picture(side, frame.inverse(), size))
        pieces = [slab]
        for doorway in self._now.scene.plan.doorways:
            pieces = [piece for whole in pieces for piece in pierced(whole, doorway)]
            if doorway.box.overlaps(slab):
                self._line(model, doorway.box.moved(frame.inverse()), frame)
        for piece in (box.moved(frame.inverse()) for box in pieces):
            corners = [
                (piece.x0, piece.z0),
                (piece.x1, piece.z0),
                (piece.x1, piece.z1),
                (piece.x0, piece.z1),
            ]
            uv = [(0.002 + 0.996 * x / size[0], 0.996 - 0.992 * z / size[1]) for x, z in corners]
            model.quad(frame.apply([(x, 0, z) for x, z in corners]), paint, uv)
            if piece.z0 < 0.01 and not self._room.type.outdoors:
                model.box(piece._replace(y0=-0.012, y1=0.0, z1=0.1).moved(frame), _TRIM, 0.8)
        return model

    @staticmethod
    def _line(model: Model, hole: Box, frame: Frame) -> None:
        """This room's half of a doorway's casing and threshold."""
        half = hole._replace(y0=-0.014, y1=hole.centre[1])
        for box in (
            half._replace(x0=hole.x0 - 0.07, x1=hole.x0 + 0.008),
            half._replace(x0=hole.x1 - 0.008, x1=hole.x1 + 0.07),
            half._replace(
                x0=hole.x0 - 0.07, x1=hole.x1 + 0.07, z0=hole.z1 - 0.008, z1=hole.z1 + 0.07
            ),
        ):
            model.box(box.moved(frame), _TRIM, 0.92)
        model.box(half._replace(z0=-0.01, z1=0.003).moved(frame), Paint(from_hex("#a88a64")))

    def _wall_picture(self, side: Side, to_wall: Frame, size: tuple[float, float]) -> Image.Image:
        kind = self._room.type
        if kind.outdoors:
            return to_image(_fence_and_sky(size)[::-1])
        near = [(entity, box.moved(to_wall)) for entity, box in self._pieces]
        near = [(entity, box) for entity, box in near if box.y1 > -0.25]
        splashed = [
            box for entity, box in near if kind.splashback and entity.category.siting == "fitted"
        ]
        px = 160 if kind.tiled_walls or splashed else _SHADE_PX
        base = self._feature if side == self._feature_side and not kind.tiled_walls else self._paint
        colour = np.full((round(size[1] * px), round(size[0] * px), 3), from_hex(base), np.float32)
        if px > _SHADE_PX:
            glaze = from_hex(self._glaze if kind.key == "bathroom" else "#f6f6f2")
            tiles = _tiling(size, px, (0.25, 0.125), 0.5, 0.014, 0.88)[..., None] * glaze
            areas = (
                [(0.0, size[0], 0.0, 1.5)]
                if kind.tiled_walls
                else [(b.x0 - 0.05, b.x1 + 0.05, 0.8, 1.5) for b in splashed]
            )
            for x0, x1, z0, z1 in areas:
                area = np.s_[
                    round(z0 * px) : round(z1 * px), max(0, round(x0 * px)) : round(x1 * px)
                ]
                colour[area] = tiles[area]
        solid = [
            (b.x0, b.z0 - 0.05, b.x1, b.z1 - 0.02)
            for e, b in near
            if e.shape not in ("window", "plant", "lamp", "table", "coat_rack")
        ]
        windows = [
            (b.x0 - 0.2, b.z0 - 0.2, b.x1 + 0.2, b.z1 + 0.2) for e, b in near if e.shape == "window"
        ]
        light = (1 - 0.24 * _blot(size, solid, 0.05)) * (1 - 0.2 * _blot(size, solid, 0.22))
        light *= (1 - 0.17 * _edges(size, 0.35)) * (1 + 0.07 * _blot(size, windows, 0.3))
        return _lit(colour, light * {"north": 1.0, "east": 0.94, "south": 0.97, "west": 0.91}[side])
