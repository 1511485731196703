"""Plain words for a pack's keys and commands. Nothing here builds a world."""

import weakref
from collections import Counter
from collections.abc import Sequence

from egoworld.catalogue import lookup
from egoworld.catalogue.rooms import room_stem
from egoworld.printing.content import Print, read_label
from egoworld.scene.cast import tint_word
from egoworld.scene.demands import split_space
from taskpacks import Command, TaskPack

_ROOM_NAMES = {"childs_room": "child's room", "pantry_room": "pantry", "television_room": "TV room"}
_SENTENCES = {
    "navigate_to": "Walk to {0}",
    "squat": "Squat down",
    "sit": "Sit on {0}",
    "standup": "Stand up",
    "look_at": "Look at {0}",
    "look_around": "Look around",
    "look_scan": "Scan the floor",
    "wait": "Wait",
    "confirm": "Confirm",
    "pick": "Pick up {0}",
    "place": "Put {0} on {1}",
    "place_inside": "Put {0} in {1}",
    "release": "Let go",
    "flip": "Turn {0} over",
    "place_on_floor": "Put {0} on the floor by {1}",
    "fall_to_floor": "{0} falls off {1}",
    "push": "Push {0} to {1}",
    "pull": "Pull {0} to {1}",
    "open": "Open {0}",
    "close": "Close {0}",
    "open_door": "Open {0}",
    "close_door": "Close {0}",
    "turn_on": "Turn on {0}",
    "turn_off": "Turn off {0}",
    "cut": "Cut {0} with {1}",
    "stir": "Stir {0} with {1}",
    "pour": "Pour {1} into {0}",
    "wipe": "Wipe {1} with {0}",
    "cook": "Cook {0}",
    "use_computer": "Use {0}",
    "answer_phone": "Answer {0}",
    "attach": "Attach {0} to {1}",
    "detach": "Detach {0} from {1}",
    "raise": "Stand {0} upright",
}
_DESCRIBED: dict[int, dict[str, str]] = {}
"""By a living pack's id, as it has no hash. Every check of the goals names them all again."""


def room_name(room: str) -> str:
    stem = room_stem(room)
    return _ROOM_NAMES.get(stem, stem.replace("_", " "))


def describe(pack: TaskPack | None, key: str) -> str:
    """As in "red folder" or "shelf marked DRINKS". No two things of a pack read the same."""
    if pack is None:
        return key.replace("_", " ")
    if id(pack) not in _DESCRIBED:
        _DESCRIBED[id(pack)] = {}
        weakref.finalize(pack, _DESCRIBED.pop, id(pack), None)
    known = _DESCRIBED[id(pack)]
    if key not in known:
        known[key] = _describe(pack, key)
    return known[key]


def _describe(pack: TaskPack, key: str) -> str:
    entities = pack.world.entities
    key, _ = split_space(key, entities)
    if key not in entities:
        return room_name(key)
    kind = lookup(entities[key].cat).name
    looks = _looks(pack, [other for other in entities if lookup(entities[other].cat).name == kind])
    alike = [other for other in looks if looks[other] == looks[key]]
    if len(alike) == 1:
        return looks[key]
    for where in (_room_of, _support_of):
        places = [where(pack, other) for other in alike]
        if (place := where(pack, key)) and places.count(place) == 1:
            return f"{looks[key]} {place}"
    return f"{looks[key]} no. {alike.index(key) + 1}"


def _looks(pack: TaskPack, keys: Sequence[str]) -> dict[str, str]:
    """Things of one kind, by colour and print. A shared heading gets a line that differs."""
    entities = pack.world.entities
    prints: dict[str, list[Print]] = {key: [] for key in keys}
    for label in pack.world.labels.values():
        if label.mount.on in prints:
            prints[label.mount.on].append(read_label(label, None))
    headings, lines = {}, {}
    for key in keys:
        own = getattr(entities[key], "decal", None) or getattr(entities[key], "label", None)
        heading = prints[key][0].headline if prints[key] else own
        headings[key] = heading if isinstance(heading, str) else ""
        lines[key] = dict.fromkeys(" ".join(row) for each in prints[key] for row in each.rows)
    sharing = Counter(headings.values())
    uses = Counter((headings[key], line) for key in keys for line in lines[key])
    looks = {}
    for key, heading in headings.items():
        words = [tint_word(entities[key].tint), lookup(entities[key].cat).name]
        if heading:
            telling = [line for line in lines[key] if uses[heading, line] < sharing[heading]]
            rarest = min(telling, key=lambda line: uses[heading, line], default="")
            words += ["marked", " / ".join(filter(None, (heading, rarest.strip())))]
        looks[key] = " ".join(filter(None, words))
    return looks


def _room_of(pack: TaskPack, key: str) -> str:
    room = pack.world.entities[key].room
    return f"{'from' if key in pack.world.objects else 'in'} the {room_name(room)}" if room else ""


def _support_of(pack: TaskPack, key: str) -> str:
    item = pack.world.objects.get(key)
    support = pack.world.entities.get(item.support) if item else None
    if support is None:
        return "from the floor" if item and item.relation == "floor" else ""
    return " ".join(filter(None, ("from the", tint_word(support.tint), lookup(support.cat).name)))


def narrate(pack: TaskPack | None, command: Command) -> str:
    """As in "Put the red folder in the black locker"."""
    if command.family == "forward":
        return f"Step forward {command.amount:g} m"
    if command.family == "turn":
        way = command.verb.removeprefix("Turn").lower()
        return (
            f"Turn {way}"
            if way == "around" or command.scalar is None
            else f"Turn {way} {command.amount:g}°"
        )
    keys = command.keys
    if pack and command.family == "wipe" and _wipes(pack, keys[1]) > _wipes(pack, keys[0]):
        keys = keys[::-1]
    sentence = _SENTENCES[command.family].format(*(f"the {describe(pack, key)}" for key in keys))
    return sentence[0].upper() + sentence[1:]


def _wipes(pack: TaskPack, key: str) -> int:
    item = pack.world.objects.get(key)
    return 0 if item is None else 1 + ("wiper" in lookup(item.cat).affordances)
