"""Takes in a clause that orders nothing: what it brings up, where that is, and how warmly."""

from dataclasses import replace

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.moods import Clause
from egobench.assistant.humans.literal.roles import ANY, MOVABLE

_SINCE_MOVED = {"moved", "now", "then", "later", "not", "sorry", "actually"}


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
        for description in found:
            if is_denied and meaning.first_link(description, PLACE_LINKS) == 1:
                talk.excluded.append(description[1:])
                talk.note_kind(description[1])
            elif not is_denied and (not is_terse or description[0].link not in ("", "is")):
                talk.note(description)
        said = [it for it in (self._as_it_is(it, clause) for it in found) if it]
        if not said or (clause.words & {"stay", "stays", "wait"} and not said[0][0].is_pronoun):
            talk.excluded += said[:1]
            spared = [it for it in talk.fresh if said and it.descriptions == said[:1]]
            talk.fresh = [it for it in talk.fresh if it not in spared or it in talk.acted]
            return None
        subject, more, strength = self._subject(said, found, clause)
        head = subject[0]
        if head.is_pronoun or not (head.words or head.printed or head.is_placed):
            referent = self._of_the_topic(more or (Phrase(), *subject[1:]), is_equal=bool(more))
        elif is_terse and clause.joint != "and" and (referent := self._of_the_last(subject)):
            strength -= 2 * (self.offers.get(referent, 0) >= 2)
        else:
            referent = talk.refer(subject, ANY)
            referent.descriptions += [talk.bound(more)] if more and not referent.key else []
        if referent:
            self._offer(referent, strength - 2 * is_label, clause)
            self._bring_up(referent, clause, is_pointed=bool(strength) or referent.is_located)
        return referent

    def _bring_up(self, referent: Referent, clause: Clause, *, is_pointed: bool) -> None:
        talk, head, memory = self._talk, referent.head, self._talk.scene.memory
        if is_pointed:
            talk.hints += referent.descriptions
            placed = (it for it in referent.descriptions if it[0].words and it[1:])
            memory.told = [*memory.told, *placed][-4:]
        is_numbered = head.printed or any(map(str.isdigit, "".join(head.words)))
        is_one = is_pointed or head.determiner or is_numbered or referent.key
        is_general = self._namer.is_plural(head) or not is_one
        is_reason = clause.joint in ("reason", "purpose", "if") and bool(talk.acted)
        if not (is_general and talk.things(referent)[1:]):
            talk.bring_up(referent, faintly=is_general or is_reason)

    def _as_it_is(self, said: Description, clause: Clause) -> Description:
        """A thing and where it is now, or nothing if the words are about no thing."""
        namer, talk, head = self._namer, self._talk, said[0]
        is_unreal = clause.has("not") or clause.has("to") or clause.has("modal", "would", "can")
        if is_unreal and (head.is_pronoun or not talk.things(said)):
            said = said[:1]
        if cut := meaning.first_link(said, meaning.GOAL_LINKS):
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
        if head.link not in ("", "is", "of") and not (head.rank and talk.things(said, MOVABLE)):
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
        named, meant = talk.things(last), talk.things(first)
        strength = 2 * (last[0].determiner != "a")
        is_epithet = first[0].last in ("item", "one") and len(named) == 1
        is_epithet |= "uncounted" in first[0].marks or "unsure" in first[0].marks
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
        if not is_equal and (talk.hand or talk.acted):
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
        is_blamed = words & lexicon.BLAME or ("too" in words and clause.tokens[-1].word != "too")
        is_promised = clause.has("modal", "will") and not words & {"find", "be"}
        strength += referent.is_located + 2 * is_praised
        if clause.asks or (clause.has("not") and clause.has("link", *PLACE_LINKS)):
            strength = 0
        elif clause.has("not") or ((is_blamed or is_promised) and strength < 4):
            strength = -3 * (so_far < 3)
        self.offers[referent] = so_far + strength
