"""Floors, walls and ceilings, with their light and shadow painted on.

Shadow maps cost five times as much as all else on a CPU. Furniture doesn't move, so its soft
shadows, the corners' shade and the windows' light are worked out once, into each surface's picture.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from random import Random

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from egoworld.arrangement import Arrangement
from egoworld.catalogue.colours import RGB, from_hex
from egoworld.geometry import Box, Frame
from egoworld.render.mesh import WHITE, Model, Paint
from egoworld.render.textures import Field, Picture, noise, to_image
from egoworld.scene.floorplan import SIDES, Room, Side, pierced, wall_behind

_FLOOR_PX = 128
_TILE_PX = 160
_SHADE_PX = 32
_HEADROOM = 1.06
"""How much brighter than its own colour a window can make a surface."""
_PAINTS = ("#ece6da", "#dfe5dc", "#dce4ea", "#eee2d0", "#e9e7e2")
_FEATURES = ("#a9bba8", "#9fb4c4", "#d9b99a", "#c9c0b0", "#b8c4c0")
_WOODS = ("#c9a172", "#b08558", "#d6b78c", "#a07a56")
_CARPETS = ("#9aa0a6", "#b3a998", "#8794a3")
_FLOOR_COLOURS = {
    "planks": _WOODS,
    "carpet": _CARPETS,
    "grass": ("#6aa044",),
    "concrete": ("#b4b2ac",),
    "quarry": ("#b07a60",),
}
_STONES = ("#d8d2c6", "#c4c8c8", "#d9cdb8")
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


def _lit(colour: Image.Image, light: Field) -> Image.Image:
    """Rows run upwards in both. The colour has been brightened by `_HEADROOM`."""
    # Shade is a little warmer than light, as it is where light has bounced off wood.
    warmth = np.array([0.88, 1.0, 1.12], dtype=np.float32)
    coarse = to_image(np.asarray((1 - (1 - light[..., None]) * warmth) / _HEADROOM, np.float32))
    lit = ImageChops.multiply(colour, coarse.resize(colour.size, Image.Resampling.BILINEAR))
    return lit.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def _bright(rgb: Field) -> Image.Image:
    return to_image(rgb * np.float32(_HEADROOM))


def _plain(rgb: RGB, pixels: tuple[int, int]) -> Image.Image:
    red, green, blue = (min(255, round(channel * _HEADROOM * 255)) for channel in rgb)
    return Image.new("RGB", pixels, (red, green, blue))


def _tiled(tile: Image.Image, pixels: tuple[int, int]) -> Image.Image:
    whole = Image.new("RGB", pixels)
    for x in range(0, pixels[0], tile.width):
        for y in range(0, pixels[1], tile.height):
            whole.paste(tile, (x, y))
    return whole


def _tiling(
    size: tuple[float, float],
    px: int,
    tile: tuple[float, float],
    stagger: float,
    spread: float,
    joint: float,
    repeat: int = 64,
) -> Field:
    """The brightness of boards or tiles, each a little different, and of their joints."""
    x, y = (np.arange(round(side * px), dtype=np.float32) / px for side in size)
    row = (y / tile[1]).astype(int)[:, None]
    along = x / tile[0] + (row * stagger).astype(np.float32)
    tones = np.random.default_rng(3).uniform(1 - spread, 1 + spread, (64, 64)).astype(np.float32)
    seam = (along % 1 < 1.1 / px / tile[0]) | (y[:, None] / tile[1] % 1 < 1.1 / px / tile[1])
    return np.asarray(
        tones[row % 64, along.astype(int) % repeat] * np.where(seam, joint, 1), np.float32
    )


@lru_cache(maxsize=32)
def _flooring(kind: str, colour: str) -> Image.Image:
    """A square that repeats."""
    size = (2.0, 2.0) if kind == "chequer" else (2.5, 2.5)
    pixels = (round(size[0] * _FLOOR_PX), round(size[1] * _FLOOR_PX))
    fine = (pixels[0] // 2, pixels[1] // 2)
    if kind == "planks":
        grain = 1 + 0.03 * noise(1, (pixels[0] // 50, fine[1]), pixels)
        level = _tiling(size, _FLOOR_PX, (1.25, 0.15625), 0.37, 0.075, 0.72, repeat=2) * grain
    elif kind == "grass":
        level = 1 + 0.1 * noise(2, fine, pixels) + 0.05 * noise(3, (6, 6), pixels)
    elif kind in ("carpet", "concrete"):
        level = 1 + 0.03 * noise(2, fine, pixels) + 0.012 * noise(3, (5, 5), pixels)
    else:
        side = 0.25 if kind == "quarry" else 0.5
        level = _tiling(size, _FLOOR_PX, (side, side), 0, 0.03, 0.74)
        level = level * (1 + 0.014 * noise(4, (16, 16), pixels))
        if kind == "chequer":
            x, y = (np.arange(count) // round(side * _FLOOR_PX) for count in pixels)
            level = level * np.where((x + y[:, None]) % 2, 1.06, 0.74)
    return _bright(np.asarray(level[..., None] * from_hex(colour), dtype=np.float32))


@lru_cache(maxsize=8)
def _wall_tiles(glaze: str) -> Image.Image:
    level = _tiling((2.0, 1.5), _TILE_PX, (0.25, 0.125), 0.5, 0.014, 0.88, repeat=8)
    return _bright(np.asarray(level[..., None] * from_hex(glaze), dtype=np.float32))


def _fence_and_sky(size: tuple[float, float]) -> Field:
    """A garden's wall: boards, a hedge behind them, and the sky."""
    pixels = (round(size[0] * _FLOOR_PX), round(size[1] * _FLOOR_PX))
    height = np.linspace(0, size[1], pixels[1])[:, None, None]
    boards = _tiling(size, _FLOOR_PX, (0.14, 9.0), 0, 0.08, 0.55)[..., None] * from_hex("#b08c60")
    leaves = 1 + 0.2 * noise(6, (pixels[0] // 6, pixels[1] // 6), pixels)[..., None]
    treetops = 1.85 + 0.13 * noise(7, (round(size[0] * 3), 6), pixels)[..., None]
    behind = np.where(height < treetops, leaves * from_hex("#3f7a3a"), _SKY)
    return np.asarray(np.where(height < 1.25, boards, behind), dtype=np.float32)


@lru_cache(maxsize=8)
def _rug(colours: tuple[str, str]) -> Image.Image:
    ground, pattern = map(from_hex, colours)
    width, depth = 320, 240
    rug = np.full((depth, width, 3), ground, dtype=np.float32)
    y, x = np.indices((depth, width))
    edge = np.minimum(np.minimum(x, x.max() - x), np.minimum(y, y.max() - y))
    lattice = ((x + y) % 44 < 2) | ((x - y) % 44 < 2)
    rug[(edge > 10) & (edge < 17)] = pattern
    rug[lattice & (edge > 24)] = np.add(pattern, ground) / 2
    return _bright(
        rug * (1 + 0.025 * noise(5, (width // 2, depth // 2), (width, depth))[..., None])
    )


class RoomModel:
    def __init__(self, now: Arrangement, room: Room) -> None:
        self._now, self._room = now, room
        self._rng = Random(f"{now.scene.look_seed}/{room.key}/look")
        self._pieces = [
            (entity, now.box(key))
            for key, entity in now.scene.entities.items()
            if now.state.placements[key].relation == "floor"
            and not (entity.portable or "pushable" in entity.affordances or entity.shape == "door")
            and key not in now.state.absent
            and room.box.covers(*now.state.placements[key].position[:2])
        ]
        self._paint, self._feature = self._rng.choice(_PAINTS), self._rng.choice(_FEATURES)
        self._glaze = self._rng.choice(("#b9d3d6", "#c4d6c8", "#c6d2e0"))
        self._feature_side = self._rng.choice(SIDES)
        self._flooring = self._rng.choice(room.type.floors)
        self._floor_colour = self._rng.choice(_FLOOR_COLOURS.get(self._flooring, _STONES))
        self._rug = self._rng.choice(_RUGS)

    def surfaces(self) -> list[tuple[Box, Callable[[], Model]]]:
        """Where each lies, and what models it, so that those out of view cost nothing."""
        room = self._room.box
        return [
            (room._replace(z1=room.z0), self._floor),
            (room._replace(z0=room.z1 - 0.1), self._ceiling),
            *((wall_behind(room, side), partial(self._wall, side)) for side in SIDES),
        ]

    @staticmethod
    def _baked(make: Callable[[], Image.Image]) -> Paint:
        return Paint(WHITE, "baked", picture=Picture(object(), make))

    def _floor(self) -> Model:
        room, model = self._room.box, Model()
        outline = [(room.x0, room.y0), (room.x1, room.y0), (room.x1, room.y1), (room.x0, room.y1)]
        model.quad([(x, y, 0.0) for x, y in outline], self._baked(self._floor_picture))
        return model

    def _floor_picture(self) -> Image.Image:
        room = self._room.box
        size = room.size[:2]
        width, depth = (round(side * _FLOOR_PX) for side in size)
        colour = _tiled(_flooring(self._flooring, self._floor_colour), (width, depth))
        if self._room.type.rug:
            rug = _rug(self._rug).resize(
                (width * 52 // 100, depth * 44 // 100), Image.Resampling.BILINEAR
            )
            colour.paste(rug, (width * 24 // 100, depth * 28 // 100))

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
        return _lit(colour, light)

    def _ceiling(self) -> Model:
        room, model = self._room.box, Model()
        outline = [(room.x0, room.y1), (room.x1, room.y1), (room.x1, room.y0), (room.x0, room.y0)]
        corners = [(x, y, room.z1) for x, y in outline]
        if self._room.type.outdoors:
            model.quad(corners, Paint(_SKY, "glow"))
            return model
        light = 0.97 - 0.17 * _edges(room.size[:2], 0.5)
        colour = _plain((0.97, 0.965, 0.95), (light.shape[1], light.shape[0]))
        model.quad(corners, self._baked(partial(_lit, colour, light)))
        for share in (0.28, 0.72) if room.size[0] > 4.6 else (0.5,):
            lamp = Box.standing(
                (0.46, 0.46, 0.08), room.x0 + room.size[0] * share, room.centre[1], room.z1 - 0.08
            )
            model.turned(
                [(0, 0), (0.7, 0.2), (0.94, 0.7)], lamp, Paint(from_hex("#fffdf0"), "glow")
            ).shade[:] = 1.0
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
        paint = self._baked(partial(self._wall_picture, side, frame.inverse(), size))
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
        px = _TILE_PX if kind.tiled_walls or splashed else _SHADE_PX
        base = self._feature if side == self._feature_side and not kind.tiled_walls else self._paint
        colour = _plain(from_hex(base), (round(size[0] * px), round(size[1] * px)))
        if px > _SHADE_PX:
            glaze = self._glaze if kind.key == "bathroom" else "#f6f6f2"
            tiles = _tiled(_wall_tiles(glaze), colour.size)
            areas = (
                [(0.0, size[0], 0.0, 1.5)]
                if kind.tiled_walls
                else [(b.x0 - 0.05, b.x1 + 0.05, 0.8, 1.5) for b in splashed]
            )
            for x0, x1, z0, z1 in areas:
                area = (max(0, round(x0 * px)), round(z0 * px), round(x1 * px), round(z1 * px))
                colour.paste(tiles.crop(area), area[:2])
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
