"""Where the person stands when a world opens."""

import math
from collections.abc import Collection
from random import Random

from egoworld.arrangement import Arrangement
from egoworld.floor import Floor
from egoworld.geometry import Box, Point, heading
from egoworld.motion.pose import Pose
from egoworld.predicates import NEAR
from taskpacks import InputError

_GRID = 0.35


def starting_pose(
    now: Arrangement,
    first_stop: str | None,
    forbidden_rooms: Collection[str] = (),
    not_near: Collection[str] = (),
) -> Pose:
    """A seeded spot in the room where things begin, with a good view of what is in it."""
    scene, floor = now.scene, Floor(now)
    things = list(dict.fromkeys(scene.names[key] for key in scene.things))
    rooms = [room for room in scene.plan.rooms if room not in forbidden_rooms] or [
        *scene.plan.rooms
    ]
    room = now.room_of(first_stop) if first_stop else rooms[0]
    box = scene.plan.rooms[room if room in rooms else rooms[0]].box
    sights = [now.box(key) for key in things if box.covers(*now.box(key).centre[:2])] or [box]
    focus = (
        (sum(sight.centre[0] for sight in sights) / len(sights) + box.centre[0]) / 2,
        (sum(sight.centre[1] for sight in sights) / len(sights) + box.centre[1]) / 2,
    )
    avoided = [now.box(key) for name in not_near if (key := scene.resolve(name))]
    rng = Random(f"{scene.look_seed}/start")

    def merit(spot: Point) -> float:
        feet = Box(*spot, 0, *spot, 0)
        room_to_move = min(0.6, *(feet.gap(solid) for solid in floor.solids))
        too_near = any(feet.gap(thing) < NEAR + 0.3 for thing in avoided)
        to_work = min(1.5, *(feet.gap(sight) for sight in sights))
        return (
            min(math.dist(spot, focus), 2.4)
            + 2 * room_to_move
            + to_work
            + rng.random()
            - 10 * too_near
        )

    spots = [
        (box.x0 + column * _GRID, box.y0 + row * _GRID)
        for column in range(1, int(box.size[0] / _GRID))
        for row in range(1, int(box.size[1] / _GRID))
    ]
    free = floor.standing_room.free_among(spots)
    errand = first_stop or next(iter(things), None)
    stances = floor.stances(errand, now.box(errand).centre, 0.6) if errand else []
    for spot in sorted(rng.sample(free, min(len(free), 24)), key=merit, reverse=True):
        if not stances or floor.route(spot, stances[0]):
            return Pose(*spot, heading(spot, focus))
    raise InputError(f"{scene.name}: there is nowhere to stand in {room}")


def chosen_pose(now: Arrangement, point: Point) -> Pose:
    plan = now.scene.plan
    room = plan.rooms[plan.room_at(*point)].box
    if not (room.covers(*point) and Floor(now).standing_room.is_free(point)):
        raise InputError(f"start_xy: nobody can stand at {point}")
    return Pose(*point, heading(point, room.centre[:2]))
