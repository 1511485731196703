"""Getting to a thing: choosing where to stand, walking there and opening doors on the way."""

import math
from dataclasses import replace
from itertools import pairwise

from egoworld.actions.performer import Performer
from egoworld.arrangement import Arrangement
from egoworld.floor import REACH, Floor
from egoworld.geometry import Point, Vec, heading, vec, wrap
from egoworld.motion.grips import PULL
from egoworld.motion.pose import EYE_HEIGHT, WALKING_PITCH, Hand, Pose, blend
from egoworld.motion.recording import Swing, footfalls
from egoworld.outcomes import Blocked, Outcome, Reason
from egoworld.scene.siting import swing_depth
from egoworld.state import Placement

WALKING_SPEED = 1.35
ARMS_LENGTH = 0.38
"""How far from a piece one stands to work at it."""
_SHUFFLE = 0.85
"""Shorter ways are taken without turning to face them."""
_TRIES = 4


def upright(pose: Pose) -> Pose:
    return replace(pose, eye=EYE_HEIGHT, lean=0.0, pitch=WALKING_PITCH)


def rise(actor: Performer) -> None:
    if seat := actor.state.seat:
        x, y = seat.stood_at
        actor.state = replace(actor.state, seat=None)
        actor.ease_into(actor.at_ease(replace(upright(actor.pose), x=x, y=y)))


def approach(
    actor: Performer,
    key: str,
    point: Vec,
    standoff: float = ARMS_LENGTH,
    *,
    reach: float = REACH,
    speed: float = WALKING_SPEED,
    clear_of_swing: bool = False,
) -> None:
    """Stand before a thing, within `reach` of a point of it. The body is left facing any way."""
    if actor.state.held and actor.state.rests_on(key, actor.state.held):
        return
    if actor.state.seat and math.dist(actor.pose.point, point[:2]) < 0.8 and not clear_of_swing:
        return
    asked, actor.primitive = actor.primitive, "navigate_to"
    rise(actor)
    floor = Floor(actor.now)
    # What is about to swing open must not swing into the body.
    after = Floor(Arrangement.at_rest(actor.scene, actor.state.with_openness(key, 1.0)))
    free = floor.stances(key, point, standoff)
    stances = (after.standing_room.free_among(free) if clear_of_swing else free)[:40]
    if not stances:
        raise Blocked(Reason.NO_COLLISION_FREE_STANCE, "there is nowhere to stand there")
    root = actor.scene.entities[actor.state.root(key)]
    if root.takes and all(math.dist(spot, point[:2]) > reach for spot in stances):
        # Furniture grown to hold a task's things must not put them out of reach.
        reach += root.size[1] + swing_depth(root)
    stances = [spot for spot in stances if math.dist(spot, point[:2]) <= reach]
    if not stances:
        raise Blocked(Reason.OUT_OF_REACH, "it is too far from anywhere that one can stand")
    here = actor.pose.point
    clear = (after if clear_of_swing else floor).standing_room.is_free(here)
    if math.dist(here, stances[0]) > 0.12 or not clear:
        tries = [*stances[:_TRIES], *stances[_TRIES :: _TRIES * 2]]
        path = next(filter(None, (floor.route(here, spot) for spot in tries)), None)
        if path is None:
            raise Blocked(Reason.PATH_BLOCKED, "no way leads there")
        follow(actor, path, point[:2], speed)
        actor.outcomes.append(Outcome("navigate_to", ok=True))
    actor.primitive = asked


def approach_floor(actor: Performer, key: str, place: Placement) -> None:
    """Stand by the place on the floor where the held thing is to go."""
    rise(actor)
    left_there = replace(actor.state.with_placement(key, place), held=None)
    after = Floor(Arrangement.at_rest(actor.scene, left_there))
    here, floor = actor.pose.point, Floor(actor.now)
    if math.dist(here, place.position[:2]) < 0.9 and after.standing_room.is_free(here):
        return
    stances = after.stances(key, place.position, 0.55)[: _TRIES * 4]
    path = next(filter(None, (floor.route(here, spot) for spot in stances)), None)
    if path is None:
        raise Blocked(Reason.PATH_BLOCKED, "no way leads there")
    follow(actor, path, place.position[:2], WALKING_SPEED)
    actor.outcomes.append(Outcome("navigate_to", ok=True))


def follow(actor: Performer, path: list[Point], towards: Point | None, speed: float) -> None:
    """Walk a route, pushing open each shut door that it passes."""
    while crossing := _next_shut_door(actor, path):
        door, before, path = crossing
        _walk(actor, before, actor.now.box(door).centre[:2], speed)
        _push_open(actor, door)
    _walk(actor, path, towards, speed)


def _walk(actor: Performer, path: list[Point], towards: Point | None, speed: float) -> None:
    length = sum(math.dist(a, b) for a, b in pairwise(path))
    x, y = path[-1]
    if length < _SHUFFLE and len(path) == 2:
        pose = replace(actor.pose, x=x, y=y, lean=0.0)
        if towards and math.dist((x, y), towards) > 0.05:
            pose = replace(pose, yaw=heading((x, y), towards))
        actor.ease_into(actor.at_ease(pose))
        return
    # The first part of a turn is made on the spot, and the rest while setting off.
    turn = wrap(heading(path[0], path[1]) - actor.pose.yaw)
    turn -= math.copysign(min(abs(turn), 0.6), turn)
    actor.ease_into(actor.at_ease(replace(upright(actor.pose), yaw=actor.pose.yaw + turn)))
    track = footfalls(path, actor.pose.yaw, speed, towards)
    actor.move(0, replace(actor.pose, x=x, y=y, yaw=track[-1].yaw), track=track)


def _next_shut_door(
    actor: Performer, path: list[Point]
) -> tuple[str, list[Point], list[Point]] | None:
    """The first shut door on a route, with the route's parts before and after the stop at it."""
    doors = {
        door: actor.now.box(door)
        for door in sorted(actor.scene.room_doors)
        if actor.now.is_shut(door)
    }
    for leg, (start, end) in enumerate(pairwise(path) if doors else ()):
        steps = max(1, math.ceil(math.dist(start, end) / 0.05))
        for step in range(steps + 1):
            point = (blend(start[0], end[0], step / steps), blend(start[1], end[1], step / steps))
            for door, box in doors.items():
                rest = [point, *path[leg + 1 :]]
                if box.grown(0.55).covers(*point) and _passes(actor, door, rest):
                    return door, [*path[: leg + 1], point], rest
    return None


def _passes(actor: Performer, door: str, path: list[Point]) -> bool:
    local = actor.now.frame(door).inverse().apply([(x, y, 0.0) for x, y in path]).tolist()
    return any(
        ay * by <= 0 and ay != by and abs(blend(ax, bx, ay / (ay - by))) < 0.5
        for (ax, ay, _), (bx, by, _) in pairwise(local)
    )


def _push_open(actor: Performer, door: str) -> None:
    frame, side = actor.now.frame(door), actor.free_hand
    (leaf,) = actor.scene.entities[door].fittings.leaves
    away = math.copysign(1.0, frame.inverse().apply((*actor.pose.point, 0.0))[1])
    handle = vec(frame.apply((leaf.handle[0], away * 0.06, leaf.handle[2])))
    pose = actor.at_ease(replace(upright(actor.pose), pitch=-0.42, lean=0.08))
    actor.ease_into(pose.with_hand(side, Hand(pose.to_body(handle), (0, 0, 0), PULL)), 0.35)
    actor.move(0.6, actor.at_ease(upright(pose)), swing=Swing(door, 0.0, away))
