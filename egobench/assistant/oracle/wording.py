"""Ways to ask for one command, from how things stand now. The plainest comes first."""

from collections.abc import Iterator, Mapping
from itertools import product

from egoworld import Thing
from taskpacks import Command

ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
)  # fmt: skip
_SENTENCES = {
    "navigate_to": "Go to {0}.",
    "look_at": "Look at {0}.",
    "look_around": "Look around.",
    "look_scan": "Scan the floor.",
    "sit": "Sit on {0}.",
    "pick": "Pick up {0}.",
    "place": "Pick up {0} and put it on {1}.",
    "place_inside": "Pick up {0} and put it in {1}.",
    "place_on_floor": "Pick up {0} and put it on the floor by {1}.",
    "release": "Let go of it.",
    "flip": "Turn {0} upside down.",
    "push": "Push {0} to {1}.",
    "pull": "Pull {0} to {1}.",
    "open": "Open {0}.",
    "close": "Close {0}.",
    "turn_on": "Turn on {0}.",
    "turn_off": "Turn off {0}.",
    "cut": "Pick up {1}. Cut {0} with it.",
    "stir": "Pick up {1}. Stir {0} with it.",
    "pour": "Pick up {1} and pour it into {0}.",
    "wipe": "Pick up {0}. Wipe {1} with it.",
    "cook": "Cook {0}.",
    "use_computer": "Use {0}.",
    "answer_phone": "Answer {0}.",
}
_ALREADY_HELD = {
    "place": "Put it on {1}.",
    "place_inside": "Put it in {1}.",
    "cut": "Cut {0} with it.",
    "stir": "Stir {0} with it.",
    "pour": "Pour it into {0}.",
    "wipe": "Wipe {1} with it.",
}


def instructions(command: Command, things: Mapping[str, Thing], *, blind: bool) -> Iterator[str]:
    is_there = all(key in things and not things[key].absent for key in command.keys)
    if command.family not in _SENTENCES or not is_there:
        return
    named = [things[key] for key in command.keys]
    sentences = [_SENTENCES[command.family]]
    if any(thing.held for thing in named) and (short := _ALREADY_HELD.get(command.family)):
        sentences = [short, short.replace(" it", " what you are holding", 1)]
    names = [list(dict.fromkeys(_names(thing, things, blind))) for thing in named]
    worded = (it.format(*words) for words in product(*names) for it in sentences)
    yield from dict.fromkeys(worded)


def _names(thing: Thing, things: Mapping[str, Thing], blind: bool) -> Iterator[str]:
    holder = things.get(thing.on or thing.inside or "")
    noun = _noun(thing, things)
    present = [it for it in things.values() if not it.absent and _is_called(it, noun, thing)]
    if thing.held:
        where, alike = "", [thing]
    elif holder:
        where = f" {'on' if thing.on else 'in'} {next(_names(holder, things, blind), 'it')}"
        alike = [it for it in present if (it.on, it.inside) == (thing.on, thing.inside)]
    else:
        alike = [it for it in present if it.room == thing.room]
        several_rooms = len({it.room for it in things.values()}) > 1
        floor = " on the floor" if thing.on_floor else ""
        where = floor + (f" in the {thing.room_name}" if several_rooms else "")
    others = [it for it in alike if it is not thing]
    if not blind and thing.tinted and all(it.colour != thing.colour for it in others):
        yield f"the {thing.colour} {noun}{where}"
    if not others:
        yield f"the {noun}{where}"
    if not blind and thing.print and all(it.print[:1] != thing.print[:1] for it in others):
        yield f"the {noun} marked {thing.print[0]}{where}"
    if others:
        row = sorted(alike, key=lambda it: it.bearing if it.across is None else it.across)
        for side, order in (("left", row), ("right", row[::-1])):
            if (place := order.index(thing)) < len(ORDINALS):
                yield f"the {ORDINALS[place]} {noun} from the {side}{where}"


def _noun(thing: Thing, things: Mapping[str, Thing]) -> str:
    """For furniture, the name that the fewest other pieces share: "dining table" beside a desk."""
    if thing.kind == "object":
        return thing.name
    return min(thing.names, key=lambda name: sum(name in it.names for it in things.values()))


def _is_called(other: Thing, noun: str, thing: Thing) -> bool:
    return other.name == noun if thing.kind == "object" else noun in other.names
