"""Whether the Assistant has said where a thing is, and what is found there.

The wearer goes to look, and asks, in the same way whether or not the thing is really there, so that
neither gives anything away.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from egobench.assistant.humans.literal.clarifications import Clarification, Detour
from egobench.assistant.humans.literal.naming import plain
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import PLACE_LINKS, Description, Relation
from egobench.assistant.humans.literal.positions import BODY_MARKS, is_beside, lies_towards, parent
from egobench.assistant.humans.literal.roles import CONTAINER, PLACE, SURFACE, Role, affords, prefer
from egoworld import Thing
from taskpacks import Command

_BEARS = affords("surface", "container")
_ROLE_OF_LINK = {"in": CONTAINER, "on": SURFACE, "at": PLACE}


@dataclass(frozen=True)
class Search:
    pool: list[Thing]
    rest: Description
    """What is still to be applied, now that the place has been."""
    located: bool = True


def locate(
    scene: Scene,
    description: Description,
    pool: list[Thing],
    role: Role,
    resolve: Callable[[Scene, Description, Role], list[Thing]],
) -> Search:
    """`resolve` settles a place that is itself hard to place, such as a tray."""
    if pool and all(thing.kind != "object" for thing in pool):
        return Search(_in_named_rooms(scene, description, pool), description)
    if place := place_of(scene, description):
        holders = _holders(scene, description, place, pool)
        if not holders.pool:
            try:
                wanted = replace(_ROLE_OF_LINK[place.link], is_place=False)
                holders = replace(holders, pool=resolve(scene, place.anchor, wanted))
            except Clarification as doubt:
                doubt.about_place = True
                raise
        found = _look_in(scene, holders.rest, pool, holders.pool, place, role)
        return Search(found, holders.rest)
    in_the_open = [thing for thing in pool if not thing.hidden]
    if any(scene.namer.rooms(relation.anchor) for relation in description.relations):
        return Search(_in_named_rooms(scene, description, in_the_open), description)
    if pointed_at := [it for it in in_the_open if _is_pointed_at(scene, description, it)]:
        return Search(prefer(pointed_at, scene.is_at_hand), description)
    familiar = [it for it in pool if it.key in scene.memory.seen or scene.knows_place_of(it)]
    if scene.memory.sent_here and (here := scene.here) and _must_be_here(scene, pool, role):
        place = Relation("at", Description(key=here.key))
        return Search(_look_in(scene, description, pool, [here], place, role), description)
    if description.positions or "right?" in description.marks:
        familiar = prefer(prefer(familiar, scene.sees), scene.is_at_hand)
    return Search(familiar, description, located=False)


def _must_be_here(scene: Scene, pool: list[Thing], role: Role) -> bool:
    """ "Go to the fridge and take the milk" has said where the milk is."""
    memory = scene.memory
    just_sent = memory.walked_to == memory.at and any(
        topic.reply == memory.reply and topic.description.key == memory.at
        for topic in memory.topics
    )
    return just_sent and not role.is_place and not any(map(scene.knows_place_of, pool))


def place_of(scene: Scene, description: Description) -> Relation | None:
    """The first thing that it is said to be on or in, of those that the wearer can name."""
    for relation in description.relations:
        anchor = relation.anchor
        is_thing = anchor.names_a_thing and any(map(_BEARS, scene.namer.named(anchor).fits))
        if relation.link in PLACE_LINKS and is_thing and not scene.namer.rooms(anchor):
            return relation
    return None


def _in_named_rooms(scene: Scene, description: Description, pool: list[Thing]) -> list[Thing]:
    for relation in description.relations:
        if relation.link in PLACE_LINKS and (rooms := scene.namer.rooms(relation.anchor)):
            pool = [thing for thing in pool if thing.room in rooms]
    return pool


def _is_pointed_at(scene: Scene, description: Description, thing: Thing) -> bool:
    """Whether a neighbour or a direction tells the wearer where this is."""
    for relation in description.relations:
        if (
            relation.link not in (*PLACE_LINKS, "with", "far_from")
            and relation.anchor.names_a_thing
        ):
            anchors = [
                anchor
                for anchor in scene.candidates(relation.anchor)
                if scene.knows_place_of(anchor) or scene.is_at_hand(anchor)
            ]
            if any(is_beside(thing, anchor) for anchor in anchors):
                return True
    marks = set(description.positions)
    if thing.room != scene.observation.room or not marks:
        return False
    if "floor" in marks:
        return thing.on_floor
    directions = marks & set(BODY_MARKS)
    if directions and not scene.is_at_hand(thing):
        return all(lies_towards(mark, thing) for mark in directions)
    return scene.is_at_hand(thing)


def _holders(scene: Scene, description: Description, place: Relation, pool: list[Thing]) -> Search:
    """The furniture that it is said to be on or in, if that is plain.

    A position that the furniture does not need is the thing's: "the jar on the desk, on the left".
    """
    anchor, role = place.anchor, _ROLE_OF_LINK[place.link]
    opened = [thing for thing in scene.spoken_of(lately=True) if thing.is_open]
    if opened and plain(anchor.words) == ["shelf"] and not anchor.relations:
        anchor = Description(key=opened[0].key)
    rest = tuple(relation for relation in description.relations if relation is not place)
    named = [] if anchor.pronoun else _likely_holders(scene, anchor, pool)
    named = _in_named_rooms(scene, anchor, prefer(prefer(named, role.suits), role.favours))
    furniture = [it for it in named if it.kind != "object"]
    stocked = [it for it in furniture if any(scene.within(t, [it]) and not t.hidden for t in pool)]
    if len({it.room for it in furniture}) > 1:
        stocked = [it for it in stocked if it.room == scene.observation.room]
    crowded = sum(scene.within(thing, stocked) for thing in pool) > 1
    if len(named) == 1 == len(furniture) or (len(stocked) == 1 and crowded and anchor.marks):
        lifted = tuple(it for it in anchor.relations if it.link not in PLACE_LINKS)
        marks = (*description.marks, *anchor.positions)
        description = replace(description, marks=marks, relations=(*rest, *lifted))
        return Search(stocked or furniture, description)
    description = replace(description, relations=rest)
    narrowed = scene.narrowed(furniture, replace(anchor, asides=description.asides))
    if len(narrowed) > 1 and (in_sight := [it for it in stocked if it in narrowed]):
        return Search(scene.in_context(in_sight, anchor, role), description)
    return Search(narrowed if len(narrowed) == 1 else [], description)


def _likely_holders(scene: Scene, anchor: Description, pool: list[Thing]) -> list[Thing]:
    """A desk may be called a table, when the thing is in plain view on it and on no table."""
    seen = [thing for thing in pool if scene.sees(thing) or scene.is_at_hand(thing)]
    named = scene.named(anchor)
    if any(scene.within(thing, named) for thing in pool) or any(
        it.is_open is False for it in named
    ):
        return named
    loosely = scene.namer.named(anchor).loosely
    return [it for it in loosely if any(scene.within(thing, [it]) for thing in seen)] or named


def _look_in(
    scene: Scene,
    description: Description,
    pool: list[Thing],
    holders: list[Thing],
    place: Relation,
    role: Role,
) -> list[Thing]:
    holder, memory = holders[0], scene.memory
    came_from_there = [it for it in pool if memory.origins.get(it.key) in [h.key for h in holders]]
    wants_more = description.other or description.indefinite or description.count != 1
    held = [thing for thing in came_from_there if thing.held]
    # An instruction is often repeated while it is being carried out.
    same_words = description.positions in ((), memory.taken_from.get(scene.observation.held or ""))
    if held and same_words and not (wants_more or description.excluded):
        return held
    if holder.is_open is False and place.link == "in":
        raise Detour(Command("Open", (holder.key,)))
    there = [thing for thing in pool if scene.within(thing, holders) and not thing.hidden]
    if there:
        return prefer(there, lambda thing: parent(thing) == holder.key or len(holders) > 1)
    if held := held or [thing for thing in pool if thing.held and role.in_hand]:
        return held
    if any(thing.key in memory.placed for thing in came_from_there):
        raise Clarification("moved", description)
    if holder.is_open is False:
        raise Detour(Command("Open", (holder.key,)))
    if not scene.is_at_hand(holder):
        raise Detour(Command("Walk", (holder.key,)))
    elsewhere = [thing for thing in pool if scene.sees(thing)]
    raise Clarification("absent", description, elsewhere[0] if len(elsewhere) == 1 else None)
