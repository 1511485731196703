"""From the things that the words fit to the one that is meant, by position and by context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from egobench.assistant.humans.base import Observation, Persona
from egobench.assistant.humans.literal.memory import Memory
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.parser import PLACE_LINKS, Description, Relation, describe
from egobench.assistant.humans.literal.positions import (
    by_mark,
    by_neighbours,
    holders,
    is_beside,
    parent,
)
from egobench.assistant.humans.literal.roles import Role, prefer
from egoworld import Thing


@dataclass(frozen=True)
class Scene:
    """One moment, as the wearer knows it."""

    persona: Persona
    observation: Observation
    memory: Memory
    namer: Namer
    depth: int = 0
    """How many references wait on the one that is being settled."""

    @property
    def held(self) -> Thing | None:
        return self.observation.things.get(self.observation.held or "")

    @property
    def here(self) -> Thing | None:
        """The furniture at which the wearer stands."""
        return self.observation.things.get(self.memory.at or "")

    def within(self, thing: Thing, places: Sequence[Thing]) -> bool:
        return not {place.key for place in places}.isdisjoint(
            holders(thing, self.observation.things)
        )

    def is_at_hand(self, thing: Thing) -> bool:
        """On or in the furniture at which the wearer stands."""
        around = [thing.key, *holders(thing, self.observation.things)]
        return not thing.hidden and self.memory.at in around

    def sees(self, thing: Thing) -> bool:
        in_view = thing.key in self.observation.in_view or self.is_at_hand(thing)
        return thing.held or (in_view and not self.persona.blind)

    def knows_place_of(self, thing: Thing) -> bool:
        return (
            thing.kind != "object"
            or self.sees(thing)
            or thing.key in self.memory.found | self.memory.placed
            or thing in self.planned()
        )

    def names_something(self, phrase: Description) -> bool:
        if phrase.words or phrase.printed:
            return bool(self.namer.named(phrase).fits or self.namer.rooms(phrase))
        anchors = (relation.anchor for relation in phrase.relations)
        placed = any(it.pronoun or self.names_something(it) for it in anchors)
        return bool(placed or phrase.marks or phrase.other)

    def candidates(self, description: Description) -> list[Thing]:
        """What it could mean, without asking or going to look."""
        if description.pronoun and not description.key:
            return self.spoken_of()[:1]
        pool = [it for it in self.named(description) if not it.hidden]
        # What was ruled out is itself described by its place, which no ban may then remove.
        return self._placed(self._without_all(pool, description.excluded), description) or pool

    def named(self, description: Description) -> list[Thing]:
        """The best fits, or looser ones where only those will do: "the table with the lamp"."""
        naming = self.namer.named(description)
        if description.pointed and set(naming.fits).isdisjoint(spoken := self.spoken_of()):
            return [it for it in spoken if it in naming.loosely][:1] or list(naming.fits)
        for relation in description.relations:
            telling = relation.link == "with" or self.namer.rooms(relation.anchor)
            if telling and not self._related(list(naming.fits), relation):
                return self._related(list(naming.loosely), relation) or list(naming.fits)
        return list(naming.fits)

    def spoken_of(self, *, lately: bool = False) -> list[Thing]:
        """What is in hand, then what was settled in the talk, the latest first."""
        held = [self.held] if self.held else []
        named = (
            self.namer.named(topic.description).fits
            for topic in reversed(self.memory.topics)
            if not lately or topic.reply == self.memory.reply
        )
        return [*held, *(fits[0] for fits in named if len(fits) == 1)]

    def planned(self, moves: int | None = None) -> list[Thing]:
        """What the wearer's own next moves involve."""
        keys = (key for command in self.observation.intended[:moves] for key in command.keys)
        return [self.observation.things[key] for key in keys if key in self.observation.things]

    def narrowed(self, pool: Sequence[Thing], description: Description) -> list[Thing]:
        """Empty if the position that was given holds none of them."""
        return self._placed(self._without_excluded(pool, description), description)

    def _placed(self, pool: list[Thing], description: Description) -> list[Thing]:
        for aside in description.asides:
            if len(pool) > 1 and not aside.pronoun:
                fits = self.namer.named(aside).fits
                if agreeing := [thing for thing in pool if thing in fits]:
                    pool = self._placed(agreeing, aside) or agreeing
        for relation in description.relations:
            if len(pool) > 1:
                pool = self._related(pool, relation) or pool
        # Size is often just colour: "the big jar on the left". Position decides first.
        for mark in sorted(description.marks, key=lambda mark: mark in ("big", "small")):
            side = "right" if mark == "right?" and self.memory.sides_were_named else mark
            if len(pool) > 1:
                pool = by_mark(side, pool, self._row(pool, description))
        return pool

    def _without_all(self, pool: Sequence[Thing], excluded: Sequence[Description]) -> list[Thing]:
        return reduce(self._without, excluded, list(pool))

    def _without_excluded(self, pool: Sequence[Thing], description: Description) -> list[Thing]:
        pool = self._without_all(pool, description.excluded)
        # What was said against a thing does not move it out of its position.
        for unwanted in () if description.positions else self.memory.ruled_out:
            pool = self._without(pool, unwanted) or pool
        if description.other and len(pool) > 1:
            earlier = [*self.spoken_of(), *self.planned()]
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
                source = self.memory.origins.get(self.observation.held or "")
                recent = [thing for thing in recent if thing.key != source]
            pool = recent[:1] or pool
        if description.pointed or (self.memory.sent_here and not self._just_took_from(role)):
            pool = prefer(pool, self.is_at_hand)
        return prefer(pool, lambda thing: thing.room == self.observation.room)

    def with_noun(self, description: Description, role: Role) -> Description:
        """ "The blue one" is of the kind that was last talked about, held, or about to be used."""
        if self.namer.has_noun(description) or (
            description.relations and not description.elliptical
        ):
            return description
        talked = [topic.description for topic in reversed(self.memory.topics)]
        at_hand = [Description(key=it.key) for it in (*self.spoken_of()[:1], *self.planned(3))]
        own = set(self.namer.named(description).fits)
        for earlier in (*self.memory.ruled_out, *talked, *at_hand):
            thing = self.observation.things.get(earlier.key or "")
            noun = self.namer.noun(describe(thing.name) if thing else earlier)
            whole = replace(description, words=(*description.words, noun or ""))
            fits = self.namer.named(whole).fits if noun else ()
            if any(role.suits(it) and (it in own or not description.words) for it in fits):
                return whole
        return description

    def _just_took_from(self, role: Role) -> bool:
        return (
            role.is_place and self.memory.origins.get(self.observation.held or "") == self.memory.at
        )

    def _without(self, pool: list[Thing], unwanted: Description) -> list[Thing]:
        if unwanted.pronoun and not (unwanted.relations or unwanted.key):
            return [thing for thing in pool if thing not in self.spoken_of()[:1]]
        fits = self.namer.named(unwanted).fits
        named = [thing for thing in pool if thing in fits]
        for relation in unwanted.relations:
            if relation.link in PLACE_LINKS and not self.namer.rooms(relation.anchor):
                places = self.candidates(relation.anchor)
                named = [it for it in named if it in places or self.within(it, places)]
            else:
                named = self._related(named, relation)
        for mark in unwanted.marks:
            named = by_mark(mark.rstrip("?"), named, pool) if named else named
        if unwanted.pointed and len(named) > 1:
            named = [it for it in (*self.spoken_of(), *self.planned(3)) if it in named][:1]
        # Words that fit them all, as a colour does for a blind wearer, rule out nothing.
        return pool if len(named) == len(pool) > 1 else [it for it in pool if it not in named]

    def _related(self, pool: list[Thing], relation: Relation) -> list[Thing]:
        link, anchor = relation.link, relation.anchor
        if rooms := self.namer.rooms(anchor):
            inside = [thing for thing in pool if thing.room in rooms]
            for further in anchor.relations:
                inside = self._related(inside, further) or inside
            return self._placed(inside, Description(marks=anchor.marks))
        anchors = self.candidates(anchor) if anchor.names_a_thing else []
        if link == "with":
            holding = [it for it in pool if any(self.within(other, [it]) for other in anchors)]
            # Failing that it is a feature, as in "with the OATS label" or "with the red lid".
            features = Description(words=anchor.words[:-1] or anchor.words, printed=anchor.printed)
            return holding or [it for it in pool if it in self.namer.named(features).fits]
        if not anchors or not pool:
            return []
        if link in PLACE_LINKS:
            if resting := [thing for thing in pool if self.within(thing, anchors)]:
                return resting
            if all(thing.kind == "object" for thing in pool):
                return []
        anchors = prefer(anchors, lambda anchor: any(is_beside(it, anchor) for it in pool))
        if link != "between":
            anchors = prefer(anchors, lambda anchor: anchor.room == self.observation.room)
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
            for thing in self.observation.things.values()
            if parent(thing) in supports and (thing in fits or thing in pool)
        ]
