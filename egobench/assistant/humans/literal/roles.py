"""What each act wants of its thing and of its target, which settles "it" and breaks ties."""

from collections.abc import Callable
from dataclasses import dataclass

from egoworld import Thing


@dataclass(frozen=True)
class Role:
    suits: Callable[[Thing], bool]
    favours: Callable[[Thing], bool] = lambda thing: True
    in_hand: bool = False
    """Whether the held thing is the likeliest."""
    is_place: bool = False


def affords(*names: str) -> Callable[[Thing], bool]:
    return lambda thing: not thing.affordances.isdisjoint(names)


ANY = Role(lambda thing: True)
MOVABLE = Role(affords("graspable"), in_hand=True)
PLACE = Role(affords("surface", "container"), is_place=True)
NEIGHBOUR = Role(lambda thing: not thing.held, is_place=True)
_CONTAINER = Role(affords("container"), lambda thing: thing.kind != "fixture", is_place=True)
_DOOR = Role(lambda thing: thing.is_open is not None, lambda thing: not thing.is_open)
_SWITCH = Role(lambda thing: thing.running is not None, lambda thing: not thing.running)

THINGS: dict[str, Role] = {
    "take": Role(MOVABLE.suits),
    "put": MOVABLE,
    "flip": MOVABLE,
    "go": Role(NEIGHBOUR.suits, lambda thing: thing.kind != "object"),
    "look": Role(ANY.suits, in_hand=True),
    "search": Role(_CONTAINER.suits),
    "open": _DOOR,
    "close": Role(_DOOR.suits, lambda thing: bool(thing.is_open)),
    "on": _SWITCH,
    "off": Role(_SWITCH.suits, lambda thing: bool(thing.running)),
    "cut": Role(affords("cuttable"), lambda thing: not thing.cut),
    "stir": Role(_CONTAINER.suits),
    "fill": Role(_CONTAINER.suits, is_place=True),
    "wipe": Role(lambda thing: "wiper" not in thing.affordances),
    "cook": Role(affords("cookable")),
    "sit": Role(affords("seat")),
    "type": Role(affords("computer")),
    "phone": Role(affords("phone")),
    "push": Role(affords("pushable")),
    "pull": Role(affords("pushable")),
}
TOOLS: dict[str, Role] = {
    "cut": Role(affords("blade"), in_hand=True),
    "stir": Role(affords("stirrer"), in_hand=True),
    "fill": Role(affords("pourable"), in_hand=True),
    "wipe": Role(affords("wiper"), in_hand=True),
}


def destination(link: str) -> Role:
    if link == "in":
        return _CONTAINER
    if link == "on":
        return Role(PLACE.suits, lambda thing: thing.kind != "container", is_place=True)
    return PLACE if link in ("to", "usual", "") else NEIGHBOUR
