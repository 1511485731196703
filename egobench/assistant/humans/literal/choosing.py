"""Settles which thing is meant: a clear winner whose place the wearer knows, or else a question.

The wearer goes to look, and asks, in the same way whether or not the thing is really there, so that
neither gives anything away.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.grounding import costs_of, fit, leaders, likeliest
from egobench.assistant.humans.literal.lexicon import PRAISE
from egobench.assistant.humans.literal.meaning import Clarification, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, UNMATCHED, Costs
from egobench.assistant.humans.literal.positions import AMISS, SHELF_M, shelved, shelved_apart
from egobench.assistant.humans.literal.roles import ANY, PLACE, THINGS, Role
from egoworld import Thing
from taskpacks import Command

_POINTING = {"myleft", "myright", "ahead", "behind", "floor"}


class Detour(Exception):
    """The wearer has to go and look before knowing."""

    def __init__(self, command: Command) -> None:
        super().__init__(str(command))
        self.command = command


def _with_rank(referent: Referent, run: Phrase, rank: int) -> Referent:
    one = replace(run, rank=rank, more=())
    said = [tuple(one if it is run else it for it in each) for each in referent.descriptions]
    return replace(referent, descriptions=said)


def _reading_order(thing: Thing) -> tuple[bool, str, int, float]:
    shelf = -round(thing.box.z0 / SHELF_M / 2)
    return not thing.held, parent(thing) or "", shelf, round(thing.across or 0.0, 4)


class Choice:
    def __init__(self, scene: Scene, referent: Referent, role: Role) -> None:
        self._scene, self._memory, self._referent, self._role = scene, scene.memory, referent, role
        self._head, self._pool = referent.head, list[Thing]()
        own = (it for it in referent.phrases if it.link in ("", "is") or not scene.namer.costs(it))
        self._is_puzzle = any(scene.namer.is_puzzle(it) or "unsure" in it.marks for it in own)

    def _prefer(self, test: Callable[[Thing], object]) -> None:
        """Keep those that pass, or all of them if none does."""
        self._pool = [thing for thing in self._pool if test(thing)] or self._pool

    def things(self, besides: Thing | None) -> list[Thing]:
        """One thing, or all that a plural means. Raises `Clarification` or `Detour`."""
        scene, referent, head, namer = self._scene, self._referent, self._head, self._scene.namer
        if referent.key in scene.observation.things:
            return [scene.things[str(referent.key)]]
        if run := next((it for it in referent.phrases if it.more), None):
            # All are counted before any is moved.
            each = (_with_rank(referent, run, rank) for rank in (run.rank, *run.more))
            return [Choice(scene, it, self._role).things(besides)[0] for it in each]
        is_named = {*head.words} - {"one", "thing", "next"} or head.printed or referent.is_located
        if not (is_named or head.determiner == "other"):
            raise Clarification("destination" if self._role.is_place else "what", referent)
        costs, known = costs_of(scene, referent), self._memory.found | self._memory.placed
        fitting = (it for it in scene.observation.things.values() if costs.get(it.key, FLAW) < FLAW)
        self._pool = [it for it in fitting if it != besides]
        if any(it.link in meaning.PLACE_LINKS for it in referent.phrases):
            self._pool = leaders(self._pool, costs, None, LOOSE_NAME)
        self._pool = [it for it in self._pool if not it.hidden or it.key in known]
        if head.determiner == "other":
            self._drop_the_first()
        # "A box" is any that fits at all well, and so is no way to single one out.
        margin = UNMATCHED if head.determiner == "a" and not referent.descriptions[1:] else CLEAR
        self._pool = leaders(self._pool, costs, self._role, margin) or leaders(self._pool, costs)
        self._as_the_reply_has_it()
        if not (pool := list(filter(self._may_go_for, self._pool))):
            raise self._not_found()
        is_ranked = any(it.is_placed for it in referent.phrases[:2] if it.link in ("", "is"))
        is_several = head.determiner == "all" or (namer.is_plural(head) and not is_ranked)
        if is_several and self._role is THINGS["go"] and len({it.room for it in pool}) == 1:
            return [min(pool, key=lambda it: round(it.distance, 3))]
        if is_several and namer.noun(head) and head.count in (0, len(pool)) and not self._is_puzzle:
            return sorted(pool, key=_reading_order)
        self._pool = pool
        self._by_habit()
        if self._pool[1:] and "unsure" in head.marks:
            rightmost = max(self._pool, key=lambda it: it.across or it.bearing)
            if self._role is THINGS["look"] and len({*map(parent, self._pool)}) == 1:
                # Nothing is lost by a look at the wrong one.
                return [rightmost]
            raise Clarification("side", referent, guess=rightmost.key)
        if self._pool[1:] or self._is_a_stretch(self._pool[0], costs):
            raise Clarification("which", referent)
        return self._pool

    def _is_a_stretch(self, thing: Thing, costs: Costs) -> bool:
        """Whether it wins under a loose name, over one that goes by the very name."""
        names = self._scene.namer.costs(self._head)
        exact = (key for key in self._scene.observation.things if names.get(key, FLAW) < LOOSE_NAME)
        is_loose = names.get(thing.key, 0) >= LOOSE_NAME and self._referent.is_located
        return is_loose and any(
            costs.get(key, FLAW) < costs[thing.key] + UNMATCHED for key in exact
        )

    def _drop_the_first(self) -> None:
        """ "The other" is not the one that was ruled out or, failing that, last dealt with."""
        scene, count = self._scene, len(self._pool)
        self._exclude()
        keys = (scene.observation.held, *scene.planned(3), *self._memory.recent[::-1])
        first = next((it for key in keys for it in self._pool if it.key == key), None)
        if first and len(self._pool) == count:
            self._prefer(lambda it: it is not first)
            source = parent(self._memory.origins.get(first.key, first))
            self._prefer(lambda it: parent(it) == source)

    def _exclude(self) -> None:
        for description in self._referent.excluded:
            unwanted = likeliest(self._scene, description)
            self._pool = [it for it in self._pool if it not in unwanted] or self._pool

    def _as_the_reply_has_it(self) -> None:
        """Among equals, the one that the rest of the reply points to."""
        scene, head, role, referent = self._scene, self._head, self._role, self._referent
        lies = role.suits is ANY.suits and any(it.link in ("on", "in") for it in referent.phrases)
        is_held = (role.in_hand and not lies) or head.rank == self._memory.taken_by_rank != 0
        if head.determiner != "all" and not scene.namer.is_plural(head):
            self._prefer(lambda it: it.held == (is_held and head.determiner != "other"))
        self._exclude()
        for hint in referent.hints if self._pool[1:] else ():
            named = {it.key for it in likeliest(scene, hint)}
            on_it = [it for it in self._pool if named & {*scene.holders(it)} and not role.is_place]
            self._prefer(on_it.__contains__)
            level, rooms = hint[0].level, scene.namer.rooms(hint[0])
            self._prefer([it for it in self._pool if level and not shelved(scene, it, level)].count)
            self._prefer([it for it in self._pool if it.room in rooms].count)
            if head.determiner in ("some", "that") or "one" in head.words:
                self._prefer([scene.things.get(parent(scene.things[k]) or "") for k in named].count)
            is_one = not scene.namer.is_plural(hint[0]) and scene.namer.noun(hint[0])
            if (
                (is_one or (hint[0].rank and scene.namer.is_blank(hint[0])))
                and not self._is_puzzle
                and head.determiner != "other"
            ):
                self._prefer([scene.things[key] for key in named].__contains__)

    def _by_habit(self) -> None:
        """Among equals still, the one that anybody would take to be meant."""
        scene, memory, head, role = self._scene, self._memory, self._head, self._role
        self._prefer(lambda it: "remaining" in head.words and it.key not in memory.placed)
        supports = [parent(it) for it in self._pool if it.kind == "object"]
        needs_judging = PRAISE & {*head.words} or "unsure" in head.marks
        if (
            needs_judging
            or (head.determiner in ("a", "some") and len({*supports}) < len(supports))
            or (self._is_puzzle and len({*supports}) < len(supports))
        ):
            return
        self._prefer(role.favours)
        for mark, pick in (("nearest", min), ("farthest", max)):
            if any(mark in it.marks for it in self._referent.phrases if it.link in ("", "is")):
                self._pool = [pick(self._pool, key=lambda it: round(it.distance, 3))]
        if head.determiner == "that":
            keys = (*memory.recent[: -9 if role.is_place else -4 : -1], *scene.planned(3))
            latest = next((key for key in keys for it in self._pool if it.key == key), None)
            self._prefer(lambda it: it.key == latest)
            return
        looked = scene.things.get(memory.just_looked_at or "")
        if looked and head.is_placed and looked.key in memory.recent[-1:]:
            self._prefer(lambda it: parent(it) == parent(looked) and not shelved_apart(it, looked))
        is_bare = head.determiner in ("the", "") and not self._referent.is_located
        self._prefer(lambda it: memory.sent_here and is_bare and it.key in memory.recent[-3:])
        self._prefer(lambda it: memory.sent_here and not role.is_place and scene.is_at_hand(it))
        self._prefer(lambda it: it.room == scene.observation.room)

    def _may_go_for(self, thing: Thing) -> bool:
        """A loose thing must be in view, or placed by the Assistant's words."""
        scene, memory, hints = self._scene, self._memory, self._referent.hints
        is_known = scene.knows_place_of(thing) or (self._role.is_place and thing.key in memory.seen)
        if is_known or (memory.sent_here and scene.is_at_hand(thing)):
            return True
        said = (*self._referent.descriptions, *hints, *memory.told)
        fitting = (it for it in said if fit(scene, it).get(thing.key, FLAW) < 2 * AMISS)
        places = {it.key for hint in hints[:4] for it in likeliest(scene, hint)}
        rooms = {room for hint in hints for room in scene.namer.rooms(hint[0])}
        is_placed = thing.room in rooms or not places.isdisjoint(scene.holders(thing))
        return is_placed or any(self._locates(it, thing) for it in fitting)

    def _locates(self, description: Description, thing: Thing) -> bool:
        scene, namer, said = self._scene, self._scene.namer, {*description[0].words}
        around = (namer.terms[key].heads for key in scene.holders(thing))
        if said & namer.terms[thing.key].room.union(*around):
            return True
        for at, phrase in enumerate(description):
            is_pointed = _POINTING & {*phrase.marks} and thing.room == scene.observation.room
            is_link = at and phrase.link != "with" and (phrase.words or phrase.keys)
            keys = (phrase.keys or namer.costs(phrase)) if is_link else ()
            anchors = (it for key in keys if (it := scene.things.get(key)) and it is not thing)
            known = (it for it in anchors if scene.knows_place_of(it) or scene.is_at_hand(it))
            is_beside = any(it.room == thing.room for it in known) or (at and namer.rooms(phrase))
            if is_pointed or is_beside or (phrase.is_placed and scene.is_at_hand(thing)):
                return True
        return False

    def _not_found(self) -> Exception:
        """Go and look where it was said to be, or else ask."""
        scene, referent, here = self._scene, self._referent, self._scene.here
        was_sent = self._memory.sent_here and self._memory.walked_to
        for place in self._stated_places():
            self._pool = list(filter(scene.knows_place_of, likeliest(scene, place, PLACE)))
            if place[0].link == "in":
                self._prefer(lambda it: "container" in it.affordances)
            for hint in referent.hints:
                self._prefer(likeliest(scene, hint).__contains__)
            if place[0].determiner == "that" or was_sent:
                self._prefer(lambda it: it is here)
            if self._pool[1:]:
                return Clarification("which", referent, place[0])
            for holder in self._pool:
                if holder.is_open is not False and scene.is_at_hand(holder):
                    return Clarification("absent", referent, guess=self._guess())
                return Detour(Command("Open" if holder.is_open is False else "Walk", (holder.key,)))
        if here and was_sent and here.is_open is False and not self._role.is_place:
            return Detour(Command("Open", (here.key,)))
        guess = self._guess()
        return Clarification("guess" if guess else "where", referent, guess=guess)

    def _stated_places(self) -> Iterator[Description]:
        noun, told = self._scene.namer.noun, (*self._referent.hints, *self._memory.told[::-1])
        about_it = (it for it in told if noun(it[0]) and noun(it[0]) == noun(self._head))
        for said in (*self._referent.descriptions[::-1], *about_it):
            for at, it in enumerate(said):
                if at and it.link in (*meaning.PLACE_LINKS, "is") and (it.keys or noun(it)):
                    yield said[at:]

    def _guess(self) -> str | None:
        """The one thing in view of the kind that was named, or else of the colour."""
        scene, noun = self._scene, self._scene.namer.noun(self._head)
        for words in ((noun,) if noun else (), tuple(it for it in self._head.words if it != noun)):
            pool = likeliest(scene, (Phrase(words=words),), self._role) if words else []
            if len(pool := [it for it in pool if scene.sees(it) and not it.held]) == 1:
                return pool[0].key
        return None
