"""The steps of one reply, as later words add to them, correct them and take them back."""

from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.meaning import Description, Phrase, Referent, Step
from egobench.assistant.humans.literal.moods import Clause
from egobench.assistant.humans.literal.orders import Order
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, PLACE, THINGS, TOOLS

_HINTED = ("look", "search", "gesture", "go", "take", "open", "close", "on", "off")
_MOVING, _ON = ("take", "put"), ("on", "in")


class Agenda:
    def __init__(self, talk: Discourse, offers: dict[Referent, int]) -> None:
        self.talk, self._offers = talk, offers
        self.steps: list[Step] = []
        self.cues: set[str] = set()
        """Those met since the last step."""
        self.last_cues: set[str] = set()
        self.pattern: Step | None = None
        """What is to be done with "the following"."""
        self.listed: list[Referent] = []
        """Things joined by "and" to a verb that is yet to come."""
        self.series: list[Referent] = []
        """The things that were last named one after another, for a "show me those"."""
        self.is_undecided = False

    def order(self, clause: Clause, verb: str = "") -> bool:
        """Add the step that a clause asks for. False if it names nothing that can be done."""
        is_warning = self.talk.scene.persona.self_directed and clause.has("subject", "you")
        is_for_later = clause.has("modal", "will") and not all(it.implied for it in self.steps)
        if "plan" in clause.cues and (is_warning or is_for_later):
            return False
        steps, step = self.steps, Order(clause, self.talk, verb).step()
        if step is None or (clause.mood == "hint" and step.act not in _HINTED):
            return False
        is_status = not (clause.has("noun") or clause.cues) and clause.verb.word in lexicon.STATES
        step.implied |= clause.mood != "order" or (is_status and clause.joint in (":", ","))
        step.implied |= "plan" in clause.cues
        if is_status and clause.joint == "and" and not (steps and not steps[-1].implied):
            return False
        step.follows = "next" in self.cues or (clause.joint == "and" and bool(steps))
        if step.implied and not self._is_definite(step, clause):
            return False
        is_these = any(it.phrase == Phrase(pronoun="them") for it in clause.tokens)
        is_these |= step.act == "look" and not clause.has("noun")
        head = step.thing.head if step.thing else Phrase()
        opens_a_list = is_these and "list" in self.cues and not (self._offers or self.talk.hand)
        if head.words == ("following",) or opens_a_list:
            self.pattern = replace(step, implied=False)
            return True
        if steps and steps[-1].act in TOOLS and step.act == "choose" and not steps[-1].target:
            step = replace(steps.pop(), target=step.thing, implied=False)
        elif steps and steps[-1].act == "choose" and step.act in TOOLS and not step.target:
            step.target = steps.pop().thing
        elif "start" in self.cues and not step.implied and clause.joint != "then":
            # What comes before "but first" or "start by" was only the plan.
            steps.clear()
        elif steps and "sorry" in self.cues and steps[-1].act == step.act and not step.follows:
            is_redone = steps[-1].thing is step.thing or "instead" in clause.cues
            del steps[len(steps) - (is_redone or step.act == "take") :]
        others = self._others(step, is_these) if step.act == "put" else []
        if step.act == "look" and is_these and self.series[1:]:
            *others, step.thing = self.series
            steps[:] = [it for it in steps if not (it.implied and it.thing in self.series)]
        steps += [replace(step, thing=it) for it in others]
        self.add(step)
        return True

    def _is_definite(self, step: Step, clause: Clause) -> bool:
        """What nobody ordered must name a move in these rooms, as "we take it slowly" does not."""
        namer, phrases = self.talk.namer, [it.phrase for it in clause.said if it.phrase]
        if step.act == "go" and step.thing and not namer.rooms(step.thing.head):
            is_named = step.thing in (*self.talk.new, *self.talk.fresh) and step.thing.head.words
            return bool(is_named) and any(
                it.kind != "object" for it in self.talk.things(step.thing)
            )
        if step.act == "take" and not any(
            namer.noun(it) or it.printed or it.rank for it in phrases
        ):
            is_plain = clause.has("particle") or step.how == "hold" or "plan" not in clause.cues
            return is_plain and all(namer.is_thing((it,)) or it.last == "one" for it in phrases)
        return step.act != "put" or self._applies(step)

    def add(self, step: Step) -> None:
        talk, thing = self.talk, step.thing
        self.steps.append(step)
        self.last_cues, self.cues, self.listed = self.cues, set(), []
        for referent in filter(None, (step.target, thing)):
            talk.bring_up(referent)
            talk.acted.add(referent)
            talk.settings.discard(referent)
        for said in thing.descriptions[:1] if thing else ():
            if (at := meaning.first_link(said, meaning.PLACE_LINKS)) and step.act in _MOVING:
                talk.note(said[at:])
            is_counted = said[0].is_placed and not talk.namer.is_furniture(said[0])
            talk.hints += [said] * (step.act in ("go", "open", "search", "look") and not is_counted)
        talk.moved |= {thing} if thing and step.act == "put" else set()
        if step.act == "take" or (step.act in TOOLS and step.target):
            talk.hand = thing if step.act == "take" else step.target
        elif step.act == "put" and not step.implied:
            talk.hand = None

    def share(self, last: Step, is_listed: bool) -> None:
        """In "put the jar on the desk and the can on the rack in the bin", both go in the bin."""
        talk, steps = self.talk, self.steps
        start = max((n for n, it in enumerate(steps) if not it.is_listed), default=0)
        has_source = is_listed and last.thing and meaning.first_link(last.thing.phrases, _ON)
        source = None
        for step in steps[start:]:
            said = step.thing.descriptions if step.thing and not step.thing.key else []
            place = step.target.descriptions if step.target and step.how in _ON else []
            whole = said[0] + meaning.relinked(place[0], step.how) if said and place else ()
            lies = has_source and whole and not meaning.first_link(said[0], meaning.PLACE_LINKS)
            if lies := lies and talk.is_true(whole):
                said[0] = whole
            if lies or step.is_open_ended or (step.is_listed and step.target is source):
                source = step.target
                step.send(last.target, last.how)

    def _applies(self, step: Step) -> bool:
        """A rule, such as "glass goes in the green bin", is about what is held or was named."""
        talk, rule = self.talk, step.thing
        places = talk.things(step.target) if step.target and step.how in ("to", *_ON) else []
        if places and not any(it.kind != "object" or PLACE.suits(it) for it in places):
            return False
        if not (rule and rule.head.words) or rule.key or rule.head.determiner or rule.is_located:
            return True
        named, said = talk.things(rule), {*map(lexicon.stem, rule.head.words)}
        for referent in filter(None, (talk.hand, *talk.fresh[::-1])):
            meant = talk.things(referent, MOVABLE) if referent is not rule else []
            is_made_of = any(said <= talk.namer.terms[it.key].kind for it in meant)
            if len(meant) == 1 and (is_made_of or not named or meant[0] in named):
                step.thing = referent
                return True
        return len(named) == 1 or not talk.namer.is_plural(rule.head)

    def _others(self, step: Step, is_these: bool) -> list[Referent]:
        """What was listed before a verb, or named before a "them", goes the same way."""
        talk, thing, things = self.talk, step.thing, list(self.listed)
        if not (thing and is_these):
            return things
        while self.steps and self.steps[-1].act == "take" and (taken := self.steps.pop().thing):
            things = [taken, *things] if taken is not thing else things
        is_a_pair = any(it.name[-1] == "s" for it in talk.things(thing))
        if not (things or is_a_pair or talk.namer.is_plural(thing.head)) and thing in self._offers:
            named = (it for it, warmth in self._offers.items() if warmth >= 0 and it is not thing)
            things = [it for it in named if len(talk.things(it, MOVABLE)) == 1]
            self.is_undecided |= not things
        return things

    def _is_figurative(self, step: Step) -> bool:
        talk, named = self.talk, (it for it in (step.thing, step.target) if it and not it.key)
        is_real = (talk.things((it.head,)) or talk.namer.rooms(it.head) for it in named)
        said = step.thing.descriptions if step.thing and not step.thing.key else []
        return not all(is_real) or (bool(said) and not any(map(talk.namer.is_thing, said)))

    def _is_same(self, one: Step, other: Step) -> bool:
        meant = [self.talk.things(it.thing) if it.thing else [] for it in (one, other)]
        return one.thing is other.thing or (
            len(meant[0]) == 1 and meant[0] == meant[1] and not (one.thing and one.thing.head.rank)
        )

    def settle(self, *, only_holds: bool) -> None:
        """What is only stated gives way to what is ordered, and lends it a destination."""
        steps, orders = self.steps, [it for it in self.steps if not it.implied]
        if any(it.thing and self.talk.things(it.thing) for it in steps):
            steps[:] = [it for it in steps if not (it.implied and self._is_figurative(it))]
        for step in [it for it in steps if it.implied and orders][::-1]:
            at, thing = steps.index(step), step.thing
            is_rule = thing and not (thing.head.determiner or step.follows or thing.is_located)
            ruled = [it for it in orders if is_rule and it.is_open_ended and not it.follows]
            own = [it for it in orders if any(self._is_same(it, one) for one in (step, *ruled))]
            after = next(iter(steps[at + 1 :]), Step("unable"))
            leads_on = after.follows or (step.act, after.act) == ("put", "close")
            leads_on |= after.implied and step.act == after.act and not is_rule
            is_said_again = any(it.act == step.act for it in own) and not step.follows
            is_in_turn = leads_on or (step.follows and any(it in orders for it in steps[:at]))
            is_its_own = step.act == "put" and step.target and not (own or is_rule)
            is_named = step.verb or thing in self.talk.new
            is_in_turn |= bool(is_its_own and is_named and thing and thing.is_located)
            is_in_turn &= step.verb != "locate" or step.follows
            is_in_turn &= not (own and only_holds and step.act == "put")
            if step.act == "put" and own and own[-1].is_open_ended and not only_holds:
                own[-1].act, own[-1].target, own[-1].how = "put", step.target, step.how
            elif step.act == "search" and own and own[0].act == "look":
                own[0].act = "search"
            elif is_in_turn and not is_said_again and step.act != "unable":
                continue
            steps.remove(step)
        for step in steps[:]:
            later = steps[steps.index(step) + 1 :]
            again = (it.target for it in later if (it.act, it.thing) == (step.act, step.thing))
            is_set = step.how == "down" or (step.how == "back" and step.verb != "bring")
            is_vague = step.act == "put" and not (step.target or is_set)
            if (is_vague or step.act in TOOLS) and any(step.target in (None, it) for it in again):
                steps.remove(step)
        for step, after in list(pairwise(steps)):
            if step.act == after.act in ("take", "look") and step.thing is after.thing:
                after.verb = step.verb if after.how == "hold" else after.verb
                steps.remove(step)
            elif step.act == after.act == "put" and step.thing is after.thing and after.implied:
                # One thing is sent to two places, so some of the words were about another.
                self.is_undecided |= after.how in ("to", *_ON) and not self._is_same_place(
                    step, after
                )

    def _is_same_place(self, one: Step, other: Step) -> bool:
        return not (one.target and other.target) or self.talk.overlap(one.target, other.target)


def amend(steps: list[Step], said: Description, talk: Discourse) -> bool:
    """Put a thing in the stead of the last one of its sort, as after "sorry, I mean…"."""
    link, said = said[0].link, talk.bound(meaning.relinked(said))
    is_loose = link in ("", "is") and talk.things(talk.with_noun(said, MOVABLE), MOVABLE)
    for step in reversed(steps):
        is_place = bool(step.target and step.act == "put" and not is_loose)
        role, old = (PLACE, step.target) if is_place else (THINGS.get(step.act, ANY), step.thing)
        if old and talk.things(named := talk.with_noun(said, role), role):
            new = Referent([named], hints=old.hints, excluded=((Phrase(keys=(old.key or "",)),),))
            for each in steps:
                each.thing = new if each.thing is old else each.thing
                each.swaps |= not is_place
            if is_place:
                step.send(new, link)
            talk.hand = new if talk.hand is old else talk.hand
            talk.fresh = [new if it is old else it for it in talk.fresh]
            return True
    return False
