"""Keeps track, through one reply, of what has been spoken of and so of what "it" means."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.grounding import Role, fit, likeliest, unlinked
from egobench.assistant.humans.literal.lexicon import ABSTRACT, ANYTHING, stem
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import FLAW, LOOSE_NAME
from egoworld import Thing

IT: Description = (Phrase(pronoun="it"),)
SMALL_M = 0.2
"""Nobody says "there" of a mug."""


class Discourse:
    def __init__(self, scene: Scene) -> None:
        self.scene, self._namer = scene, scene.namer
        self.fresh: list[Referent] = []
        """What this reply has brought up, the most prominent last."""
        self.new: list[Referent] = []
        self.settings: set[Referent] = set()
        """Those of `fresh` that were named only as where something else is."""
        self.acted: set[Referent] = set()
        self.moved: set[Referent] = set()
        self.hints: list[Description] = []
        self.excluded: list[Description] = []
        self.nouns: list[tuple[str, bool]] = []
        """Each kind of thing named so far, and whether it was as a place."""
        self.hand = self.known(scene.held.key) if scene.held else None
        """What will be in the hand, once the steps so far are done."""
        self.names_sides = False
        """Whether "the right one" can safely be taken as a side."""

    def known(self, key: str) -> Referent:
        topics = reversed(self.scene.memory.topics)
        return next((it for it in topics if it.key == key), None) or Referent(key=key)

    def bring_up(self, referent: Referent, *, faintly: bool = False) -> None:
        if not (faintly and referent in self.fresh):
            others = [it for it in self.fresh if it is not referent]
            self.fresh = [referent, *others] if faintly else [*others, referent]

    def is_thing(self, description: Description) -> bool:
        """Whether it speaks of something in a room, and not of "your time" or "the answer"."""
        head = description[0]
        if is_pronoun(head) or head.determiner == "other" or self._namer.rooms(head):
            return True
        if noun := self._namer.noun(head):
            last = stem(head.words[-1])
            return last not in ABSTRACT or (last == noun and bool(self._namer.costs(head)))
        if (
            self._namer.is_blank(head)
            and "thing" not in head.words
            and (head.words or head.determiner != "a")
        ):
            said = {*head.words} - ANYTHING
            return bool(
                (description[1:] and (head.determiner or not head.words))
                or head.printed
                or head.is_placed
                or said
                or head.determiner == "that"
            )
        return bool(self._namer.costs(head)) and not self._namer.is_blank(head)

    def things(self, about: Referent | Description, role: Role | None = None) -> list[Thing]:
        return likeliest(self.scene, about, role)

    def is_true(self, description: Description) -> bool:
        """Whether something is just where these words say, under just these names."""
        costs = fit(self.scene, self.bound(unlinked(description)))
        return any(costs.get(key, FLAW) < LOOSE_NAME for key in self.scene.observation.things)

    def note(self, description: Description) -> None:
        """A passing mention. It is what "it" or "there" means only if nothing else could be."""
        for at, phrase in enumerate(description):
            if not at and self._namer.noun(phrase) and self._namer.is_plural(phrase):
                self.note_nouns(description)
                self.hints += [unlinked(description)] if description[1:] else []
            is_place = phrase.link in (*PLACE_LINKS, "into", "onto") and self._namer.is_furniture(
                phrase
            )
            if is_place or (
                self._namer.noun(phrase)
                and phrase.link in ("", "at", "with", "from")
                and not self._namer.is_plural(phrase)
                and self.things(description[at:])
            ):
                count = len(self.new)
                referent = self.refer(description[at:], roles.PLACE if is_place else roles.ANYTHING)
                self.bring_up(referent, faintly=bool(self.acted) or not is_place)
                if is_place and len(self.new) > count:
                    self.settings.add(referent)
                    self.hints += referent.descriptions
                if is_place:
                    return

    def note_nouns(self, description: Description, *, is_place: bool = False) -> None:
        if noun := self._namer.noun(description[0]):
            self.nouns.append((noun, is_place or self._namer.is_furniture(description[0])))

    def refer(
        self,
        description: Description,
        role: Role,
        *,
        again: bool = False,
        besides: Referent | None = None,
    ) -> Referent:
        """The referent that some words mean: one already spoken of, or a new one."""
        description = self.bound(unlinked(description))
        head = description[0]
        if is_pronoun(head):
            return self._antecedent(description, role, again, besides)
        description = self.with_noun(description, role)
        self.note_nouns(description, is_place=role.is_place)
        if head.determiner == "other":
            named = self.things(description[:1])
            earlier = (
                it
                for it in reversed(self.fresh)
                if not it.key and it.descriptions and it not in self.acted
            )
            firsts = [
                it
                for it in earlier
                if 0 < len(self.things(it)) < len(named) and self.things(it)[0] in named
            ]
            self.excluded += [it.descriptions[0] for it in firsts[:1] if it is not self.hand]
        elif same := self._repeated(description, role, besides):
            return same
        self.new.append(referent := Referent([description]))
        return referent

    def bound(self, description: Description) -> Description:
        """With "beside it" and "from there" tied to things, and "the right one" made a side."""
        phrases = list(description)
        for at, phrase in enumerate(phrases):
            if self.names_sides and "unsure" in phrase.marks:
                phrases[at] = replace(
                    phrase, marks=tuple(it for it in phrase.marks if it != "unsure")
                )
            elif at and phrase.link != "is" and is_pronoun(phrase):
                role = roles.PLACE if phrase.link in PLACE_LINKS else roles.MOVABLE
                meant = next(self._candidates(role, is_there=role.is_place), None)
                keys = tuple(it.key for it in self.things(meant, role)) if meant else ()
                phrases[at] = replace(phrase, pronoun=phrase.pronoun or "it", keys=keys)
            elif at and phrase.link != "is" and self._namer.is_blank(phrase) and phrase.words:
                role = roles.PLACE if phrase.link in PLACE_LINKS else roles.ANYTHING
                phrases[at] = self.with_noun((phrase,), role, first=description[0])[0]
        return tuple(phrases)

    def with_noun(
        self, description: Description, role: Role, first: Phrase | None = None
    ) -> Description:
        """ "The blue one" is of the kind that was last talked about, held, or about to be used."""
        head, scene = description[0], self.scene
        if not self._namer.is_blank(head) or {*map(stem, head.words)} & (ANYTHING - {"one"}):
            return description
        named = (
            noun
            for noun, _ in sorted(self.nouns[::-1], key=lambda it: it[1] != role.is_place)  # noqa: C415
        )
        held = [self._namer.terms[scene.held.key].main] if scene.held else []
        earlier = map(self._noun_of, scene.memory.topics[:-4:-1])
        planned = (self._namer.terms[key].main for key in scene.planned(3))
        for noun in dict.fromkeys(
            (first and self._namer.noun(first), *named, *held, *earlier, *planned)
        ):
            words = (*(it for it in head.words if stem(it) != "one"), noun or "")
            whole = (replace(head, words=words), *description[1:])
            if (
                noun
                and self.things(whole, role)
                and (
                    role is not roles.ANYTHING
                    or (
                        not any(
                            it.link in PLACE_LINKS and self._namer.noun(it) == noun
                            for it in description[1:]
                        )
                        and (not head.rank or any(it.kind == "object" for it in self.things(whole)))
                    )
                )
            ):
                return whole
        return description

    def _noun_of(self, referent: Referent) -> str | None:
        if referent.key in self.scene.things:
            return self._namer.terms[str(referent.key)].main
        return self._namer.noun(referent.head)

    def _repeated(
        self, description: Description, role: Role, besides: Referent | None
    ) -> Referent | None:
        """An earlier referent of this reply, if these words only name it again."""
        head, named = description[0], self.things(description, role)
        for earlier in reversed(self.fresh):
            if earlier is besides or head.determiner in ("a", "all") or self._namer.is_puzzle(head):
                continue
            meant = self.things(earlier)
            is_one = not (
                self._namer.is_plural(earlier.head)
                or (earlier.head.count and not earlier.head.is_placed)
            )
            if description in earlier.descriptions and not any(it.rank for it in description):
                return earlier
            adds = any(it.is_placed or it.link for it in description)
            if meant and is_one and (earlier.key or earlier.head.determiner or len(meant) == 1):
                if not adds and all(it in named for it in meant):
                    return earlier
            elif (
                is_one
                and not (meant or adds)
                and (head.determiner == "that" or not named)
                and self._noun_of(earlier) in (None, self._namer.noun(head))
            ):
                earlier.descriptions.insert(0, description)
                return earlier
        if head.determiner == "that" and not description[1:] and not self._namer.is_plural(head):
            lately = (*filter(None, [self.hand]), *self.scene.memory.topics[:-4:-1])
            return next(
                (
                    it
                    for it in lately
                    if it is not besides and any(thing.key == it.key for thing in named)
                ),
                None,
            )
        return None

    def _antecedent(
        self, description: Description, role: Role, again: bool, besides: Referent | None
    ) -> Referent:
        head = description[0]
        if head.pronoun == "held":
            return self.hand or Referent([(Phrase(marks=("held",)),)])
        more = (Phrase(), *description[1:])
        is_there = head.pronoun in ("there", "here") or (
            role.is_place and role is not roles.NEIGHBOUR
        )
        options = [
            it for it in self._candidates(role, is_there=is_there, again=again) if it is not besides
        ]
        if head.pronoun in ("there", "here"):
            options.sort(
                key=lambda it: (
                    bool(self.things(it))
                    and not any(
                        roles.PLACE.suits(each)
                        and (it in self.acted or each.kind != "object" or max(each.size) > SMALL_M)
                        for each in self.things(it)
                    )
                )
            )
        if description[1:] and options:
            placed = self.things(more, role)
            options.sort(key=lambda it: not any(thing in placed for thing in self.things(it, role)))
            if (
                options[0].key
                and placed
                and not any(it in placed for it in self.things(options[0]))
                and options[0] is not self.hand
            ):
                options.clear()
        if not options:
            self.new.append(referent := Referent([more]))
            return referent
        if description[1:] and not options[0].key and options[0] is not self.hand:
            options[0].descriptions.append(more)
        return options[0]

    def _candidates(self, role: Role, *, is_there: bool, again: bool = False) -> Iterator[Referent]:
        scene, memory = self.scene, self.scene.memory
        hand = [self.hand] if self.hand else []
        fresh = self.fresh[::-1]
        if again:
            fresh = [
                it
                for it in fresh
                if it in self.acted
                or not memory.topics
                or any(
                    thing.key in memory.recent[-3:]
                    and (thing.key in memory.origins or thing.kind != "object")
                    for thing in self.things(it)
                )
            ]
        if role.suits is roles.ANYTHING.suits:
            fresh = [it for it in fresh if it not in self.settings]
        around = (*scene.planned(2)[::-1], *memory.recent[:-4:-1], *filter(None, [memory.at]))
        earlier = (*memory.topics[::-1], *map(self.known, around))
        for referent in (
            *(hand if role.in_hand else ()),
            *fresh,
            *(() if is_there else hand),
            *earlier,
        ):
            if is_there and (referent is self.hand or referent in self.moved):
                continue
            named = self.things(referent)
            if any(map(role.suits, named)):
                if not (
                    is_there
                    and all(it.key in memory.placed for it in named)
                    and referent not in fresh
                ):
                    yield referent
            elif not named and not referent.key and self._may_be(referent, role):
                yield referent

    def _may_be(self, referent: Referent, role: Role) -> bool:
        """A thing that is not where it was said to be, or not there at all, is still the topic."""
        if self._namer.rooms(referent.head):
            return role is roles.THINGS["go"]
        named = self.things((referent.head,))
        return (
            any(map(role.suits, named))
            if named
            else not role.is_place and role.suits is roles.MOVABLE.suits
        )


def is_pronoun(phrase: Phrase) -> bool:
    is_that_one = phrase.determiner == "that" and {*phrase.words} <= {"one", "thing"}
    return bool(phrase.pronoun) or (is_that_one and not (phrase.is_placed or phrase.printed))
