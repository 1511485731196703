"""From the things that the words fit to the one that is meant, by position and by context."""

from collections.abc import Sequence
from dataclasses import dataclass

from egoworld import Thing
from sim_worker.dialogue.literal.hearing import Description, Relation
from sim_worker.dialogue.literal.memory import Memory
from sim_worker.dialogue.literal.naming import Namer
from sim_worker.dialogue.literal.positions import by_mark, by_neighbours, holders, parent
from sim_worker.dialogue.literal.roles import Role, prefer
from sim_worker.dialogue.wearer import Percept, Persona


@dataclass(frozen=True)
class Scene:
    """One moment, as the wearer knows it."""

    persona: Persona
    percept: Percept
    memory: Memory
    namer: Namer

    def within(self, thing: Thing, places: Sequence[Thing]) -> bool:
        return not {place.key for place in places}.isdisjoint(holders(thing, self.percept.things))

    def is_at_hand(self, thing: Thing) -> bool:
        """On or in the furniture at which the wearer stands."""
        around = [thing.key, *holders(thing, self.percept.things)]
        return not thing.hidden and self.memory.at in around

    def sees(self, thing: Thing) -> bool:
        in_view = thing.key in self.percept.in_view or self.is_at_hand(thing)
        return thing.held or (in_view and not self.persona.blind)

    def knows_place_of(self, thing: Thing) -> bool:
        return (
            thing.kind != "object"
            or self.sees(thing)
            or thing.key in self.memory.found | self.memory.placed
            or any(thing.key in command.keys for command in self.percept.intended)
        )

    def candidates(self, description: Description) -> list[Thing]:
        """What it could mean, without asking or going to look."""
        if description.pronoun and not description.key:
            return self.spoken_of()[:1]
        pool = [it for it in self.namer.named(description).fits if not it.hidden]
        return self.narrowed(pool, description) or pool

    def spoken_of(self, *, lately: bool = False) -> list[Thing]:
        """What is in hand, then what was settled in the talk, the latest first."""
        keys = [
            topic.description.key
            for topic in reversed(self.memory.topics)
            if not lately or topic.reply == self.memory.reply
        ]
        things = self.percept.things
        return [things[key] for key in (self.percept.held, *keys) if key and key in things]

    def narrowed(self, pool: Sequence[Thing], description: Description) -> list[Thing]:
        """Empty if the position that was given holds none of them."""
        pool = self.without_excluded(pool, description)
        for relation in description.relations:
            if len(pool) > 1:
                pool = self._related(pool, relation) or pool
        # Size is often just colour: "the big jar on the left". Position decides first.
        for mark in sorted(description.marks, key=lambda mark: mark in ("big", "small")):
            side = "right" if mark == "right?" and self.memory.sides_were_named else mark
            if len(pool) > 1:
                pool = by_mark(side, pool, self._row(pool, description))
        for aside in description.asides:
            if len(pool) > 1 and not aside.pronoun:
                fits = self.namer.named(aside).fits
                if agreeing := [thing for thing in pool if thing in fits]:
                    pool = self.narrowed(agreeing, aside) or agreeing
        return pool

    def without_excluded(self, pool: Sequence[Thing], description: Description) -> list[Thing]:
        pool = list(pool)
        for unwanted in description.excluded:
            pool = self._without(pool, unwanted)
        for unwanted in self.memory.ruled_out:
            pool = self._without(pool, unwanted) or pool
        if description.other and len(pool) > 1:
            planned = [key for command in self.percept.intended for key in command.keys]
            things = self.percept.things
            earlier = [*self.spoken_of(), *(things[key] for key in planned if key in things)]
            done = [it for it in pool if it.key in self.memory.placed]
            first = next((thing for thing in earlier if thing in pool), None)
            if not any(self._without(pool, it) != pool for it in self.memory.ruled_out):
                pool = prefer(pool, lambda it: it != first)
            pool = prefer(pool, lambda it: it not in done)
        return pool

    def in_context(self, pool: list[Thing], description: Description, role: Role) -> list[Thing]:
        if role.in_hand and not description.other:
            pool = prefer(pool, lambda thing: thing.held)
        if description.puzzle or "right?" in description.marks:
            return pool
        pool = prefer(pool, role.favours)
        if not (description.other or description.indefinite):
            recent = [it for it in self.spoken_of(lately=not description.pointed) if it in pool]
            if role.is_place and not description.pointed:
                source = self.memory.origins.get(self.percept.held or "")
                recent = [thing for thing in recent if thing.key != source]
            pool = recent[:1] or pool
        if description.pointed or (self.memory.sent_here and not self._just_took_from(role)):
            pool = prefer(pool, self.is_at_hand)
        if all(thing.kind != "object" for thing in pool):
            pool = prefer(pool, lambda thing: thing.room == self.percept.room)
        return pool

    def like_the_last(self, pool: Sequence[Thing]) -> list[Thing]:
        """For "the blue one": those of the kind that was last talked about."""
        talked = [
            *self.memory.ruled_out,
            *(topic.description for topic in self.memory.topics[::-1]),
        ]
        models = [self.namer.named(it).fits for it in talked if it.key or self.namer.has_noun(it)]
        planned = [key for command in self.percept.intended[:3] for key in command.keys]
        things = self.percept.things
        models += [(things[key],) for key in (self.percept.held, *planned) if key and key in things]
        for model in models:
            names = {name for thing in model for name in thing.names}
            if alike := [thing for thing in pool if names & set(thing.names)]:
                return alike
        return list(pool)

    def _just_took_from(self, role: Role) -> bool:
        return role.is_place and self.memory.origins.get(self.percept.held or "") == self.memory.at

    def _without(self, pool: list[Thing], unwanted: Description) -> list[Thing]:
        if unwanted.pronoun and not (unwanted.relations or unwanted.key):
            return [thing for thing in pool if thing not in self.spoken_of()[:1]]
        fits = self.namer.named(unwanted).fits
        named = [thing for thing in pool if thing in fits]
        for relation in unwanted.relations:
            named = self._related(named, relation)
        for mark in unwanted.marks:
            named = by_mark(mark.rstrip("?"), named, pool) if named else named
        if unwanted.pointed and len(named) > 1:
            named = [thing for thing in self.spoken_of() if thing in named][:1]
        # Words that fit them all, as a colour does for a blind wearer, rule out nothing.
        return pool if len(named) == len(pool) > 1 else [it for it in pool if it not in named]

    def _related(self, pool: list[Thing], relation: Relation) -> list[Thing]:
        link, anchor = relation.link, relation.anchor
        if rooms := self.namer.rooms(anchor):
            inside = [thing for thing in pool if thing.room in rooms]
            for further in anchor.relations:
                inside = self._related(inside, further) or inside
            return self.narrowed(inside, Description(marks=anchor.marks))
        anchors = self.candidates(anchor) if anchor.words or anchor.pronoun else []
        if link == "with":
            holding = [it for it in pool if any(self.within(other, [it]) for other in anchors)]
            # Failing that it is a feature, as in "with the OATS label" or "with the red lid".
            features = Description(words=anchor.words[:-1] or anchor.words, printed=anchor.printed)
            return holding or [it for it in pool if it in self.namer.named(features).fits]
        if not anchors or not pool:
            return []
        if link in ("in", "on", "at"):
            if resting := [thing for thing in pool if self.within(thing, anchors)]:
                return resting
            if all(thing.kind == "object" for thing in pool):
                return []
        return by_neighbours(link, pool, anchors)

    def _row(self, pool: Sequence[Thing], description: Description) -> list[Thing]:
        """The things that are counted along: those of its kind on the same support."""
        supports = {parent(thing) for thing in pool}
        if len(supports) > 1 or None in supports:
            return list(pool)
        kind = Description(words=description.words[-1:] if self.namer.has_noun(description) else ())
        fits = self.namer.named(kind).fits
        return [
            thing
            for thing in self.percept.things.values()
            if parent(thing) in supports and (thing in fits or thing in pool)
        ]
