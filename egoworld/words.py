"""Plain words for a pack's keys and commands. Nothing here builds a world."""

from egoworld.catalogue import lookup
from egoworld.catalogue.rooms import room_stem
from egoworld.printing.content import read_label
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


def room_name(room: str) -> str:
    stem = room_stem(room)
    return _ROOM_NAMES.get(stem, stem.replace("_", " "))


def describe(pack: TaskPack | None, key: str) -> str:
    """As in "red folder" or "shelf marked DRINKS", with its room if another reads the same."""
    if pack is None:
        return key.replace("_", " ")
    entities = pack.world.entities
    key, _ = split_space(key, entities)
    if key not in entities:
        return room_name(key)
    words, room = _appearance(pack, key), entities[key].room
    namesakes = [other for other in entities if other != key and _appearance(pack, other) == words]
    if room and any(entities[other].room != room for other in namesakes):
        return (
            f"{words} in the {room_name(room)}"
            if key not in pack.world.objects
            else f"{words} from the {room_name(room)}"
        )
    return words


def _appearance(pack: TaskPack, key: str) -> str:
    entity = pack.world.entities[key]
    labels = [label for label in pack.world.labels.values() if label.mount.on == key]
    own = getattr(entity, "decal", None) or getattr(entity, "label", None)
    printed = read_label(labels[0], None).headline if labels else own
    words = " ".join(filter(None, (tint_word(entity.tint), lookup(entity.cat).name)))
    return f"{words} marked {printed}" if isinstance(printed, str) else words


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
