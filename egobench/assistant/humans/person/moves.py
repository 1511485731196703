"""What a person can do, and to what. They know as much of each thing as the literal Human does."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.base import Observation
from egoworld import Thing
from egoworld.words import narrate
from taskpacks import Command

REACH_M = 1.5
_ALONE = {
    "cookable": ("Cook", "Cook"),
    "computer": ("Use", "UseComputer"),
    "phone": ("Answer", "AnswerPhone"),
    "seat": ("Sit on", "Sit"),
}
_WITH_TOOL = (
    ("blade", {"cuttable"}, "Cut with the {}", "Cut"),
    ("stirrer", {"container", "heater", "edible", "stirrable"}, "Stir with the {}", "Stir"),
    ("pourable", {"container"}, "Pour the {} into it", "Pour"),
)

Offer = tuple[str, Command]


class Surroundings:
    def __init__(self, observation: Observation, *, blind: bool) -> None:
        self._observation, self._things, self._blind = observation, observation.things, blind
        self._held = self._things.get(observation.held or "")

    def known(self) -> list[Thing]:
        """Furniture, and what is in hand or in view. A blind wearer knows what is within reach."""

        def is_known(thing: Thing) -> bool:
            if thing.kind != "object" or thing.held:
                return not (thing.hidden and thing.inside)
            if not self._blind:
                return thing.key in self._observation.in_view
            holder = self._things.get(thing.on or thing.inside or "", thing)
            nearest = min(thing.distance, holder.distance - max(holder.size[:2]) / 2)
            return not thing.hidden and nearest < REACH_M

        def order(thing: Thing) -> tuple[object, ...]:
            """By where it is, since a pack tends to list its answer first."""
            place = self.place(thing)
            is_elsewhere = thing.room != self._observation.room
            is_standing = not (thing.on or thing.inside or thing.on_floor)
            return not thing.held, is_elsewhere, is_standing, place, *_leftmost(thing)

        return sorted(filter(is_known, self._things.values()), key=order)

    def name(self, thing: Thing) -> str:
        if self._blind:
            return thing.name
        name = f"{thing.colour} {thing.name}" if thing.tinted else thing.name
        return f"{name} marked {thing.print[0]}" if thing.print else name

    def distinct_name(self, thing: Thing) -> str:
        """With its position among those that would read the same."""
        name, place = self.name(thing), self.place(thing)
        alike = [
            other
            for other in self._things.values()
            if not other.hidden and (self.name(other), self.place(other)) == (name, place)
        ]
        if len(alike) < 2 or thing not in alike:
            return name
        return (
            f"{name}, {sorted(alike, key=_leftmost).index(thing) + 1} of {len(alike)} from the left"
        )

    def place(self, thing: Thing) -> str:
        if thing.held:
            return "in your hand"
        if holder := self._things.get(thing.inside or thing.on or ""):
            return f"{'in' if thing.inside else 'on'} the {self.name(holder)}"
        return "on the floor" if thing.on_floor else f"in the {thing.room_name}"

    def in_words(self, command: Command) -> str:
        """Unlike the record's words, these tell nothing that the wearer has not read."""
        if not command.keys:
            return narrate(None, command)
        names = [self.name(self._things[k]) if k in self._things else k for k in command.args]
        # The names go in afterwards, since a command's keys lose their capitals.
        blanks = tuple(f"{{{number}}}" for number in range(len(names)))
        return narrate(None, replace(command, args=blanks)).format(*names)

    def body_moves(self) -> Iterator[Offer]:
        if not self._blind:
            yield "Look around", Command("LookAround")
        yield "Turn left", Command("TurnLeft")
        yield "Turn right", Command("TurnRight")
        yield "Step forward", Command("Forward")
        if self._held:
            yield "Let go", Command("Drop")

    def moves_on(self, thing: Thing) -> Iterator[Offer]:
        key, can = (thing.key,), thing.affordances
        if self._held is None and "graspable" in can:
            yield "Pick up", Command("Grab", key)
        if self._held and not thing.held:
            yield from self._with_held(self._held, thing)
        if thing.is_open is not None:
            verb = "Close" if thing.is_open else "Open"
            yield verb, Command(verb, key)
        if thing.running is not None:
            way = "Off" if thing.running else "On"
            yield f"Turn {way.lower()}", Command(f"Turn{way}", key)
        if not thing.held:
            yield "Walk to", Command("Walk", key)
        yield "Show the camera" if self._blind else "Look at", Command("LookAt", key)
        if thing.held:
            yield "Turn over", Command("Flip", key)
        yield from (
            (label, Command(verb, key)) for it, (label, verb) in _ALONE.items() if it in can
        )

    def _with_held(self, held: Thing, target: Thing) -> Iterator[Offer]:
        pair, can = (held.key, target.key), target.affordances
        if "surface" in can or (held.category.endswith("lid") and "container" in can):
            yield f"Put the {held.name} on it", Command("PutOn", pair)
        if "container" in can:
            yield f"Put the {held.name} in it", Command("PutInside", pair)
        for number, space in enumerate(target.spaces if len(target.spaces) > 1 else (), 1):
            yield f"Put it on shelf {number}", Command("PutInside", (*pair, space))
        for affordance, suits, label, verb in _WITH_TOOL:
            if affordance in held.affordances and can & suits:
                yield label.format(held.name), Command(verb, pair[::-1])
        if "wiper" in held.affordances:
            yield f"Wipe with the {held.name}", Command("Wipe", pair)
        if target.kind != "object":
            yield f"Put the {held.name} on the floor by it", Command("PutOnFloor", pair)


def _leftmost(thing: Thing) -> tuple[float, float]:
    return thing.bearing if thing.across is None else thing.across, -thing.position[2]
