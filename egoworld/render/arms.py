"""The wearer's arms: sleeves, and hands whose fingers close until they touch what they hold."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import darker, from_hex, mix
from egoworld.geometry import Array, Box, Frame, clamp, vec
from egoworld.motion.pose import Grip, Hand, Pose
from egoworld.render.batches import Mesh, meshes_of
from egoworld.render.hand import DIGITS, FINGERS, finger_bones, mirrored, thumb_bones
from egoworld.render.mesh import Model, Paint

SKINS = [from_hex(tone) for tone in ("#e6b99c", "#d9a883", "#c4916b", "#9c6d4d")]
SLEEVES = [from_hex(cloth) for cloth in ("#41566f", "#55675a", "#74483f", "#4c4f57")]
_FOREARM = 0.27
_ARM = 0.62
_FIST = np.array([1.35, 1.65, 1.0])
_CLOSING = np.linspace(0, 1, 20)
# Sections from the wrist: distance, half width, half thickness.
_CUFF = (
    (-0.05, 0.024, 0.018),
    (-0.046, 0.0325, 0.026),
    (-0.052, 0.035, 0.0285),
    (-0.088, 0.038, 0.032),
)
_SLEEVE = (
    *((-0.084, 0.036, 0.03), (-0.094, 0.043, 0.038), (-0.12, 0.047, 0.042), (-0.145, 0.045, 0.042)),
    *((-0.175, 0.05, 0.046), (-0.21, 0.049, 0.047), (-0.27, 0.053, 0.051), (-0.31, 0, 0)),
)
_UPPER_ARM = ((0.05, 0, 0), (0.02, 0.048, 0.048), (-0.2, 0.056, 0.056), (-0.55, 0.056, 0.056))


@dataclass(frozen=True)
class Arm:
    """In the world."""

    bones: list[Frame]
    meshes: list[tuple[Mesh, Frame]]


def joints(pose: Pose, hand: Hand, side: float) -> tuple[Frame, Array, Array]:
    """The wrist, elbow and shoulder, in the body's frame. `side` is 1 for right and -1 for left."""
    wrist = hand.frame @ mirrored(hand.grip.frame, side)
    shoulder = np.array([0.2 * side, pose.lean - 0.1, pose.eye - 0.24])
    # The forearm leaves the wrist between the line of the hand and that to a lowered elbow.
    slack = clamp((_ARM - math.dist(shoulder, wrist.position)) / 0.2, 0.0, 1.0)
    to_elbow = _unit(shoulder + slack * np.array([0.12 * side, 0.0, -0.32]) - wrist.position)
    elbow = wrist.position + _FOREARM * _unit(to_elbow - (0.6 + 0.6 * slack) * wrist.rotation[:, 1])
    return wrist, elbow, shoulder


def posed_arm(pose: Pose, hand: Hand, side: float, skin: RGB, sleeve: RGB) -> Arm:
    wrist, elbow, shoulder = joints(pose, hand, side)
    body, up = pose.body, wrist.rotation[:, 2]
    forearm, upper_arm = (
        body @ _aimed(wrist.position, elbow, up),
        body @ _aimed(elbow, shoulder, up),
    )
    palm = body @ wrist
    digits = [palm @ mirrored(bone, side) for bone in digit_bones(hand.grip)]
    lower, upper = _sleeve(sleeve)
    nails = zip(_nails(skin), digits[2::3], strict=True)
    return Arm([forearm, palm, *digits], [*nails, (lower, forearm), (upper, upper_arm)])


@lru_cache(maxsize=64)
def digit_bones(grip: Grip) -> list[Frame]:
    """In the palm's frame, three for each finger and then for the thumb."""
    curls = [grip.curl * (1 - grip.point), *(grip.curl * (1 + 0.07 * n) for n in (1, 2, 3))]
    spreads = np.array([finger.spread * (1.6 - 1.3 * grip.curl) for finger in FINGERS])
    bends = np.array(curls)[:, None] * _FIST
    if grip.solid.size[0] > 0:
        bends = _stopped_by_the_solid(grip, spreads, bends)
    fingers = map(finger_bones, FINGERS, spreads.tolist(), map(vec, bends))
    return [*(bone for bones in fingers for bone in bones), *thumb_bones(grip.thumb)]


def _stopped_by_the_solid(grip: Grip, spreads: Array, bends: Array) -> Array:
    """All joints close together. When a bone touches, only those beyond it go on."""
    roots, lengths = (np.array([finger[part] for finger in FINGERS]) for part in (0, 1))
    radii = np.array([finger.radii[1:] for finger in FINGERS])[:, None]
    ahead = np.column_stack([-np.sin(spreads), np.cos(spreads), np.zeros(4)])[:, None, None]
    closed = np.zeros((4, 3))
    for first in range(3):
        free = np.arange(3) >= first
        tries = closed[:, None] + _CLOSING[:, None] * ((bends - closed) * free)[:, None]
        reach = np.cumsum(np.exp(-1j * np.cumsum(tries, axis=2)) * lengths[:, None], axis=2)[
            ..., None
        ]
        joints = roots[:, None, None] + reach.real * ahead + reach.imag * (0, 0, 1)
        gaps = (grip.distance(grip.frame.apply(joints)) - radii)[..., first:].min(axis=2)
        # A finger that starts within the solid may come out, but goes no deeper.
        blocked = gaps < np.minimum(gaps[:, :1], 0) - 0.001
        steps = np.where(blocked.any(axis=1), blocked.argmax(axis=1) - 1, len(_CLOSING) - 1)
        closed = tries[np.arange(4), steps]
    return closed


def _unit(vector: Array) -> Array:
    return vector / max(math.hypot(*vector), 1e-9)


def _aimed(start: Array, back_to: Array, up: Array) -> Frame:
    along = _unit(start - back_to)
    upward = _unit(up - along * (up @ along))
    (ax, ay, az), (ux, uy, uz) = along, upward
    across = (ay * uz - az * uy, az * ux - ax * uz, ax * uy - ay * ux)
    return Frame(start, np.array([across, along, upward]).T)


def _tube(
    model: Model, sections: tuple[tuple[float, float, float], ...], rgb: RGB, ribs: float
) -> None:
    """Oval sections along y, with ribs or soft folds."""
    turn = np.arange(28) * math.tau / 28
    along, wide, thick = np.array(sections[::-1]).T[..., None]
    folds = np.cos(turn * 14) * ribs + np.sin(turn * 2 + along * 95) * 0.05 * (not ribs)
    swell = 1 + folds * 0.5
    grid = np.stack(
        np.broadcast_arrays(wide * np.sin(turn) * swell, along, thick * np.cos(turn) * swell),
        axis=-1,
    )
    model.surface(grid, Paint(rgb), np.broadcast_to(0.93 + folds * 1.4, grid.shape[:2]))


@cache
def _sleeve(rgb: RGB) -> tuple[Mesh, Mesh]:
    lower, upper = Model(), Model()
    _tube(lower, _CUFF, darker(rgb, 0.12), ribs=0.04)
    _tube(lower, _SLEEVE, rgb, ribs=0.0)
    _tube(upper, _UPPER_ARM, rgb, ribs=0.0)
    return meshes_of(lower.pieces[None])[0], meshes_of(upper.pieces[None])[0]


@cache
def _nails(skin: RGB) -> list[Mesh]:
    nails = []
    for digit in DIGITS:
        model, length, tip = Model(), digit.lengths[2], digit.radii[3]
        plate = Box(
            -tip * 0.76, length * 0.42, tip * 0.2, tip * 0.76, length + tip * 0.62, tip * 1.2
        )
        nail = model.ball(plate, Paint(mix(skin, (0.96, 0.78, 0.76), 0.6), "gloss"), 0.75)
        nail.shade = np.ones(len(nail.vertices))
        nails += meshes_of(model.pieces[None])
    return nails
