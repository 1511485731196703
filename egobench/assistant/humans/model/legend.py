"""The handles by which the model Human names things in commands, and must not in speech."""

import re
from collections.abc import Mapping
from dataclasses import replace

from egobench.assistant.humans.base import Observation, Persona
from egoworld import Thing
from taskpacks import Command, CommandError, Family


class Legend:
    def __init__(self, family: Family, persona: Persona, observation: Observation) -> None:
        self._family = family
        self._persona = persona
        self._observation = observation
        self._things = self._by_handle(observation.things)

    def __str__(self) -> str:
        return "\n".join(f"<{handle}>: {self._entry(it)}" for handle, it in self._things.items())

    def handle(self, key: str) -> str:
        return next((handle for handle, it in self._things.items() if it.key == key), "unseen")

    def to_keys(self, command: Command) -> Command:
        for handle in command.keys:
            if handle not in self._things:
                raise CommandError(f"<{handle}> is not in your list of things")
        args = (self._things[arg].key if arg in command.keys else arg for arg in command.args)
        return replace(command, args=tuple(args))

    def to_handles(self, command: Command) -> Command:
        # A space is left out, as its name holds its container's key.
        args = command.keys if command.space else command.args
        handles = (self.handle(arg) if arg in command.keys else arg for arg in args)
        return Command(command.verb, tuple(handles), scalar=command.scalar)

    def scrub(self, speech: str) -> str:
        """Keys often give the answer away, and the Assistant hears all that is said."""
        known = {**self._observation.things, **self._things}

        def in_plain_words(match: re.Match[str]) -> str:
            thing = known.get((match[1] or match[2]).lower())
            return thing.name if thing else "thing"

        speech = re.sub(r"\[\w+\]\s*|\s*\(\d+\)", "", speech)
        return re.sub(r"<(\w+)>|\b([^\W_]+(?:_[^\W_]+)+)\b", in_plain_words, speech).strip()

    def _by_handle(self, things: Mapping[str, Thing]) -> dict[str, Thing]:
        if self._family != "FIND":
            return dict(things)
        # Ordered by looks, since a pack tends to list its answer first.
        ordered = sorted(things.values(), key=lambda it: (it.name, it.colour or "", it.key[::-1]))
        return {
            f"{'object' if thing.kind == 'object' else 'landmark'}_{number}": thing
            for number, thing in enumerate(ordered, 1)
            if thing.kind != "object" or thing.held or thing.key in self._observation.in_view
        }

    def _entry(self, thing: Thing) -> str:
        blind = self._persona.blind
        seen = thing.kind != "object" or thing.key in self._observation.in_view
        tells_place = self._family == "ASK"
        parts = [f"{thing.colour} {thing.name}" if thing.tinted and not blind else thing.name]
        if thing.print and not blind and (seen or self._family in ("ASK", "WATCH")):
            parts.append(f"marked {' / '.join(thing.print)}")
        if thing.kind != "object" or tells_place:
            parts.append(f"in the {thing.room_name}")
        if tells_place and (support := thing.inside or thing.on):
            parts.append(f"{'inside' if thing.inside else 'on'} <{self.handle(support)}>")
        parts += [f'also called "{alias}"' for alias in self._persona.aliases.get(thing.key, ())]
        return ", ".join(parts)
