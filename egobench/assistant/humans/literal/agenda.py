"""The steps still to do, and the settling of the first one's references."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from egobench.assistant.humans.literal.clarifications import Clarification, Detour, Slot
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import Act, Description, Step
from egobench.assistant.humans.literal.positions import parent
from egobench.assistant.humans.literal.references import resolve
from egobench.assistant.humans.literal.roles import Role
from egoworld import Thing
from taskpacks import Command

Commands = Iterator[Command]

_ONE_THING_ONLY = (Act.TAKE, Act.CHOOSE, Act.GO)


class Agenda:
    def __init__(self, look: Callable[[], Scene]) -> None:
        self._look = look
        self.steps: deque[Step] = deque()

    @property
    def scene(self) -> Scene:
        """The room as it is now, which changes with every command."""
        return self._look()

    def now(self, thing: Thing) -> Thing:
        return self.scene.observation.things.get(thing.key, thing)

    def fill(self, slot: Slot, description: Description) -> None:
        self.steps[0] = self.steps[0].with_slot(slot, description)

    def find(
        self, slot: Slot, role: Role, *, quietly: bool = False
    ) -> Generator[Command, None, Thing]:
        """Settle one slot of the first step, going to look if need be.

        Unless `quietly`, the thing becomes what "it" means next.
        """
        step = self.steps[0]
        description = step.thing if slot == "thing" else step.target
        if description is None:
            raise Clarification("destination" if slot == "target" else "what", slot=slot)
        while True:
            try:
                first, *others = resolve(self.scene, description, role)
                break
            except Detour as detour:
                yield detour.command
            except Clarification as doubt:
                doubt.slot = slot
                raise
        if others and slot == "target":
            raise Clarification("which", description, slot=slot)
        if others and (step.act in _ONE_THING_ONLY or step.instead):
            raise Clarification("one_at_a_time", description)
        self.fill(slot, replace(description, key=first.key))
        for number, thing in enumerate(others, 1):
            self.steps.insert(number, replace(step, thing=Description(key=thing.key)))
        memory = self.scene.memory
        memory.found.update(thing.key for thing in (first, *others))
        if (support := parent(first)) and (description.relations or not quietly):
            memory.bring_up(Description(key=support))
        if not quietly:
            memory.bring_up(Description(key=first.key))
        return first

    def entrance(self, place: Description | None) -> Command | None:
        """A walk to the nearest furniture of a room, if the place is no more than a room."""
        if place is None or place.relations:
            return None
        rooms = self.scene.namer.rooms(place)
        things = self.scene.observation.things.values()
        inside = [it for it in things if it.room in rooms and it.kind != "object"]
        return Command("Walk", (min(inside, key=lambda it: it.distance).key,)) if inside else None
