"""Keeps track, through one reply, of what has been spoken of and so of what "it" means."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.grounding import fit, likeliest
from egobench.assistant.humans.literal.lexicon import ANYTHING, stem
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, OTHER_NAME
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, NEIGHBOUR, PLACE, THINGS, Role
from egoworld import Thing

SMALL_M, THIN_M = 0.2, 0.005
"""Nobody says "there" of a mug, or of a sheet of paper."""


class Discourse:
    def __init__(self, scene: Scene, *, names_sides: bool = True) -> None:
        """With `names_sides`, "the right one" can safely be taken as a side."""
        self.scene, self.namer, self._memory = scene, scene.namer, scene.memory
        self._names_sides = names_sides
        self.fresh: list[Referent] = []
        """What this reply has brought up, the most prominent last."""
        self.new: dict[Referent, int] = {}
        """Each, with the number of hints before it."""
        self.settings: set[Referent] = set()
        """What was named only as where something else is."""
        self.acted: set[Referent] = set()
        self.moved: set[Referent] = set()
        self.rows: list[Description] = []
        """The like things among which a rank was counted."""
        self.hints: list[Description] = []
        self.remarks: list[Description] = []
        """The hints that were no part of an order, and so bear on what came before them too."""
        self.excluded: list[Description] = []
        self.pointed_at: Referent | None = None
        """A place that was named by itself, as in "Counter. Put it down"."""
        self.hand = self.known(scene.held.key) if scene.held else None
        """What will be in the hand, once the steps so far are done."""
        self._faint: set[Referent] = set()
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
            self._faint = self._faint | {referent} if faintly else self._faint - {referent}

    def note(self, description: Description, *, brings_up: bool = True) -> None:
        """A passing mention. It is what "it" or "there" means only if nothing else could be."""
        hints: list[Description] = []
        for at, phrase in enumerate(description):
            noun, said = self.namer.noun(phrase), description[at:]
            is_place = (noun and self._is_roomy((phrase,))) or self.namer.rooms(phrase)
            is_group = (self.namer.is_plural(phrase) or phrase.count) and not phrase.is_placed
            is_source = not (at or phrase.is_placed) and phrase.link in ("of", "from")
            is_group = is_group or (is_source and len(self.things(said)) > 1)
            if (at and phrase.link in meaning.BESIDE_LINKS) or not self.namer.is_thing(said):
                continue
            if phrase.link == "with" and noun and at:
                said = (phrase, *meaning.relinked(description[:at], "at"))
            hints += [said] if phrase.link not in meaning.GOAL_LINKS else []
            if is_place and phrase.link in (*PLACE_LINKS, *meaning.GOAL_LINKS):
                count, place = len(self.new), self.refer(said, PLACE)
                self.bring_up(place, faintly=bool(self.acted))
                self.settings |= {*[*self.new][count:]}
                break
            if noun and is_group:
                self.note_kind(phrase)
                is_a_row = phrase.count and meaning.first_link(said, PLACE_LINKS)
                self.rows += [said] * bool(is_a_row or phrase.link in ("of", "from", "at"))
            elif noun and phrase.link != "is" and (at or brings_up) and self.things(said[:1]):
                self.bring_up(self.refer(said, ANY), faintly=True)
        self.hints += [self.bound(it) for it in hints[::-1] if not it[0].is_pronoun]
        self.remarks += self.hints[len(self.hints) - len(hints) :]

    def close(self) -> None:
        """Give each new referent the rest of the reply, the nearest words before it first."""
        for referent, at in self.new.items():
            later = (it for it in self.hints[at:] if it in self.remarks)
            hints = dict.fromkeys((*self.hints[:at][::-1], *later))
            referent.hints = tuple(it for it in hints if it not in referent.descriptions)
            referent.excluded = tuple(self.excluded)

    def _is_roomy(self, about: Referent | Description) -> bool:
        return any(
            max(it.size) > SMALL_M and it.size[2] > THIN_M for it in self.things(about, PLACE)
        )

    def note_kind(self, phrase: Phrase, *, is_place: bool = False) -> None:
        if noun := self.namer.noun(phrase):
            self._nouns.insert(0, (noun, is_place or self.namer.is_furniture(phrase)))

    def refer(
        self, said: Description, role: Role, besides: Referent | None = None, again: bool = False
    ) -> Referent:
        """The referent that some words mean: one already spoken of, or a new one."""
        if said[0].determiner == "its" and self.namer.noun(said[0]) and not said[1:]:
            said += meaning.relinked(meaning.THERE, "at")
        said = self.bound(meaning.relinked(said))
        if said[0].is_pronoun:
            return self._antecedent(said, role, besides, again)
        said = self.with_noun(said, role)
        self.note_kind(head := said[0], is_place=role.is_place)
        last = next((it for it in self.rows[-1:] if it[0].rank), None)
        is_next = "next" in head.words and not head.is_placed and not said[1:]
        if is_next and last:
            said = (
                replace(last[0], rank=last[0].rank + (1 if last[0].rank > 0 else -1)),
                *last[1:],
            )
        elif is_next and (key := self._memory.just_looked_at):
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
        return self._introduce(said)

    def _introduce(self, said: Description) -> Referent:
        self.new[referent := Referent([said])] = len(self.hints)
        return referent

    def _in_the_same_row(self, said: Description) -> Description:
        """After "the first box on the rack", "the second" is on the rack too."""
        head, namer = said[0], self.namer
        is_ranked = any(it.is_placed for it in said if it.link in ("", "is"))
        is_placed = any(it.link in PLACE_LINKS or namer.noun(it) for it in said[1:])
        is_placed |= any(namer.is_furniture(Phrase(words=(it,))) for it in head.words[:-1])
        for first, *rest in self.rows[::-1] if is_ranked else ():
            is_bare = not head.printed and {*head.words} <= {"one"}
            if is_bare or namer.noun(head) in (None, namer.noun(first)):
                words = tuple(map(stem, first.words)) if is_bare else head.words
                at = meaning.first_link((first, *rest), PLACE_LINKS) * (not is_placed)
                place = [it for it in rest[at - 1 :] if it.link != "is" or it.words] if at else []
                whole = (replace(head, words=words), *said[1:], *place)
                if self.things(whole) or not is_placed:
                    return whole
        # "Four stand on the desk. Show me the second" counts on the desk.
        setting = next((it for it in self.hints[::-1] if namer.is_furniture(it[0])), ())
        is_bare = is_ranked and not is_placed and all(is_place for _, is_place in self._nouns)
        whole = said + meaning.relinked(setting, "at") if setting and is_bare else said
        return whole if self.things(whole, MOVABLE) else said

    def bound(self, description: Description) -> Description:
        """With "beside it" and "from there" tied to things, and "the right one" made a side."""
        phrases = list(description)
        for at, phrase in enumerate(phrases):
            role = PLACE if phrase.link in PLACE_LINKS else MOVABLE
            if self._names_sides and "unsure" in phrase.marks:
                phrases[at] = replace(phrase, marks=tuple(filter("unsure".__ne__, phrase.marks)))
            elif phrase.keys:
                continue
            elif at and phrase.link != "is" and phrase.is_pronoun:
                meant = (self.things(it, role) for it in self._candidates(role, role.is_place))
                tied = [replace(phrase, pronoun="it", keys=(*(k.key for k in it),)) for it in meant]
                is_loose = phrase.pronoun == "there" and phrase.link == "at"
                true = (it for it in tied[:4] if is_loose and self.is_true((*phrases[:at], it)))
                phrases[at] = next(true, tied[0] if tied else replace(phrase, pronoun="it"))
            elif at and phrase.determiner == "that" and (same := self._named_before(phrase)):
                phrases[at] = replace(phrase, keys=tuple(it.key for it in same))
            elif at and phrase.link != "is" and phrase.words:
                if role is MOVABLE or phrase.link == "from":
                    self.note_kind(phrase if role.is_place else phrases[0], is_place=role.is_place)
                phrases[at] = self.with_noun((phrase,), role)[0]
        return tuple(phrases)

    def _named_before(self, phrase: Phrase) -> list[Thing]:
        """What "that table" means, if this reply has named one."""
        kind = self.things((phrase,))
        named = (*self.hints, *(said for it in self.fresh for said in it.descriptions[:1]))
        alike = (it for it in named[::-1] if self.namer.noun(it[0]) and it[0] != phrase)
        return next(filter(None, ([k for k in self.things(it) if k in kind] for it in alike)), [])

    def with_noun(self, description: Description, role: Role) -> Description:
        """ "The blue one" is of the kind that was last talked about, held, or about to be used."""
        description = description if role.is_place else self._in_the_same_row(description)
        head, scene, namer = description[0], self.scene, self.namer
        if not namer.is_blank(head) or {*map(stem, head.words)} & (ANYTHING - {"one"}):
            return description
        is_place = role.is_place or head.link in PLACE_LINKS
        named = [noun for noun, is_one in self._nouns if is_one == is_place or role is ANY]
        if head.count or head.rank:
            # Whatever was counted is what is counted again.
            named = [*(namer.noun(it[0]) or "" for it in self.hints[::-1] if it[0].count), *named]
        held, planned = Referent(key=scene.observation.held), map(self.known, scene.planned(3))
        earlier = map(self._kind_of, (held, *self._memory.topics[:-4:-1], *planned))
        places = {namer.noun(it) for it in description[1:] if it.link in PLACE_LINKS}
        options = []
        for noun in dict.fromkeys((*named, *earlier, *dict(self._nouns))):
            words = (*(it for it in head.words if stem(it) != "one"), noun or "")
            whole = (replace(head, words=words), *description[1:])
            is_apt = noun and noun not in places and (noun in named or self.is_true(whole[:1]))
            things = self.things(whole, role) if is_apt else []
            if any(it.kind == "object" or role.is_place or not head.is_placed for it in things):
                costs = fit(scene, whole)
                bare = fit(scene, (Phrase(words=(str(noun),)),))
                options.append((min(costs[it.key] - bare.get(it.key, 0) for it in things), whole))
                if options[-1][0] < OTHER_NAME:
                    return whole
            elif things and role.suits is not MOVABLE.suits and noun in named[:1]:
                options.append((CLEAR, whole))
        cost, best = min(options, key=lambda it: it[0], default=(0, description))
        is_better_blank = head.count and min(fit(scene, description).values(), default=FLAW) < cost
        return description if is_better_blank else best

    def _kind_of(self, referent: Referent) -> str | None:
        terms = self.namer.terms.get(referent.key or "")
        return terms.main if terms else self.namer.noun(referent.head)

    def _repeated(self, said: Description, role: Role, besides: Referent | None) -> Referent | None:
        """An earlier referent, if these words only name it again."""
        head, namer, keys = said[0], self.namer, {it.key for it in self.things(said, role)}
        is_that = head.determiner == "that"
        adds = any(it.is_placed or (it.link and (not is_that or self.things((it,)))) for it in said)
        if head.determiner in ("a", "all") or namer.is_puzzle(head):
            return None
        is_held = role.in_hand and self.hand and self.hand.key in keys
        passed_over = {besides, *(self._faint if is_held else ())}
        for earlier in (it for it in reversed(self.fresh) if it not in passed_over):
            meant, first = {it.key for it in self.things(earlier)}, earlier.head
            # After a slip, the same words mean what they should have meant the first time.
            has_slipped = earlier.key and keys and earlier.key not in keys
            if said in earlier.descriptions and not (has_slipped or any(it.rank for it in said)):
                return earlier
            if is_that and len(meant) == 1 and meant <= keys and not head.is_placed:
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
        is_old = is_that and not adds and not self._named_before(head)
        places = (meaning.relinked(it, "at") for it in self.hints if namer.is_furniture(it[0]))
        there = {it.key for place in places if is_old for it in self.things(said + place, MOVABLE)}
        keys = there or keys
        lately = (self.hand, *self._memory.topics[:-4:-1]) if is_old else ()
        return next((it for it in lately if it and it is not besides and it.key in keys), None)

    def _antecedent(
        self, said: Description, role: Role, besides: Referent | None, again: bool
    ) -> Referent:
        more, is_there = (Phrase(), *said[1:]), said[0].pronoun in ("there", "here")
        if said[0].pronoun == "held":
            return self.hand or Referent([(Phrase(marks=("held",)),)])
        is_place = is_there or (role.is_place and role is not NEIGHBOUR)
        options = [it for it in self._candidates(role, is_place, again) if it is not besides]
        if said[0].pronoun == "which":
            options = [it for it in options if it in self.fresh] or options
            options.sort(key=lambda it: it is self.hand)
        if is_there:
            rooms = [it for it in options if self.namer.rooms(it.head)]
            options.sort(key=lambda it: bool(self.things(it)) > (it in rooms or self._is_roomy(it)))
        if more[1:] and options and options[0] is not self.hand:
            unread = [it for it in self.fresh if not self.things(it)]
            options.sort(key=lambda it: not (it in unread or self.overlap(it, more)))
            if not options[0].key:
                options[0].descriptions.append(more)
            elif self.things(more, role) and not self.overlap(options[0], more):
                options.clear()
        is_old = options and not (is_place or options[0] in (self.hand, *self.fresh))
        if is_old and self.rows and not self.overlap(options[0], self.rows[-1][:1]):
            # "It" is one of the things just spoken of, and the words do not say which.
            head, *rest = meaning.relinked(self.rows[-1])
            return self._introduce((Phrase(words=(*map(stem, head.words),), determiner="a"), *rest))
        return options[0] if options else self._introduce(more)

    def _candidates(self, role: Role, is_place: bool, again: bool = False) -> Iterator[Referent]:
        """What a pronoun could stand for, the likeliest first."""
        memory, hand = self._memory, [self.hand] if self.hand else []
        takes_any = role.suits is ANY.suits
        fresh = [it for it in self.fresh[::-1] if not (takes_any and it in self.settings)]
        if again and memory.topics:
            is_new = [it for it in fresh if it.is_located and it not in self._faint]
            fresh = [it for it in fresh if it in (*self.acted, *is_new) or self._was_just_used(it)]
        is_pointed_out = takes_any and self.topic in {*fresh[:1]} - self._faint
        around = (*self.scene.planned(2)[::-1], *memory.recent[:-4:-1], *filter(None, [memory.at]))
        earlier = (*memory.topics[::-1], *map(self.known, around))
        first = hand * (role.in_hand and not is_pointed_out)
        settings = self.fresh[::-1] if role is THINGS["look"] and not again else []
        for referent in (*first, *fresh, *hand, *settings, *earlier):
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
