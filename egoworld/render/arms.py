"""The wearer's arms: a sleeve, a forearm, and a hand with fifteen joints."""

import math
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np

from egoworld.catalogue import RGB
from egoworld.catalogue.colours import from_hex, mix
from egoworld.geometry import Array, Box, Frame, Vec, clamp
from egoworld.motion.pose import Grip, Hand, Pose
from egoworld.render.mesh import Model, Paint
from egoworld.render.stage import Stage

SKINS = [from_hex(tone) for tone in ("#e6b595", "#d9a47e", "#c48e66", "#9c6a48")]
SLEEVES = [from_hex(cloth) for cloth in ("#41566f", "#55675a", "#74483f", "#4c4f57")]
_FOREARM = 0.27
_ARM = 0.62
# Each finger's knuckle, length, radius and spread, from the first finger to the little one.
_FINGERS = (
    ((-0.029, 0.091, 0.002), 0.08, 0.0098, 0.07),
    ((-0.009, 0.096, 0.004), 0.088, 0.01, 0.0),
    ((0.011, 0.092, 0.002), 0.082, 0.0094, -0.06),
    ((0.029, 0.083, -0.002), 0.065, 0.0084, -0.15),
)
_PHALANGES = (0.45, 0.3, 0.25)
_FIST = (1.35, 1.65, 1.0)
_THUMB = ((0.045, 0.019, 0.0135), (0.032, 0.0128, 0.0115), (0.025, 0.0113, 0.0095))
# Sections of the palm from the wrist: distance, half width, half thickness.
_PALM = (
    (-0.016, 0, 0),
    (-0.01, 0.022, 0.015),
    (0.006, 0.029, 0.019),
    (0.035, 0.039, 0.018),
    (0.07, 0.042, 0.015),
    (0.092, 0.039, 0.012),
    (0.102, 0.028, 0.006),
    (0.104, 0, 0),
)
_WRIST = (
    (0.02, 0, 0),
    (0.012, 0.027, 0.017),
    (-0.015, 0.027, 0.0195),
    (-0.06, 0.03, 0.024),
    (-0.13, 0.036, 0.032),
)
_CUFF = (
    (-0.1, 0.03, 0.026),
    (-0.098, 0.039, 0.035),
    (-0.13, 0.041, 0.037),
    (-0.14, 0.046, 0.042),
    (-0.27, 0.052, 0.05),
    (-0.31, 0, 0),
)


def _limb(
    model: Model, sections: tuple[tuple[float, float, float], ...], paint: Paint, sides: int = 12
) -> None:
    """Oval sections along y."""
    turn = np.arange(sides) * math.tau / sides
    ordered = sections if sections[0][0] < sections[-1][0] else sections[::-1]
    grid = np.array(
        [
            np.column_stack([wide * np.sin(turn), np.full(sides, y), thick * np.cos(turn)])
            for y, wide, thick in ordered
        ]
    )
    model.surface(grid, paint, np.tile(0.95 + 0.05 * np.cos(turn), len(ordered)))


def _bone(length: float, base: float, tip: float, skin: RGB, *, nail: bool) -> Model:
    model = Model()
    sections = [
        (-base, 0.0),
        (-base * 0.6, base * 0.8),
        (0.0, base),
        (length, tip),
        (length + tip * 0.6, tip * 0.78),
        (length + tip, 0.0),
    ]
    _limb(model, tuple((y, radius, radius * 0.94) for y, radius in sections), Paint(skin), sides=8)
    if nail:
        plate = Box(
            -tip * 0.66, length * 0.42, tip * 0.5, tip * 0.66, length + tip * 0.62, tip * 1.04
        )
        model.ball(plate, Paint(mix(skin, (1.0, 0.88, 0.86), 0.55)))
    return model


@dataclass
class Arm:
    side: float
    """1 for the right, -1 for the left."""
    bodies: list[Any]
    """The hand, the forearm and the upper arm."""
    joints: list[Any]
    geoms: list[Any]

    def frames(self, pose: Pose, hand: Hand) -> list[Frame]:
        """Where the three bodies go, in the world."""
        (x, y, z), (yaw, pitch, roll), side = hand.grip.wrist, hand.grip.angles, self.side
        wrist = hand.frame @ Frame.at((side * x, y, z), side * yaw, pitch, side * roll)
        shoulder = np.array([0.2 * side, pose.lean - 0.1, pose.eye - 0.24])
        # The forearm leaves the wrist between the line of the hand and that to a lowered elbow.
        slack = clamp((_ARM - math.dist(shoulder, wrist.position)) / 0.2, 0.0, 1.0)
        to_elbow = _unit(shoulder + slack * np.array([0.12 * side, 0.0, -0.32]) - wrist.position)
        elbow = wrist.position + _FOREARM * _unit(
            to_elbow - (0.3 + 0.4 * slack) * wrist.rotation[:, 1]
        )
        up = wrist.rotation[:, 2]
        limbs = [_aimed(wrist.position, elbow, up), _aimed(elbow, shoulder, up)]
        return [pose.body @ frame for frame in (wrist, *limbs)]

    def angles(self, grip: Grip) -> list[float]:
        """In the order of `joints`."""
        curls = [grip.curl * (1 - grip.point), *(grip.curl * (1 + 0.07 * n) for n in (1, 2, 3))]
        fingers = [-curl * bend for curl in curls for bend in _FIST]
        return [
            *fingers,
            -self.side * (0.25 + 0.75 * grip.curl),
            -0.1 - 0.55 * grip.curl,
            -0.1 - 0.7 * grip.curl,
        ]


def _unit(vector: Array) -> Array:
    return vector / max(math.hypot(*vector), 1e-9)


def _aimed(start: Array, back_to: Array, up: Array) -> Frame:
    along = _unit(start - back_to)
    upward = _unit(up - along * (up @ along))
    (ax, ay, az), (ux, uy, uz) = along, upward
    across = (ay * uz - az * uy, az * ux - ax * uz, ax * uy - ay * ux)
    return Frame(start, np.array([across, along, upward]).T)


def add_arm(stage: Stage, side: float, skin: RGB, sleeve: RGB) -> Arm:
    arm = Arm(side, [stage.spec.worldbody.add_body(mocap=True) for _ in range(3)], [], [])

    def dress(body: Any, model: Model) -> None:
        arm.geoms += [geom for geom, _ in stage.attach(body, model.pieces[None])]

    def jointed(
        parent: Any,
        at: Vec,
        model: Model,
        axis: Vec = (1, 0, 0),
        yaw: float = 0.0,
        roll: float = 0.0,
    ) -> Any:
        turn = np.zeros(4)
        mujoco.mju_mat2Quat(turn, Frame.at(at, side * yaw, 0.0, side * roll).rotation.ravel())
        body = parent.add_body(pos=(side * at[0], at[1], at[2]), quat=turn)
        arm.joints.append(body.add_joint(type=mujoco.mjtJoint.mjJNT_HINGE, axis=axis))
        dress(body, model)
        return body

    hand, forearm, upper_arm = (Model() for _ in range(3))
    _limb(hand, _PALM, Paint(skin))
    _limb(forearm, _WRIST, Paint(skin))
    _limb(forearm, _CUFF, Paint(sleeve))
    _limb(
        upper_arm,
        ((0.05, 0, 0), (0.02, 0.048, 0.048), (-0.2, 0.056, 0.056), (-0.55, 0.056, 0.056)),
        Paint(sleeve),
    )
    for body, model in zip(arm.bodies, (hand, forearm, upper_arm), strict=True):
        dress(body, model)
    for knuckle, length, radius, spread in _FINGERS:
        parent, at = arm.bodies[0], knuckle
        for index, share in enumerate(_PHALANGES):
            bone = _bone(
                length * share - 0.006 * (index == 2),
                radius * (1.06 - 0.1 * index),
                radius * (0.96 - 0.08 * index),
                skin,
                nail=index == 2,
            )
            parent, at = (
                jointed(parent, at, bone, yaw=spread * (index == 0)),
                (0.0, length * share, 0.0),
            )
    parent, at = arm.bodies[0], (-0.017, 0.018, -0.005)
    for index, (length, base, tip) in enumerate(_THUMB):
        bone = _bone(length, base, tip, skin, nail=index == 2)
        if index == 0:
            # Its first joint swings it about the line of the fingers, to oppose them.
            parent = jointed(
                parent, at, bone, (side * math.sin(0.72), math.cos(0.72), 0.0), yaw=0.72
            )
        else:
            parent = jointed(parent, at, bone, roll=-0.9 * (index == 1))
        at = (0.0, length, 0.0)
    return arm
