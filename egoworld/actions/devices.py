"""Doors, switches, cooking, computers and phones."""

from dataclasses import replace

from egoworld.actions.performer import Performer
from egoworld.actions.reaching import get_to, is_shelved, step_back, surveying, swing, uncover
from egoworld.actions.travel import approach
from egoworld.geometry import Vec, vec
from egoworld.motion.grips import PRESS, TYPING
from egoworld.motion.pose import Hand
from egoworld.outcomes import Blocked, Reason
from egoworld.scene.entity import Entity
from taskpacks import Command

_BY_THE_HEAT = 0.55


def open_or_close(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0])
    opening = command.family.startswith("open")
    if "openable" not in entity.affordances:
        reason = (
            Reason.NOT_ARTICULATED
            if "container" in entity.affordances
            else Reason.MISSING_AFFORDANCE
        )
        raise Blocked(reason, f"{command.args[0]} has nothing that opens")
    if actor.state.is_open(entity.key) == opening:
        approach(actor, entity.key, actor.now.box(entity.key).centre, 0.8, reach=3.0)
        actor.ease_into(actor.at_ease(surveying(actor, entity)), 0.4)
    elif entity.fittings.leaves:
        if (
            opening
            and not entity.fittings.leaves[0].box.size[2] > 0.02
            and _is_laden(actor, entity)
        ):
            raise Blocked(
                Reason.TRAJECTORY_COLLISION, f"something lies on the lid of {command.args[0]}"
            )
        swing(actor, entity, float(opening))
    else:
        _press(actor, entity)
        actor.state = actor.state.with_openness(entity.key, float(opening))
        step_back(actor, actor.now.box(entity.key).centre)


def _is_laden(actor: Performer, entity: Entity) -> bool:
    regions = [actor.state.placements[key].region for key in actor.state.children(entity.key)]
    return any(region and region.kind == "top" for region in regions)


def control(entity: Entity) -> Vec:
    """Where its switch, knob or tap is."""
    width, depth, height = entity.size
    if entity.shape == "sink":
        return (entity.fittings.spaces[0].box.centre[0] + 0.07, depth / 2 - 0.08, height + 0.07)
    if entity.category.furniture:
        return (width * 0.3, -depth / 2, min(height - 0.07, 1.3) if height > 0.2 else height / 2)
    return (width * 0.2, -depth * 0.3, min(height, 0.06))


def _press(actor: Performer, entity: Entity) -> None:
    uncover(actor, actor.now.enclosures(entity.key))
    point = vec(actor.now.frame(entity.key).apply(control(entity)))
    if not (actor.state.held and actor.state.rests_on(entity.key, actor.state.held)):
        shelved = is_shelved(actor, actor.state.placements[entity.key])
        actor.ease_into(get_to(actor, entity.key, point, shelved=shelved))
    finger = Hand(actor.pose.to_body(point), (0, 0, 0), PRESS)
    actor.move(0.4, actor.pose.with_hand(actor.free_hand, finger.shifted(y=-0.05, z=0.01)))
    actor.move(0.17, actor.pose.with_hand(actor.free_hand, finger))
    actor.highlight()


def switch(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0], "toggleable")
    _press(actor, entity)
    running = actor.state.running
    running = running | {entity.key} if command.family == "turn_on" else running - {entity.key}
    actor.state = replace(actor.state, running=running)
    _watch(actor, entity)


def _watch(actor: Performer, entity: Entity) -> None:
    if actor.state.held and actor.state.rests_on(entity.key, actor.state.held):
        actor.move(0.4, actor.at_ease(actor.pose))
    else:
        x, y, _ = actor.now.box(entity.key).centre
        box = actor.now.box(entity.key)
        step_back(actor, (x, y, max(box.centre[2], min(box.z1 - 0.12, 1.4))))
    actor.hold(0.4)


def cook(actor: Performer, command: Command) -> None:
    food = actor.find(command.args[0], "cookable")
    if not _has_heat(actor, food):
        raise Blocked(
            Reason.MISSING_AFFORDANCE, f"{command.args[0]} is not on or in anything that cooks"
        )
    point = actor.now.box(food.key).centre
    approach(actor, food.key, point, 0.55, reach=2.0)
    shelved = is_shelved(actor, actor.state.placements[food.key])
    actor.ease_into(actor.bent_to(point, enclosed=shelved, max_lean=0.1))
    actor.hold(0.6)
    actor.highlight()
    actor.state = replace(actor.state, cooked=actor.state.cooked | {food.key})
    actor.hold(0.8)


def _has_heat(actor: Performer, food: Entity) -> bool:
    """On or in an appliance, which may be off, or in a pan close to one that runs."""
    entities, now = actor.scene.entities, actor.now
    under = [entities[key] for key, _ in actor.state.lineage(food.key)][1:]
    if any("heater" in entity.affordances for entity in under):
        return True
    lit = [key for key in actor.state.running if "heater" in entities[key].affordances]
    return any(
        now.room_of(heat) == now.room_of(pan.key)
        and (
            "beside_the_heat" in pan.affordances
            or now.box(heat).gap(now.box(pan.key)) <= _BY_THE_HEAT
        )
        for pan in under
        if pan.shape in ("pan", "pot") and actor.state.root(pan.key) != actor.state.held
        for heat in lit
    )


def use_computer(actor: Performer, command: Command) -> None:
    device = actor.find(command.args[0], "computer")
    if actor.state.held:
        raise Blocked(Reason.PRECONDITION_UNMET, "typing takes both hands")
    uncover(actor, actor.now.enclosures(device.key))
    frame = actor.now.frame(device.key)
    ahead = -0.2 if device.shape == "monitor" else -device.size[1] * 0.12
    keys = vec(frame.apply((0.0, ahead, 0.025)))
    pose = get_to(actor, device.key, keys)
    actor.ease_into(
        replace(pose, eye=min(pose.eye, keys[2] + 0.5)).looking_at(vec(frame.apply((0, 0, 0.12))))
    )
    support = actor.state.placements[device.key].parent
    beside = actor.state.children(support) if support else []
    screens = {key for key in beside if actor.scene.entities[key].shape == "monitor"}
    actor.state = replace(actor.state, running=actor.state.running | screens | {device.key})
    resting = Hand(actor.pose.to_body(keys), (0, 0, 0), TYPING)
    for stroke in range(9):
        lift = 0.014 * (stroke % 2)
        hands = replace(
            actor.pose,
            right=resting.shifted(0.08, z=lift),
            left=resting.shifted(-0.08, z=0.014 - lift),
        )
        actor.move(0.17 if stroke else 0.4, hands)
    actor.highlight()
    actor.move(0.4, actor.at_ease(actor.pose))


def answer_phone(actor: Performer, command: Command) -> None:
    phone = actor.find(command.args[0], "phone")
    actor.require_held(phone)
    pose = actor.at_ease(replace(actor.pose, lean=0.0, pitch=-0.3))
    assert pose.right is not None
    was_running = actor.state.running
    actor.state = replace(actor.state, running=was_running | {phone.key})
    seen = replace(
        pose.right, position=vec(pose.head.apply((0.04, 0.34, -0.05))), angles=(0, 0.95, 0)
    )
    actor.ease_into(replace(pose, right=seen), 0.5)
    actor.hold(0.35)
    actor.highlight()
    at_ear = replace(seen, position=(0.13, 0.0, pose.eye - 0.05), angles=(-1.4, 1.2, 0.0))
    actor.move(0.6, replace(actor.pose, pitch=-0.15, right=at_ear))
    actor.hold(0.6)
    actor.state = replace(actor.state, running=was_running)
