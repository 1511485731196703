"""What a wearer knows of each thing."""

import math
from dataclasses import dataclass

from egoworld.arrangement import Arrangement
from egoworld.catalogue import colour_word
from egoworld.geometry import Box, Vec, clamp, heading, wrap
from egoworld.scene.cast import tint_word
from egoworld.scene.entity import Kind
from egoworld.words import room_name
from taskpacks.immutable import Immutable


@dataclass(frozen=True)
class Thing(Immutable):
    key: str
    kind: Kind
    category: str
    name: str
    names: tuple[str, ...]
    colour: str | None
    tinted: bool
    print: tuple[str, ...]
    """The headlines on it or on its sign, without the body of any document."""
    room: str
    room_name: str
    on: str | None
    inside: str | None
    on_floor: bool
    held: bool
    hidden: bool
    """Shut away, covered, or not in the world just now."""
    absent: bool
    """A visual state event has taken it out of the world, or has yet to bring it in."""
    is_open: bool | None
    running: bool | None
    cut: bool
    cooked: bool
    affordances: frozenset[str]
    size: Vec
    box: Box
    position: Vec
    distance: float
    bearing: float
    """In degrees, to the right of straight ahead."""
    across: float | None
    """From -1 at the left of its support to 1 at the right, as one faces the support."""
    depth: float
    """How far back on its support it stands, in metres from the middle."""
    spaces: tuple[str, ...]
    behind: str | None = None
    """What the pack hid it behind, until either is moved."""


def know(now: Arrangement, key: str) -> Thing:
    scene, state = now.scene, now.state
    entity = scene.entities[scene.names.get(key, key)]
    own, placement = entity.key, state.placements[entity.key]
    position, room = now.box(own).centre, now.room_of(own)
    tint = tint_word(state.tints.get(own)) or entity.tint
    named_parent = placement.parent in scene.names.values()
    parent = scene.name_of(placement.parent) if placement.parent and named_parent else None
    across = None
    if placement.parent:
        across = clamp(2 * placement.position[0] / scene.entities[placement.parent].size[0], -1, 1)
    inside = now.is_enclosed(placement)
    spaces = entity.fittings.spaces if "container" in entity.affordances else ()
    contents = [mark.content for mark in now.marks(own) if not mark.content.on_back]
    return Thing(
        key=key,
        kind=entity.kind
        if entity.kind != "scenery"
        else "object"
        if entity.portable
        else "fixture",
        category=entity.category.key,
        name=entity.category.name,
        names=entity.category.names,
        colour=tint or colour_word(entity.rgb),
        tinted=tint is not None,
        print=tuple(filter(None, (*(c.headline for c in contents), *(c.brand for c in contents)))),
        room=room,
        room_name=room_name(room),
        on=None if inside else parent,
        inside=parent if inside else None,
        on_floor=placement.relation == "floor" and entity.portable,
        held=state.held == own,
        hidden=state.is_absent(own) or now.is_hidden(own),
        absent=state.is_absent(own),
        is_open=state.is_open(own) if "openable" in entity.affordances else None,
        running=own in state.running if "toggleable" in entity.affordances else None,
        cut=own in state.cut,
        cooked=own in state.cooked,
        affordances=entity.affordances,
        size=entity.size,
        box=now.box(own),
        position=position,
        distance=math.dist(now.pose.point, position[:2]),
        bearing=math.degrees(wrap(now.pose.yaw - heading(now.pose.point, position[:2]))),
        across=across,
        depth=placement.position[1] if placement.parent else 0.0,
        spaces=tuple(f"{key}_space{number + 1}" for number in range(len(spaces))),
        behind=now.stands_behind(own),
    )
