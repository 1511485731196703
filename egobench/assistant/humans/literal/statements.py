"""Takes in a clause that orders nothing: what it brings up, where that is, and how warmly."""

from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.moods import Clause
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, PLACE

_SINCE_MOVED = {"moved", "now", "then", "later", "not", "sorry", "actually"}


def _as_a_fact(said: Description) -> Description:
    """In "there is another jar on the desk", no choice is left to the wearer."""
    head, is_located = said[0], any(it.link for it in said)
    is_counted = any(it.rank for it in said if it.link == "is") and head.rank
    if is_counted or (head.determiner == "a" and head.rank):
        head = replace(head, rank=0, marks=())
    is_some = head.determiner == "a" or (head.determiner == "other" and is_located)
    return (replace(head, determiner="some") if is_some else head, *said[1:])


class Statements:
    def __init__(self, talk: Discourse, words: set[str]) -> None:
        """`words` are those of the whole reply."""
        self._talk, self._namer, self._words = talk, talk.namer, words
        self.offers: dict[Referent, int] = {}
        """Each thing that was spoken of, and how strongly it was put forward as an answer."""
        self.conflicts = False
        """Whether one thing was said to be in several places."""

    def take_in(self, clause: Clause, found: list[Description], is_label: bool) -> Referent | None:
        talk, is_terse = self._talk, clause.mood == "fragment"
        is_denied = clause.has("not") and clause.has("be") and not clause.has("subject")
        is_denied &= any(it.tag == "link" for it in clause.rest)
        found = found if is_denied else self._situated(found, clause)
        said = [it for it in (self._as_it_is(it, clause) for it in found) if it]
        said = [it for it in said if self._is_real(it)] or said
        for description in found:
            if is_denied and meaning.first_link(description, PLACE_LINKS) == 1:
                talk.excluded.append(description[1:])
                talk.note_kind(description[1])
            elif not is_denied:
                talk.note(description, brings_up=description not in said[:1])
        said = [_as_a_fact(it) for it in said]
        if not said or (clause.words & {"stay", "stays", "wait"} and not said[0][0].is_pronoun):
            talk.excluded += said[:1]
            spared = [it for it in talk.fresh if said and it.descriptions == said[:1]]
            talk.fresh = [it for it in talk.fresh if it not in spared or it in talk.acted]
            return None
        subject, more, strength = self._subject(said, found, clause)
        head = subject[0]
        if head.is_pronoun or not (head.words or head.printed or head.is_placed):
            referent = self._of_the_topic(more or (Phrase(), *subject[1:]), is_equal=bool(more))
        elif (
            is_terse
            and clause.joint not in ("and", "so")
            and (referent := self._of_the_last(subject))
        ):
            strength -= 2 * (self.offers.get(referent, 0) >= 2)
        else:
            referent = talk.refer(subject, ANY)
            referent.descriptions += [talk.bound(more)] if more and not referent.key else []
        if referent:
            self._offer(referent, strength - 2 * is_label, clause)
            self._bring_up(referent, clause, is_pointed=bool(strength) or referent.is_located)
        return referent

    def _situated(self, found: list[Description], clause: Clause) -> list[Description]:
        """ "On the shelf is a jar" and "the shelf holds a jar" both say where the jar is."""
        talk, first = self._talk, found[0]
        things = (n for n, it in enumerate(found) if n and self._namer.is_thing(it))
        at = next((n for n in things if not (found[n][0].is_pronoun and found[n + 1 :])), 0)
        if not at or found[at][0].link or found[at][0].is_pronoun or clause.has("not"):
            return found
        other, others = found[at], found[1:at] + found[at + 1 :]
        other = other[:-1] if other[1:] and other[-1].pronoun == "it" else other
        if first[0].link in (*PLACE_LINKS, "near", "under", "is", "of"):
            first = meaning.relinked(first, "is") if first[0].link == "of" else first
            found = [other + first, *others] if self._may_lie(other, first, firm=True) else found
            return self._situated(found, clause) if found[0][0] is other[0] else found
        holds = clause.has("have") or clause.verb.value == "hold" or "contains" in clause.words
        for thing, place, firm in ((other, first, holds), (first, other, False)):
            at_it = meaning.relinked(place, "at")
            is_plain = not (place[0].is_pronoun or thing[0].is_pronoun or clause.has("be"))
            is_plain &= self._namer.noun(place[0]) not in (None, *lexicon.PICTURES)
            if is_plain and talk.things(place, PLACE) and self._may_lie(thing, at_it, firm=firm):
                return [thing + at_it, *others] if thing is first else [place, thing + at_it]
        return found

    def _may_lie(self, thing: Description, place: Description, *, firm: bool) -> bool:
        """What is shut away is taken on trust, so that the wearer gives nothing away."""
        holds = any(it.kind != "object" or it.spaces for it in self._talk.things(place, PLACE))
        fitting = self._talk.things(self._talk.bound(thing + place))
        return bool(firm and holds) or any(not it.hidden for it in fitting)

    def _tells(self, phrase: Phrase) -> bool:
        """Whether it says anything that the wearer could check."""
        is_known = any(self._namer.vocabulary.knows(it) for it in phrase.words if it != "one")
        return bool(is_known or phrase.printed or phrase.rank or {*phrase.marks} - {"unknown"})

    def _is_real(self, said: Description) -> bool:
        """Whether it is a thing in these rooms, or is spoken of as if it were."""
        is_located = any(it.rank or (it.link and self._talk.things((it,))) for it in said)
        return bool(said[0].is_pronoun or self._talk.things(said[:1]) or is_located)

    def _bring_up(self, referent: Referent, clause: Clause, *, is_pointed: bool) -> None:
        talk, head, memory = self._talk, referent.head, self._talk.scene.memory
        if is_pointed:
            placed = (it for it in referent.descriptions if it[0].words and it[1:])
            memory.told = [*memory.told, *placed][-4:]
        is_numbered = head.printed or any(map(str.isdigit, "".join(head.words)))
        is_one = is_pointed or head.determiner or is_numbered or referent.key
        is_general = self._namer.is_plural(head) or not is_one
        is_reason = clause.joint in ("reason", "purpose", "if") and bool(talk.acted)
        is_real = referent.key or head.determiner == "the" or self._is_real(tuple(referent.phrases))
        is_idle = self._namer.is_plural(head) and not (is_pointed or head.determiner)
        if is_real and not (is_idle or (is_general and talk.things(referent)[1:])):
            talk.bring_up(referent, faintly=is_general or is_reason)

    def _as_it_is(self, said: Description, clause: Clause) -> Description:
        """A thing and where it is now, or nothing if the words are about no thing."""
        namer, talk, head = self._namer, self._talk, said[0]
        is_unreal = clause.has("not") or clause.has("to") or clause.has("modal", "would", "can")
        if is_unreal and (head.is_pronoun or not talk.things(said)):
            said = said[:1]
        if cut := meaning.first_link(said, meaning.GOAL_LINKS):
            if (
                not talk.things(said[:1])
                and not head.is_pronoun
                and talk.things(said[cut:], MOVABLE)
            ):
                # "The prize goes to the red jar" is about the jar.
                return meaning.relinked(said[cut:])
            has_gone = clause.has("subject") or not clause.has("be")
            said = (head, *meaning.relinked(said[cut:], "at")) if has_gone else said[:cut]
        is_thing = namer.is_thing(said) and head.pronoun not in ("there", "here")
        for at, phrase in enumerate(said):
            is_taped = phrase.link == "in" and namer.noun(phrase) in lexicon.PACKAGES
            is_pointed_to = phrase.link in PLACE_LINKS and namer.noun(phrase) and not is_thing
            if (is_taped or is_pointed_to) and (boxes := talk.things(said[at:], MOVABLE)):
                # Whatever is in a taped box, the box is what can be fetched.
                inside = {it.inside or it.on for it in talk.scene.observation.things.values()}
                if not any(it.key in inside for it in boxes):
                    return meaning.relinked(said[at:]) if not talk.acted else ()
        is_come_to = clause.has("subject", "we") and talk.things(said, MOVABLE)
        is_loose = is_come_to or (head.rank and talk.things(said, MOVABLE))
        if head.link not in ("", "is", "of") and not is_loose:
            return (Phrase(), *said) if is_thing and clause.mood == "fragment" else ()
        if is_thing or not any(it.is_placed or it.printed or namer.noun(it) for it in said[1:]):
            return meaning.relinked(said) if is_thing else ()
        return (Phrase(words=("one",) * (head.determiner == "the"), determiner="the"), *said[1:])

    def _subject(
        self, said: list[Description], found: list[Description], clause: Clause
    ) -> tuple[Description, Description, int]:
        """What the clause is about, a second description of that, and how pointedly it is named."""
        talk, first, last, verb = self._talk, said[0], said[-1], clause.verb
        is_copula = clause.has("be") and not clause.has("not") and clause.mood == "statement"
        is_copula &= not any(it.word.endswith("ing") and not it.phrase for it in clause.rest[:1])
        is_paper = self._namer.noun(first[0]) in lexicon.NEAR_NOUNS["paper"] and not is_copula
        reports = verb.value == "report" or verb.word == "wants" or is_paper
        if reports and said[1:] and talk.things(said[1][:1]):
            return said[1] if talk.things(said[1]) else said[1][:1], (), 0
        if first is last or not is_copula or last[0].is_pronoun:
            is_the_one = any(it[0].last in ("one", "thing", "way") for it in found[1:])
            is_named = is_copula and not found[0][0].pronoun and len(found) > 1
            is_named &= is_the_one or found[0][0].words != first[0].words
            is_alone = clause.mood == "fragment" and not clause.has("word")
            return first, (), 2 * ((is_alone or is_named) and not first[0].is_pronoun)
        is_class = not (last[0].determiner or last[0].rank or last[1:] or talk.overlap(first, last))
        if is_class and (first[1:] or first[0].is_pronoun) and self._namer.noun(last[0]):
            # "That is paint" says what it holds.
            return first, (), 0
        if first[0].is_pronoun and self.offers and not any(map(self._tells, last)):
            # "That is the one for the job" only commends it.
            return first[:1], (), 2
        named, meant = talk.things(last), talk.things(first)
        strength = 2 * (last[0].determiner != "some")
        is_epithet = first[0].last in ("item", "one") and len(named) == 1
        is_epithet |= bool({"uncounted", "unsure"} & {*first[0].marks})
        is_epithet |= bool(first[0].rank) and not first[0].determiner and len(named) == 1
        if first[0].is_pronoun or (talk.overlap(first, last) and not is_epithet):
            adds = last[1:] or last[0].is_placed or any(it not in named for it in meant)
            return first, last if first[0].is_pronoun or (strength and adds) else (), strength
        is_vague = lexicon.PRAISE & {*first[0].words} or (meant[1:] and last[0].determiner == "the")
        if not (is_epithet or not meant or (named and is_vague)):
            return first, (), 0
        talk.note_kind(first[0])
        return last, (), strength

    def _of_the_topic(self, more: Description, *, is_equal: bool) -> Referent | None:
        """Add to what is known of the thing under discussion, or else start on a new one."""
        talk, topics = self._talk, self._talk.scene.memory.topics
        is_a_place = any(it.pronoun or self._tells(it) for it in more[1:])
        more = more if is_equal or is_a_place else more[:1]
        if not (is_equal or more[1:]):
            meant = talk.refer(meaning.IT, ANY)
            return meant if meant in (talk.hand, *talk.fresh, *topics[-2:]) else None
        more = talk.bound(more)
        subjects = [it for it in talk.fresh if it in (*self.offers, *talk.acted) or not topics]
        for referent in (*subjects[::-1], *topics[-1:]):
            kind, is_moved = talk.things((referent.head,)), referent in talk.moved
            is_fixed = kind and not is_equal and not any(map(MOVABLE.suits, kind))
            if referent.key or referent in talk.settings or is_fixed:
                continue
            if is_moved and any(it.held for it in talk.things(referent)):
                return None
            is_lost = not (is_equal or is_moved or self._is_found(referent))
            if is_equal and talk.things(more) and not (kind or self._namer.noun(referent.head)):
                referent.descriptions[:] = [more]
            elif talk.overlap(referent, more) or is_lost:
                referent.descriptions.append(more)
            elif is_equal or referent in talk.acted or more[1].pronoun or not kind:
                continue
            else:
                is_stated = referent in talk.fresh and referent.is_located
                self.conflicts |= is_stated and not self._words & _SINCE_MOVED
                referent.descriptions[:] = [(referent.head, *more[1:])]
            return referent
        is_nowhere = not (talk.things(more) or any(map(self._namer.is_furniture, more[1:])))
        if not is_equal and (talk.hand or talk.acted or is_nowhere):
            return None
        return talk.refer((replace(more[0], words=more[0].words or ("one",)), *more[1:]), ANY)

    def _of_the_last(self, said: Description) -> Referent | None:
        """Words by themselves say more of the last thing, if they can: which it is, or where."""
        talk, last = self._talk, self._talk.topic
        if last is None or last.key or last in talk.moved:
            return None
        is_place = self._namer.is_furniture(said[0])
        said = talk.bound((Phrase(), *meaning.relinked(said, "at")) if is_place else said)
        narrows = talk.overlap(last, said) and (said[1:] or talk.things(last)[1:])
        if narrows or (is_place and not self._is_found(last)):
            last.descriptions.append(said)
            return last
        return None

    def _is_found(self, referent: Referent) -> bool:
        named = self._talk.things(referent)
        return referent.is_located or any(map(self._talk.scene.knows_place_of, named))

    def _offer(self, referent: Referent, strength: int, clause: Clause) -> None:
        words, so_far = clause.words, self.offers.get(referent, 0)
        is_praised = bool(words & lexicon.PRAISE) or "wanted" in clause.cues
        is_blamed = words & lexicon.BLAME or any(
            it.word == "too" and after.tag in ("word", "noun", "mark")
            for it, after in pairwise(clause.tokens)
        )
        is_promised = clause.has("modal", "will") and not words & {"find", "be"}
        is_counted = any(it.rank and not it.marks for it in referent.phrases)
        strength += (referent.is_located + is_counted) * (not referent.key) + 2 * is_praised
        strength -= 2 * (referent.head.determiner == "some" and not is_praised)
        is_promised |= clause.has("modal") and clause.has("have")
        if clause.asks or (clause.has("not") and clause.has("link", *PLACE_LINKS)):
            strength = 0
        elif clause.has("not") or ((is_blamed or is_promised) and strength < 4):
            strength = -3 * (so_far < 3)
        self.offers[referent] = so_far + strength
