"""The body carrying out one command, on a state of its own that is kept only if all goes well."""

import math
from dataclasses import replace

from egoworld.arrangement import POSTURE_ANGLES, Arrangement
from egoworld.geometry import Vec, clamp, wrap
from egoworld.motion.grips import carrying
from egoworld.motion.pose import FIELD_OF_VIEW, FPS, Hand, Pose, Side
from egoworld.motion.recording import Footfall, Recording, Stretch, Swing
from egoworld.outcomes import Blocked, Outcome, Reason
from egoworld.scene.build import Scene
from egoworld.scene.entity import Entity
from egoworld.state import State

_TURNING_SPEED = math.radians(150)


class Performer:
    def __init__(self, scene: Scene, state: State) -> None:
        self.scene, self.state = scene, state
        self.recording = Recording()
        self.outcomes: list[Outcome] = []
        self.primitive: str | None = None
        """The preliminary under way, such as the walk before a grab."""
        self.borrowed: dict[str, Side] = {}
        """What moves with a hand without being held, such as a label lifted to be read."""
        self.towing: Hand | None = None
        """The right hand, while it pushes or pulls something along."""
        self._now = Arrangement.at_rest(scene, state)

    @property
    def pose(self) -> Pose:
        return self.state.pose

    @property
    def now(self) -> Arrangement:
        if self._now.state is not self.state:
            self._now = Arrangement.at_rest(self.scene, self.state)
        return self._now

    @property
    def free_hand(self) -> Side:
        return "left" if self.state.held or self.towing else "right"

    def find(self, key: str, affordance: str | None = None) -> Entity:
        found = self.scene.resolve(key)
        if found is None or self.state.is_absent(found):
            raise Blocked(Reason.NO_OBJECT, f"there is no {key}")
        entity = self.scene.entities[found]
        if affordance and affordance not in entity.affordances:
            raise Blocked(Reason.MISSING_AFFORDANCE, f"{key} lacks the affordance {affordance!r}")
        return entity

    def require_held(self, entity: Entity) -> None:
        if self.state.held != entity.key:
            raise Blocked(
                Reason.PRECONDITION_UNMET, f"{self.scene.name_of(entity.key)} is not in hand"
            )

    def require_apart(self, entity: Entity) -> None:
        """Nothing can be done to a thing with the tool that carries it."""
        if self.state.held and self.state.rests_on(entity.key, self.state.held):
            raise Blocked(
                Reason.PRECONDITION_UNMET, f"{self.scene.name_of(entity.key)} is being carried"
            )

    def at_ease(self, pose: Pose) -> Pose:
        """The pose with the hands where they are between actions."""
        held = self.state.held
        if held is None:
            return replace(pose, fov=FIELD_OF_VIEW, right=self.towing, left=None)
        twist = POSTURE_ANGLES[self.state.placements[held].posture]
        hand = carrying(pose, self.scene.entities[held], twist, cut=held in self.state.cut)
        return replace(pose, fov=FIELD_OF_VIEW, right=hand, left=None)

    def move(
        self,
        seconds: float,
        pose: Pose,
        *,
        eased: bool = True,
        swing: Swing | None = None,
        pouring: float | None = None,
        track: tuple[Footfall, ...] = (),
    ) -> None:
        frames = len(track) or max(1, round(seconds * FPS))
        in_hand = {**self.now.in_hand, **self.borrowed}
        self.recording.stretches.append(
            Stretch(frames, self.pose, pose, self.state, in_hand, eased, swing, pouring, track)
        )
        self.state = replace(self.state, pose=pose)
        if swing:
            self.state = self.state.with_openness(swing.key, swing.end)

    def hold(self, seconds: float) -> None:
        self.move(seconds, self.pose)

    def ease_into(self, pose: Pose, at_least: float = 0.0) -> None:
        """Turn, lean or crouch, taking as long as the change needs."""
        pose = replace(pose, yaw=self.pose.yaw + wrap(pose.yaw - self.pose.yaw))
        start = self.pose
        seconds = max(
            abs(pose.yaw - start.yaw) / _TURNING_SPEED,
            abs(pose.pitch - start.pitch) / _TURNING_SPEED * 1.6,
            abs(pose.eye - start.eye) / 1.1,
            abs(pose.lean - start.lean) / 0.9,
            math.dist(pose.point, start.point) / 0.9,
        )
        if seconds > 0.01 or at_least or pose != start:
            self.move(max(seconds + 0.15, at_least), pose)

    def highlight(self, *, telling: bool = False) -> None:
        """Offer the last frame for the summary. A `telling` one shows print, and goes first."""
        frames = self.recording.readings if telling else self.recording.highlights
        frames.append(len(self.recording) - 1)

    def bent_to(self, point: Vec, *, enclosed: bool = False, max_lean: float = 0.5) -> Pose:
        """Crouched and leaning as needed to see and reach a point. Shelves are seen from lower."""
        distance = math.dist(self.pose.point, point[:2])
        lean = clamp(distance - 0.52, 0.0, max_lean)
        eye = clamp(point[2] + (0.36 if enclosed else 0.66), 0.62, 1.6 - 0.22 * lean)
        if self.state.seat:
            eye = min(eye, self.pose.eye)
        pose = replace(self.pose, eye=eye, lean=lean).looking_at(point)
        # People look a little above their hands, which also keeps more of the room in view.
        return self.at_ease(replace(pose, pitch=pose.pitch + 0.1))
