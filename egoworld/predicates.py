"""InteractiveWorld's predicates, read from a state."""

from dataclasses import dataclass
from itertools import permutations

from egoworld.arrangement import Arrangement
from egoworld.geometry import Box
from egoworld.navigation import BODY_RADIUS
from taskpacks.schema.goal import PERSON_KEYS, UNARY_PREDICATES, usual_predicate

NEAR = 0.75
_ON_TOLERANCE = 0.06


@dataclass(frozen=True)
class Relation:
    """One that is about a single thing repeats it as its target."""

    pred: str
    subject: str
    target: str


def holds(now: Arrangement, pred: str, subject: str, target: str | None = None) -> bool:
    pred = usual_predicate(pred)
    if pred in UNARY_PREDICATES:
        # "sitting" and "held" are also written with the person first.
        key = now.scene.resolve(target if subject in PERSON_KEYS and target else subject)
        return key is not None and _holds_of(now, pred, key)
    if target is None:
        return False
    if pred == "at":
        return at(now) == (now.scene.resolve(target) or target)
    if pred == "near":
        first, second = _extent(now, subject), _extent(now, target)
        return first is not None and second is not None and first.gap(second) <= NEAR
    key, other = now.scene.resolve(subject), now.scene.resolve(target)
    if key is None or other is None or key == other:
        return False
    if pred == "attached":
        placement = now.state.placements[key]
        return placement.relation == "attached" and placement.parent == other
    return _is_on(now, key, other) if pred == "on" else _is_inside(now, key, other)


def at(now: Arrangement) -> str | None:
    """The last place walked to, while the person is still by it."""
    goal = now.state.walked_to
    if goal is None or goal not in now.scene.entities:
        return goal if goal == now.scene.plan.room_at(*now.pose.point) else None
    return goal if _body(now).gap(now.box(now.state.root(goal))) <= NEAR else None


def relations(now: Arrangement) -> tuple[Relation, ...]:
    keys = [key for key in now.scene.things if not now.state.is_absent(now.scene.names[key])]
    entities = {key: now.scene.entities[now.scene.names[key]] for key in keys}
    only_if = {
        "open": "openable",
        "closed": "openable",
        "running": "toggleable",
        "off": "toggleable",
    }
    found = [
        Relation(pred, key, key)
        for key, entity in entities.items()
        for pred in UNARY_PREDICATES
        if _holds_of(now, pred, entity.key)
        and (pred not in only_if or only_if[pred] in entity.affordances)
    ]
    found += [
        Relation(pred, key, other)
        for key, other in permutations(keys, 2)
        if now.state.rests_on(entities[key].key, entities[other].key) or now.state.poured
        for pred in ("on", "inside", "attached")
        if holds(now, pred, key, other)
    ]
    boxes = {"wearer": _body(now)} | {key: now.box(entity.key) for key, entity in entities.items()}
    found += [
        Relation("near", key, other)
        for key, other in permutations(boxes, 2)
        if other != "wearer" and boxes[key].gap(boxes[other]) <= NEAR
    ]
    return tuple(found)


def _holds_of(now: Arrangement, pred: str, key: str) -> bool:
    state = now.state
    return {
        "held": state.held == key,
        "open": state.is_open(key),
        "closed": not state.is_open(key),
        "running": key in state.running,
        "off": key not in state.running,
        "cut": key in state.cut,
        "cooked": key in state.cooked,
        "sitting": state.seat is not None and state.seat.key == key,
        "raised": state.placements[key].posture == "raised",
        "unmoved": key not in state.moved,
    }[pred]


def _body(now: Arrangement) -> Box:
    return Box(*now.pose.point, 0, *now.pose.point, 1.7).grown(BODY_RADIUS)


def _extent(now: Arrangement, key: str) -> Box | None:
    if key in PERSON_KEYS:
        return _body(now)
    if entity := now.scene.resolve(key):
        return now.box(entity)
    return (
        now.scene.plan.rooms[key].box.grown(-NEAR - BODY_RADIUS)
        if key in now.scene.plan.rooms
        else None
    )


def _is_on(now: Arrangement, key: str, other: str) -> bool:
    """Put on it, or within a few centimetres of its top, as food on a plate on a table is."""
    link = next((p for _, p in now.state.lineage(key) if p.parent == other), None)
    if link is None or link.region is None:
        return False
    region, entity = link.region, now.scene.entities[other]
    open_shelf = region.kind == "shelf" and not entity.fittings.leaves
    put_on = link.relation == "on" or open_shelf
    if put_on and link is now.state.placements[key]:
        return True
    level = region.box.z0 if put_on else entity.size[2]
    box = now.box(key)
    height_above = box.z0 - float(now.frame(other).position[2]) - level
    return abs(height_above) <= max(_ON_TOLERANCE, box.size[2] / 4)


def _is_inside(now: Arrangement, key: str, other: str) -> bool:
    return other in now.enclosures(key) or (key, other) in now.state.poured
