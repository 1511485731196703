"""What a reply means for what the wearer does next: a new job, an answer, or nothing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from sim_worker.dialogue.literal.doubts import Doubt
from sim_worker.dialogue.literal.errand import Errand
from sim_worker.dialogue.literal.hearing import PLACE_LINKS, Act, Description, Meaning, Step
from sim_worker.dialogue.literal.narrowing import Scene

_FREES_THE_HAND = (Act.PUT, Act.CARRY, Act.DROP, Act.LOOK, Act.SEARCH)
_TAKING = (Act.TAKE, Act.CHOOSE)


def in_context(meaning: Meaning, scene: Scene) -> Meaning:
    """Settle what grammar alone cannot, such as that "get comfortable" is no command."""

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


def answers_in(meaning: Meaning, scene: Scene, errand: Errand) -> list[Description]:
    """The different things that a reply with no command offers as the answer."""
    handled = scene.percept.held or scene.memory.placed
    offered = [choice for choice in meaning.choices if _names_something(scene, choice)]
    if not offered and errand.sought and (meaning.objects or not handled):
        wanted = set(scene.namer.named(errand.sought).fits)
        for place in meaning.whereabouts:
            fits = scene.namer.named(place).fits
            if not place.other and (not place.words or not wanted or wanted & set(fits)):
                offered.append(place)
    if not offered:
        offered = [phrase for phrase in meaning.fragments if _names_something(scene, phrase)]
    if errand.sought:
        offered = [
            it if scene.namer.has_noun(it) else replace(errand.sought.merged(it), puzzle=False)
            for it in offered
        ]
    return distinct(scene, offered)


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


def delivers_several(steps: Sequence[Step], scene: Scene, errand: Errand) -> bool:
    """Whether several things are sent to where the wearer wanted just the one."""
    delivery = errand.delivery
    if not (errand.asked_which and delivery and delivery.target and delivery.thing):
        return False
    if delivery.thing.words or not delivery.thing.puzzle:
        return False
    wanted = set(scene.namer.named(delivery.target).fits)
    sent = [
        step.thing
        for step in steps
        if step.thing and step.target and wanted & set(scene.namer.named(step.target).fits)
    ]
    return len(sent) > 1 or any(thing.count != 1 for thing in sent)


def fetching(thing: Description, scene: Scene, errand: Errand) -> list[Step]:
    """Get the answer and, if the wearer said so, take it where it was to go."""
    delivery = errand.delivery
    if not (delivery and delivery.target):
        return [Step(Act.CHOOSE, thing, word="take")]
    steps = [replace(delivery, thing=thing, instead=True, optional=False, readings=())]
    targets = scene.namer.named(delivery.target).fits
    # On an errand of their own, people leave a door as they found it.
    if delivery.how == "in" and any(target.is_open is False for target in targets):
        steps.append(Step(Act.CLOSE, Description(pronoun="it"), optional=True))
    return steps


def answered(step: Step, doubt: Doubt, meaning: Meaning, scene: Scene) -> list[Step] | None:
    """The step that raised a question, as a reply without a command completes it."""
    slot = step.thing if doubt.slot == "thing" else step.target
    phrases = [
        phrase
        for phrase in (*meaning.choices, *meaning.whereabouts, *meaning.fragments)
        if _names_something(scene, phrase) or phrase.excluded or phrase.other
    ]
    if doubt.guess and doubt.kind != "which" and meaning.agrees and not meaning.objects:
        return [step.with_slot(doubt.slot, Description(key=doubt.guess.key))]
    if not phrases and meaning.bans and doubt.kind == "which":
        phrases = [Description(excluded=tuple(ban.thing for ban in meaning.bans if ban.thing))]
    if not phrases:
        return None
    phrase = phrases[0]
    if doubt.kind in ("hand_full", "destination"):
        place = next((it for it in phrase.relations if it.link in PLACE_LINKS), None)
        target = place.anchor if place and not phrase.words else phrase
        how = place.link if place and not phrase.words and place.link != "at" else "to"
        put = Step(
            Act.PUT,
            Description(marks=("held",)),
            target,
            "in" if how == "in" else "on" if how == "on" else "to",
        )
        return [put, step] if doubt.kind == "hand_full" else [replace(put, thing=step.thing)]
    old = replace(slot or Description(), key=None, pronoun="")
    if doubt.about_place and old.relations and not _is_about(scene, phrase, old):
        first, *rest = old.relations
        more = phrase.relations[0].anchor if _repeats_place(scene, phrase, first.anchor) else phrase
        new = replace(
            old, relations=(replace(first, anchor=_amended(scene, first.anchor, more)), *rest)
        )
    else:
        new = _amended(scene, old, phrase)
    return [step.with_slot(doubt.slot, new)]


def _repeats_place(scene: Scene, phrase: Description, place: Description) -> bool:
    return bool(
        phrase.relations and not phrase.words and not scene.namer.rooms(phrase.relations[0].anchor)
    )


def _is_about(scene: Scene, phrase: Description, thing: Description) -> bool:
    return scene.namer.has_noun(phrase) and phrase.words[-1:] == thing.words[-1:]


def _amended(scene: Scene, old: Description, phrase: Description) -> Description:
    """A phrase adds to the old words, unless together they fit nothing."""
    both = replace(old.merged(phrase), count=phrase.count, indefinite=phrase.indefinite)
    if scene.namer.has_noun(phrase):
        return replace(both, words=phrase.words, printed=phrase.printed)
    if scene.namer.named(both).fits or not phrase.words:
        return both
    return replace(both, words=(*phrase.words, *old.words[-1:]), printed=phrase.printed)


def _names_something(scene: Scene, phrase: Description) -> bool:
    if phrase.words or phrase.printed:
        return bool(scene.namer.named(phrase).fits or scene.namer.rooms(phrase))
    return phrase.says_where or bool(phrase.marks) or phrase.other


def _may_be_the_same(scene: Scene, first: Description, second: Description) -> bool:
    if second.pronoun and not second.says_where:
        return True
    if set(scene.namer.named(first).fits).isdisjoint(scene.namer.named(second).fits):
        return False
    return not second.other and all(
        not (one and other) or one == other
        for one, other in ((first.marks, second.marks), (first.relations, second.relations))
    )
