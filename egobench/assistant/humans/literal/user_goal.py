"""The wearer's own errand: what they asked for in the opening, and would do with the answer."""

from dataclasses import dataclass, field, replace

from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.lexicon import NEAR_NOUNS, stem
from egobench.assistant.humans.literal.listening import MOST_TOKENS
from egobench.assistant.humans.literal.meaning import Description, Referent, Step
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.parsing import parser_of
from egobench.assistant.humans.literal.reading import Reading
from egobench.assistant.humans.literal.roles import MOVABLE, PLACE
from egobench.assistant.humans.literal.tokens import Speech, tokenize

_BEFORE_A_PLACE = {"on", "in", "into", "onto", "to", "that", "this"}
_SETTLING = {"take", "get", "grab", "fetch", "retrieve", "collect"}
"""To "pick up" may be only to read the label."""


@dataclass
class UserGoal:
    awaits_answer: bool = False
    """Whether naming a thing is enough for the wearer to go and get it."""
    has_asked: bool = False
    """Whether "take that one" answers a question of theirs."""
    is_a_search: bool = False
    sought: list[str] = field(default_factory=list)
    """The kinds of thing that they spoke of."""
    destination: Description | None = None
    """Where they said that they would put the answer."""
    how: str = "to"
    wants_several: bool = False
    places: set[str] = field(default_factory=set)
    """The baskets and trays that they named themselves, and so know of."""

    def answers(self, reading: Reading, scene: Scene, is_settled: bool) -> list[Referent]:
        """The different things that a reply with no order puts forward.

        Once the Assistant has given orders, to name a thing is not yet to choose it.
        """
        namer, found = scene.namer, list[Referent]()
        used = () if reading.objects else (*scene.memory.placed, scene.observation.held)
        for offer in (self._as_answer(it, reading.worded[it], scene) for it in reading.offers):
            said, named = offer.description, likeliest(scene, offer, MOVABLE)
            is_sought = namer.noun(said) in self.sought or namer.is_blank(said)
            is_sought |= any(namer.terms[it.key].main in self.sought for it in named)
            is_found = self.is_a_search and said.places and (is_sought or not self.sought)
            is_chosen = reading.best or is_found or not is_settled
            is_wanted = (is_sought and self.sought) or (reading.best and not is_settled)
            is_new = any(it.key not in (*self.places, *used) for it in named)
            is_open = is_new if named else said.places and is_sought
            is_again = not named[1:] and named in (likeliest(scene, it, MOVABLE) for it in found)
            if (
                is_chosen
                and (is_wanted or self.destination)
                and is_open
                and not (named and is_again)
            ):
                found.append(offer)
        sought = [it for it in found if namer.noun(it.description) in self.sought]
        return found if self.wants_several else sought or found

    def _as_answer(self, referent: Referent, said: Description, scene: Scene) -> Referent:
        """To "where are my keys?", both "in the drawer" and "the drawer" speak of the keys."""
        if len(self.sought) != 1:
            return referent
        nouns = [scene.namer.noun(it) for it in (said, *said.places[:1])]
        if self.is_a_search and nouns[1:] == self.sought != nouns[:1]:
            # Asked which box, "the torch is in the left box" speaks of the box.
            return Referent(said.places[0])
        is_pointed_out = said.is_located or (self.is_a_search and not said.pronoun)
        if scene.namer.is_blank(said) and is_pointed_out:
            return Referent(replace(said, pronoun="", words=(*said.words, *self.sought)))
        named = likeliest(scene, referent)
        if self.is_a_search and named and all(it.kind != "object" for it in named):
            return Referent(Description(tuple(self.sought)).at(referent.description))
        return referent

    def completed(self, reading: Reading, scene: Scene) -> list[Step]:
        """The reply's steps, where a closing "choose" or "take" is the answer that was awaited."""
        steps, chosen, words = list(reading.steps), list[Referent](), reading.words
        settles = self.has_asked and self.destination and not reading.wants_a_look
        settles = settles and (words & _SETTLING or "pick" in words) and "up" not in words
        papers = NEAR_NOUNS["paper"]
        kinds = (Description((it,)) for it in self.sought if it not in papers)
        there = {it.key for it in likeliest(scene, self.destination)} if self.destination else ()
        wanted = {key for it in kinds for key in scene.namer.costs(it)}
        while self.awaits_answer and steps and (thing := (last := steps[-1]).thing):
            is_paper = scene.namer.noun(thing.description) in papers - {*self.sought}
            named = {it.key for it in likeliest(scene, thing)}
            is_unasked = is_paper or (wanted and named and wanted.isdisjoint(named))
            is_unasked = is_unasked or any(parent(scene.things[key]) in there for key in named)
            is_taken = settles and last.act == "take" and last.how != "hold" and not is_unasked
            if not (last.act == "use" or is_taken) or (chosen and not self.wants_several):
                break
            is_used = steps.pop().act == "use"
            chosen.insert(0, self._as_answer(thing, thing.description, scene) if is_used else thing)
        return [*steps, *self.fetching(chosen, scene)]

    def is_exceeded(self, steps: list[Step], scene: Scene) -> bool:
        """Whether several things are sent to where the wearer wanted just the one."""
        if self.wants_several or not self.destination or scene.memory.placed:
            return False
        wanted = {*likeliest(scene, self.destination)}
        sent = {it.thing for it in steps if it.target and wanted & {*likeliest(scene, it.target)}}
        sent |= {it.thing for it in steps if it.act == "use"}
        sent = {it for it in sent if not (it and it.key)}
        return len(sent) > 1 or any(it and it.description.determiner == "all" for it in sent)

    def fetching(self, things: list[Referent], scene: Scene) -> list[Step]:
        """Get the answer and, if the wearer said so, take it where it was to go."""
        steps = [Step("use", thing, swaps=True) for thing in things]
        if not (self.destination and steps):
            return steps
        target = Referent(self.destination)
        for step in steps:
            step.send(target, self.how)
        # On an errand of their own, people leave a door as they found it.
        is_shut = any(it.is_open is False for it in likeliest(scene, target))
        return steps + [Step("close", target)] * (is_shut and self.how == "in")


def read_errand(scene: Scene) -> UserGoal:
    lines = dict.fromkeys(scene.persona.opening_words)
    if not (said := tuple(tokenize(" ".join(lines))[-MOST_TOKENS:])):
        return UserGoal()
    (parse, _), speech = next(parser_of(said, "opening", "").parses()), Speech(said)
    talk, goal = Discourse(scene, speech), UserGoal(places=_places_named(speech, scene))
    asked = {thing: act for act, thing, _ in parse.steps if thing and act in ("find", "choose")}
    nouns = (scene.namer.noun(talk.description(it)) for it in asked)
    goal.sought = [it for it in dict.fromkeys(nouns) if it]
    goal.awaits_answer, goal.is_a_search = bool(asked), "find" in asked.values()
    goal.has_asked = "?" in speech.words or goal.is_a_search
    goal.wants_several = len(asked) > 1 or any("all" in it.traits for it in asked)
    puts = ((act, to) for act, _, to in parse.steps if to and act.startswith("put "))
    sent = {talk.description(to): act for act, to in puts}
    for place, act in sent.items() if asked and len(sent) == 1 else ():
        goal.destination, goal.how = place if likeliest(scene, place) else None, act[4:]
    return goal


def _places_named(speech: Speech, scene: Scene) -> set[str]:
    """Each container that the opening speaks of as a place, and that has no look-alike."""
    keys = set[str]()
    for at in range(len(speech)):
        is_noun = stem(speech[at]) in scene.namer.vocabulary.heads
        if is_noun and _BEFORE_A_PLACE.intersection(speech.before(at)[:3]):
            pairs = (Description(words) for words in ((speech[at - 1], speech[at]), (speech[at],)))
            named = next((it for said in pairs if (it := likeliest(scene, said))), [])
            keys |= {it.key for it in named if not named[1:] and PLACE.suits(it)}
    return keys
