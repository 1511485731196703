"""A verb and what goes with it. The scene decides wherever the words allow several readings."""

from dataclasses import replace
from itertools import takewhile

from egobench.assistant.humans.literal import lexicon, meaning
from egobench.assistant.humans.literal.descriptions import describe, particles_of
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.grounding import fit
from egobench.assistant.humans.literal.meaning import (
    GOAL_LINKS,
    THERE,
    Act,
    Description,
    Phrase,
    Referent,
    Step,
)
from egobench.assistant.humans.literal.memory import parent
from egobench.assistant.humans.literal.moods import NO_ACTS, Clause
from egobench.assistant.humans.literal.naming import FLAW
from egobench.assistant.humans.literal.positions import AMISS
from egobench.assistant.humans.literal.roles import ANY, THINGS, Role, destination
from egobench.assistant.humans.literal.tokens import END


def _is_a_rank(head: Phrase) -> bool:
    return head.link == "is" and bool(head.rank or "middle" in head.marks)


class Arguments:
    def __init__(self, clause: Clause, talk: Discourse, verb: str = "") -> None:
        self.clause, self.talk, self.namer = clause, talk, talk.namer
        self.verb, self.word = verb or clause.verb.value, clause.verb.word
        gives = self.verb == "give"
        for at, deed in enumerate(clause.rest if gives else clause.rest[:3]):
            # In "give it a wipe" and "turn your eyes to it", a noun says what to do.
            is_object = deed.value == "look" or all(it.tag != "link" for it in clause.rest[:at])
            is_apt = deed.value not in ("go", "take") or self.verb == "take"
            if deed.form == "noun" and (gives or (is_object and is_apt)) and self.verb != "keep":
                self.verb = deed.value.replace("gaze", "look")
        done = (it for it in clause.rest[1:] if it.form == "ed" and it.value not in NO_ACTS)
        if self.word in ("get", "have") and (deed := next(done, END)).tag == "verb":
            # "Get the lamp switched on".
            self.verb, self.word = deed.value, deed.word
        if self.verb == "guess" and clause.has("subject", "me"):
            self.verb = "look"
        self.particles = particles_of(clause.rest if clause.mood == "order" else clause.tokens)
        self.subject_length = 0
        self.besides: Referent | None = None
        rest = takewhile(lambda it: clause.mood != "hint" or it.tag != "modal", clause.rest)
        said = self._said(describe(clause.lead, self.namer), describe([*rest], self.namer))
        self.said = meaning.relinked(said) if said and said[0].link == "of" else said
        head = self.said[0] if said else Phrase()
        is_direction = replace(head, link="", rank=0, marks=()) == Phrase() and head.is_placed
        is_direction &= not self.subject_length and abs(head.rank) < 2
        self.is_thing = bool(said) and self.namer.is_thing(said) and not is_direction
        self.marks = self.particles | {head.link}
        self.marks |= {"off" for it in clause.rest[:1] if it.word.startswith("off")}

    def _said(self, before: list[Description], after: list[Description]) -> Description:
        """The thing, wherever in the clause it stands, and then the places."""
        is_order, namer = self.clause.mood == "order", self.namer
        objects = [it for it in after if not it[0].link]
        things = [it for it in objects if namer.is_thing(it)]
        before = [meaning.relinked(it) if _is_a_rank(it[0]) else it for it in before]
        if "destined" in self.clause.cues and before and not before[0][0].link:
            # "The sink is where it goes".
            place = THERE if before[0][0].is_pronoun else before[0]
            before[0] = meaning.relinked(place, "to")
        places = tuple(phrase for it in (*after, *before) if it[0].link for phrase in it)
        subjects = [it for it in before if not it[0].link and namer.is_thing(it)]
        subjects = [it for it in subjects if not (is_order and (things or it[0].pronoun == "it"))]
        if subjects:
            self.subject_length = len(subjects[-1])
            return subjects[-1] + places + sum((it[1:] for it in objects if it not in things), ())
        if things and (not after[0][0].link or namer.noun(things[0][0]) or things[0][0].is_pronoun):
            return things[0] + places
        head, *more = objects[0] if objects else (Phrase(),)
        is_name = head.determiner == "the" and self.verb in ("take", "carry", "put", "add")
        is_name &= lexicon.stem(head.last) not in (*lexicon.ABSTRACT, *lexicon.SPOTS)
        return (*[head] * is_name, *more, *places)

    def link_at(self, *links: str) -> int:
        """Where the first modifier with one of these links stands, or else 0."""
        return meaning.first_link(self.said, links, 1)

    def from_the_thing(self) -> Description:
        tails = (self.said[at:] for at in range(len(self.said)))
        return next(filter(self.namer.is_thing, tails), ())

    def names(self, role: Role) -> bool:
        """Whether the verb's object could be of this sort."""
        head = self.said[:1]
        is_open = not head or head[0].is_pronoun or head[0].link or not self.talk.things(head)
        return bool(is_open or self.talk.things(head, role))

    def on(self, act: Act, thing: Description, how: str = "", role: Role | None = None) -> Step:
        again = "again" in self.clause.cues or "back" in self.particles
        referent = self.talk.refer(thing, role or THINGS.get(act, ANY), self.besides, again)
        word = self.word + " up" * ("up" in self.particles)
        is_doubtful = act == "unable" or not self.namer.is_thing(thing)
        return Step(act, referent, how=how, verb=word, implied=is_doubtful)

    def find(self) -> Step | None:
        """ "Find the mug" and "feel along the shelf" only say what the next words are about."""
        said, talk, last = self.said, self.talk, self.link_at("to")
        if said and said[0].link == "into" and talk.things(said, THINGS["open"]):
            return self.on("open", said)
        if said and self.namer.is_thing(said[last:]):
            talk.note(said[:last])
            thing = tuple(replace(it, link="in") if it.link == "into" else it for it in said[last:])
            talk.bring_up(referent := talk.refer(thing, ANY))
            talk.hints += referent.descriptions[:1]
        return None

    def split(
        self, links: tuple[str, ...], first: Role, second: Role | None, *, optional: bool = False
    ) -> tuple[Description, Description]:
        """Where the thing's description ends and the other's begins, by which reading fits best."""
        said = self.said
        unsplit = -1 if self.verb in ("guess", "carry") and not self.subject_length else AMISS / 2
        options = [(self._cost(said, first) + unsplit, len(said), said, said[:0])] * optional
        for at in range(max(self.subject_length, 0 if second else 1), len(said)):
            if (link := said[at].link) in links:
                # "From" tells of the thing, wherever it stands.
                source = meaning.first_link(said, ["from"], at + 1) or len(said)
                thing, goal = said[:at] + said[source:], said[at:source]
                cost = self._cost(thing, first) + self._cost(goal, second or destination(link))
                cost -= 2 * FLAW * (link in GOAL_LINKS and self.namer.is_thing(goal))
                cost += AMISS / 2 * (goal[0].is_pronoun or link in ("at", *meaning.BESIDE_LINKS))
                cost += AMISS * (not second and self._is_there_already(thing, goal))
                options.append((cost, at, thing, goal))
        return min(options, key=lambda it: (round(it[0]), it[1]))[2:] if options else (said, ())

    def _cost(self, said: Description, role: Role) -> float:
        talk, things = self.talk, self.talk.scene.observation.things
        if not said or (said[0].is_pronoun and not said[1:]):
            return 0.0
        if said[0].is_pronoun and role.in_hand and (talk.hand or said[1].link in ("on", "in")):
            return 2 * AMISS
        if self.namer.rooms(said[0]) or not self.namer.is_thing(said):
            return AMISS if self.namer.rooms(said[0]) else FLAW
        costs = fit(talk.scene, talk.bound(said))
        suited = (costs[key] for key in costs if key in things and role.suits(things[key]))
        return min((FLAW, *suited)) + AMISS * sum(it.link in GOAL_LINKS for it in said[1:])

    def _is_there_already(self, thing: Description, goal: Description) -> bool:
        if not thing or thing[0].is_pronoun or goal[0].is_pronoun or self.talk.hand:
            return False
        supports, places = {parent(it) for it in self.talk.things(thing)}, self.talk.things(goal)
        if goal[0].link in meaning.BESIDE_LINKS:
            return any(parent(it) in supports for it in places)
        return bool(supports) and supports <= {it.key for it in places}
