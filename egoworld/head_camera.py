"""A camera on a head: where it really points, and how far a frame smears while the head moves.

Both follow from the pose and the seed alone, so a frame is the same whenever it is drawn, and what
can be seen in it is known without drawing it.
"""

import math
from dataclasses import dataclass
from random import Random

from egoworld.geometry import Frame
from egoworld.motion.pose import FIELD_OF_VIEW, FPS, Pose
from taskpacks.schema.world import Light

_SHUTTER_S: dict[Light, float] = {"day": 1 / 110, "evening": 1 / 75, "dim": 1 / 50}
_LONGEST_SMEAR = 0.045
"""As a share of the frame's height."""
_TILT = math.radians(7.5)
_TILT_WHILE_READING = math.radians(2.5)
# How far off centre the view may be, as a share of the frame's height.
_DRIFT, _DRIFT_WHILE_READING = 0.11, 0.045
_USUAL_DISTANCE = 1.6


@dataclass(frozen=True)
class HeadCamera:
    light: Light
    seed: int
    askew: tuple[float, ...]
    """How the glasses sit, from -1 to 1: turned, tipped and tilted."""
    phases: tuple[float, ...]

    @classmethod
    def seeded(cls, light: Light, seed: str) -> "HeadCamera":
        rng = Random(f"{seed}/camera")
        askew = tuple(rng.choice((-1, 1)) * rng.uniform(0.4, 1.0) for _ in range(3))
        phases = tuple(rng.uniform(0, math.tau) for _ in range(3))
        return cls(light, rng.getrandbits(32), askew, phases)

    def frame(self, pose: Pose) -> Frame:
        """The camera in the world. The closer the wearer looks, the truer the aim."""
        waves = (
            3.1 * pose.x + 2.3 * pose.y + 2 * pose.yaw + 3 * pose.pitch,
            2.1 * pose.x - 3.3 * pose.y + pose.yaw + 4 * pose.eye,
            4.3 * pose.x + 3.7 * pose.y - 2 * pose.yaw + 2 * pose.pitch + 3 * pose.lean,
        )
        turn, tip, tilt = (
            0.35 * askew + 0.65 * math.sin(wave + phase)
            for askew, wave, phase in zip(self.askew, waves, self.phases, strict=True)
        )
        width = min(1.0, pose.fov / FIELD_OF_VIEW) ** 3
        drift = pose.fov * (_DRIFT_WHILE_READING + (_DRIFT - _DRIFT_WHILE_READING) * width)
        tilt *= _TILT_WHILE_READING + (_TILT - _TILT_WHILE_READING) * width
        return pose.camera @ Frame.at((0, 0, 0), turn * drift, tip * drift * 0.7, tilt)

    def smear(self, before: Pose | None, pose: Pose) -> tuple[float, float]:
        """How far the picture slides, right and up, while the shutter is open, in frame heights."""
        if before is None:
            return (0.0, 0.0)
        gazed_at = self.frame(before).apply((0.0, _USUAL_DISTANCE, 0.0))
        x, y, z = self.frame(pose).inverse().apply(gazed_at).tolist()
        scale = _SHUTTER_S[self.light] * FPS / (max(y, 0.1) * 2 * math.tan(pose.fov / 2))
        scale = min(scale, _LONGEST_SMEAR / max(math.hypot(x, z), 1e-9))
        return (x * scale, z * scale)
