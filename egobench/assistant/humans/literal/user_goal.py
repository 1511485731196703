"""The wearer's own errand: what they asked for in the opening, and would do with the answer."""

from dataclasses import dataclass, replace

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.clauses import Clause
from egobench.assistant.humans.literal.grounding import likeliest, unlinked
from egobench.assistant.humans.literal.meaning import (
    GOAL_LINKS,
    PLACE_LINKS,
    Description,
    Phrase,
    Referent,
    Step,
)
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.phrases import describe
from egobench.assistant.humans.literal.reading import Reading, clauses_of
from egobench.assistant.humans.literal.tokens import words_of

_ASKS = {"which", "where", "what", "find", "lost", "misplaced", "choose", "looking"}
_SEARCHES = {"where", "find", "lost", "misplaced", "looking"}
_INTENDS = {
    "want",
    "need",
    "like",
    "help",
    "will",
    "can",
    "could",
    "going",
    "please",
    "must",
    "should",
}
_SEVERAL = {"two", "three", "four", "both", "all", "those", "them", "every", "each", "they"}
_SENDS = ("put", "carry", "take", "leave", "add", "return")
OFFERED, INSISTED = 2, 4
"""How strongly a thing must be put forward: at first, and once the Assistant has given orders."""


@dataclass(frozen=True)
class UserGoal:
    awaits_answer: bool = False
    """Whether naming a thing is enough for the wearer to go and get it."""
    is_a_search: bool = False
    sought: tuple[str, ...] = ()
    """The kinds of thing that they spoke of."""
    destination: Description = ()
    """Where they said that they would put the answer."""
    wants_several: bool = False
    places: frozenset[str] = frozenset()
    """The baskets and trays that they named themselves, and so know of."""

    def answers(self, reading: Reading, scene: Scene, least: int) -> list[Referent]:
        """The different things that a reply with no order puts forward."""
        offers: dict[Referent, int] = {}
        for referent, strength in reading.offers.items():
            whole = self.as_answer(referent, scene)
            named = likeliest(scene, whole, roles.MOVABLE)
            is_placed = any(
                it.link in PLACE_LINKS for each in whole.descriptions for it in each[1:]
            )
            is_sought = scene.namer.noun(whole.head) in self.sought or scene.namer.is_blank(
                whole.head
            )
            is_lost = self.is_a_search or not any(map(scene.sees, named))
            strength += is_lost and is_placed and (is_sought or not self.sought)
            strength -= 2 * (not self.destination and not (is_sought and self.sought))
            is_fetched = bool(named) and all(
                it.key in scene.memory.placed or it.held for it in named
            )
            is_known = bool(named) or (is_placed and is_sought)
            if strength >= least and is_known and (reading.objects or not is_fetched):  # noqa: SIM102
                if not (named and all(it.key in self.places for it in named)) and not any(
                    named and named == likeliest(scene, it, roles.MOVABLE) and not named[1:]
                    for it in offers
                ):
                    offers[whole] = strength
        offers = {it: offers[it] for it in offers if not likeliest(scene, it)[1:]} or offers
        sought = {it: offers[it] for it in offers if scene.namer.noun(it.head) in self.sought}
        offers = offers if self.wants_several else sought or offers
        return [it for it in offers if offers[it] >= max(offers.values()) - 1]

    def as_answer(self, referent: Referent, scene: Scene) -> Referent:
        """To "where are my keys?", both "in the drawer" and "the drawer" speak of the keys."""
        if len(self.sought) != 1 or referent.key or not self.is_a_search:
            return referent
        named, head = likeliest(scene, referent), Phrase(words=self.sought)
        if scene.namer.is_blank(referent.head):
            return replace(referent, descriptions=[(head,), *referent.descriptions])
        if named and all(it.kind != "object" for it in named):
            place = referent.descriptions[0]
            return Referent([(head, replace(place[0], link="at"), *place[1:])])
        return referent

    def fetching(self, things: list[Referent], scene: Scene) -> list[Step]:
        """Get the answer and, if the wearer said so, take it where it was to go."""
        if not self.destination:
            return [Step("choose", thing) for thing in things]
        target, link = Referent([unlinked(self.destination)]), self.destination[0].link
        how = {"into": "in", "onto": "on"}.get(link, link)
        steps = [Step("put", thing, target, how, swaps=True) for thing in things]
        # On an errand of their own, people leave a door as they found it.
        if how == "in" and any(it.is_open is False for it in likeliest(scene, target)):
            steps.append(Step("close", target))
        return steps


def read_errand(scene: Scene) -> UserGoal:
    clauses = [it for line in scene.persona.opening_words for it in clauses_of(line, scene) or ()]
    words = {word for line in scene.persona.opening_words for word in words_of(line)}
    goal = UserGoal(bool(words & _ASKS), bool(words & _SEARCHES))
    sought: dict[str, None] = {}
    intends, sends, sentence = False, False, set[str]()
    for clause in clauses:
        if clause.joint == ".":
            intends, sends, sentence = False, False, set()
        sentence |= _words(clause)
        intends |= (
            bool(sentence & _INTENDS)
            or clause.has("modal", "must", "will")
            or clause.mood == "order"
        )
        for description in describe(clause.tokens, scene.namer)[0]:
            for phrase in description:
                named = likeliest(scene, (phrase,)) if (noun := scene.namer.noun(phrase)) else []
                if phrase.link in (*PLACE_LINKS, *GOAL_LINKS) or phrase.determiner == "that":
                    goal = replace(
                        goal,
                        places=goal.places
                        | {it.key for it in named if not named[1:] and roles.PLACE.suits(it)},
                    )
                elif (
                    noun and sentence & (_ASKS | _INTENDS) and any(map(roles.MOVABLE.suits, named))
                ):
                    sought[noun] = None
            sends |= clause.has("verb", *_SENDS) or bool(sentence & {"want", "need", "like"})
            is_past = (
                clause.has("do")
                or clause.has("be", "was")
                or clause.has("have")
                or "earlier" in clause.cues
            )
            if (
                intends
                and sends
                and not is_past
                and clause.mood != "ban"
                and (place := _destination(description, scene))
            ):
                several = bool(sentence & _SEVERAL) or (
                    clause.joint == "and" and clause.mood == "fragment"
                )
                goal = replace(
                    goal,
                    destination=place,
                    wants_several=several
                    or any(it.phrase and it.phrase.count for it in clause.tokens),
                )
    several = goal.wants_several or (goal.is_a_search and not goal.destination and len(sought) > 1)
    return (
        replace(goal, sought=tuple(sought), wants_several=several)
        if goal.awaits_answer
        else UserGoal(places=goal.places)
    )


def _words(clause: Clause) -> set[str]:
    pronouns = {it.phrase.pronoun or it.phrase.determiner for it in clause.tokens if it.phrase}
    return clause.words | pronouns | {clause.opener}


def _destination(description: Description, scene: Scene) -> Description:
    for at, phrase in enumerate(description):
        place = description[at:]
        if phrase.link == "near" and at and description[0].pronoun:
            # "Beside the one on the counter" is on the counter.
            return place[1:] if place[1:] and scene.namer.is_blank(phrase) else place
        if phrase.link in (*GOAL_LINKS, "on", "in") and scene.namer.noun(phrase):  # noqa: SIM102
            if likeliest(scene, unlinked(place), roles.PLACE):
                return place
    return ()
