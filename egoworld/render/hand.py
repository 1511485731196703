"""A right hand and wrist as one smooth skin on seventeen bones.

The wrist is at the origin, the fingers point along y, the palm faces down and the thumb is on the
left. The skin is the surface of a distance field, in which bones and pads of flesh melt together.
"""

from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from PIL import Image

from egoworld.geometry import Array, Frame, Vec
from egoworld.render.mesh import Faces


class Digit(NamedTuple):
    root: Vec
    lengths: Vec
    radii: tuple[float, float, float, float]
    """At each joint, and at the tip."""
    spread: float


FINGERS = (
    Digit((-0.028, 0.089, 0.001), (0.039, 0.023, 0.017), (0.0104, 0.0092, 0.0082, 0.0073), 0.06),
    Digit((-0.007, 0.093, 0.004), (0.043, 0.026, 0.018), (0.0105, 0.0094, 0.0083, 0.0074), 0.0),
    Digit((0.013, 0.089, 0.002), (0.040, 0.025, 0.017), (0.0099, 0.0089, 0.0079, 0.0070), -0.06),
    Digit((0.031, 0.080, -0.002), (0.032, 0.019, 0.015), (0.0091, 0.0080, 0.0072, 0.0064), -0.15),
)
THUMB = Digit((-0.017, 0.019, -0.006), (0.044, 0.032, 0.022), (0.016, 0.0118, 0.0104, 0.0086), 0.0)
DIGITS = (*FINGERS, THUMB)
BONES = 2 + 3 * len(DIGITS)
"""The forearm, the palm, and three for each digit."""
_GRID = 0.0038
_BIND_THUMB: Vec = (-0.078, 0.082, -0.036)
_MIRROR = np.array([-1.0, 1.0, 1.0])


@dataclass(frozen=True)
class Skin:
    vertices: Array
    faces: Faces
    uv: Array
    weights: Array
    """For each bone, its share of each vertex."""


def mirrored(frame: Frame, side: float) -> Frame:
    """As it is in the right hand (1) or in the left (-1)."""
    if side > 0:
        return frame
    return Frame(frame.position * _MIRROR, frame.rotation * _MIRROR * _MIRROR[:, None])


def finger_bones(finger: Digit, spread: float, bends: Vec) -> list[Frame]:
    bones = [Frame.at(finger.root, spread, -bends[0])]
    for length, bend in zip(finger.lengths, bends[1:], strict=False):
        bones.append(bones[-1] @ Frame.at((0, length, 0), pitch=-bend))
    return bones


def thumb_bones(tip: Vec) -> list[Frame]:
    """Reaching for a point, with the knuckles bowed away from the palm."""
    reach = np.subtract(tip, THUMB.root)
    distance = float(np.linalg.norm(reach))
    along = reach / distance
    outward = np.array([-0.85, -0.35, 0.4])
    outward -= along * (outward @ along)
    outward /= np.linalg.norm(outward)
    # The three bones lie on an arc, whose chord is the reach.
    bends = np.linspace(0, 1.1, 24)[:, None] * (0.0, 0.8, 1.9)
    ends = (np.exp(-1j * bends) * THUMB.lengths).sum(axis=1)
    bend = float(np.interp(-distance, -np.abs(ends), np.linspace(0, 1.1, 24)))
    turns = bend * np.array([0.0, 0.8, 1.9])
    lift = -np.angle((np.exp(-1j * turns) * THUMB.lengths).sum())
    (ax, ay, az), (ox, oy, oz) = along, outward
    plane = np.array([(ay * oz - az * oy, az * ox - ax * oz, ax * oy - ay * ox), along, outward]).T
    bones = [Frame(np.array(THUMB.root), plane) @ Frame.at((0, 0, 0), pitch=float(lift))]
    for length, turn in zip(THUMB.lengths, np.diff(turns).tolist(), strict=False):
        bones.append(bones[-1] @ Frame.at((0, length, 0), pitch=-turn))
    return bones


@cache
def bind_pose() -> tuple[Frame, ...]:
    """Half relaxed, with the fingers apart, so that their skins don't join."""
    spreads = (0.2, 0.03, -0.15, -0.38)
    fingers = map(finger_bones, FINGERS, spreads, [(0.2, 0.3, 0.15)] * 4)
    wrist = Frame.at((0, 0, 0))
    return (wrist, wrist, *(bone for bones in fingers for bone in bones), *thumb_bones(_BIND_THUMB))


def _limb(points: Array, start: Vec | Array, end: Vec | Array, radii: tuple[float, float]) -> Array:
    """The distance to a tapered rod with round ends."""
    axis = np.subtract(end, start, dtype=np.float32)
    offsets = points - np.asarray(start, dtype=np.float32)
    share = np.clip(offsets @ axis / (axis @ axis), 0, 1)
    offsets -= share[:, None] * axis
    distance: Array = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
    return np.asarray(distance - (radii[0] + share * (radii[1] - radii[0])))


def _melted(first: Array, second: Array, softness: float) -> Array:
    overlap = np.maximum(softness - np.abs(first - second), 0)
    return np.asarray(np.minimum(first, second) - overlap * overlap / (4 * softness))


def _distances(points: Array) -> list[Array]:
    """To the flesh on each bone."""
    points = points.astype(np.float32)
    flattened = points * np.array([0.72, 1, 1], dtype=np.float32)
    forearm = _limb(flattened, (0, 0.002, 0), (0, -0.1, 0), (0.0178, 0.026))
    rods = [
        _limb(points, (finger.root[0] * 0.42, 0.018, 0.001), finger.root, (0.0135, finger.radii[0]))
        for finger in FINGERS
    ]
    heel = _limb(points, (0.017, 0.022, -0.007), (0.029, 0.06, -0.006), (0.0135, 0.0095))
    web = _limb(points, (-0.043, 0.05, -0.012), (-0.024, 0.066, -0.003), (0.0065, 0.008))
    ball = _limb(points, (-0.008, 0.02, -0.01), (-0.024, 0.042, -0.014), (0.012, 0.012))
    palm = reduce(lambda a, b: _melted(a, b, 0.008), [*rods, heel, web, ball])
    digits = [
        _limb(points, bone.position, bone.apply((0, length, 0)), (base, tip))
        for index, digit in enumerate(DIGITS)
        for bone, length, base, tip in zip(
            bind_pose()[2 + 3 * index :], digit.lengths, digit.radii, digit.radii[1:], strict=False
        )
    ]
    return [forearm, palm, *digits]


def _field(points: Array) -> Array:
    forearm, palm, *bones = _distances(points)
    *fingers, thumb = (np.minimum.reduce(bones[start : start + 3]) for start in range(0, 15, 3))
    body = _melted(_melted(forearm, palm, 0.008), thumb, 0.009)
    return _melted(body, np.minimum.reduce(fingers), 0.003)


def _slope(points: Array) -> Array:
    here = _field(points)
    slope = np.column_stack([_field(points + step) - here for step in np.eye(3) * 2e-4])
    return np.asarray(slope / np.maximum(np.linalg.norm(slope, axis=1, keepdims=True), 1e-9))


def _surface() -> tuple[Array, Faces]:
    """Surface nets: a vertex in each cell that the surface passes, and a quad on each cut edge."""
    low, high = np.array([-0.096, -0.094, -0.056]), np.array([0.072, 0.192, 0.034])
    axes = [np.arange(start, end, _GRID) for start, end in zip(low, high, strict=True)]
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    inside = (_field(grid.reshape(-1, 3)) < 0).reshape(grid.shape[:3])
    inside[:, 0] = False
    quads = []
    for axis in range(3):
        _, first, second = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        edges = np.argwhere(inside != np.roll(inside, -1, axis=axis))
        around = np.stack([edges - first - second, edges - second, edges, edges - first], axis=1)
        quads.append(np.where(inside[tuple(edges.T)][:, None, None], around, around[:, ::-1]))
    numbered = np.ravel_multi_index(tuple(np.concatenate(quads).reshape(-1, 3).T), inside.shape)
    cells, corners = np.unique(numbered, return_inverse=True)
    vertices = grid.reshape(-1, 3)[cells] + _GRID / 2
    for _ in range(2):
        vertices -= _slope(vertices) * np.clip(_field(vertices), -_GRID, _GRID)[:, None]
    corners = corners.reshape(-1, 4)
    return vertices, np.concatenate([corners[:, :3], corners[:, [0, 2, 3]]])


@cache
def skin() -> Skin:
    vertices, faces = _surface()
    forearm, palm, *digits = _distances(vertices)
    distances = np.array([np.minimum(forearm, palm), *digits], dtype=float)
    softness = np.where(distances[[0, 13]].min(axis=0) < 0.004, 0.0028, 0.0012)
    weights = np.exp((distances.min(axis=0) - distances) / softness)
    weights[weights < 0.04] = 0
    on_arm = np.clip((0.014 - vertices[:, 1]) / 0.045, 0, 1)
    on_arm = on_arm * on_arm * (3 - 2 * on_arm)
    weights = np.vstack([weights[0] * on_arm, weights[0] * (1 - on_arm), weights[1:]])
    normals = _slope(vertices)
    # Hollows are in shade, and blood shows at the knuckles, the fingertips and the palm.
    open_air = np.clip(_field(vertices + normals * 0.011) / 0.011, 0, 1)
    ends = [
        bone.apply((0, length, 0))
        for bone, length in zip(
            bind_pose()[2:], (length for digit in DIGITS for length in digit.lengths), strict=True
        )
    ]
    joints = np.array([*ends, *(finger.root for finger in FINGERS)])
    nearest = np.linalg.norm(vertices[:, None] - joints, axis=2).min(axis=1)
    flush = np.exp(-((nearest / 0.013) ** 2))
    flush += 0.45 * np.clip(-normals[:, 2], 0, 1) * (1 - on_arm)
    uv = np.clip(np.column_stack([flush, open_air]), 0.04, 0.96)
    return Skin(vertices, faces, uv, weights / weights.sum(axis=0))


def complexion() -> Image.Image:
    """What multiplies the skin's tone: more flushed to the right, and in more shade at the top."""
    flush, light = np.linspace(0, 1, 32)[None, :, None], np.linspace(0, 1, 32)[:, None, None]
    tone = 1 - flush * (0.0, 0.13, 0.11)
    shade = 1 - (1 - light) ** 1.2 * (0.36, 0.5, 0.54)
    return Image.fromarray((tone * shade * 255).astype(np.uint8))
