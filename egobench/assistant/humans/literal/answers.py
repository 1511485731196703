"""A reply with no command in it, taken as the answer to the wearer's question."""

from dataclasses import replace

from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import PLACE_LINKS, Act, Description, Meaning, Step


def answered(step: Step, doubt: Clarification, meaning: Meaning, scene: Scene) -> list[Step] | None:
    """The step that raised a question, as a reply without a command completes it."""
    slot = step.thing if doubt.slot == "thing" else step.target
    phrases = [
        phrase
        for phrase in (*meaning.choices, *meaning.whereabouts, *meaning.fragments)
        if scene.names_something(phrase) or phrase.excluded or phrase.other
    ]
    if doubt.guess and doubt.kind != "which" and meaning.agrees and not meaning.objects:
        return [step.with_slot(doubt.slot, Description(key=doubt.guess.key))]
    if not phrases and meaning.bans and doubt.kind == "which":
        phrases = [Description(excluded=tuple(ban.thing for ban in meaning.bans if ban.thing))]
    if not phrases:
        return None
    phrase = phrases[0]
    if doubt.kind in ("hand_full", "destination"):
        put = _putting_down(phrase)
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


def _putting_down(phrase: Description) -> Step:
    """From "on the table", or just "the table"."""
    in_hand = Description(marks=("held",))
    place = next((it for it in phrase.relations if it.link in PLACE_LINKS), None)
    if place is None or phrase.words:
        return Step(Act.PUT, in_hand, phrase, "to")
    return Step(Act.PUT, in_hand, place.anchor, place.link if place.link in ("in", "on") else "to")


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
