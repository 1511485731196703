"""The motions that many actions share: reaching for a thing, setting it down, swinging a door."""

import math
from dataclasses import replace

import numpy as np

from egoworld.actions.framing import framed, middle, points_of_interest, shows_interior
from egoworld.actions.performer import Performer
from egoworld.actions.travel import ARMS_LENGTH, approach, approach_floor
from egoworld.geometry import Box, Frame, Vec, angles, clamp, vec
from egoworld.motion.grips import PULL, dipping_grip, taking_grip
from egoworld.motion.pose import Hand, Pose, Side
from egoworld.motion.recording import Swing
from egoworld.outcomes import Blocked, Outcome, Reason
from egoworld.placing import settled
from egoworld.render.arms import joints
from egoworld.scene.entity import Entity
from egoworld.scene.siting import swing_depth
from egoworld.state import Placement

_SWING_STEPS = 4
_DIPS = (0.7, 1.0, 1.3, 1.55)
_SLEEVE = 0.035
_HAND_AND_WRIST = [(0.0, along, 0.0) for along in (0.09, 0.045, 0.0, -0.045, -0.09)]


def get_to(actor: Performer, key: str, point: Vec, *, shelved: bool = False) -> Pose:
    """Walk within reach of a point of a thing, and return the pose that reaches it."""
    now, root = actor.now, actor.scene.entities[actor.state.root(key)]
    standoff = ARMS_LENGTH + 0.12 * shelved + 0.12 * root.portable
    if root.fittings.leaves and not now.is_shut(root.key) and root.fittings.leaves[0].axis[2] == 0:
        standoff = swing_depth(root) + 0.26
    approach(actor, key, point, standoff)
    if (rim := _rim_over(actor, key, point)) is not None:
        return _peering_in(actor, point, rim)
    room = actor.now.box(root.key).gap(_feet(actor))
    tall = shelved or actor.now.box(root.key).z1 > 1.3
    return actor.bent_to(
        point, enclosed=shelved, max_lean=clamp(room - 0.3, 0, 0.5) if tall else 0.5
    )


def _rim_over(actor: Performer, key: str, point: Vec) -> float | None:
    """The height of the rim, if the point lies deep in a bin, a box or a basin."""
    for link, _ in actor.state.lineage(key):
        for region in actor.scene.entities[link].fittings.spaces:
            well = region.box.moved(actor.now.frame(link))
            if region.kind == "well" and well.covers(*point[:2]) and well.z1 - point[2] > 0.07:
                return well.z1
    return None


def _peering_in(actor: Performer, point: Vec, rim: float) -> Pose:
    """With the head nearly over a rim, so that the eye and the arm both pass it."""
    lean = clamp(math.dist(actor.pose.point, point[:2]) - 0.24, 0.0, 0.5)
    pose = replace(actor.pose, lean=lean, eye=clamp(rim + 0.56, 0.8, 1.55))
    return actor.at_ease(pose.looking_at((*point[:2], (point[2] + rim) / 2)))


def _feet(actor: Performer) -> Box:
    return Box(*actor.pose.point, 0, *actor.pose.point, 0)


def is_shelved(actor: Performer, placement: Placement) -> bool:
    """Whether there is a shelf or a roof above that place."""
    links = (
        [placement, *(p for _, p in actor.state.lineage(placement.parent))]
        if placement.parent
        else []
    )
    return any(p.region and p.region.kind == "shelf" and not p.region.slides for p in links)


def uncover(actor: Performer, containers: list[str]) -> None:
    """Open each of these that is shut. A loose lid has to be taken off by hand."""
    for container in containers:
        if lid := actor.now.lid_on(container):
            names = actor.scene.name_of(lid), actor.scene.name_of(container)
            raise Blocked(Reason.PRECONDITION_UNMET, "{} is on {}".format(*names))
        if actor.now.is_shut(container):
            asked, actor.primitive = actor.primitive, "open"
            swing(actor, actor.scene.entities[container], 1.0)
            actor.outcomes.append(Outcome("open", ok=True))
            actor.primitive = asked


def hand_on(
    pose: Pose, entity: Entity, centre: Frame, *, cut: bool = False, hemmed_in: bool = False
) -> Hand:
    """The hand that holds a thing whose centre has this frame."""
    local = pose.body.inverse() @ centre
    twist = angles(local.rotation)
    grip = taking_grip(entity, twist, cut=cut, hemmed_in=hemmed_in)
    return Hand(vec(local.position), (0, 0, 0), grip, twist)


def _hand_at(actor: Performer, entity: Entity, placement: Placement, side: Side) -> Hand:
    """From the side, unless the hand would pass through a wall, or seem to take a neighbour."""
    now, cut = actor.now, entity.key in actor.state.cut
    centre = now.centre_frame(entity.key, placement)
    hand = hand_on(actor.pose, entity, centre, cut=cut)
    if placement.parent is None or placement.region is None:
        return hand
    flesh = hand.grip.frame.apply(_HAND_AND_WRIST) * (1 if side == "right" else -1, 1, 1)
    flesh = (actor.pose.body @ hand.frame).apply(flesh).tolist()
    others = [now.box(key) for key in actor.state.children(placement.parent) if key != entity.key]
    blocked = any(
        box.grown(0.025).covers(x, y) and box.z0 < z < box.z1 + 0.03
        for box in others
        for x, y, z in flesh
    )
    walled = placement.region.kind == "well" or placement.region.slides
    if not (walled or blocked):
        return hand
    above = hand_on(actor.pose, entity, centre, cut=cut, hemmed_in=True)
    if not walled:
        return above
    frame = now.frame(placement.parent)
    if placement.region.slides:
        drawer = actor.scene.entities[placement.parent].fittings.leaves[0]
        frame = frame @ drawer.frame(now.openness(placement.parent))
    well = placement.region.box.moved(frame)
    dipped = [replace(hand, grip=dipping_grip(entity, hand.twist, dip, cut=cut)) for dip in _DIPS]
    choices = [above, *dipped] if blocked else [hand, above, *dipped]
    return min(choices, key=lambda it: _through_walls(actor.pose, it, side, well))


def _through_walls(pose: Pose, hand: Hand, side: Side, well: Box) -> int:
    """How many points of the hand and forearm are below a rim and not well within it."""
    wrist, elbow, _ = joints(pose, hand, 1.0 if side == "right" else -1.0)
    limb = [*wrist.apply(_HAND_AND_WRIST[1:3]), *np.linspace(wrist.position, elbow, 9)]
    within = well.grown(-_SLEEVE)
    return sum(
        z < well.z1 + _SLEEVE and not within.covers(x, y)
        for x, y, z in pose.body.apply(limb).tolist()
    )


def reach_for(actor: Performer, entity: Entity) -> None:
    """Get to a thing, and close the free hand on it."""
    uncover(actor, actor.now.enclosures(entity.key))
    placement, side = actor.state.placements[entity.key], actor.free_hand
    centre = actor.now.centre_frame(entity.key, placement)
    pose = get_to(actor, entity.key, vec(centre.position), shelved=is_shelved(actor, placement))
    actor.ease_into(pose)
    hand = _hand_at(actor, entity, placement, side)
    out = 0.05 if side == "right" else -0.05
    near = replace(hand.shifted(out, -0.05, 0.02), grip=replace(hand.grip, curl=0.08))
    actor.move(0.4, actor.pose.with_hand(side, near))
    actor.move(0.2, actor.pose.with_hand(side, hand))
    actor.highlight()


def take(actor: Performer, entity: Entity) -> None:
    """Pick a thing up into the empty right hand."""
    reach_for(actor, entity)
    source = actor.state.placements[entity.key]
    shelved = is_shelved(actor, source)
    posture = source.posture if source.posture == "flipped" else "level"
    state = actor.state.with_placement(entity.key, Placement("held", posture=posture))
    state = settled(actor.scene.entities, state, source.parent)
    actor.state = replace(state, held=entity.key, taken_from=source)
    assert actor.pose.right is not None
    lifted = (
        actor.pose.right.shifted(0, -0.16, 0.03) if shelved else actor.pose.right.shifted(z=0.1)
    )
    actor.move(0.25, replace(actor.pose, right=lifted))
    eye = actor.pose.eye if shelved or actor.state.seat else max(actor.pose.eye, 1.35)
    pose = replace(actor.pose, lean=0.0, eye=eye, pitch=max(actor.pose.pitch, -0.68))
    actor.ease_into(actor.at_ease(pose), 0.45)


def set_down(actor: Performer, placement: Placement) -> None:
    """Get to a place and leave the held thing there."""
    assert actor.state.held is not None
    entity = actor.scene.entities[actor.state.held]
    shelved = is_shelved(actor, placement)
    centre = actor.now.centre_frame(entity.key, placement)
    point = vec(centre.position)
    if placement.parent:
        actor.ease_into(get_to(actor, placement.parent, point, shelved=shelved))
    else:
        approach_floor(actor, entity.key, placement)
        actor.ease_into(actor.bent_to(point))
    hand = _hand_at(actor, entity, placement, "right")
    region = placement.region
    above = region.box.size[2] if region and region.kind == "well" else 0.0
    near = hand.shifted(0, -0.16, 0.03) if shelved else hand.shifted(z=0.06 + above * 0.9)
    actor.move(0.45, replace(actor.pose, right=near))
    actor.move(0.25, replace(actor.pose, right=hand))
    actor.highlight()
    state = actor.state.with_placement(entity.key, placement)
    actor.state = replace(state, held=None, taken_from=None)
    let_go = replace(near.shifted(0.05, -0.04), grip=replace(hand.grip, curl=0.1))
    actor.move(0.2, replace(actor.pose, right=let_go))
    if above > 0.14:
        actor.move(0.35, actor.at_ease(actor.pose))
    else:
        step_back(actor, point, shelved=shelved)


def step_back(actor: Performer, point: Vec, *, shelved: bool = False) -> None:
    """Straighten up, with the eyes still on what was done."""
    eye = actor.pose.eye if shelved or actor.state.seat else min(1.6, actor.pose.eye + 0.3)
    pose = replace(actor.pose, lean=0.0, eye=eye).looking_at(point)
    actor.ease_into(actor.at_ease(replace(pose, pitch=pose.pitch + 0.12)), 0.35)


def surveying(actor: Performer, entity: Entity) -> Pose:
    """Facing a thing from where one stands, crouched if it is a low cupboard that is open."""
    points = points_of_interest(actor.now, entity)
    pose = replace(actor.pose, lean=0.0, eye=actor.pose.eye if actor.state.seat else 1.6)
    if shows_interior(actor.now, entity) and entity.fittings.spaces[0].kind == "shelf":
        top = entity.fittings.spaces[0]
        ceiling = float(actor.now.frame(entity.key).position[2]) + top.box.z1
        pose = pose if top.slides else replace(pose, eye=clamp(ceiling + 0.12, 0.8, pose.eye))
    elif shows_interior(actor.now, entity) and entity.portable:
        # From upright, the near side of a box hides what lies in it.
        away = math.dist(pose.point, actor.now.box(entity.key).centre[:2])
        pose = replace(pose.looking_at(middle(points)), lean=clamp(away - 0.25, 0.0, 0.5))
    return framed(pose, points)


def swing(actor: Performer, entity: Entity, openness: float) -> None:
    """Open or shut a thing by its handle."""
    key, side = entity.key, actor.free_hand
    uncover(actor, actor.now.enclosures(key))
    start, leaves = actor.now.openness(key), entity.fittings.leaves
    leaf = leaves[0 if side == "right" else -1]
    is_room_door = key in actor.scene.room_doors
    standoff = (0.5 if openness else 1.15) if is_room_door else max(0.5, swing_depth(entity) + 0.3)
    target = vec(actor.now.frame(key).apply((0.0, leaf.handle[1], leaf.handle[2])))
    approach(actor, key, target, standoff, reach=1.7, clear_of_swing=not is_room_door)
    frame = actor.now.frame(key)
    if is_room_door and openness:
        openness = math.copysign(1.0, frame.inverse().apply((*actor.pose.point, 0.0))[1])
    actor.ease_into(actor.bent_to(target, max_lean=0.22))

    def gripping(amount: float) -> Pose:
        handle = vec((frame @ leaf.frame(amount)).apply(leaf.handle))
        x, y, z = actor.pose.to_body(handle)
        # The hand lets go of a handle that swings out of its reach.
        within = (clamp(x, -0.6, 0.6), min(y, actor.pose.lean + 0.72), z)
        return actor.pose.with_hand(side, Hand(within, (0, 0, 0), PULL))

    actor.move(0.4, gripping(start))
    for step in range(1, _SWING_STEPS + 1):
        amount = start + (openness - start) * step / _SWING_STEPS
        moving = Swing(key, actor.now.openness(key), amount)
        actor.move(0.17, gripping(amount), eased=False, swing=moving)
        if step == _SWING_STEPS // 2:
            actor.highlight()
    actor.ease_into(actor.at_ease(surveying(actor, entity)), 0.4)
