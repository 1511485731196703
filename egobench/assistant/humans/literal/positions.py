"""What it costs to take a word of position, size or nearness as true of a thing."""

import math
from collections.abc import Callable, Sequence

from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, OTHER_NAME, UNMATCHED, Costs
from egoworld import Thing

AMISS = 8.0
"""Untrue, but of a kind that a speaker easily gets wrong."""
BESIDE_M = 0.8
ROW_M = 0.06
SHELF_M = 0.12
"""Things whose bases differ by less stand on one shelf."""

_MEASURES: dict[str, Callable[[Thing], float]] = {
    "big": lambda it: math.prod(it.size[: 3 if it.kind == "object" else 2]),
    "small": lambda it: 1 / math.prod(it.size[: 3 if it.kind == "object" else 2]),
    "tall": lambda it: it.size[2],
    "low": lambda it: 1 / it.size[2],
    "wide": lambda it: max(it.size[:2]),
    "narrow": lambda it: 1 / min(it.size[:2]),
    "nearest": lambda it: 1 / (it.distance + 0.01) ** 2,
    "farthest": lambda it: (it.distance + 0.01) ** 2,
    "top": lambda it: math.exp(2 * it.box.z0),
    "bottom": lambda it: math.exp(-2 * it.box.z0),
    "front": lambda it: math.exp(-4 * it.depth),
    "back": lambda it: math.exp(4 * it.depth),
}


def standing(scene: Scene, said: Description, fits: Costs) -> Costs:
    """The cost of a description's rank and marks, for each of `fits`."""
    best = min(fits.values(), default=0.0)
    peers = [scene.things[key] for key, cost in fits.items() if cost <= best + OTHER_NAME]
    own = (it for it in peers if it.key in scene.observation.things)
    closest = {it.key: it for it in own if fits[it.key] < best + CLEAR}
    costs, figure = dict.fromkeys(fits, 0.0), str(said.rank)
    legible = peers if said.is_numbered and not scene.persona.blind else []
    if marked := {it.key for it in legible if figure in it.print[:1]}:
        return {key: FLAW * (key not in marked) for key in fits}
    for key in fits:
        thing = scene.things[key]
        if said.rank or said.count or "middle" in said.marks:
            among = [*closest.values()] if key in closest else peers
            costs[key] += _counted(scene, thing, said, among)
        costs[key] += sum(_marked(scene, thing, it, said.nth, peers) for it in said.marks)
    return costs


def _counted(scene: Scene, thing: Thing, said: Description, peers: list[Thing]) -> float:
    if thing.held:
        return 0.0 if said.rank == scene.memory.taken_by_rank != 0 else AMISS * said.is_placed
    if "unsure" in said.marks:
        return 0.0
    rows = [_row(scene, thing, peers), _row(scene, thing, _of_its_kind(scene, thing, said))]
    if {"front", "back"} & {*said.marks}:
        rows = [[it for it in row if abs(it.depth - thing.depth) < ROW_M] for row in rows]
    is_bare = not (said.printed or said.words[1:])
    rows = rows if said.counts_alike or is_bare else rows[::-1]
    rows = rows[1:] if is_bare and {*said.words} <= {"one"} else rows
    if len(rows[-1]) == len(rows[0]) == 1 and parent(thing) and abs(said.rank) > 1:
        # The only pen there can be third only among all the things.
        rows.append(_row(scene, thing, list(scene.things.values())))
    costs = []
    for number, row in enumerate([it.key for it in each] for each in rows):
        wanted = said.rank - (said.rank > 0) if said.rank else (len(row) - 1) / 2
        at = row.index(thing.key) - len(row) * (said.rank < 0) if thing.key in row else None
        is_there = not said.is_placed or (at is not None and abs(at - wanted) < 1)
        if is_there and said.rank and "middle" in said.marks:
            is_there = abs(row.index(thing.key) - (len(row) - 1) / 2) < 1
        cost = CLEAR * number + OTHER_NAME * (said.count not in (0, len(row)))
        alone = len(row) < 2 or parent(thing) is None
        # To be "the left one" is a matter of degree, and to be the ninth is not.
        amiss = FLAW if abs(said.rank) > 1 and parent(thing) else AMISS
        costs.append(cost + (amiss if not is_there else 1.5 * alone * (1 + (len(row) < 2))))
    return min(costs)


def _of_its_kind(scene: Scene, thing: Thing, kind: Description) -> list[Thing]:
    namer = scene.namer
    noun = namer.noun(kind) or namer.terms[thing.key].main
    if kind.words[-1:] in (("item",), ("thing",), ("object",)):
        return list(scene.things.values())
    return [it for key, it in scene.things.items() if noun in namer.terms[key].heads or it is thing]


def _row(scene: Scene, thing: Thing, things: Sequence[Thing]) -> list[Thing]:
    """From left to right as one faces their support or, failing one, as one faces the group."""
    if parent(thing):
        row = [it for it in things if (it.on, it.inside) == (thing.on, thing.inside)]
        row = [it for it in row if not shelved_apart(it, thing)]
        return sorted(row, key=lambda it: round(it.across or 0.0, 4))
    row = [it for it in things if it.room == thing.room and not (parent(it) or it.held)]
    angles = [math.radians(it.bearing) for it in row]
    middle = math.degrees(math.atan2(sum(map(math.sin, angles)), sum(map(math.cos, angles))))
    return sorted(row, key=lambda it: round((it.bearing - middle + 180) % 360, 3))


def _marked(scene: Scene, thing: Thing, mark: str, nth: int, peers: list[Thing]) -> float:
    if measure := _MEASURES.get(mark):
        near = [it for it in peers if parent(it) == parent(thing)]
        best = max(map(measure, (thing, *(near if near[1:] else peers))))
        return min(1.5 * AMISS, AMISS * math.log(best / measure(thing)))
    if mark in ("myleft", "myright", "ahead", "behind"):
        return _from_the_body(scene, thing, mark, peers)
    if mark in ("looked", "handled", "opened"):
        alike = {it.key for it in peers if (it.kind == "object") == (thing.kind == "object")}
        keys = [key for how, key in scene.memory.history if how == mark and key in alike]
        keys = keys[::-1] if nth < 0 else keys
        return AMISS * (list(dict.fromkeys(keys))[abs(nth) - 1 :][:1] != [thing.key])
    if mark == "floor":
        return 0.0 if scene.resting(thing).on_floor or thing.kind != "object" else FLAW
    return FLAW if mark == "held" and not thing.held else 0.0


def _from_the_body(scene: Scene, thing: Thing, mark: str, peers: list[Thing]) -> float:
    # Walking up to the table on the right does not stop it being the one that was meant.
    bearing = scene.memory.bearings.get(thing.key)
    if bearing is None or (parent(thing) and scene.is_at_hand(thing)):
        if thing.room != scene.observation.room:
            return AMISS
        bearing = thing.bearing
    if mark in ("ahead", "behind"):
        turn = abs(bearing) if mark == "ahead" else 180 - abs(bearing)
        return min(AMISS, max(0.0, turn - 30 * (thing.kind != "object")) / 12)
    side = -1 if mark == "myleft" else 1
    lies_there = 4 < side * bearing < 170
    if not parent(thing):
        return 0.0 if lies_there else UNMATCHED
    row = _row(scene, thing, peers)
    is_at_that_end = bool(row[1:]) and row[0 if side < 0 else -1] is thing
    return CLEAR * is_at_that_end or (2.5 if lies_there else UNMATCHED)


def related(scene: Scene, thing: Thing, link: str, anchor: Thing, level: str) -> float:
    """The cost of taking it that the thing is on, beside or otherwise linked to the anchor."""
    holders = scene.holders(thing)
    if thing is anchor:
        return 0.0 if link in PLACE_LINKS else FLAW
    if link == "with":
        return 0.0 if thing.key in scene.holders(anchor) and not anchor.held else AMISS
    if anchor.key in holders:
        lay = scene.resting(thing)
        has_door = anchor.is_open is not None and holders[0] == anchor.key
        cost = OTHER_NAME * (has_door and link == ("on" if lay.inside else "in"))
        cost += UNMATCHED * (holders[0] != anchor.key)
        cost += AMISS * (link not in (*PLACE_LINKS, "near"))
        if link in ("leftof", "rightof"):
            return 2 + (thing.across or 0.0) * (2 if link == "leftof" else -2)
        return cost + (shelved(scene, lay, level) if level else 0.0)
    if link in PLACE_LINKS and thing.kind == "object" and (link, anchor.kind) != ("at", "object"):
        return FLAW
    if (link == "in" and anchor.is_open is not None) or (link == "on" and anchor.kind == "object"):
        return FLAW
    if thing.room != anchor.room:
        return FLAW if link in PLACE_LINKS else 2 * AMISS
    # One piece of furniture does not stand on another.
    is_stacked = link in ("on", "in") and anchor.key in scene.observation.things
    is_stacked |= link == "at" and "container" in anchor.affordances and thing.kind == "object"
    return AMISS * is_stacked + _beside(scene, scene.resting(thing), link, scene.resting(anchor))


def shelved_apart(one: Thing, other: Thing) -> bool:
    return abs(one.box.z0 - other.box.z0) >= SHELF_M


def shelved(scene: Scene, thing: Thing, level: str) -> float:
    levels: list[float] = []
    bases = (it.box.z0 for it in scene.things.values() if parent(it) == parent(thing))
    for base in sorted(bases, reverse=True):
        levels += [base] if not levels or levels[-1] - base > SHELF_M else []
    at = sum(base - thing.box.z0 > SHELF_M for base in levels)
    wanted = {"top": 0, "middle": len(levels) // 2, "bottom": len(levels) - 1}.get(level)
    if wanted is None:
        wanted = int(level) - 1 if int(level) > 0 else len(levels) + int(level)
    return AMISS * (at != wanted)


def _beside(scene: Scene, thing: Thing, link: str, anchor: Thing) -> float:
    neighbours = parent(thing) is not None and parent(thing) == parent(anchor)
    apart = math.dist(thing.position, anchor.position)
    if link in ("nearest", "far"):
        cost = min(FLAW / 2, 10 * apart if link == "nearest" else 10 / (apart + 0.3))
        return cost if neighbours else cost / 3
    if link in ("leftof", "rightof"):
        offset = (thing.bearing - anchor.bearing + 180) % 360 - 180
        offset = (thing.across or 0.0) - (anchor.across or 0.0) if neighbours else offset
        if (offset < 0) != (link == "leftof"):
            # Which side of the bed the hamper is on depends on where one stands.
            return FLAW if thing.kind == "object" else AMISS
        cost = 10 * apart if neighbours else 3 * apart + AMISS * (thing.kind == "object")
        return min(FLAW / 2, cost)
    if neighbours:
        if link == "behind" and thing.behind == anchor.key:
            return 0.0
        deeper = {"behind": 1, "before": -1}.get(link, 0) * (thing.depth - anchor.depth)
        higher = {"above": 1, "under": -1}.get(link, 0) * (thing.box.z0 - anchor.box.z0)
        is_amiss = link not in ("near", "at") and deeper + higher < 0.02
        gap = thing.box.gap(anchor.box) + abs(thing.box.z0 - anchor.box.z0) * (link == "near")
        return min(AMISS, 12 * gap) + AMISS * is_amiss
    # To be by the window says no more of one jar than of the next on the same table.
    furniture = scene.things[[thing.key, *scene.holders(thing)][-1]]
    gap = furniture.box.gap(anchor.box)
    aside = CLEAR / 2 * (furniture.key != thing.key)
    aside += UNMATCHED * (thing.kind == anchor.kind == "object")
    return min(AMISS, gap / 2 + 4 * max(0.0, gap - BESIDE_M)) + aside
