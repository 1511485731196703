"""Walking, turning, sitting, and moving furniture."""

import math
from dataclasses import replace

from egoworld.actions.framing import middle, points_of_interest
from egoworld.actions.performer import Performer
from egoworld.actions.reaching import hand_on, surveying
from egoworld.actions.travel import WALKING_SPEED, approach, follow, rise, upright
from egoworld.arrangement import Arrangement
from egoworld.floor import Floor
from egoworld.geometry import Box, ahead, clamp, vec, wrap
from egoworld.motion.pose import FIELD_OF_VIEW, Grip, Hand
from egoworld.motion.recording import footfalls
from egoworld.outcomes import Blocked, Reason
from egoworld.scene.entity import Entity
from egoworld.sight import mark_corners
from egoworld.state import Seat
from taskpacks import Command

_SEATED_EYE = 0.74
"""Above the seat."""


def viewing_distance(actor: Performer, entity: Entity) -> float:
    """Far enough from a piece to take it in, and still near it."""
    root = actor.scene.entities[actor.state.root(entity.key)]
    if root is not entity:
        return 0.6
    return 0.9 if entity.size[0] > 1.0 or entity.size[2] > 1.2 or entity.fittings.leaves else 0.75


def walk(actor: Performer, command: Command) -> None:
    speed = WALKING_SPEED * (1.8 if command.verb == "Run" else 1.0)
    if command.args[0] in actor.scene.plan.rooms and not actor.scene.resolve(command.args[0]):
        _walk_into(actor, command.args[0], speed)
        return
    entity = actor.find(command.args[0])
    if not (actor.state.held and actor.state.rests_on(entity.key, actor.state.held)):
        rise(actor)
        goal = middle(points_of_interest(actor.now, entity))
        approach(actor, entity.key, goal, viewing_distance(actor, entity), reach=3.0, speed=speed)
        actor.outcomes.clear()
        shown = next((key for key in actor.now.enclosures(entity.key)), entity.key)
        pose = surveying(actor, actor.scene.entities[shown])
        pitch = clamp(pose.pitch + 0.06, -0.85, 0.3)
        for sign in (mark for mark in actor.now.marks(shown) if mark.sign):
            top = pose.looking_at(middle(mark_corners(actor.now, shown, sign)[2:]))
            pitch = max(pitch, top.pitch - FIELD_OF_VIEW / 2 + 0.05)
        actor.ease_into(actor.at_ease(replace(pose, pitch=pitch)))
    actor.hold(0.25)
    actor.state = replace(actor.state, walked_to=entity.key)


def _walk_into(actor: Performer, room: str, speed: float) -> None:
    rise(actor)
    floor, box = Floor(actor.now), actor.scene.plan.rooms[room].box
    centre = box.centre[:2]
    ring = [ahead(centre, math.tau * step / 12, out / 2) for out in range(5) for step in range(12)]
    spots = [spot for spot in ring if box.covers(*spot) and floor.standing_room.is_free(spot)]
    path = next(filter(None, (floor.route(actor.pose.point, spot) for spot in spots[:6])), None)
    if path is None:
        raise Blocked(Reason.PATH_BLOCKED, f"no way leads into {room}")
    follow(actor, path, None, speed)
    actor.hold(0.25)
    actor.state = replace(actor.state, walked_to=room)


def forward(actor: Performer, command: Command) -> None:
    rise(actor)
    start = actor.pose.point
    end = ahead(start, actor.pose.yaw, command.amount)
    floor = Floor(actor.now).straight_ahead()
    if not (floor.is_clear(start, end) and floor.is_free(end)):
        raise Blocked(Reason.PATH_BLOCKED, "something is in the way")
    actor.ease_into(actor.at_ease(upright(actor.pose)))
    track = footfalls([start, end], actor.pose.yaw, WALKING_SPEED, None)
    actor.move(0, replace(actor.pose, x=end[0], y=end[1]), track=track)


def turn(actor: Performer, command: Command) -> None:
    angle = math.radians(command.amount) * (-1 if command.verb == "TurnRight" else 1)
    pose = actor.pose if actor.state.seat else upright(actor.pose)
    actor.move(0.3 + abs(angle) / 2.4, actor.at_ease(replace(pose, yaw=pose.yaw + angle)))


def squat(actor: Performer, _: Command) -> None:
    rise(actor)
    standing = actor.at_ease(upright(actor.pose))
    actor.move(0.8, actor.at_ease(replace(standing, eye=0.8, pitch=-0.35)))
    actor.hold(0.7)
    actor.highlight()
    actor.move(0.8, standing)


def sit(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0], "seat")
    key, top = entity.key, entity.fittings.top
    if actor.state.placements[key].relation != "floor":
        raise Blocked(Reason.PRECONDITION_UNMET, f"{command.args[0]} is not standing on the floor")
    if actor.state.seat and actor.state.seat.key == key:
        actor.hold(0.5)
        return
    rise(actor)
    area = top.box if top else entity.box._replace(z0=entity.size[2])
    frame = actor.now.frame(key)
    x, y, z = vec(frame.apply((0.0, min(area.centre[1], area.y0 + 0.22), area.z0)))
    approach(actor, key, (x, y, z))
    facing_out = replace(upright(actor.pose), yaw=frame.yaw + math.pi)
    actor.ease_into(actor.at_ease(facing_out))
    actor.state = replace(actor.state, seat=Seat(key, actor.pose.point))
    actor.ease_into(
        actor.at_ease(replace(actor.pose, x=x, y=y, eye=z + _SEATED_EYE, pitch=-0.2)), 0.9
    )


def stand_up(actor: Performer, _: Command) -> None:
    if actor.state.seat is None:
        raise Blocked(Reason.PRECONDITION_UNMET, "the person is not sitting")
    rise(actor)


def shove(actor: Performer, command: Command) -> None:
    """Push a cart ahead, or pull it behind, until it stands by the target."""
    cart, target = actor.find(command.args[0], "pushable"), actor.find(command.args[1])
    placement = actor.state.placements[cart.key]
    if (
        actor.state.held
        or placement.relation != "floor"
        or actor.state.rests_on(target.key, cart.key)
    ):
        raise Blocked(Reason.PRECONDITION_UNMET, "it takes empty hands, and a thing on the floor")
    rise(actor)
    approach(actor, cart.key, actor.now.box(cart.key).centre)
    actor.ease_into(actor.bent_to((*actor.now.box(cart.key).centre[:2], 1.0), max_lean=0.1))
    root = actor.state.root(target.key)
    beside, goal = actor.now.frame(root), actor.now.box(target.key)
    width, depth, _ = actor.scene.entities[root].size
    wanted = beside.apply((width / 2 + cart.size[0] / 2, -depth / 2 - cart.size[1] / 2, 0.0))
    floor = Floor(actor.now, without=cart.key)
    parked = floor.resting_place(cart.size, goal, (wanted[0], wanted[1]), beside.yaw, gap=0.65)
    after = Floor(Arrangement.at_rest(actor.scene, actor.state.with_placement(cart.key, parked)))
    stances = after.stances(cart.key, Box.standing(cart.size, *parked.position).centre, 0.4)
    path = next(filter(None, (floor.route(actor.pose.point, spot) for spot in stances)), None)
    if path is None:
        raise Blocked(Reason.PATH_BLOCKED, "no way leads there")

    grip = Grip((0.2, -cart.size[1] / 2 - 0.08, cart.size[2] / 2 + 0.04), (0.1, 0, 0.1), curl=0.7)

    def holding(where: Hand) -> Hand:
        return replace(where, grip=grip, twist=(wrap(where.twist[0]), 0.0, 0.0))

    start = holding(hand_on(actor.pose, cart, actor.now.centre_frame(cart.key, placement)))
    actor.move(0.4, replace(actor.pose, right=start))
    lead = (0.35 + cart.size[1] / 2) * (1 if command.family == "push" else -1)
    actor.towing = Hand((0.0, lead, cart.size[2] / 2), (0, 0, 0), grip)
    actor.borrowed = {cart.key: "right"}
    follow(actor, path, parked.position[:2], WALKING_SPEED * 0.7)
    actor.towing = None
    end = replace(upright(actor.pose).looking_at((*parked.position[:2], 1.0)), right=None)
    there = holding(hand_on(end, cart, actor.now.centre_frame(cart.key, parked)))
    actor.ease_into(replace(end, right=there), 0.6)
    actor.state, actor.borrowed = actor.state.with_placement(cart.key, parked), {}
    actor.move(0.3, actor.at_ease(actor.pose))
