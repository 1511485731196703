"""Reads a whole reply: what it orders, what it offers as an answer, and what it only mentions."""

from dataclasses import dataclass, field, replace
from itertools import dropwhile, pairwise

from egobench.assistant.humans.literal import lexicon, roles
from egobench.assistant.humans.literal.clauses import Clause, split_clauses
from egobench.assistant.humans.literal.discourse import IT, Discourse, is_pronoun
from egobench.assistant.humans.literal.grounding import unlinked
from egobench.assistant.humans.literal.meaning import (
    GOAL_LINKS,
    PLACE_LINKS,
    Description,
    Phrase,
    Referent,
    Step,
)
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.orders import Order, unplaced
from egobench.assistant.humans.literal.phrases import chunk, describe
from egobench.assistant.humans.literal.tokens import Token, tokenize

MOST_TOKENS, MOST_STEPS = 450, 24
_VIEWING = {"see", "show", "read", "look", "check", "inspect", "view", "label", "back", "side"}
_DESTINED = {"destination", "place", "spot", "home", "surface"}
_SUITED = {"best", "better", "safer", "safest", "happier", "handier", "ideal"}


@dataclass
class Reading:
    steps: list[Step] = field(default_factory=list)
    offers: dict[Referent, int] = field(default_factory=dict)
    """Each thing that was mentioned, and how strongly it was put forward as an answer."""
    mentions: list[Description] = field(default_factory=list)
    """The same in the Assistant's own words, in order, for a reply to the wearer's question."""
    excluded: list[Description] = field(default_factory=list)
    bans: list[Description] = field(default_factory=list)
    """What the wearer was told not to handle, or where not to put it."""
    cues: set[str] = field(default_factory=set)
    question: set[str] = field(default_factory=set)
    """The words of what the wearer was asked."""
    is_undecided: bool = False
    is_too_long: bool = False

    @property
    def objects(self) -> bool:
        return bool(self.cues & {"no", "stop", "sorry", "instead"})


def clauses_of(speech: str, scene: Scene) -> list[Clause] | None:
    tokens = tokenize(speech[: 20 * MOST_TOKENS], scene.namer.vocabulary.headings)
    return (
        split_clauses(chunk(tokens, scene.namer), scene.namer)
        if len(tokens) <= MOST_TOKENS
        else None
    )


def read(speech: str, scene: Scene, *, is_answer: bool = False) -> Reading:
    clauses = clauses_of(speech, scene)
    return (
        Reading(is_too_long=True) if clauses is None else _Reader(clauses, scene, is_answer).run()
    )


class _Reader:
    def __init__(self, clauses: list[Clause], scene: Scene, is_answer: bool) -> None:
        self._clauses, self._scene = clauses, scene
        self._talk, self._reading = Discourse(scene), Reading()
        self._steps = self._reading.steps
        self._words = set[str]().union(*(it.words for it in clauses))
        counts = any(
            it.phrase and (it.phrase.count == 2 or it.phrase.rank == 1)
            for each in clauses
            for it in each.tokens
        )
        self._talk.names_sides = is_answer or counts or bool(self._words & {"left", "pair", "two"})
        self._is_answer = is_answer
        self._cues: set[str] = set()
        """Those met since the last step."""
        self._fell_flat = False
        """Whether the last order named nothing that the wearer can do."""
        self._pattern: Step | None = None
        """What is to be done with "the following"."""
        self._fronted: tuple[Referent, str] | None = None
        """A place named before its verb, and the link to it."""
        self._waiting: list[Referent] = []
        """Things listed with "and", for a verb that is yet to come."""

    def run(self) -> Reading:
        reading, talk = self._reading, self._talk
        for at, clause in enumerate(self._clauses):
            if (
                clause.words & {"wrong", "mistake"}
                and not clause.has("not")
                and clause.mood != "aside"
            ):
                clause.cues.add("no")
            self._cues |= clause.cues | ({"next"} if clause.joint == "then" else set())
            reading.cues |= clause.cues
            if any(
                it.tag == "cue" and it.word.startswith(("first", "start", "begin"))
                for it in clause.tokens[:1]
            ):
                self._cues.add("start")
            if (
                clause.joint == "or"
                and clause.mood in ("order", "fragment")
                and self._clauses[at - 1].mood != "ban"
                and not self._clauses[at - 1].has("not")
            ):
                reading.is_undecided |= bool(self._steps or reading.offers) and any(
                    map(talk.is_thing, self._found(clause.rest))
                )
            found = self._found(clause.tokens) if clause.mood not in ("ban", "filler") else []
            reading.mentions += found
            if clause.mood in ("statement", "aside") and "later" not in clause.cues:
                self._note(found, clause)
            if clause.mood in ("order", "implied"):
                self._fell_flat = not self._order(clause, at)
                self._note(found if self._fell_flat else [], clause)
            elif clause.mood == "statement":
                self._statement(clause)
            elif clause.mood == "fragment":
                self._fragment(clause, at)
            elif clause.mood == "ban":
                self._ban(clause)
            if clause.asks and clause.mood not in ("order", "implied"):
                reading.question |= clause.words
        self._settle_implied()
        wanted = [
            it
            for it, strength in reading.offers.items()
            if strength >= 2
            and it not in talk.acted
            and not it.key
            and talk.things(it, roles.MOVABLE)
        ]
        if (
            self._steps
            and self._steps[-1].how == "back"
            and wanted
            and self._clauses[-1].words & {"want", "need"}
            and self._clauses[-1].has("subject", "you")
        ):
            self._add(Step("take", wanted[-1]))
        for referent in talk.new:
            others = [it for it in talk.hints if it not in referent.descriptions]
            referent.hints, referent.excluded = tuple(others[::-1]), tuple(talk.excluded)
        for referent in talk.fresh if not self._steps else ():
            if reading.offers.get(referent, 0) > 0 or not self._scene.memory.topics:
                self._scene.memory.bring_up(referent)
        if "later" in reading.cues:
            reading.offers = {it: strength - 1 for it, strength in reading.offers.items()}
        reading.excluded = talk.excluded
        reading.cues |= (
            {"praise"}
            if self._words & {"better", "best", "correct", "right", "want", "need"}
            else set()
        )
        reading.cues |= {"viewing"} if self._words & _VIEWING - {"back", "side"} else set()
        reading.is_too_long = len(self._steps) > MOST_STEPS
        return reading

    def _found(self, tokens: list[Token]) -> list[Description]:
        return describe(tokens, self._scene.namer)[0]

    def _note(self, found: list[Description], clause: Clause) -> None:
        for description in (
            found
            if not (clause.has("not") and clause.has("be") and not clause.has("subject"))
            else ()
        ):
            self._talk.note(description)

    def _order(self, clause: Clause, at: int, verb: str = "") -> bool:
        verb = verb or (clause.verb.value if clause.verb else "")
        last = self._steps[-1] if self._steps else None
        if clause.joint == "for" and not self._is_the_point(verb, self._clauses[at - 1]):
            return False
        steps = Order(clause, verb, self._talk).steps()
        if verb in ("hold", "keep") and ("hand" in clause.words or verb == "hold"):
            self._reading.cues.add("hold")
        for step in steps:
            step.implied |= clause.mood != "order" or step.act == "unable"
            step.follows = "next" in self._cues or (clause.joint == "and" and last is not None)
            if step.implied and step.act == "put" and not self._applies(step):
                continue
            if step.thing and step.thing.head.words == ("following",):
                self._pattern = step
                continue
            if last and not step.implied and "start" in self._cues:
                # What comes before "but first" or "start by" was only the plan.
                self._talk.hand = (
                    self._talk.known(self._scene.held.key) if self._scene.held else None
                )
                self._steps.clear()
                last = None
            if step.how == "down" and any("anywhere" in it.cues for it in self._clauses):
                step.how = "away"
            if (
                step.act == "flip"
                and step.how != "down"
                and (self._words & _VIEWING or step.how != "over")
            ):
                step.act = "look"
            if last and last.act == "choose" and step.act in roles.TOOLS and not step.target:
                step.target = self._steps.pop().thing
            elif (
                last and "sorry" in self._cues and last.act == step.act and "next" not in self._cues
            ) and (last.thing is step.thing or step.act == "take" or "instead" in clause.cues):
                self._steps.pop()
            self._reading.is_undecided |= clause.is_conditional
            self._add(step)
            self._share(step, clause)
        return bool(steps)

    def _applies(self, step: Step) -> bool:
        """A rule, such as "glass goes in the green bin", is about what is held or named."""
        talk, head = self._talk, step.thing.head if step.thing else Phrase()
        if (
            step.thing is None
            or step.thing.key
            or head.determiner
            or not head.words
            or step.thing.descriptions[0][1:]
        ):
            return True
        named = talk.things(step.thing)
        for referent in filter(None, (talk.hand, *talk.fresh[::-1])):
            meant = talk.things(referent, roles.MOVABLE)
            made_of = any(
                {*map(lexicon.stem, head.words)} <= self._scene.namer.terms[it.key].kind
                for it in meant
            )
            if (
                referent is not step.thing
                and len(meant) == 1
                and (made_of or not named or meant[0] in named)
            ):
                step.thing = referent
                return True
        return not self._scene.namer.is_plural(head)

    def _is_the_point(self, verb: str, before: Clause) -> bool:
        """In "use the knife to cut it" the second verb is the order, and in most such pairs not."""
        first = before.verb.value if before.verb and before.mood in ("order", "implied") else ""
        is_work = verb in roles.TOOLS and first == "take"
        return (
            first in ("use", "press")
            or is_work
            or (first in ("go", "open") and verb == "take")
            or (first, verb) == ("turn", "look")
        )

    def _add(self, step: Step) -> None:
        talk = self._talk
        if step.act == "put" and not step.target and step.how in ("", "usual") and self._fronted:
            step.target, step.how = self._fronted
        self._steps.append(step)
        self._cues = set()
        for referent in filter(None, (step.target, step.thing)):
            talk.bring_up(referent)
            talk.acted.add(referent)
            talk.settings.discard(referent)
        talk.moved |= {step.thing} if step.thing and step.act == "put" else set()
        if step.thing and step.thing.descriptions and step.act in ("take", "put"):
            hints = list(talk.hints)
            talk.note(
                tuple(dropwhile(lambda it: it.link not in PLACE_LINKS, step.thing.descriptions[0]))
            )
            talk.hints = hints
        if step.act in ("go", "open", "search", "look") and step.thing:
            talk.hints += step.thing.descriptions[:1]
        if step.act == "take" or (step.act in roles.TOOLS and step.target):
            talk.hand = step.thing if step.act == "take" else step.target
        elif step.act == "put" and not step.implied:
            talk.hand = None

    def _share(self, step: Step, clause: Clause) -> None:
        """What was listed before a verb, or taken before a "them", goes the same way."""
        if step.act != "put":
            self._waiting.clear()
            return
        things = self._waiting if clause.joint == "and" else []
        if any(it.phrase and it.phrase.pronoun == "them" for it in clause.tokens):
            while (
                self._steps[-2:-1]
                and self._steps[-2].act == "take"
                and (taken := self._steps.pop(-2).thing)
            ):
                things = [taken, *things] if taken is not step.thing else things
            if (
                not things
                and step.thing
                and step.thing is not self._talk.hand
                and step.thing in self._reading.offers
                and not self._scene.namer.is_plural(step.thing.head)
            ):
                offers = self._reading.offers
                things = [
                    it
                    for it in offers
                    if it is not step.thing
                    and offers[it] >= 0
                    and len(self._talk.things(it, roles.MOVABLE)) == 1
                ]
                self._reading.is_undecided |= not things and not any(
                    it.name.endswith("s") for it in self._talk.things(step.thing)
                )
        self._steps[-1:-1] = [replace(step, thing=it) for it in things]
        self._waiting = []

    def _ban(self, clause: Clause) -> None:
        talk, verb = self._talk, clause.verb
        for description in self._found(clause.tokens):
            is_sent = bool(verb and verb.value in ("put", "carry", "add", "go", "belong"))
            cut = next(
                (n for n, it in enumerate(description) if it.link in ("in", "on", *GOAL_LINKS)), 0
            )
            named = unlinked(description[cut * is_sent :])
            if (is_sent and cut) or (verb and clause.words & {"yet", "out"}):
                # It is the move that is ruled out, and the thing is still in play.
                talk.note(description[: cut or None])
                talk.hints += [unlinked(description[: cut or None])] if not cut else []
                named = named if cut or (verb and verb.value == "take") else ()
            if named and is_pronoun(named[0]):
                meant = talk.hand or next(reversed(self._scene.memory.topics), None)
                keys = (
                    self._scene.planned(1)[-1:]
                    if named[0].pronoun == "there"
                    else [meant and meant.key]
                )
                named = (Phrase(keys=tuple(filter(None, keys))),) if any(keys) else ()
            if named and (named[0].keys or talk.is_thing(named)):
                talk.note_nouns(named) if clause.joint != "unlike" or not talk.nouns else None
                talk.excluded.append(named)
                is_care = verb and verb.word in ("drop", "spill", "squash", "rush")
                self._reading.bans += [] if is_care or clause.joint == "unlike" else [named]
        if not verb and clause.joint != "unlike" and clause.tokens[0].word != "no":
            self._reading.cues.add("no")

    def _offer(self, referent: Referent, strength: int, clause: Clause) -> None:
        words = clause.words
        strength += 2 * bool(words & lexicon.PRAISE or "wanted" in clause.cues)
        blamed = (
            words & lexicon.BLAME
            or ("too" in words and clause.tokens[-1].word != "too")
            or clause.has("not")
        )
        blamed = blamed or (clause.has("modal", "will") and not words & {"find", "be"})
        offers = self._reading.offers
        if clause.asks or (clause.has("not") and clause.has("link", *PLACE_LINKS)):
            strength = 0
        elif blamed and not (strength >= 4 and not clause.has("not")):
            strength = -3 * (offers.get(referent, 0) < 3)
        offers[referent] = offers.get(referent, 0) + strength

    def _statement(self, clause: Clause) -> None:
        talk, verb = self._talk, clause.verb
        assert verb
        before, said = self._found(clause.subject), self._found(clause.rest)
        subject = next((it for it in reversed(before) if not it[0].link or it[0].link == "is"), ())
        if (
            before
            and not subject
            and before[0][0].link in PLACE_LINKS
            and before[0][0].words
            and said
        ):
            said[0] += before[0]
        if (
            verb.word in ("stay", "wait")
            and subject
            and talk.is_thing(subject)
            and not is_pronoun(subject[0])
        ):
            talk.fresh = [
                it for it in talk.fresh if it.descriptions[:1] != [subject] or it in talk.acted
            ]
            talk.excluded.append(subject)
            return
        if self._is_a_wish(clause, subject, said):
            return
        if self._is_in_a_package(said, clause):
            return
        if (
            clause.joint == "so"
            and verb.value == "see"
            and self._fell_flat
            and clause.has("subject", "i")
        ):
            self._order(
                replace(clause, mood="implied", subject=[], rest=clause.rest[1:]), 0, "look"
            )
            return
        names = (
            bool(subject) and talk.is_thing(subject) and subject[0].pronoun not in ("there", "here")
        )
        first = said[0] if said else ()
        if (
            clause.has("subject", "i", "we")
            and first
            and {*first[0].words[-1:]} & lexicon.LOOKS
            and clause.words & lexicon.REQUESTS
        ):
            self._order(replace(clause, mood="implied", subject=[]), 0, "give")
            return
        if names and (
            verb.value == "report"
            or verb.word == "wants"
            or (
                verb.tag == "have"
                and self._scene.namer.noun(subject[0]) in lexicon.NEAR_NOUNS["paper"]
            )
        ):
            names &= not (first and talk.is_thing(first) and talk.things(first)) or is_pronoun(
                subject[0]
            )
        if clause.has("not") and first and first[0].link in PLACE_LINKS and talk.is_thing(first):
            talk.excluded.append(unlinked(first))
            talk.note_nouns(first)
        is_idea = bool(subject and first and first[0].link and not names and not subject[0].pronoun)
        if (
            is_idea
            and talk.things(unlinked(first), roles.MOVABLE)
            and not (
                first[0].link in PLACE_LINKS
                and any(it.kind == "object" for it in talk.things((Phrase(), first[0])))
            )
        ):
            # "The answer is in the blue box" names the box.
            self._about(unlinked(first), said[1:], clause, 2)
        elif names or is_idea:
            self._about(
                subject
                if names
                else IT
                if subject[0].determiner == "that"
                else (Phrase(words=("one",)),),
                said,
                clause,
            )
        elif thing := next(
            (
                it
                for it in said[:: -1 if clause.has("infinitive") else 1]
                if talk.is_thing(it) and not it[0].link
            ),
            None,
        ):
            rest = said[said.index(thing) + 1 :]
            is_named = (
                clause.has("be") and bool(subject) and subject[0].pronoun not in ("there", "here")
            )
            cut = max((n for n, it in enumerate(thing) if it.link in GOAL_LINKS), default=0)
            if cut:
                thing = (thing[0], replace(thing[cut], link="at"), *thing[cut + 1 :])
            self._about(thing, [it for it in rest if it[0].link], clause, 2 * is_named)
        for other in said:
            if talk.is_thing(other) and not other[0].link:
                if (
                    is_pronoun(other[0])
                    and other[0].pronoun in ("it", "them")
                    and not names
                    and not other[0].aspect
                ):
                    continue
                if (
                    is_pronoun(other[0])
                    and other[0].pronoun == "it"
                    and subject
                    and not is_pronoun(subject[0])
                ):
                    talk.fresh = [it for it in talk.fresh if it.descriptions[:1] != [subject]]
                elif (
                    names
                    and not is_pronoun(other[0])
                    and not is_pronoun(subject[0])
                    and not talk.things(subject, roles.MOVABLE)
                ):
                    talk.bring_up(talk.refer(other, roles.ANYTHING), faintly=True)

    def _is_in_a_package(self, said: list[Description], clause: Clause) -> bool:
        """Whatever is in a taped box, the box is what can be fetched."""
        talk, namer = self._talk, self._scene.namer
        for description in said if not (clause.has("not") or self._steps) else ():
            for at, phrase in enumerate(description):
                boxes = (
                    talk.things(unlinked(description[at:]), roles.MOVABLE)
                    if phrase.link == "in" and namer.noun(phrase) in lexicon.PACKAGES
                    else []
                )
                if boxes and not any(
                    it.inside in [box.key for box in boxes]
                    for it in self._scene.observation.things.values()
                ):
                    self._about(unlinked(description[at:]), [], clause, 2)
                    return True
        return False

    def _is_a_wish(self, clause: Clause, subject: Description, said: list[Description]) -> bool:
        """ "It should be in the sink" and "the place for it is the desk"."""
        talk = self._talk
        if (
            clause.has("not")
            or clause.asks
            or clause.joint in ("reason", "if", "when", "purpose", "before")
        ):
            return False
        if not subject:
            wants = (
                clause.has("subject")
                and not clause.has("modal", "must")
                and clause.words & {"need", "want", "like"}
                and said
                and said[0][1:]
            )
            is_elsewhere = (
                wants
                and talk.things(said[0][:1], roles.MOVABLE)
                and said[0][-1].link in ("on", "in")
                and (talk.hand or not talk.is_true(said[0]))
            )
            return bool(is_elsewhere) and self._order(
                replace(clause, mood="implied", subject=[], verb=Token("locate", "verb")), 0, "put"
            )
        ought = clause.has("modal", "must") or (
            clause.has("modal", "would", "will")
            and not clause.has("have")
            and bool(clause.words & _SUITED)
        )
        particles = describe(clause.rest, self._scene.namer)[1]
        is_state = bool(particles & {"open", "closed", "on", "off"}) and not said
        if (
            ought
            and clause.has("be")
            and talk.is_thing(subject)
            and (is_state or (said and said[0][0].link in ("on", "in")))
        ):
            wish = replace(clause, mood="implied", verb=Token("locate", "verb", "be"))
            return self._order(wish, 0, "turn" if is_state else "belong")
        places = [
            it
            for it in (subject, *said)
            if talk.is_thing(it)
            and not is_pronoun(it[0])
            and talk.things(unlinked(it), roles.PLACE)
        ]
        if (
            talk.hand
            and places
            and clause.has("be", "is")
            and clause.words & _DESTINED
            and not clause.words & lexicon.BLAME
        ):
            target = talk.refer(places[0], roles.PLACE)
            self._add(Step("put", talk.hand, target, "to", implied=True))
            return True
        return False

    def _about(
        self, subject: Description, said: list[Description], clause: Clause, strength: int = 0
    ) -> None:
        """Take in what a statement says of its subject."""
        talk, is_copula = self._talk, bool(clause.verb and clause.verb.tag == "be")
        first = said[0] if said else ()
        if first and first[0].link in (*GOAL_LINKS, "over"):
            first = (replace(first[0], link="at"), *first[1:])
        is_wry = clause.has("not") or clause.has("modal", "would", "will", "might", "can")
        gap = next(
            (it for it in clause.rest if it.tag in ("noun", "link", "infinitive", "not")), None
        )
        is_wry |= bool(gap and gap.tag in ("infinitive", "not"))
        is_equal = (
            bool(first) and is_copula and not first[0].link and talk.is_thing(first) and not is_wry
        )
        is_placed = (
            bool(first and first[0].link)
            and not is_wry
            and (first[0].is_placed or bool(first[0].printed) or talk.is_thing(first))
        )
        more = unlinked(first) if is_equal else (Phrase(), *first) if is_placed else ()
        if (
            is_copula
            and first
            and not is_wry
            and not first[1:]
            and first[0].words[-1:] in (("one",), ("thing",), ("way",))
            and not is_equal
        ):
            strength += 2
        if is_equal and is_pronoun(more[0]):
            more, is_equal = (), False
        if is_pronoun(subject[0]) or subject == (Phrase(words=("one",)),):
            more = more or ((Phrase(), *subject[1:]) if subject[1:] else ())
            referent = self._said_of_it(more, is_equal, is_new=not is_pronoun(subject[0]))
        else:
            named_as = subject[0]
            agrees = is_equal and any(it in talk.things(more) for it in talk.things(subject))
            if is_equal and (
                {"uncounted", "unsure"} & {*subject[0].marks}
                or not (agrees or talk.things(subject))
                or (
                    not agrees
                    and talk.things(more)
                    and (
                        lexicon.PRAISE & {*subject[0].words}
                        or (more[0].determiner == "the" and talk.things(subject)[1:])
                    )
                )
            ):
                subject, more, agrees = more, (), False
            whole = subject + first if is_placed else subject
            whole = (
                (replace(whole[0], words=(*whole[0].words[:-1], noun)), *whole[1:])
                if (noun := self._scene.namer.noun(named_as)) and whole[0].words[-1:] == ("one",)
                else whole
            )
            referent = talk.refer(whole, roles.ANYTHING)
            referent.descriptions += (
                [talk.bound(more)]
                if agrees and not referent.key and more[0].determiner not in ("a", "")
                else []
            )
        if referent is None:
            return
        located = any(it[1:] or it[0].is_placed for it in referent.descriptions)
        self._offer(
            referent, strength + 2 * (is_equal and first[0].determiner != "a") + located, clause
        )
        head = referent.head
        is_general = self._scene.namer.is_plural(head) or not (
            head.determiner or located or referent.key or head.printed or strength
        )
        if located or is_equal or strength:
            talk.hints += referent.descriptions
            self._remember(referent.descriptions)
        talk.bring_up(
            referent,
            faintly=is_general
            or (clause.joint in ("reason", "purpose", "if") and bool(self._steps)),
        )
        if is_general and len(talk.things(referent)) > 1:
            talk.fresh.remove(referent)

    def _said_of_it(self, more: Description, is_equal: bool, *, is_new: bool) -> Referent | None:
        """Add to what is known of the thing under discussion, or else start on a new one."""
        talk = self._talk
        if not more:
            meant = talk.refer(IT, roles.ANYTHING)
            return (
                meant
                if meant is talk.hand or meant in (*talk.fresh, *self._scene.memory.topics[-2:])
                else None
            )
        more = talk.bound(more)
        named = talk.things(more)
        open_ = [
            it
            for it in (*talk.fresh[::-1], *self._scene.memory.topics[-1:] * (not self._is_answer))
            if not it.key and it not in talk.settings
        ]
        for referent in (
            it
            for it in open_
            if is_equal or talk.things((it.head,), roles.MOVABLE) or not talk.things(it)
        ):
            meant = talk.things(referent)
            moved = [it for it in self._steps if it.thing is referent and it.act == "put"]
            if moved and any(it.held for it in meant):
                return None
            if (
                is_equal
                and named
                and not talk.things((referent.head,))
                and not self._scene.namer.noun(referent.head)
            ):
                referent.descriptions[:] = [more]
                return referent
            if any(it in named for it in meant) or (
                not is_equal and not moved and self._is_out_of_sight(referent)
            ):
                if not is_new or meant[1:]:
                    referent.descriptions.append(more)
                    return referent
            elif not (
                is_equal or is_new or referent in talk.acted or not more[1:] or more[1].pronoun
            ) and talk.things((referent.head,), roles.MOVABLE):
                has_moved = (
                    referent not in talk.fresh
                    or self._words & {"moved", "now", "then", "later", "not"}
                    or "sorry" in self._cues
                )
                self._reading.is_undecided |= not has_moved and any(
                    it[1:] for it in referent.descriptions
                )
                referent.descriptions[:] = [(referent.head, *more[1:])]
                return referent
        if not is_equal and not is_new and (talk.hand or self._steps):
            return None
        return talk.refer(
            (replace(more[0], words=more[0].words or ("one",)), *more[1:]), roles.ANYTHING
        )

    def _is_out_of_sight(self, referent: Referent) -> bool:
        named = self._talk.things(referent)
        return not any(map(self._scene.knows_place_of, named)) and not any(
            it[1:] for it in referent.descriptions
        )

    def _remember(self, descriptions: list[Description]) -> None:
        memory = self._scene.memory
        placed = [
            it
            for it in descriptions
            if it[0].words and any(each.link in PLACE_LINKS for each in it[1:])
        ]
        memory.told = [*memory.told, *placed][-4:]

    def _fragment(self, clause: Clause, at: int) -> None:
        talk = self._talk
        found, particles = describe(clause.rest, self._scene.namer)
        things = [it for it in found if talk.is_thing(it)]
        if (clause.asks and clause.joint != "so") or clause.has("subject"):
            self._note(found, clause)
            return
        if (
            found
            and {*map(lexicon.stem, found[0][0].words)} & (lexicon.LOOKS | {"eye"})
            and self._order(replace(clause, mood="implied"), at, "give")
        ):
            return
        said = things[0] if things else ()
        if not said:
            if "home" in clause.cues or (
                particles & {"back"}
                and talk.hand
                and not any(it.tag == "word" for it in clause.rest)
            ):
                self._order(replace(clause, mood="implied"), at, "put")
            elif clause.words & {"turn", "degrees", "look", "steps"}:
                self._order(replace(clause, mood="implied"), at, "give")
            return
        last = self._steps[-1] if self._steps else None
        goes = any(it.link in GOAL_LINKS for it in said) or "home" in clause.cues
        if last and self._cues & {"sorry", "no"} and not goes and amend(self._steps, said, talk):
            return
        is_chatty = any(it.tag == "word" and it.word not in ("for", "first") for it in clause.rest)
        if self._pattern and talk.things(said, roles.MOVABLE):
            self._add(replace(self._pattern, thing=talk.refer(said, roles.MOVABLE), follows=True))
            return
        if (
            not last
            and "too" in clause.cues
            and clause.words & {"same", "likewise", "ditto"}
            and (place := self._scene.memory.last_destination)
        ):
            last = Step("put", Referent(), talk.known(place), "to")
        if (
            last
            and last.thing
            and not said[0].link
            and not is_chatty
            and (clause.joint in ("and", ",") or self._cues & {"next", "too"})
        ) and self._repeat(last, clause, at):
            return
        if not is_chatty and self._is_terse_order(clause, at, said, particles, goes):
            return
        if said[0].link not in ("", "is", "of") or (
            not said[0].link and talk.fresh and self._scene.namer.is_furniture(said[0])
        ):
            self._place(said, clause)
        else:
            before = talk.fresh[-1] if talk.fresh else None
            adds = said[0].link == "is" or (
                before
                and not before.key
                and clause.joint != "and"
                and any(it in talk.things(said) for it in talk.things(before))
                and (len(talk.things(before)) > 1 or is_pronoun(said[0]))
            )
            referent = (
                self._said_of_it(unlinked(said), True, is_new=False) if adds else None
            ) or talk.refer(said, roles.ANYTHING)
            is_label = any(
                (it.joint == ":" and it.has("noun") and not it.has("subject"))
                or (
                    it.joint in (",", "and")
                    and it.mood == "statement"
                    and not is_pronoun(next(iter(self._found(it.tokens)), IT)[0])
                )
                for it in self._clauses[at + 1 : at + 2]
            )
            is_alone = (not is_chatty or bool(clause.words & lexicon.PRAISE)) and not (
                is_label or is_pronoun(said[0])
            )
            self._offer(referent, 2 * is_alone + bool(said[1:]), clause)
            talk.hints += referent.descriptions
            talk.bring_up(referent)
            is_listed = (
                self._clauses[at + 1 :]
                and self._clauses[at + 1].joint == "and"
                and not self._scene.namer.is_plural(said[0])
            )
            self._waiting = [referent] if is_listed else []
            if clause.joint == "and" and before in self._reading.offers and before:
                self._reading.offers[referent] = max(
                    self._reading.offers[it] for it in (before, referent)
                )

    def _repeat(self, last: Step, clause: Clause, at: int) -> bool:
        """ "…and the jar on the table" borrows the verb and the place of the last step."""
        said = self._found(clause.rest)[0]
        if last.act != "put":
            if (
                last.act in ("choose", "go")
                and last.thing
                and any(it.link == "with" for each in last.thing.descriptions for it in each)
            ):
                return True
            role = roles.THINGS.get(last.act, roles.ANYTHING)
            if (
                clause.joint not in ("and", "then", ",") and "too" not in self._cues
            ) or not self._talk.things(said, role):
                return False
            if any(it.link in GOAL_LINKS for it in said) or (
                self._talk.hand
                and is_pronoun(said[0]) is False
                and self._talk.things(self._talk.hand) == self._talk.things(said[:1])
            ):
                return False
            self._add(replace(last, thing=self._talk.refer(said, role), follows=True))
            return True
        steps = Order(
            replace(clause, verb=Token("move", "verb", "carry")), "carry", self._talk
        ).steps()
        if not steps or not steps[0].thing or not self._talk.things(steps[0].thing, roles.MOVABLE):
            return False
        if steps[0].act == "take":
            is_heading = (
                self._clauses[at + 1 :]
                and self._clauses[at + 1].mood == "order"
                and self._clauses[at + 1].joint != "then"
            )
            if (is_heading and clause.joint != "and") or (
                clause.joint == "," and not self._clauses[at + 1 :] and "too" not in self._cues
            ):
                return False
            steps[0] = replace(last, thing=steps[0].thing)
        elif not last.target and last.how in ("", "usual"):
            last.target, last.how = steps[0].target, steps[0].how
        self._add(replace(steps[0], follows=True, implied=last.implied))
        return True

    def _is_terse_order(
        self, clause: Clause, at: int, said: Description, particles: set[str], goes: bool
    ) -> bool:
        talk = self._talk
        terse = replace(clause, mood="implied", verb=Token("", "verb", "carry"))
        if said[0].link in (*GOAL_LINKS, "on", "in", "from"):
            topic = next(
                (it for it in reversed(talk.fresh) if talk.things(it, roles.MOVABLE)), None
            )
            moved = talk.hand or topic
            is_there = moved and any(
                it in talk.things((Phrase(), *said)) and not it.held for it in talk.things(moved)
            )
            if (
                moved
                and (
                    goes
                    or (
                        said[0].link != "from"
                        and not is_there
                        and (talk.hand or any(it[1:] for it in moved.descriptions))
                    )
                )
                and (said[0].link != "to" or topic)
            ):
                terse.rest = [Token("", "noun", phrase=IT[0]), *clause.rest]
                return self._order(terse, at, "put")
            if said[0].link == "from" and goes:
                terse.rest = [Token("", "noun", phrase=IT[0]), *clause.rest]
                return self._order(terse, at, "carry")
            return goes and self._order(terse, at, "go")
        if goes and talk.fresh and self._scene.namer.is_furniture(said[0]):
            terse.rest = [Token("", "noun", phrase=IT[0]), Token("", "link", "from"), *clause.rest]
            return self._order(terse, at, "carry")
        if not goes and "out" in clause.words and talk.things(said, roles.MOVABLE) and said[1:]:
            return self._order(terse, at, "take")
        if said[0].aspect and "please" in clause.cues:
            return self._order(terse, at, "look")
        if not self._steps and "next" in clause.cues and self._scene.namer.rooms(said[0]):
            return self._order(terse, at, "go")
        if particles & {"on", "off", "open", "closed"} and not said[1:]:
            return self._order(terse, at, "turn")
        if (
            said[0].link
            or (is_pronoun(said[0]) and not goes)
            or not talk.things(said[:1], roles.MOVABLE)
        ):
            return False
        held = any(it.held for it in talk.things(said[:1]))
        is_false = (
            said[1:]
            and (held or not talk.things(said))
            and any(it.link in ("on", "in") for it in said[1:])
        )
        terse.verb = Token("locate" if not (goes or held) else "", "verb", "carry")
        return bool(goes or is_false or (held and "back" in particles)) and self._order(
            terse, at, "put"
        )

    def _place(self, said: Description, clause: Clause) -> None:
        """A place named by itself says where the last thing is, or else where it goes."""
        talk = self._talk
        before = talk.fresh[-1] if talk.fresh else None
        where = (Phrase(), replace(said[0], link=said[0].link or "at"), *said[1:])
        if (
            before
            and not before.key
            and not any(it.thing is before and it.act == "put" for it in self._steps)
        ):
            meant = talk.things(before, roles.MOVABLE)
            has_source = any(it.link == "from" for each in before.descriptions for it in each)
            if any(it in talk.things(talk.bound(where)) for it in meant) or (
                meant and self._is_out_of_sight(before)
            ):
                before.descriptions.append(talk.bound(where))
                self._offer(before, 1, clause)
                return
            if (
                meant
                and has_source
                and not self._steps
                and talk.things(unlinked(said), roles.PLACE)
            ):
                self._add(Step("put", before, talk.refer(said, roles.PLACE), "to", implied=True))
                return
        place = talk.refer(said, roles.PLACE)
        self._fronted = (
            (place, said[0].link.removesuffix("to") or "to")
            if said[0].link in ("on", "in", *GOAL_LINKS)
            else None
        )
        talk.hints += place.descriptions
        talk.bring_up(place, faintly=bool(self._steps))
        self._offer(place, 2, clause)

    def _settle_implied(self) -> None:
        """What is only stated gives way to what is ordered, and lends it a destination."""
        steps = self._steps
        for step in [it for it in steps if it.implied]:
            at = steps.index(step)
            orders = [it for it in steps if not it.implied]
            own = [it for it in orders if it.thing is step.thing or self._is_rule_for(step, it)]
            if step.act == "put" and own and unplaced(own[-1]) and "hold" not in self._reading.cues:
                own[-1].act, own[-1].target, own[-1].how = "put", step.target, step.how
                steps.remove(step)
            elif (any(it.act == step.act for it in own) and not step.follows) or (
                orders
                and not (step.follows and at)
                and not any(
                    it.follows or (it.act == "close" and step.act == "put")
                    for it in steps[at + 1 : at + 2]
                )
            ):
                steps.remove(step)
        for step in [
            it
            for it in steps
            if (it.act == "put" and unplaced(it) and it.how != "down") or it.act in roles.TOOLS
        ]:
            later = steps[steps.index(step) + 1 :]
            if any(
                it.thing is step.thing and it.act == step.act and step.target in (None, it.target)
                for it in later
            ):
                steps.remove(step)
        for step, after in pairwise(steps):
            if step.act == after.act in ("take", "look") and step.thing is after.thing:
                after.verb = step.verb if after.how == "hold" else after.verb
                steps.remove(step)

    def _is_rule_for(self, rule: Step, order: Step) -> bool:
        """ "Glass goes in the green bin" speaks of whatever is then picked up."""
        head = rule.thing.head if rule.thing else None
        return bool(
            head
            and not head.determiner
            and not order.follows
            and not rule.follows
            and unplaced(order)
        )


def amend(steps: list[Step], said: Description, talk: Discourse) -> bool:
    """Put a thing in the stead of the last one of its sort, as after "sorry, I mean…"."""
    for step in reversed(steps):
        is_place = (
            step.target
            and step.act == "put"
            and (
                said[0].link in ("on", "in")
                or not talk.things(talk.with_noun(unlinked(said), roles.MOVABLE), roles.MOVABLE)
            )
        )
        role = roles.PLACE if is_place else roles.THINGS.get(step.act, roles.ANYTHING)
        old = step.target if is_place else step.thing
        if old and talk.things(talk.with_noun(unlinked(said), role), role):
            new = Referent(
                [talk.with_noun(talk.bound(unlinked(said)), role)],
                hints=old.hints,
                excluded=((Phrase(keys=(old.key,)),),) if old.key else (),
            )
            for each in steps:
                each.thing, each.target = (
                    new if it is old else it for it in (each.thing, each.target)
                )
                each.swaps |= not is_place
            step.how = (said[0].link or "to") if is_place else step.how
            talk.hand = new if talk.hand is old else talk.hand
            talk.fresh = [new if it is old else it for it in talk.fresh]
            return True
    return False
