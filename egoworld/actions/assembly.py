"""Joining parts, parting them, and standing an assembly up."""

from dataclasses import replace

from egoworld.actions.performer import Performer
from egoworld.actions.reaching import hand_on, reach_for, set_down, step_back, take, uncover
from egoworld.floor import Floor
from egoworld.outcomes import Blocked, Reason
from egoworld.placing import find_place, posed_size
from egoworld.scene.build import mated
from egoworld.state import State
from taskpacks import Command

_MAX_ERROR_DEGREES = 15


def _parts_on(state: State, key: str) -> list[str]:
    return [
        child for child in state.children(key) if state.placements[child].relation == "attached"
    ]


def attach(actor: Performer, command: Command) -> None:
    child, parent = (actor.find(key, "assembly_part") for key in command.keys)
    actor.require_held(child)
    actor.require_apart(parent)
    state = actor.state
    begun = any(placement.relation == "attached" for placement in state.placements.values())
    joined = state.placements[parent.key].relation == "attached" or _parts_on(state, parent.key)
    if begun and not joined:
        raise Blocked(Reason.PRECONDITION_UNMET, f"{command.keys[1]} is not part of the assembly")
    if any(abs(error) > _MAX_ERROR_DEGREES for error in command.indices[4:]):
        raise Blocked(Reason.POSTCONDITION_FAILED, "the connectors do not line up at that angle")
    uncover(actor, actor.now.enclosures(parent.key))
    set_down(actor, mated(actor.scene.entities, actor.state, child.key, parent.key))


def detach(actor: Performer, command: Command) -> None:
    child, parent = (actor.find(key, "assembly_part") for key in command.keys)
    if child.key not in _parts_on(actor.state, parent.key):
        raise Blocked(Reason.PRECONDITION_UNMET, "{} is not attached to {}".format(*command.keys))
    if _parts_on(actor.state, child.key):
        raise Blocked(Reason.PRECONDITION_UNMET, f"other parts are attached to {command.keys[0]}")
    if actor.state.held:
        raise Blocked(Reason.GRASP_FAILED, "the hand is not empty")
    take(actor, child)


def raise_upright(actor: Performer, command: Command) -> None:
    root = actor.find(command.args[0], "assembly_part")
    state, entities = actor.state, actor.scene.entities
    lying = state.placements[root.key]
    if state.held or lying.relation == "attached" or lying.posture == "raised":
        raise Blocked(Reason.PRECONDITION_UNMET, "it takes empty hands, and an assembly lying flat")
    if state.children(root.key) != _parts_on(state, root.key):
        raise Blocked(Reason.PRECONDITION_UNMET, "loose things lie on it")
    reach_for(actor, root)
    if lying.parent:
        raised = find_place(
            entities, state, root.key, lying.parent, lying.relation, posture="raised"
        )
    else:
        box, size = actor.now.box(root.key), posed_size(root.size, "raised")
        floor = Floor(actor.now, without=root.key)
        raised = replace(
            floor.resting_place(size, box, box.centre[:2], lying.yaw, 0.5), posture="raised"
        )
    actor.borrowed = {root.key: "right"}
    centre = actor.now.centre_frame(root.key, raised)
    actor.move(0.9, replace(actor.pose, right=hand_on(actor.pose, root, centre)))
    actor.state, actor.borrowed = actor.state.with_placement(root.key, raised), {}
    step_back(actor, actor.now.box(root.key).centre)
