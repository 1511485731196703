"""Settles which thing is meant: a clear winner whose place the wearer knows, or else a question.

The wearer goes to look, and asks, in the same way whether or not the thing is really there, so that
neither gives anything away.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from egobench.assistant.humans.literal.grounding import costs_of, fit, leaders, likeliest
from egobench.assistant.humans.literal.meaning import (
    PLACE_LINKS,
    Clarification,
    Description,
    Referent,
)
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, UNMATCHED, Costs
from egobench.assistant.humans.literal.positions import AMISS, SHELF_M, shelved_apart
from egobench.assistant.humans.literal.roles import ANY, PLACE, THINGS, Role
from egoworld import Thing
from taskpacks import Command

_POINTING = {"myleft", "myright", "ahead", "behind", "floor"}


class Detour(Exception):
    """The wearer has to go and look before knowing."""

    def __init__(self, command: Command) -> None:
        super().__init__(str(command))
        self.command = command


def _reading_order(thing: Thing) -> tuple[bool, str, int, float]:
    shelf = -round(thing.box.z0 / SHELF_M / 2)
    return not thing.held, parent(thing) or "", shelf, round(thing.across or 0.0, 4)


class Choice:
    def __init__(self, scene: Scene, referent: Referent, role: Role) -> None:
        self._scene, self._memory, self._referent, self._role = scene, scene.memory, referent, role
        self._said, self._pool = referent.description, list[Thing]()
        self._is_puzzle = scene.namer.is_puzzle(self._said)

    def _prefer(self, test: Callable[[Thing], object]) -> None:
        """Keep those that pass, or all of them if none does."""
        self._pool = [thing for thing in self._pool if test(thing)] or self._pool

    def things(self, besides: Thing | None) -> list[Thing]:
        """One thing, or all that a plural means. Raises `Clarification` or `Detour`."""
        scene, referent, said, role = self._scene, self._referent, self._said, self._role
        if referent.key in scene.observation.things:
            return [scene.things[str(referent.key)]]
        if said.ranks[1:]:
            # All are counted before any is moved.
            each = (Referent(replace(said, ranks=(rank,))) for rank in said.ranks)
            return [Choice(scene, it, role).things(besides)[0] for it in each]
        is_named = {*said.words} - {"one", "thing", "next"} or said.printed or said.is_located
        if not (is_named or said.level or said.determiner == "other"):
            raise Clarification("destination" if role.is_place else "what", referent)
        if self._is_in_two_places():
            raise Clarification("unclear")
        costs, known = costs_of(scene, referent), self._memory.found | self._memory.placed
        fitting = (it for it in scene.observation.things.values() if costs.get(it.key, FLAW) < FLAW)
        self._pool = [it for it in fitting if it is not besides]
        if said.places and not (said.level or scene.namer.noun(said)):
            self._prefer(lambda it: it.kind == "object")
        if said.places:
            self._pool = leaders(self._pool, costs, None, LOOSE_NAME)
        self._pool = [it for it in self._pool if not it.hidden or it.key in known]
        if said.determiner == "other" and not any(link == "not" for link, _ in said.links):
            self._drop_the_first()
        # "A box" is any that fits at all well, and so is no way to single one out.
        is_any = said.is_vague or said.determiner == "a"
        is_open = not (said.is_placed or said.printed) and (said.is_vague or not said.links)
        margin = UNMATCHED if is_any and is_open else CLEAR
        if lies := role.suits is ANY.suits and said.places and "handled" not in said.marks:
            self._prefer(lambda it: not it.held or said.rank == self._memory.taken_by_rank != 0)
        self._pool = leaders(self._pool, costs, role, margin) or leaders(self._pool, costs)
        if said.determiner != "all":
            is_held = (role.in_hand and not lies) or said.rank == self._memory.taken_by_rank != 0
            self._prefer(lambda it: it.held == (is_held and said.determiner != "other"))
        if not (pool := list(filter(self._may_go_for, self._pool))):
            raise self._not_found()
        if said.determiner == "all" and role is THINGS["go"] and len({it.room for it in pool}) == 1:
            return [min(pool, key=lambda it: round(it.distance, 3))]
        is_all = said.determiner == "all" and said.count in (0, len(pool)) and not self._is_puzzle
        if is_all and scene.namer.noun(said):
            return sorted(pool, key=_reading_order)
        if said.determiner == "all" and len(pool) < said.count:
            raise Clarification("what", referent)
        self._pool = pool
        self._by_habit()
        if self._pool[1:] and "unsure" in said.marks:
            rightmost = max(self._pool, key=lambda it: it.across or it.bearing)
            if role is THINGS["look"] and len({*map(parent, self._pool)}) == 1:
                # Nothing is lost by a look at the wrong one.
                return [rightmost]
            raise Clarification("side", referent, guess=rightmost.key)
        if self._pool[1:] or self._is_a_stretch(self._pool[0], costs):
            raise Clarification("which", referent)
        return self._pool

    def _is_in_two_places(self) -> bool:
        """To name every cupboard is not to say where a thing is."""
        scene = self._scene
        each = (likeliest(scene, it, PLACE) for it in self._said.places if not it.pronoun)
        named = [{[it.key, *scene.holders(it)][-1] for it in places} for places in each if places]
        return bool(named) and not set.intersection(*named)

    def _is_a_stretch(self, thing: Thing, costs: Costs) -> bool:
        """Whether it wins under a loose name, over one that goes by the very name."""
        names = self._scene.namer.costs(self._said)
        exact = (key for key in self._scene.observation.things if names.get(key, FLAW) < LOOSE_NAME)
        is_loose = names.get(thing.key, 0) >= LOOSE_NAME and self._said.is_located
        return is_loose and any(
            costs.get(key, FLAW) < costs[thing.key] + UNMATCHED for key in exact
        )

    def _drop_the_first(self) -> None:
        """ "The other" is not the one that was last dealt with."""
        scene = self._scene
        keys = (scene.observation.held, *scene.planned(3), *self._memory.recent[::-1])
        alike = self._pool if self._pool[1:] else likeliest(scene, self._said.bare)
        if (
            first := next((it for key in keys for it in alike if it.key == key), None)
        ) in self._pool:
            self._pool.remove(first)
            source = parent(self._memory.origins.get(first.key, first))
            self._prefer(lambda it: parent(it) == source)

    def _by_habit(self) -> None:
        """Among equals still, the one that anybody would take to be meant."""
        scene, memory, said, role = self._scene, self._memory, self._said, self._role
        self._prefer(lambda it: "remaining" in said.words and it.key not in memory.placed)
        supports = [parent(it) for it in self._pool if it.kind == "object"]
        is_in_a_row = len({*supports}) < len(supports)
        if (
            said.is_vague
            or "unsure" in said.marks
            or (is_in_a_row and (said.determiner == "a" or self._is_puzzle))
        ):
            return
        self._prefer(role.favours)
        for mark, pick in (("nearest", min), ("farthest", max)):
            if mark in said.marks:
                self._pool = [pick(self._pool, key=lambda it: round(it.distance, 3))]
        if said.determiner == "that":
            keys = (*memory.recent[: -9 if role.is_place else -4 : -1], *scene.planned(3))
            latest = next((key for key in keys for it in self._pool if it.key == key), None)
            self._prefer(lambda it: it.key == latest)
            return
        looked = scene.things.get(memory.just_looked_at or "")
        if looked and said.is_placed and looked.key in memory.recent[-1:]:
            self._prefer(lambda it: parent(it) == parent(looked) and not shelved_apart(it, looked))
        is_bare = not (said.determiner or said.is_located)
        self._prefer(lambda it: is_bare and it is looked and it.key in memory.recent[-1:])
        self._prefer(lambda it: memory.sent_here and is_bare and it.key in memory.recent[-3:])
        self._prefer(lambda it: memory.sent_here and not role.is_place and scene.is_at_hand(it))
        self._prefer(lambda it: it.room == scene.observation.room)

    def _may_go_for(self, thing: Thing) -> bool:
        """A loose thing must be in view, or placed by the Assistant's words."""
        scene, memory = self._scene, self._memory
        is_known = scene.knows_place_of(thing) or (self._role.is_place and thing.key in memory.seen)
        if is_known or (memory.sent_here and scene.is_at_hand(thing)):
            return True
        said = (self._said, *memory.told)
        fitting = (it for it in said if fit(scene, it).get(thing.key, FLAW) < 2 * AMISS)
        return any(self._locates(it, thing) for it in fitting)

    def _locates(self, said: Description, thing: Thing) -> bool:
        scene, namer = self._scene, self._scene.namer
        around = (namer.terms[key].heads for key in scene.holders(thing))
        if {*said.words} & namer.terms[thing.key].room.union(*around):
            return True
        is_pointed = _POINTING & {*said.marks} and thing.room == scene.observation.room
        if is_pointed or ((said.is_placed or said.level) and scene.is_at_hand(thing)):
            return True
        landmarks = (it for link, it in said.links if link not in ("with", "not"))
        for other in (each for it in landmarks for each in it.walk()):
            keys = fit(scene, other.bare, is_anchor=True).keys() - {thing.key}
            anchors = map(scene.things.__getitem__, keys)
            known = (it for it in anchors if scene.knows_place_of(it) or scene.is_at_hand(it))
            if namer.rooms(other) or any(it.room == thing.room for it in known):
                return True
        return False

    def _not_found(self) -> Exception:
        """Go and look where it was said to be, or else ask."""
        scene, referent, here = self._scene, self._referent, self._scene.here
        was_sent = self._memory.sent_here and self._memory.walked_to
        for link, place in self._stated_places():
            self._pool = list(filter(scene.knows_place_of, likeliest(scene, place, PLACE)))
            if link == "in":
                self._prefer(lambda it: "container" in it.affordances)
            if place.determiner == "that" or was_sent:
                self._prefer(lambda it: it is here)
            if self._pool[1:]:
                return Clarification("which", referent, place)
            for holder in self._pool:
                if holder.is_open is not False and scene.is_at_hand(holder):
                    return Clarification("absent", referent, guess=self._guess())
                return Detour(Command("Open" if holder.is_open is False else "Walk", (holder.key,)))
        if here and was_sent and here.is_open is False and not self._role.is_place:
            return Detour(Command("Open", (here.key,)))
        guess = self._guess()
        return Clarification("guess" if guess else "where", referent, guess=guess)

    def _stated_places(self) -> Iterator[tuple[str, Description]]:
        noun = self._scene.namer.noun
        told = (it for it in self._memory.told[::-1] if noun(it) and noun(it) == noun(self._said))
        for said in (self._said, *told):
            links = (link for it in said.walk() for link in it.links[::-1])
            yield from (it for it in links if it[0] in PLACE_LINKS and (it[1].keys or noun(it[1])))

    def _guess(self) -> str | None:
        """The one thing in view of the kind that was named, or else of the colour."""
        scene, noun = self._scene, self._scene.namer.noun(self._said)
        for words in ((noun,) if noun else (), tuple(it for it in self._said.words if it != noun)):
            pool = likeliest(scene, Description(words), self._role) if words else []
            if len(pool := [it for it in pool if scene.sees(it) and not it.held]) == 1:
                return pool[0].key
        return None
