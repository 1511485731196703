"""Keeps track, through one reply, of what has been spoken of and so of what "it" means."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.grounding import fit, likeliest
from egobench.assistant.humans.literal.lexicon import ANYTHING, stem
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import FLAW, LOOSE_NAME
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, NEIGHBOUR, PLACE, THINGS, Role
from egoworld import Thing

SMALL_M = 0.2
"""Nobody says "there" of a mug."""


class Discourse:
    def __init__(self, scene: Scene, *, names_sides: bool = True) -> None:
        """With `names_sides`, "the right one" can safely be taken as a side."""
        self.scene, self.namer, self._memory = scene, scene.namer, scene.memory
        self._names_sides = names_sides
        self.fresh: list[Referent] = []
        """What this reply has brought up, the most prominent last."""
        self.new: list[Referent] = []
        self.settings: set[Referent] = set()
        """What was named only as where something else is."""
        self.acted: set[Referent] = set()
        self.moved: set[Referent] = set()
        self.rows: list[Description] = []
        """The like things among which a rank was counted."""
        self.hints: list[Description] = []
        self.excluded: list[Description] = []
        self.hand = self.known(scene.held.key) if scene.held else None
        """What will be in the hand, once the steps so far are done."""
        self._nouns: list[tuple[str, bool]] = []

    def known(self, key: str) -> Referent:
        return next((it for it in self._memory.topics[::-1] if it.key == key), Referent(key=key))

    def things(self, about: Referent | Description, role: Role | None = None) -> list[Thing]:
        return likeliest(self.scene, about, role)

    def overlap(self, one: Referent | Description, other: Referent | Description) -> bool:
        keys = {it.key for it in self.things(one)}
        return any(it.key in keys for it in self.things(other))

    def is_true(self, description: Description) -> bool:
        """Whether something is just where these words say, under just these names."""
        costs = fit(self.scene, self.bound(description))
        return any(costs.get(key, FLAW) < LOOSE_NAME for key in self.scene.observation.things)

    @property
    def topic(self) -> Referent | None:
        """The last loose thing that this reply has brought up."""
        return next((it for it in reversed(self.fresh) if self.things(it, MOVABLE)), None)

    def bring_up(self, referent: Referent, *, faintly: bool = False) -> None:
        if not (faintly and referent in self.fresh):
            others = [it for it in self.fresh if it is not referent]
            self.fresh = [referent, *others] if faintly else [*others, referent]

    def note(self, description: Description) -> None:
        """A passing mention. It is what "it" or "there" means only if nothing else could be."""
        for at, phrase in enumerate(description):
            noun, said = self.namer.noun(phrase), description[at:]
            is_place = (noun and self._is_roomy((phrase,))) or self.namer.rooms(phrase)
            is_group = (self.namer.is_plural(phrase) or phrase.count) and not phrase.is_placed
            if is_place and phrase.link in (*PLACE_LINKS, *meaning.GOAL_LINKS):
                count, place = len(self.new), self.refer(said, PLACE)
                self.bring_up(place, faintly=bool(self.acted))
                self.settings |= {*self.new[count:]}
                self.hints += place.descriptions if not self.acted else []
                return
            if noun and is_group and not at:
                self.note_kind(phrase)
                self.hints += [said] if said[1:] else []
                self.rows += [said] * (phrase.link in ("of", "from", "at"))
            elif noun and phrase.link in ("", "at", "with", "from", "toward") and self.things(said):
                self.bring_up(self.refer(said, ANY), faintly=True)

    def _is_roomy(self, about: Referent | Description) -> bool:
        return any(max(it.size) > SMALL_M for it in self.things(about, PLACE))

    def note_kind(self, phrase: Phrase, *, is_place: bool = False) -> None:
        if noun := self.namer.noun(phrase):
            self._nouns.insert(0, (noun, is_place or self.namer.is_furniture(phrase)))

    def refer(
        self, said: Description, role: Role, besides: Referent | None = None, again: bool = False
    ) -> Referent:
        """The referent that some words mean: one already spoken of, or a new one."""
        said = self.bound(meaning.relinked(said))
        if said[0].is_pronoun:
            return self._antecedent(said, role, besides, again)
        said = self.with_noun(said, role)
        self.note_kind(head := said[0], is_place=role.is_place)
        last = next((it for it in self.rows[-1:] if it[0].rank), None)
        if "next" in head.words and not head.is_placed and last and not said[1:]:
            said = (
                replace(last[0], rank=last[0].rank + (1 if last[0].rank > 0 else -1)),
                *last[1:],
            )
        elif "next" in head.words and not head.is_placed and (key := self._memory.just_looked_at):
            said += (Phrase("right_of", pronoun="it", keys=(key,)),)
        if head.determiner == "other":
            count = len(self.things(said[:1]))
            earlier = (it for it in self.fresh[::-1] if not it.key and it not in self.acted)
            alike = (it for it in earlier if self.overlap(it, said[:1]))
            firsts = (it for it in alike if len(self.things(it)) < count)
            self.excluded += next(firsts, Referent()).descriptions[:1]
        elif same := self._repeated(said, role, besides):
            return same
        is_ranked = any(it.rank for it in said[:2] if it.link in ("", "is"))
        self.rows += [said] * (is_ranked and not self.namer.is_furniture(head))
        self.new.append(Referent([said]))
        return self.new[-1]

    def _in_the_same_row(self, said: Description) -> Description:
        """After "the first box on the rack", "the second" is on the rack too."""
        head, namer = said[0], self.namer
        is_ranked = any(it.is_placed for it in said if it.link in ("", "is"))
        is_placed = any(it.link in PLACE_LINKS or namer.noun(it) for it in said[1:])
        for first, *rest in self.rows[::-1] if is_ranked else ():
            is_bare = not head.printed and {*head.words} <= {"one"}
            if is_bare or namer.noun(head) in (None, namer.noun(first)):
                words = tuple(map(stem, first.words)) if is_bare else head.words
                at = meaning.first_link((first, *rest), PLACE_LINKS) * (not is_placed)
                place = [it for it in rest[at - 1 :] if it.link != "is" or it.words] if at else []
                whole = (replace(head, words=words), *said[1:], *place)
                if self.things(whole) or not is_placed:
                    return whole
        return said
        for earlier in (it.descriptions[0] for it in reversed(self.new) if it.descriptions):
            if earlier[0].rank and self.namer.noun(earlier[0]) == self.namer.noun(said[0]):
                return (*said, *(it for it in earlier[1:] if it.link in PLACE_LINKS))
        return said

    def bound(self, description: Description) -> Description:
        """With "beside it" and "from there" tied to things, and "the right one" made a side."""
        phrases = list(description)
        for at, phrase in enumerate(phrases):
            role = PLACE if phrase.link in PLACE_LINKS else MOVABLE
            if self._names_sides and "unsure" in phrase.marks:
                phrases[at] = replace(phrase, marks=tuple(filter("unsure".__ne__, phrase.marks)))
            elif at and phrase.link != "is" and phrase.is_pronoun:
                meant = next(self._candidates(role, role.is_place), Referent())
                keys = tuple(it.key for it in self.things(meant, role))
                phrases[at] = replace(phrase, pronoun="it", keys=keys)
            elif at and phrase.link != "is" and phrase.words:
                if role is MOVABLE or phrase.link == "from":
                    self.note_kind(phrase if role.is_place else phrases[0], is_place=role.is_place)
                phrases[at] = self.with_noun((phrase,), role)[0]
        return tuple(phrases)

    def with_noun(self, description: Description, role: Role) -> Description:
        """ "The blue one" is of the kind that was last talked about, held, or about to be used."""
        description = description if role.is_place else self._in_the_same_row(description)
        head, scene, namer = description[0], self.scene, self.namer
        if not namer.is_blank(head) or {*map(stem, head.words)} & (ANYTHING - {"one"}):
            return description
        named = [noun for noun, is_place in self._nouns if is_place == role.is_place or role is ANY]
        held, planned = Referent(key=scene.observation.held), map(self.known, scene.planned(3))
        earlier = map(self._kind_of, (held, *self._memory.topics[:-4:-1], *planned))
        places = {namer.noun(it) for it in description[1:] if it.link in PLACE_LINKS}
        for noun in dict.fromkeys((*named, *earlier, *dict(self._nouns))):
            words = (*(it for it in head.words if stem(it) != "one"), noun or "")
            whole = (replace(head, words=words), *description[1:])
            is_apt = noun and noun not in places and self.is_true(whole[:1])
            things = self.things(whole, role) if is_apt else []
            if any(it.kind == "object" or role is not ANY or not head.rank for it in things):
                return whole
        return description

    def _kind_of(self, referent: Referent) -> str | None:
        terms = self.namer.terms.get(referent.key or "")
        return terms.main if terms else self.namer.noun(referent.head)

    def _repeated(self, said: Description, role: Role, besides: Referent | None) -> Referent | None:
        """An earlier referent, if these words only name it again."""
        head, namer, keys = said[0], self.namer, {it.key for it in self.things(said, role)}
        adds, is_that = any(it.is_placed or it.link for it in said), head.determiner == "that"
        if head.determiner in ("a", "all") or namer.is_puzzle(head):
            return None
        for earlier in (it for it in reversed(self.fresh) if it is not besides):
            meant, first = {it.key for it in self.things(earlier)}, earlier.head
            # After a slip, the same words mean what they should have meant the first time.
            has_slipped = earlier.key and keys and earlier.key not in keys
            if said in earlier.descriptions and not (has_slipped or any(it.rank for it in said)):
                return earlier
            is_group = namer.is_plural(first) or (first.count and not first.is_placed)
            if adds or is_group or namer.rooms(first):
                continue
            if meant and meant <= keys and (earlier.key or first.determiner or len(meant) == 1):
                return earlier
            is_alike = self._kind_of(earlier) in (None, namer.noun(head))
            if not meant and is_alike and (is_that or not keys):
                earlier.descriptions.insert(0, said)
                return earlier
        lately = (self.hand, *self._memory.topics[:-4:-1]) if is_that and not adds else ()
        return next((it for it in lately if it and it is not besides and it.key in keys), None)

    def _antecedent(
        self, said: Description, role: Role, besides: Referent | None, again: bool
    ) -> Referent:
        more, is_there = (Phrase(), *said[1:]), said[0].pronoun in ("there", "here")
        if said[0].pronoun == "held":
            return self.hand or Referent([(Phrase(marks=("held",)),)])
        is_place = is_there or (role.is_place and role is not NEIGHBOUR)
        options = [it for it in self._candidates(role, is_place, again) if it is not besides]
        if is_there:
            options.sort(key=lambda it: bool(self.things(it)) and not self._is_roomy(it))
        if more[1:] and options and options[0] is not self.hand:
            options.sort(key=lambda it: not self.overlap(it, more))
            if not options[0].key:
                options[0].descriptions.append(more)
            elif self.things(more, role) and not self.overlap(options[0], more):
                options.clear()
        self.new += [] if options else [Referent([more])]
        return options[0] if options else self.new[-1]

    def _candidates(self, role: Role, is_place: bool, again: bool = False) -> Iterator[Referent]:
        """What a pronoun could stand for, the likeliest first."""
        memory, hand = self._memory, [self.hand] if self.hand else []
        takes_any = role.suits is ANY.suits
        fresh = [it for it in self.fresh[::-1] if not (takes_any and it in self.settings)]
        if again and memory.topics:
            fresh = [it for it in fresh if it in self.acted or self._was_just_used(it)]
        is_pointed_out = takes_any and any(it.is_located and it is self.topic for it in fresh[:1])
        around = (*self.scene.planned(2)[::-1], *memory.recent[:-4:-1], *filter(None, [memory.at]))
        earlier = (*memory.topics[::-1], *map(self.known, around))
        for referent in (*hand * (role.in_hand and not is_pointed_out), *fresh, *hand, *earlier):
            was_moved = referent not in fresh and referent.key in memory.placed
            is_moving = referent in (*hand, *self.moved) or was_moved
            if not (is_place and is_moving) and self._may_be(referent, role):
                yield referent

    def _was_just_used(self, referent: Referent) -> bool:
        used = (it for it in self.things(referent) if it.key in self._memory.recent[-3:])
        return any(it.key in self._memory.origins or it.kind != "object" for it in used)

    def _may_be(self, referent: Referent, role: Role) -> bool:
        """A thing that is not where it was said to be, or not there at all, is still the topic."""
        if self.namer.rooms(referent.head):
            return role is THINGS["go"]
        named = self.things(referent) or ([] if referent.key else self.things((referent.head,)))
        return any(map(role.suits, named)) if named or referent.key else role.suits is MOVABLE.suits
