"""Which thing a description means, and whether the wearer may go for it.

A movable must be in view, or placed by the Assistant's words. The wearer asks and goes to look in
the same way whether or not the thing is really there, so that its questions give nothing away.
"""

from dataclasses import replace

from egoworld import Thing
from sim_worker.dialogue.literal.doubts import Detour, Doubt
from sim_worker.dialogue.literal.hearing import ALL, PLACE_LINKS, Description, Relation
from sim_worker.dialogue.literal.lexicon import PARTS, WHOLE_SCENES
from sim_worker.dialogue.literal.naming import plain
from sim_worker.dialogue.literal.narrowing import Scene
from sim_worker.dialogue.literal.positions import (
    BODY_MARKS,
    by_mark,
    is_beside,
    lies_towards,
    parent,
)
from sim_worker.dialogue.literal.roles import CONTAINER, PLACE, SURFACE, Role, prefer
from taskpacks import Command

_ROLE_OF_LINK = {"in": CONTAINER, "on": SURFACE, "at": PLACE}
_NOT_POSITIONS = {"big", "small", "held", "right?"}


def resolve(scene: Scene, description: Description, role: Role) -> list[Thing]:
    """One thing, or as many as were asked for. Raises `Doubt` or `Detour`."""
    if description.key in scene.percept.things:
        return [scene.percept.things[str(description.key)]]
    if "held" in description.marks:
        if scene.percept.held is None:
            raise Doubt("empty_hand")
        return [scene.percept.things[scene.percept.held]]
    if _leans_on_the_talk(scene, description):
        return _antecedent(scene, description, role)
    if description.puzzle and not (description.words or description.says_where):
        raise Doubt("what", description)
    description = _with_what_was_told(scene, _rooms_first(scene, description))
    _refuse_lists(scene, description)
    naming = scene.namer.named(description)
    # A position can vouch for a thing whose small print the wearer cannot check.
    vouched = naming.near if set(description.marks) - _NOT_POSITIONS else ()
    pool = prefer(naming.fits or vouched, role.suits)
    if not scene.namer.has_noun(description):
        pool = scene.like_the_last(pool) if not _place_of(scene, description) else pool
    try:
        pool, located, description = _locate(scene, description, pool, role)
        return _choose(scene, description, pool, role, located=located)
    except Doubt as doubt:
        close = prefer(naming.near, role.suits)
        close = scene.narrowed([it for it in close if _may_suggest(scene, it)], description)
        if doubt.kind in ("where", "absent") and not naming.fits and close:
            raise Doubt("guess" if len(close) == 1 else "which", description, close[0]) from None
        raise


def _may_suggest(scene: Scene, thing: Thing) -> bool:
    return scene.sees(thing) if thing.kind == "object" else not scene.persona.blind


def _leans_on_the_talk(scene: Scene, description: Description) -> bool:
    if description.pronoun:
        return True
    words = set(plain(description.words))
    partial = bool(words & (PARTS | WHOLE_SCENES)) and not description.relations
    return (
        (partial
        and not scene.namer.has_noun(description))
        or (partial and words <= PARTS and not scene.namer.named(description).fits)
    )


def _antecedent(scene: Scene, description: Description, role: Role) -> list[Thing]:
    things, memory = scene.percept.things, scene.memory
    if WHOLE_SCENES & set(plain(description.words)) or description.pronoun == "there":
        role = role if role.is_place else PLACE
    held = things[scene.percept.held] if scene.percept.held else None
    in_hand = [held] if held and role.in_hand and role.suits(held) else []
    for topic in reversed(memory.topics):
        if in_hand and not (topic.firm and topic.reply == memory.reply):
            continue
        fits = scene.namer.named(topic.description).fits
        if not topic.description.pronoun and any(map(role.suits, fits)):
            added = replace(description, words=(), pronoun="")
            return resolve(scene, topic.description.merged(added), role)
    if in_hand:
        return in_hand
    if description.says_where:
        return resolve(scene, replace(description, pronoun="", words=()), role)
    planned = [key for command in scene.percept.intended[:2] for key in reversed(command.keys)]
    for key in (*planned, scene.percept.held, memory.at):
        if key and key in things and role.suits(things[key]):
            if things[key].kind != "object" or things[key].held or key in planned:
                return [things[key]]
    raise Doubt("destination" if role.is_place else "what", description)


def _rooms_first(scene: Scene, description: Description) -> Description:
    """ "In the bedroom on the desk" means on the desk in the bedroom."""
    if scene.namer.rooms(description) and description.relations:
        first, *rest = description.relations
        room = Relation("in", replace(description, relations=()))
        return replace(first.anchor, relations=(*first.anchor.relations, room, *rest))
    relations = tuple(
        replace(it.anchor.relations[0], anchor=_rooms_first(scene, it.anchor))
        if scene.namer.rooms(it.anchor) and it.anchor.relations
        else it
        for it in description.relations
    )
    return replace(description, relations=relations)


def _with_what_was_told(scene: Scene, description: Description) -> Description:
    fits = set(scene.namer.named(description).fits)
    if _place_of(scene, description) or description.other:
        return description
    for told in reversed(scene.memory.told):
        meant = set(scene.namer.named(told).fits)
        if not (meant & fits or (told.words and told.words[-1:] == description.words[-1:])):
            continue
        if any(thing.held for thing in meant & fits) and len(meant & fits) == 1:
            break
        if meant <= fits or not any(map(scene.knows_place_of, fits)):
            whole = _rooms_first(scene, told).merged(replace(description, relations=()))
            relations = (*whole.relations, *description.relations)
            return replace(whole, relations=relations, count=description.count, puzzle=False)
    return description


def _refuse_lists(scene: Scene, description: Description) -> None:
    """ "The jar, the can, the box" is no second description but a list."""
    fits = set(scene.namer.named(description).fits)
    for aside in description.asides:
        others = scene.namer.named(aside).fits if aside.words else ()
        movables = others and all(thing.kind == "object" for thing in others)
        if movables and fits and fits.isdisjoint(others):
            raise Doubt("one_at_a_time")


def _place_of(scene: Scene, description: Description) -> Relation | None:
    """The first thing that it is said to be on or in. Scenery that the wearer cannot name is none."""
    for relation in description.relations:
        anchor = relation.anchor
        is_thing = anchor.pronoun or (anchor.words and scene.namer.named(anchor).fits)
        if relation.link in PLACE_LINKS and is_thing and not scene.namer.rooms(anchor):
            return relation
    return None


def _locate(
    scene: Scene, description: Description, pool: list[Thing], role: Role
) -> tuple[list[Thing], bool, Description]:
    """The candidates where it is said to be, whether that was said, and what is left to apply."""
    if pool and all(thing.kind != "object" for thing in pool):
        return _in_named_rooms(scene, description, pool), True, description
    if place := _place_of(scene, description):
        holders, description = _holders(scene, description, place, pool)
        return _look_in(scene, description, pool, holders, place, role), True, description
    open_to_view = [thing for thing in pool if not thing.hidden]
    if any(scene.namer.rooms(relation.anchor) for relation in description.relations):
        return _in_named_rooms(scene, description, open_to_view), True, description
    if pointed_at := [it for it in open_to_view if _is_pointed_at(scene, description, it)]:
        return prefer(pointed_at, scene.is_at_hand), True, description
    familiar = [it for it in pool if it.key in scene.memory.seen or scene.knows_place_of(it)]
    if set(description.marks) - _NOT_POSITIONS:
        familiar = prefer(prefer(familiar, scene.sees), scene.is_at_hand)
    return familiar, False, description


def _in_named_rooms(scene: Scene, description: Description, pool: list[Thing]) -> list[Thing]:
    for relation in description.relations:
        if relation.link in PLACE_LINKS and (rooms := scene.namer.rooms(relation.anchor)):
            pool = [thing for thing in pool if thing.room in rooms]
    return pool


def _is_pointed_at(scene: Scene, description: Description, thing: Thing) -> bool:
    """Whether a neighbour or a direction tells the wearer where this is."""
    for relation in description.relations:
        if relation.link not in (*PLACE_LINKS, "with", "far_from") and relation.anchor.words:
            anchors = filter(scene.knows_place_of, scene.candidates(relation.anchor))
            if any(is_beside(thing, anchor) for anchor in anchors):
                return True
    marks = set(description.marks) - _NOT_POSITIONS
    if thing.room != scene.percept.room or not marks:
        return False
    if "floor" in marks:
        return thing.on_floor
    directions = marks & set(BODY_MARKS)
    if directions and not scene.is_at_hand(thing):
        return all(lies_towards(mark, thing) for mark in directions)
    return scene.is_at_hand(thing)


def _holders(
    scene: Scene, description: Description, place: Relation, pool: list[Thing]
) -> tuple[list[Thing], Description]:
    """What it is said to be on or in. A position that the place does not need is the thing's."""
    anchor, role = place.anchor, _ROLE_OF_LINK[place.link]
    rest = tuple(relation for relation in description.relations if relation is not place)
    named = [] if anchor.pronoun else list(scene.namer.named(anchor).fits)
    named = _in_named_rooms(scene, anchor, prefer(prefer(named, role.suits), role.favours))
    furniture = [it for it in named if it.kind != "object"]
    stocked = [it for it in furniture if any(scene.within(t, [it]) and not t.hidden for t in pool)]
    if len({it.room for it in furniture}) > 1:
        stocked = [it for it in stocked if it.room == scene.percept.room]
    crowded = sum(scene.within(thing, stocked) for thing in pool) > 1
    if len(named) == 1 == len(furniture) or (len(stocked) == 1 and crowded and anchor.marks):
        lifted = tuple(it for it in anchor.relations if it.link not in PLACE_LINKS)
        marks = (*description.marks, *(set(anchor.marks) - _NOT_POSITIONS))
        return stocked or furniture, replace(description, marks=marks, relations=(*rest, *lifted))
    description = replace(description, relations=rest)
    narrowed = scene.narrowed(furniture, replace(anchor, asides=description.asides))
    if len(narrowed) > 1 and (in_sight := [it for it in stocked if it in narrowed]):
        return scene.in_context(in_sight, anchor, role), description
    if len(narrowed) == 1:
        return narrowed, description
    try:
        return resolve(scene, anchor, replace(role, is_place=False)), description
    except Doubt as doubt:
        doubt.about_place = True
        raise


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
    if held and not (wants_more or description.marks or description.excluded):
        return held
    if holder.is_open is False and place.link == "in":
        raise Detour(Command("Open", (holder.key,)))
    there = [thing for thing in pool if scene.within(thing, holders) and not thing.hidden]
    if there:
        return prefer(there, lambda thing: parent(thing) == holder.key or len(holders) > 1)
    if held := held or [thing for thing in pool if thing.held and role.in_hand]:
        return held
    if any(thing.key in memory.placed for thing in came_from_there):
        raise Doubt("moved", description)
    if holder.is_open is False:
        raise Detour(Command("Open", (holder.key,)))
    if not scene.is_at_hand(holder):
        raise Detour(Command("Walk", (holder.key,)))
    elsewhere = [thing for thing in pool if scene.sees(thing)]
    raise Doubt("absent", description, elsewhere[0] if len(elsewhere) == 1 else None)


def _choose(
    scene: Scene, description: Description, pool: list[Thing], role: Role, *, located: bool
) -> list[Thing]:
    def reachable(thing: Thing) -> bool:
        remembered = role.is_place and thing.key in scene.memory.seen and not thing.hidden
        return located or remembered or scene.knows_place_of(thing)

    if not any(map(reachable, pool)):
        raise Doubt("where", description)
    pool = scene.narrowed(pool, description)
    if not pool:
        raise Doubt("absent", description)
    count = description.count
    if count == 1 and scene.namer.is_plural(description, pool[0]):
        count = ALL
    if count != 1 or description.indefinite:
        pool = prefer(list(filter(reachable, pool)), lambda it: it.key not in scene.memory.placed)
        alike = len({(thing.category, thing.colour, thing.print) for thing in pool}) == 1
        if description.words and not description.puzzle and pool:
            if count in (ALL, len(pool)) or (alike and count < len(pool)):
                return sorted(pool, key=lambda it: (not it.held, it.distance))[: count or None]
        if count != 1:
            raise Doubt("which", description)
    pool = scene.in_context(pool, description, role)
    if len(pool) > 1 and "right?" in description.marks:
        raise Doubt("side", description, by_mark("right", pool, pool)[0])
    if len(pool) > 1:
        raise Doubt("which", description)
    if not pool or not reachable(pool[0]):
        raise Doubt("where", description)
    return pool
