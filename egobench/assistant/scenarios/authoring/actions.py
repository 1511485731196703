"""Commands and states, written with entities instead of keys."""

from dataclasses import dataclass

from egobench.assistant.scenarios.authoring.scene import Entity
from taskpacks import Command


@dataclass(frozen=True)
class Act:
    verb: str
    targets: tuple[Entity, ...] = ()

    @property
    def command(self) -> Command:
        return Command(self.verb, tuple(target.key for target in self.targets))

    def __str__(self) -> str:
        return str(self.command)


@dataclass(frozen=True)
class State:
    predicate: str
    subject: Entity
    target: Entity
    holds: bool = True

    def to_row(self) -> dict[str, str]:
        return {"pred": self.predicate, "subject": self.subject.key, "target": self.target.key}

    def __invert__(self) -> "State":
        return State(self.predicate, self.subject, self.target, not self.holds)


WAIT = Act("Wait")


def walk(place: Entity) -> Act:
    return Act("Walk", (place,))


def look(thing: Entity) -> Act:
    return Act("LookAt", (thing,))


def grab(thing: Entity) -> Act:
    return Act("Grab", (thing,))


def put(thing: Entity, place: Entity) -> Act:
    return Act("PutInside" if place.encloses else "PutOn", (thing, place))


def open_(cupboard: Entity) -> Act:
    return Act("Open", (cupboard,))


def close(cupboard: Entity) -> Act:
    return Act("Close", (cupboard,))


def turn_on(device: Entity) -> Act:
    return Act("TurnOn", (device,))


def turn_off(device: Entity) -> Act:
    return Act("TurnOff", (device,))


def cut(food: Entity, knife: Entity) -> Act:
    return Act("Cut", (food, knife))


def pour(source: Entity, vessel: Entity) -> Act:
    return Act("Pour", (vessel, source))


def wipe(surface: Entity, cloth: Entity) -> Act:
    return Act("Wipe", (cloth, surface))


def at(thing: Entity, place: Entity) -> State:
    """On it or in it, as the place allows."""
    return State("inside" if place.encloses else "on", thing, place)


def is_(thing: Entity, predicate: str) -> State:
    return State(predicate, thing, thing)
