"""Picking things up, putting them down, and letting them fall."""

import math
from dataclasses import replace

from egoworld.actions.performer import Performer
from egoworld.actions.reaching import hand_on, set_down, step_back, take, uncover
from egoworld.floor import Floor
from egoworld.geometry import Box, ahead, vec
from egoworld.outcomes import Blocked, Reason
from egoworld.placing import find_place, is_vacant, settled
from egoworld.scene.demands import space_number, split_space
from egoworld.scene.entity import Entity
from egoworld.state import Placement, Relation
from taskpacks import Command

_BESIDE = 0.6
"""Well within what counts as near."""


def grab(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0], "graspable")
    if actor.state.held == entity.key:
        actor.hold(0.3)
        return
    pick_up(actor, entity)


def pick_up(actor: Performer, entity: Entity) -> None:
    state = actor.state
    if state.held:
        raise Blocked(
            Reason.GRASP_FAILED, f"the hand already holds {actor.scene.name_of(state.held)}"
        )
    if state.placements[entity.key].relation == "attached":
        raise Blocked(Reason.PRECONDITION_UNMET, "it is attached: detach it first")
    if state.seat and state.seat.key == entity.key:
        raise Blocked(Reason.PRECONDITION_UNMET, "the person is sitting on it")
    take(actor, entity)


def _in_hand(actor: Performer, key: str) -> Entity:
    entity = actor.find(key)
    if actor.state.held is None:
        raise Blocked(Reason.PLACE_UNSTABLE, "the hand is empty")
    actor.require_held(entity)
    return entity


def put(actor: Performer, command: Command) -> None:
    key, named_space = split_space(command.args[1], actor.scene.names)
    holder = actor.find(key)
    entity = _in_hand(actor, command.args[0])
    actor.require_apart(holder)
    relation = _relation(command, entity, holder, named_space)
    inside = relation == "in" or (holder.fittings.top is None and entity.shape != "lid")
    uncover(actor, [*actor.now.enclosures(holder.key), *([holder.key] if inside else [])])
    source, space = actor.state.taken_from, space_number(command.space) or named_space
    returning = source and (source.parent, source.relation) == (holder.key, relation)
    if (
        source
        and returning
        and not (command.place_spot or space)
        and is_vacant(actor.scene.entities, actor.state, entity.key, source)
    ):
        posture = actor.state.placements[entity.key].posture
        set_down(actor, source if source.posture == "on_end" else replace(source, posture=posture))
        return
    placement = find_place(
        actor.scene.entities,
        actor.state,
        entity.key,
        holder.key,
        relation,
        space=space,
        spot=command.place_spot,
        posture=actor.state.placements[entity.key].posture,
    )
    set_down(actor, placement)


def _relation(command: Command, entity: Entity, holder: Entity, space: int | None) -> Relation:
    covers = entity.shape == "lid" and holder.fittings.rim
    if command.family == "place" and not space and (covers or "surface" in holder.affordances):
        return "on"
    # A plain Put into a container that has no surface ends inside it, as in InteractiveWorld.
    if "container" in holder.affordances and holder.fittings.spaces:
        return "in"
    wanted = "surface" if command.family == "place" else "container"
    raise Blocked(Reason.MISSING_AFFORDANCE, f"{command.args[1]} lacks the affordance {wanted!r}")


def put_on_floor(actor: Performer, command: Command) -> None:
    anchor = actor.find(command.args[1])
    entity = _in_hand(actor, command.args[0])
    actor.require_apart(anchor)
    set_down(actor, _floor_by(actor, entity, anchor, behind=False))


def _floor_by(
    actor: Performer, entity: Entity, anchor: Entity, *, behind: bool, across: float = 0.6
) -> Placement:
    root = actor.scene.entities[actor.state.root(anchor.key)]
    frame = actor.now.frame(root.key)
    x = (
        across * root.size[0] / 2
        if root is anchor
        else frame.inverse().apply(actor.now.box(anchor.key).centre)[0]
    )
    y = (root.size[1] + entity.size[1]) / 2 + 0.08
    wanted = vec(frame.apply((x, y if behind else -y, 0.0)))
    near = actor.now.box(anchor.key)
    return Floor(actor.now).resting_place(entity.size, near, wanted[:2], frame.yaw, _BESIDE)


def drop(actor: Performer, _: Command) -> None:
    """The thing lands on the top that is under the hand, else on the floor."""
    if actor.state.held is None:
        raise Blocked(Reason.PRECONDITION_UNMET, "the hand is empty")
    entity = actor.scene.entities[actor.state.held]
    placement = _landing(actor, entity)
    centre = actor.now.centre_frame(entity.key, placement)
    pose = actor.pose.looking_at(vec(centre.position))
    actor.ease_into(actor.at_ease(pose), 0.2)
    actor.borrowed = {entity.key: "left"}
    actor.state = replace(actor.state, pose=replace(actor.pose, left=actor.pose.right))
    actor.move(
        0.3, replace(actor.pose, right=None, left=hand_on(actor.pose, entity, centre)), eased=False
    )
    state = actor.state.with_placement(entity.key, placement)
    actor.state, actor.borrowed = replace(state, held=None, taken_from=None), {}
    step_back(actor, vec(centre.position))


def _landing(actor: Performer, entity: Entity) -> Placement:
    x, y, z = actor.now.box(entity.key).centre
    for key in dict.fromkeys(actor.scene.names.values()):
        top = actor.scene.entities[key].fittings.top
        if (
            top is None
            or actor.state.is_absent(key)
            or actor.state.placements[key].relation != "floor"
        ):
            continue
        area = top.box.moved(actor.now.frame(key))
        if area.covers(x, y) and area.z0 < z:
            across, back, _ = actor.now.frame(key).inverse().apply((x, y, z)) - top.box.centre
            spot = (2 * across / top.box.size[0], back / top.box.size[1] + 0.5)
            return find_place(actor.scene.entities, actor.state, entity.key, key, "on", spot=spot)
    feet = Box(*actor.pose.point, 0, *actor.pose.point, 0)
    wanted = ahead(actor.pose.point, actor.pose.yaw, 0.5)
    square = round(actor.pose.yaw / (math.pi / 2)) * math.pi / 2
    return Floor(actor.now).resting_place(entity.size, feet, wanted, square, gap=1.0)


def flip(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0])
    actor.require_held(entity)
    if actor.state.children(entity.key):
        raise Blocked(Reason.PRECONDITION_UNMET, f"what is in or on {command.args[0]} would fall")
    was_level = actor.state.placements[entity.key].posture == "level"
    turned = Placement("held", posture="flipped" if was_level else "level")
    actor.state = actor.state.with_placement(entity.key, turned)
    actor.move(0.7, actor.at_ease(actor.pose))
    actor.hold(0.3)


def fall_to_floor(actor: Performer, command: Command) -> None:
    """Nobody does this: the thing rolls off the far side while the person looks away."""
    entity, support = actor.find(command.args[0], "graspable"), actor.find(command.args[1])
    source = actor.state.placements[entity.key]
    if source.parent != support.key or source.relation != "on":
        raise Blocked(Reason.PRECONDITION_UNMET, "{} is not on {}".format(*command.args))
    actor.require_apart(support)
    across = command.place_spot[0] if command.place_spot else 0.0
    fallen = _floor_by(actor, entity, support, behind=True, across=across)
    away = actor.pose.looking_at(actor.now.box(entity.key).centre)
    if abs(away.yaw - actor.pose.yaw) < math.pi / 2:
        actor.ease_into(
            actor.at_ease(replace(actor.pose, yaw=away.yaw + 2.0, lean=0.0, pitch=-0.2))
        )
    actor.state = settled(
        actor.scene.entities, actor.state.with_placement(entity.key, fallen), support.key
    )
    actor.hold(0.6)
