"""Cutting, stirring, pouring and wiping."""

import math
from dataclasses import replace

from egoworld.actions.handling import pick_up
from egoworld.actions.performer import Performer
from egoworld.actions.reaching import get_to, is_shelved, uncover
from egoworld.geometry import Vec, rotation, vec
from egoworld.motion.grips import holding_grip, pressing_grip
from egoworld.motion.pose import Hand
from egoworld.outcomes import Blocked, Outcome, Reason
from egoworld.placing import find_place
from egoworld.scene.entity import Entity
from taskpacks import Command


def _ready(actor: Performer, command: Command, tool_affordance: str) -> tuple[Entity, Entity]:
    target, tool = actor.find(command.args[0]), actor.find(command.args[1])
    actor.require_held(tool)
    actor.find(command.args[1], tool_affordance)
    return target, tool


def _bend_over(actor: Performer, target: Entity, point: Vec | None = None) -> Vec:
    """Get to the target, and return the place to work at in the body's frame."""
    actor.require_apart(target)
    uncover(actor, actor.now.enclosures(target.key))
    if point is None:
        areas = [region.box for region in target.regions if region.kind == "well"]
        local = areas[0].centre[:2] if areas else (0.0, 0.0)
        point = vec(actor.now.frame(target.key).apply((*local, 0.0)))
        point = (*point[:2], min(actor.now.box(target.key).z1, 1.4))
    shelved = is_shelved(actor, actor.state.placements[target.key])
    actor.ease_into(get_to(actor, target.key, point, shelved=shelved))
    return actor.pose.to_body(point)


def _tip_at(tool: Entity, tip: Vec, angles: Vec, point: Vec) -> Hand:
    """The hand that brings a point of the tool, given from its centre, to a place."""
    position = vec(point - rotation(*angles) @ tip)
    # A wrist rolls only so far. The fingers do the rest.
    yaw, pitch, roll = angles
    wrist = max(roll, -0.85)
    return Hand(position, (yaw, pitch, wrist), holding_grip(tool), (0.0, 0.0, roll - wrist))


def _work(actor: Performer, hands: list[Hand], seconds: float) -> None:
    actor.move(0.45, replace(actor.pose, right=hands[0]))
    for index, hand in enumerate(hands[1:], start=1):
        actor.move(seconds, replace(actor.pose, right=hand), eased=seconds > 0.15)
        if index == len(hands) // 2:
            actor.highlight()


def _finish(actor: Performer) -> None:
    actor.move(0.45, actor.at_ease(actor.pose))


def cut(actor: Performer, command: Command) -> None:
    target, tool = _ready(actor, command, "blade")
    actor.find(command.args[0], "cuttable")
    top = _bend_over(actor, target)
    raised = _tip_at(tool, (-tool.size[0] * 0.22, 0, 0), (-1.0, 0.0, 0.0), top).shifted(z=0.05)
    raised = replace(raised, twist=(0.0, math.pi / 2, 0.0))
    down = raised.shifted(z=-0.03 - min(target.size[2], 0.1) * 0.8)
    _work(actor, [raised, down, raised.shifted(-0.015), down.shifted(-0.015), raised, down], 0.2)
    actor.state = replace(actor.state, cut=actor.state.cut | {target.key})
    _finish(actor)


def stir(actor: Performer, command: Command) -> None:
    target, tool = _ready(actor, command, "stirrer")
    if not target.affordances & {"container", "heater", "edible", "stirrable"}:
        raise Blocked(Reason.MISSING_AFFORDANCE, f"{command.args[0]} holds nothing to stir")
    rim = _bend_over(actor, target)
    dipped = _tip_at(tool, (-tool.size[0] / 2, 0, 0), (-0.5, 0.0, -0.8), rim)
    dipped = dipped.shifted(z=-min(target.size[2] * 0.5, 0.06) * (not target.category.furniture))
    radius = min(0.06, min(target.size[:2]) * 0.2)
    turns = [step * math.tau / 6 for step in range(13)]
    _work(actor, [dipped.shifted(radius * math.cos(a), radius * math.sin(a)) for a in turns], 0.1)
    _finish(actor)


def pour(actor: Performer, command: Command) -> None:
    target, source = _ready(actor, command, "pourable")
    x, y, z = _bend_over(actor, target)
    mouth, above = (0.0, 0.0, source.size[2] / 2), (x + 0.015, y, z + 0.11)
    upright = _tip_at(source, mouth, (0.0, 0.0, -0.5), (x + 0.06, y, z + source.size[2] + 0.04))
    actor.move(0.45, replace(actor.pose, right=upright))
    actor.move(0.45, replace(actor.pose, right=_tip_at(source, mouth, (0.0, 0.0, -1.75), above)))
    tipped = _tip_at(source, mouth, (0.0, 0.0, -1.95), above)
    actor.move(0.9, replace(actor.pose, right=tipped), pouring=z - min(target.size[2], 0.1) * 0.6)
    actor.highlight()
    actor.move(0.4, replace(actor.pose, right=upright))
    actor.state = replace(actor.state, poured=actor.state.poured | {(source.key, target.key)})
    _finish(actor)


def wipe(actor: Performer, command: Command) -> None:
    tool, target = actor.find(command.args[0]), actor.find(command.args[1])
    held = actor.state.held
    wipes = ["wiper" in entity.affordances for entity in (tool, target)]
    if held == target.key or (held != tool.key and wipes == [False, True]):
        tool, target = target, tool
    if "wiper" not in tool.affordances:
        raise Blocked(Reason.MISSING_AFFORDANCE, f"{actor.scene.name_of(tool.key)} cannot wipe")
    if held != tool.key:
        actor.primitive = "pick"
        actor.find(actor.scene.name_of(tool.key), "graspable")
        pick_up(actor, tool)
        actor.outcomes.append(Outcome("pick", ok=True))
        actor.primitive = None
    actor.require_apart(target)
    x, y, z = _bend_over(actor, target, _clear_patch(actor, tool, target))
    pressing = Hand((x, y, z + tool.size[2] / 2), (0, 0, 0), pressing_grip(tool))
    sweep = min(0.12, target.size[0] * 0.25)
    _work(actor, [pressing.shifted(sweep * (-1) ** step, 0.01 * step) for step in range(5)], 0.27)
    _finish(actor)


def _clear_patch(actor: Performer, tool: Entity, target: Entity) -> Vec | None:
    """A part of a piece's top that nothing stands on."""
    if not (target.category.furniture and target.fittings.top):
        return None
    patch = replace(tool, size=(tool.size[0] + 0.24, tool.size[1], 0.01))
    try:
        place = find_place(
            {**actor.scene.entities, tool.key: patch}, actor.state, tool.key, target.key, "on"
        )
    except Blocked:
        return None
    return vec(actor.now.frame(target.key).apply(place.position))
