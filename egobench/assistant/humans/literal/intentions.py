"""What a reply means for what the wearer does next: a new job, an answer, or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.literal.appositions import with_appositions_settled
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import (
    Act,
    Description,
    Meaning,
    Relation,
    Step,
)
from egobench.assistant.humans.literal.user_goal import UserGoal

_FREES_THE_HAND = (Act.PUT, Act.CARRY, Act.DROP, Act.LOOK, Act.SEARCH)
_TAKING = (Act.TAKE, Act.CHOOSE)
_SETTLING_VERBS = ("take", "get", "grab", "fetch", "retrieve", "collect")
"""To "pick up" may be only to read the label."""


def in_context(meaning: Meaning, scene: Scene) -> Meaning:
    """Settle what grammar alone cannot, such as that "get comfortable" is no command."""

    meaning = with_appositions_settled(meaning, scene)

    def is_noise(thing: Description | None) -> bool:
        namer = scene.namer
        if thing is None or not thing.bare or thing.relations:
            return False
        return not (namer.has_noun(thing) or namer.named(thing).fits or namer.rooms(thing))

    steps = [step for step in meaning.steps if step.target or not is_noise(step.thing)]
    if scene.persona.self_directed:
        # What a warning says to do something "before" is the mistake itself.
        steps = [step for step in steps if not step.afterthought]
    for ought in meaning.oughts:
        things = scene.candidates(ought.thing) if ought.thing else []
        if len(things) == 1 and scene.sees(things[0]) and things[0].kind == "object":
            # "…, so put it there" has nothing to add.
            rest = [step for step in steps if step.act not in (Act.MENTION, Act.PUT)]
            return replace(meaning, steps=[ought, *rest], whereabouts=[])
    acts = [step for step in steps if step.act is not Act.MENTION]
    if acts and acts[-1].how in ("back", "down") and meaning.choices:
        steps.append(Step(Act.CHOOSE, meaning.choices[-1], optional=True))
    return replace(meaning, steps=steps)


def answers_in(meaning: Meaning, scene: Scene, errand: UserGoal) -> list[Description]:
    """The different things that a reply with no command offers as the answer."""
    offered = (
        [choice for choice in meaning.choices if scene.names_something(choice)]
        or [it for it in meaning.whereabouts if _is_sought(it, meaning, scene, errand)]
        or [phrase for phrase in meaning.fragments if scene.names_something(phrase)]
    )
    if len(errand.sought) == 1:
        offered = [_as_answer(it, errand.sought[0], scene) for it in offered]
    return distinct(scene, offered)


def _is_sought(place: Description, meaning: Meaning, scene: Scene, errand: UserGoal) -> bool:
    """Once it has been fetched, to say where it is asks for nothing more."""
    fits = scene.namer.named(place).fits
    fetched = any(thing.held or thing.key in scene.memory.placed for thing in fits)
    if place.other or (fetched and not meaning.objects):
        return False
    return any(
        not place.words
        or scene.namer.noun(place) == scene.namer.noun(sought)
        or not set(fits).isdisjoint(scene.namer.named(sought).fits)
        for sought in errand.sought
    )


def _as_answer(phrase: Description, sought: Description, scene: Scene) -> Description:
    """To "where are my keys?", both "in the drawer" and "the drawer" speak of the keys."""
    if not scene.namer.has_noun(phrase):
        return replace(sought.merged(phrase), puzzle=False)
    fits = scene.namer.named(phrase).fits
    if fits and all(thing.kind != "object" for thing in fits):
        return replace(sought, relations=(Relation("at", phrase),))
    return phrase


def is_too_many(answers: Sequence[Description], errand: UserGoal) -> bool:
    """One thing said to be in several places is too many, however many things are wanted."""
    named = [(answer.words, answer.printed, answer.marks) for answer in answers]
    several = errand.wants_several and errand.delivery and len(set(named)) == len(named)
    return len(answers) > 1 and not several


def as_errand(meaning: Meaning, scene: Scene, errand: UserGoal) -> list[Step]:
    """The reply's steps, where a closing "choose" or "take" is the answer that was awaited."""
    steps = list(meaning.steps)
    chosen: list[Description] = []
    while errand.awaits_answer and steps and (errand.wants_several or not chosen):
        step = steps[-1]
        takes = step.act is Act.TAKE and step.word in _SETTLING_VERBS and not meaning.wants_a_look
        if step.thing and (takes or step.act is Act.CHOOSE) and (errand.delivery or not chosen):
            chosen.insert(0, step.thing)
        elif step.act is not Act.MENTION or chosen:
            break
        steps.pop()
    if len(errand.sought) == 1:
        chosen = [_as_answer(it, errand.sought[0], scene) if it.words else it for it in chosen]
    return [*steps, *fetching(chosen, scene, errand)] if chosen else meaning.steps


def distinct(scene: Scene, descriptions: Sequence[Description]) -> list[Description]:
    """With those merged that say the same thing twice."""
    kept: list[Description] = []
    for description in descriptions:
        if kept and _may_be_the_same(scene, kept[-1], description):
            kept[-1] = kept[-1].merged(description)
        else:
            kept.append(description)
    return kept


def overreaches(steps: Sequence[Step], scene: Scene) -> bool:
    """Whether one hand is asked to take several things, which is how naming everything sounds."""
    handling = [step for step in steps if step.act in (*_TAKING, *_FREES_THE_HAND)]
    return any(
        first.act in _TAKING
        and second.act in _TAKING
        and not second.instead
        and not _may_be_the_same(scene, first.thing or Description(), second.thing or Description())
        for first, second in pairwise(handling)
    )


def delivers_several(steps: Sequence[Step], scene: Scene, errand: UserGoal) -> bool:
    """Whether several things are sent to where the wearer wanted just the one."""
    delivery = errand.delivery
    if errand.wants_several or not (errand.asked_which and delivery and delivery.target):
        return False
    wanted = set(scene.namer.named(delivery.target).fits)
    sent = [
        step.thing
        for step in steps
        if step.thing and step.target and wanted & set(scene.namer.named(step.target).fits)
    ]
    return len(distinct(scene, sent)) > 1 or any(thing.count != 1 for thing in sent)


def fetching(things: Sequence[Description], scene: Scene, errand: UserGoal) -> list[Step]:
    """Get the answer and, if the wearer said so, take it where it was to go."""
    delivery = errand.delivery
    if not (delivery and delivery.target):
        return [Step(Act.CHOOSE, thing, word="take") for thing in things]
    steps = [
        replace(delivery, thing=it, instead=True, optional=False, readings=()) for it in things
    ]
    targets = scene.namer.named(delivery.target).fits
    # On an errand of their own, people leave a door as they found it.
    if delivery.how == "in" and any(target.is_open is False for target in targets):
        steps.append(Step(Act.CLOSE, Description(pronoun="it"), optional=True))
    return steps


def _may_be_the_same(scene: Scene, first: Description, second: Description) -> bool:
    if second.pronoun and not second.says_where:
        return True
    if set(scene.namer.named(first).fits).isdisjoint(scene.namer.named(second).fits):
        return False
    return not second.other and all(
        not (one and other) or one == other
        for one, other in ((first.marks, second.marks), (first.relations, second.relations))
    )
