"""The wearer's own errand: what they asked for in the opening, and would do with the answer."""

import re
from dataclasses import dataclass, field, replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.descriptions import describe
from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.lexicon import ENQUIRIES, NEAR_NOUNS
from egobench.assistant.humans.literal.meaning import Description, Phrase, Referent, Step, relinked
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.reading import Reading, clauses_of
from egobench.assistant.humans.literal.roles import MOVABLE, PLACE
from egobench.assistant.humans.literal.tokens import words_of

_SEARCHES = {"where", "find", "lost", "misplaced", "looking"}
_ASKS = {"which", "what", "choose", *_SEARCHES}
_CRITERIA = {"best", "cheapest", "least", "less", "fewer"}
_WISHES = {"want", "need", "like"}
_INTENDS = {"help", "will", "can", "could", "going", "please", "must", "should", *_WISHES}
_SEVERAL = {"two", "three", "four", "both", "all", "those", "them", "every", "each", "they"}
_SENDS = ("put", "carry", "take", "leave", "add", "return")
_SETTLING = ("pick", "take", "get", "grab", "fetch", "retrieve", "collect")
"""To "pick up" may be only to read the label."""
OFFERED, INSISTED = 2, 4
"""How strongly a thing must be put forward: at first, and once the Assistant has given orders."""


@dataclass
class UserGoal:
    awaits_answer: bool = False
    """Whether naming a thing is enough for the wearer to go and get it."""
    has_asked: bool = False
    """Whether "take that one" answers a question of theirs."""
    is_a_search: bool = False
    sought: list[str] = field(default_factory=list)
    """The kinds of thing that they spoke of."""
    destination: Description = ()
    """Where they said that they would put the answer."""
    wants_several: bool = False
    places: set[str] = field(default_factory=set)
    """The baskets and trays that they named themselves, and so know of."""

    def answers(self, reading: Reading, scene: Scene, least: int) -> list[Referent]:
        """The different things that a reply with no order puts forward."""
        offered, namer = dict(reading.offers), scene.namer
        for step in reading.steps:
            if step.thing and step.target and step.target.descriptions:
                # "It should be in the drawer" says where to look.
                place = relinked(step.target.descriptions[0], step.how)
                offered[Referent([(step.thing.head, *place)])] = OFFERED
        offers: dict[Referent, int] = {}
        for referent, strength in offered.items():
            whole = self._as_answer(referent, scene)
            named = likeliest(scene, whole, MOVABLE)
            is_placed = any(it.link in meaning.PLACE_LINKS for it in whole.phrases)
            is_sought = namer.noun(whole.head) in self.sought or namer.is_blank(whole.head)
            is_sought |= any(namer.terms[it.key].main in self.sought for it in named)
            is_lost = self.is_a_search or not any(map(scene.sees, named))
            strength += is_lost and is_placed and (is_sought or not self.sought)
            strength -= ("later" in reading.cues) + 2 * ({"so", "far"} <= reading.words)
            strength -= 2 * (not self.destination and not (is_sought and self.sought))
            used = () if reading.objects else (*scene.memory.placed, scene.observation.held)
            spent = {*self.places, *used}
            is_open = any(it.key not in spent for it in named) if named else is_placed and is_sought
            earlier = (likeliest(scene, it, MOVABLE) for it in offers)
            if strength >= least and is_open and not (len(named) == 1 and named in earlier):
                offers[whole] = strength
        best = [it for it in offers if not likeliest(scene, it)[1:]] or list(offers)
        if not self.wants_several:
            best = [it for it in best if namer.noun(it.head) in self.sought] or best
        return [it for it in best if offers[it] >= max(map(offers.__getitem__, best)) - 1]

    def _as_answer(self, referent: Referent, scene: Scene) -> Referent:
        """To "where are my keys?", both "in the drawer" and "the drawer" speak of the keys."""
        if len(self.sought) != 1 or referent.key or not self.is_a_search:
            return referent
        named, head = likeliest(scene, referent), Phrase(words=tuple(self.sought))
        if scene.namer.is_blank(referent.head):
            return replace(referent, descriptions=[(head,), *referent.descriptions])
        if named and all(it.kind != "object" for it in named):
            return Referent([(head, *relinked(referent.descriptions[0], "at"))])
        return referent

    def completed(self, reading: Reading, scene: Scene) -> list[Step]:
        """The reply's steps, where a closing "choose" or "take" is the answer that was awaited."""
        steps, chosen = list(reading.steps), list[Referent]()
        only_shows = "hold" in reading.cues or reading.wants_a_look
        settling = _SETTLING if self.has_asked and self.destination and not only_shows else ()
        while self.awaits_answer and steps and (thing := (last := steps[-1]).thing):
            settles = last.act == "take" and last.verb in settling and last.how != "hold"
            is_paper = scene.namer.noun(thing.head) in {*NEAR_NOUNS["paper"]} - {*self.sought}
            kinds = [it for it in self.sought if it not in NEAR_NOUNS["paper"]]
            wanted = {key for it in kinds for key in scene.namer.costs(Phrase(words=(it,)))}
            named = {it.key for it in likeliest(scene, thing)}
            is_unasked = is_paper or (wanted and named and wanted.isdisjoint(named))
            is_answer = last.act == "choose" or (settles and not is_unasked)
            if not is_answer or (chosen and not self.wants_several):
                break
            chosen.insert(0, thing if steps.pop().act == "take" else self._as_answer(thing, scene))
        return [*steps, *self.fetching(chosen, scene)]

    def is_exceeded(self, steps: list[Step], scene: Scene) -> bool:
        """Whether several things are sent to where the wearer wanted just the one."""
        if self.wants_several or not self.destination or scene.memory.placed:
            return False
        wanted = {*likeliest(scene, self.destination)}
        sent = {it.thing for it in steps if it.target and wanted & {*likeliest(scene, it.target)}}
        sent |= {it.thing for it in steps if it.act == "choose"}
        sent = {it for it in sent if not (it and it.key)}
        return len(sent) > 1 or any(it and it.head.determiner == "all" for it in sent)

    def fetching(self, things: list[Referent], scene: Scene) -> list[Step]:
        """Get the answer and, if the wearer said so, take it where it was to go."""
        steps = [Step("choose", thing, swaps=True) for thing in things]
        if not (self.destination and steps):
            return steps
        target = Referent([relinked(self.destination)])
        for step in steps:
            step.send(target, self.destination[0].link)
        # On an errand of their own, people leave a door as they found it.
        is_shut = any(it.is_open is False for it in likeliest(scene, target))
        return steps + [Step("close", target)] * (is_shut and steps[0].how == "in")


def read_errand(scene: Scene) -> UserGoal:
    lines = scene.persona.opening_words
    sentences = [it for line in lines for it in re.findall(r"[^.?!]+\??", line)]
    words = set[str]()
    for said, text in ((set(words_of(it)), it) for it in sentences):
        # In "they stay where they are", nothing is asked.
        words |= said if "?" in text or said & ENQUIRIES else said - {"which", "what", "where"}
    asks, searches = bool(words & _ASKS), bool(words & _SEARCHES)
    goal = UserGoal(asks or bool(words & _CRITERIA), asks, searches)
    sentence, sends = set[str](), False
    for clause in (it for line in lines for it in clauses_of(line, scene) or ()):
        if clause.joint == ".":
            sentence, sends = set(), False
        phrases = [it.phrase for it in clause.tokens if it.phrase]
        sentence |= clause.words | {it.pronoun or it.determiner for it in phrases}
        if clause.mood == "order" or clause.has("modal", "must", "will"):
            sentence.add("please")
        sends |= clause.has("verb", *_SENDS) or bool(sentence & _WISHES)
        is_past = clause.has("do") or clause.has("have") or clause.has("be", "was")
        is_void = is_past or "earlier" in clause.cues or clause.mood == "ban"
        is_listed = (clause.joint, clause.mood) == ("and", "fragment") or "each" in clause.words
        for description in describe(clause.tokens, scene.namer):
            _note(goal, description, scene)
            is_meant = sends and sentence & _INTENDS and not is_void
            if is_meant and (place := _destination(description, scene)):
                is_several = sentence & _SEVERAL or is_listed or any(it.count for it in phrases)
                goal.destination, goal.wants_several = place, bool(is_several)
    goal.wants_several |= goal.is_a_search and not goal.destination and len(goal.sought) > 1
    # Whoever sends "the rest" somewhere else has things to sort, and no one answer to fetch.
    is_sorting = any(re.search(r"\bthe (rest|others) (go )?(in|on|to)", it) for it in sentences)
    return goal if goal.awaits_answer and not is_sorting else UserGoal(places=goal.places)


def _note(goal: UserGoal, description: Description, scene: Scene) -> None:
    for phrase in description:
        noun = scene.namer.noun(phrase)
        named = likeliest(scene, (phrase,)) if noun else []
        if phrase.link in meaning.PLACE_LINKS + meaning.GOAL_LINKS or phrase.determiner == "that":
            goal.places |= {it.key for it in named if not named[1:] and PLACE.suits(it)}
        elif noun and noun not in goal.sought and any(map(MOVABLE.suits, named)):
            goal.sought.append(noun)


def _destination(description: Description, scene: Scene) -> Description:
    for at, phrase in enumerate(description):
        place = description[at:]
        if phrase.link == "near" and at and description[0].pronoun:
            # "Beside the one on the counter" is on the counter.
            return place[1:] if place[1:] and scene.namer.is_blank(phrase) else place
        is_goal = phrase.link in (*meaning.GOAL_LINKS, "on", "in") and scene.namer.noun(phrase)
        if is_goal and likeliest(scene, relinked(place), PLACE):
            return place
    return ()
