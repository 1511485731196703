"""Clauses with no verb of command that still ask for something, such as "mug to the sink"."""

from dataclasses import replace

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.agenda import Agenda, amend
from egobench.assistant.humans.literal.descriptions import describe, particles_of
from egobench.assistant.humans.literal.meaning import GOAL_LINKS, IT, Description, Phrase, Step
from egobench.assistant.humans.literal.moods import Clause
from egobench.assistant.humans.literal.orders import Order
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, PLACE, THINGS
from egobench.assistant.humans.literal.tokens import Token, link, noun

_WISHES = ("want", "wants", "need", "needs", "like")
_STATES = {"on", "off", "open", "closed"}
_IN_PASSING = ("reason", "if", "when", "purpose", "before")


class Implication:
    def __init__(self, agenda: Agenda, clause: Clause, after: Clause) -> None:
        self._agenda, self._clause, self._after = agenda, clause, after
        talk = self._talk = agenda.talk
        wish = next((n for n, it in enumerate(clause.said) if it.word in _WISHES), -1) + 1
        self._wants = bool(wish and describe(clause.said[wish:], talk.namer))
        self._wants &= not (clause.first.phrase and clause.first.phrase.determiner == "that")
        self._tokens = clause.said[wish:] if self._wants else clause.said
        self._found = describe(self._tokens, talk.namer)
        said = self._said = next(filter(talk.namer.is_thing, self._found), self._found[0])
        goals = (it for it in said if it.link in GOAL_LINKS and talk.namer.is_thing((it,)))
        self._goes = any(talk.things((it,)) or talk.namer.rooms(it) for it in goals)
        self._goes |= "home" in clause.cues
        self._is_terse = clause.mood == "fragment"
        is_fit = clause.words & lexicon.DESTINED or "destined" in clause.cues or self._wants
        is_had = clause.has("have") and not clause.words & lexicon.SPOTS
        is_had |= any(it.tag == "verb" and it.form in ("noun", "ing") for it in self._tokens[-1:])
        self._is_fit = bool(is_fit) and not (clause.words & lexicon.BLAME or is_had)
        """Whether it says where a thing is wanted, or best off."""

    def _order(self, verb: str, *tokens: Token, word: str = "") -> bool:
        verb_token, rest = Token(word, "verb"), list(tokens or self._tokens)
        order = replace(self._clause, mood="implied", verb=verb_token, lead=[], rest=rest)
        return self._agenda.order(order, verb)

    def take_up(self) -> bool:
        clause, talk, said, is_terse = self._clause, self._talk, self._said, self._is_terse
        namer, head, particles = talk.namer, said[0], particles_of(self._tokens)
        is_idle = clause.asks and not (self._agenda.steps and is_terse)
        is_idle |= clause.joint in _IN_PASSING or (clause.is_past and not is_terse)
        if is_idle or clause.has("not") or not namer.is_thing(said):
            return False
        way, doer = said[head == IT[0] :], clause.first
        is_bound = (doer.value in ("we", "you") or doer.phrase == IT[0]) and clause.verb.tag == "be"
        is_bound &= not (self._is_fit or clause.has("to") or clause.has("verb"))
        if is_bound and way and way[0].link == "to" and not meaning.first_link(way, ["with"]):
            # "It is over to the desk" sends the wearer, and no thing.
            return self._order("go", *map(noun, way))
        *spot, last = self._found[-1]
        is_for_it = (
            last.link == "for" and last.is_pronoun and (self._wants or not clause.has("word"))
        )
        if is_for_it and talk.hand and spot and not spot[0].link and namer.is_furniture(spot[0]):
            # "It is the sink for that one".
            return self._order("carry", noun(IT[0]), *map(noun, meaning.relinked((*spot,), "to")))
        if is_terse and self._continues():
            return True
        is_idle |= is_terse and clause.first.tag == "word" and not self._goes and bool(head.link)
        if is_idle:
            return False
        if is_terse and said[0].marks == ("held",) and talk.topic and not talk.hand:
            return self._order("take", noun(IT[0]))
        is_due = is_terse or clause.has("modal", "must")
        travels = self._goes and not clause.has("modal") and not (head.link and clause.has("be"))
        is_wished = self._is_fit and not is_due
        is_theirs = clause.has("subject") and not (is_terse and head.link == "to")
        if not (is_wished or ((is_due or travels) and not is_theirs)):
            return False
        if self._wants and self._tokens[0].means("subject", "you"):
            return bool(head.link) and self._order("go")
        ends_in_a_state = particles_of(self._tokens[-1:]) & _STATES and not head.link
        if ends_in_a_state and (is_due or self._wants) and not meaning.first_link(said, ["with"]):
            role = THINGS["open" if particles & {"open", "closed"} else "on"]
            return bool(head.is_pronoun or talk.things(said, role)) and self._order("turn")
        owner = next((it for it in said[1:] if it.link in ("with", "for")), Phrase())
        is_owned = owner.is_pronoun or any(it.held for it in talk.things((owner,)))
        is_owned &= owner.is_pronoun or owner.determiner == "that"
        # No table that has the mug on it is meant by "onto the table with the mug".
        is_owned |= bool(
            head.link and not talk.topic and talk.things((owner,), MOVABLE)
        ) and not talk.is_true(said)
        if (
            is_terse
            and is_owned
            and owner in said
            and (head.link in GOAL_LINKS or not talk.things(said[:1], MOVABLE))
        ):
            place = meaning.relinked(said[: said.index(owner)], head.link or "to")
            return self._order("carry", noun(replace(owner, link="")), *map(noun, place))
        is_place = namer.is_furniture(head) and (self._goes or (self._is_fit and not self._wants))
        if head.link in ("on", "in", "from", *GOAL_LINKS) or is_place:
            return self._sends_the_topic()
        if is_terse and head.aspect and "please" in clause.cues | self._after.cues:
            return self._order("look")
        if is_terse and "next" in clause.cues and namer.rooms(head):
            return self._order("go")
        place = next((it for it in self._found[1:] if namer.is_furniture(it[0])), ())
        if self._is_fit and place and not (place[0].link or self._wants or is_terse):
            return self._order("put", *map(noun, said + meaning.relinked(place, "to")))
        is_chatty = is_terse and clause.has("word") and not (self._goes or self._wants)
        return not (head.link or is_chatty) and self._sends(said, particles)

    def _sends(self, said: Description, particles: set[str]) -> bool:
        """A thing and a place where it is not."""
        talk, head, goes = self._talk, said[0], self._goes
        thing = talk.refer(IT, MOVABLE) if head.is_pronoun else said[:1]
        if not (kind := talk.things(thing, MOVABLE)):
            return False
        is_held = any(it.held for it in kind)
        to_hand = any("held" in it.marks for each in self._found for it in each)
        comes_out = self._is_terse and "out" in self._clause.words and said[1:]
        if not (goes or is_held) and (to_hand or comes_out):
            return self._order("take")
        is_paired = [it.link for it in said] == ["", "is"] and talk.namer.is_furniture(said[1])
        if is_paired and self._is_terse and all(map(talk.scene.sees, kind)):
            self._tokens = [link("in") if it.value == "is" else it for it in self._tokens]
            said = (head, replace(said[1], link="in"))
        where = (Phrase(), *said[1:]) if head.is_pronoun else said
        is_there = talk.overlap(thing, where) and (talk.is_true(where) or not self._is_fit)
        is_elsewhere = meaning.first_link(said, ("on", "in")) and (is_held or not is_there)
        is_sent = goes or is_elsewhere or (is_held and "back" in particles)
        return bool(is_sent) and self._order("put", word="" if goes or is_held else "locate")

    def _sends_the_topic(self) -> bool:
        """A place by itself is where the thing in hand, or the one just named, is to go."""
        talk, clause, said, it = self._talk, self._clause, self._said, noun(IT[0])
        moved, head, has_it = talk.hand or talk.topic, said[0], it in clause.tokens
        has_it |= bool(talk.hand) and "destination" in clause.words
        if self._is_fit and clause.words & {"be", "head", "walk"} and not (has_it or head.link):
            return self._order("go")
        moved = moved or (talk.refer(IT, MOVABLE) if self._is_fit and has_it else None)
        is_on_foot = clause.said[-1].value == "you" or clause.has("verb", "go")
        if clause.first.value == "back" and head.link == "to" and not (talk.hand or has_it):
            moved = None
        if moved is None or (
            head.link == "to" and not has_it and (is_on_foot or talk.topic not in talk.new)
        ):
            return self._goes and bool(head.link) and self._order("go")
        if not head.link:
            places = meaning.relinked(said, "from" if self._goes else "to")
            return self._order("carry", it, *map(noun, places))
        lies_there = not talk.hand and talk.overlap(moved, (Phrase(), *said))
        is_goal = head.link != "from" and not lies_there and (talk.hand or moved.is_located)
        is_setting = (self._after.joint, self._after.mood) == (",", "order")
        return bool(self._goes or (is_goal and not is_setting)) and self._order(
            "put", it, *self._tokens
        )

    def _continues(self) -> bool:
        """Whether a thing by itself corrects the last step, or borrows its verb and its place."""
        agenda, talk, clause, after = self._agenda, self._talk, self._clause, self._after
        said, kind = self._said, talk.namer.noun(self._said[0])
        corrects = agenda.cues & {"sorry", "no"} and "next" not in agenda.cues and not self._goes
        if corrects and amend(agenda.steps, said, talk):
            return True
        last = agenda.pattern or (agenda.steps[-1] if agenda.steps else self._earlier_step())
        if last is None:
            return self._is_where_the_topic_goes()
        is_next = clause.joint in ("and", "then") or bool(agenda.cues & {"next", "too", "now"})
        is_next |= "item" in clause.cues & agenda.last_cues
        is_listed = clause.joint == "," and after.joint in (",", "and") and after.mood == "fragment"
        is_listed |= clause.joint == "," and bool(said[0].rank or said[0].printed)
        is_heading = (after.mood == "order" or after.joint == ":") and after.joint != "then"
        is_heading &= clause.joint != "and" and not self._goes
        is_chatty = any(it.tag == "word" and it.word != "for" for it in clause.rest)
        links = {"look": ("at", "on", "in", "of"), "search": ("in",), "go": ("to",)}.get(
            last.act, ()
        )
        is_aside = said[0].link not in ("", *links) and not said[0].rank
        if not (is_next or is_listed or agenda.pattern) or is_heading or is_chatty or is_aside:
            return False
        is_elsewhere = talk.things(said[:1], MOVABLE) and not talk.things(talk.bound(said))
        if is_elsewhere and last.act != "put" and said[0].determiner == "that":
            return False
        self._goes &= last.act != "go"
        role, is_put = THINGS.get(last.act, ANY), last.act == "put"
        is_put |= self._goes and last.is_open_ended and clause.joint in (",", "and")
        if not talk.things(talk.with_noun(said[:1], role), role) or (self._goes and not is_put):
            return False
        carrying = replace(clause, verb=Token("move", "verb", "carry"), mood="order")
        own = Order(carrying, talk).step() if is_put else None
        thing = own.thing if own else talk.refer(said, role)
        is_listed = clause.joint in (",", "and") and "next" not in agenda.cues
        if own and own.target:
            agenda.share(own, is_listed)
        if last.thing and talk.namer.is_blank(last.thing.head) and kind:
            # "The left and middle jars" are both jars.
            last.thing.descriptions.append((Phrase(words=(kind,)),))
        if thing is not last.thing:
            step = own if own and own.target else last
            step = replace(step, thing=thing, follows=True, implied=last.implied)
            agenda.add(replace(step, is_listed=is_listed))
        return True

    def _earlier_step(self) -> Step | None:
        """ "Same for the blue one" repeats the last move, and "now the fourth" the last look."""
        memory, cues = self._talk.scene.memory, self._agenda.cues
        is_same = self._clause.words & {"same", "likewise", "ditto"} and "too" in cues
        if is_same and memory.last_destination:
            return Step("put", None, self._talk.known(memory.last_destination), "to")
        is_next = memory.just_looked_at and cues & {"now", "next"} and self._after.mood != "order"
        return Step("look", implied=True) if is_next else None

    def _is_where_the_topic_goes(self) -> bool:
        """As in "Newspaper off the counter. Purple bin."."""
        talk, said, topic = self._talk, self._said, self._talk.topic
        if (
            self._after.joint == "so"
            or self._clause.has("particle", "open", "closed")
            or topic is None
            or said[0].link
            or self._goes
            or not talk.namer.is_furniture(said[0])
        ):
            return False
        first, *others = talk.things(topic)
        is_plain = not (topic.is_located or others) and talk.scene.sees(first)
        is_plain |= self._clause.joint == "," and topic.head.is_placed and not first.hidden
        is_leaving = is_plain or any(it.link == "from" for it in topic.phrases)
        if not is_leaving or talk.overlap(topic, (Phrase(), *meaning.relinked(said, "at"))):
            return False
        target = talk.refer(said, PLACE)
        self._agenda.add(Step("put", topic, target, "to", verb="locate", implied=True))
        return True
