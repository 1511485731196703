"""Two phrases side by side, where only knowing the room shows which of them names the thing."""

from collections.abc import Iterable
from dataclasses import replace

from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import Description, Meaning, Relation, Step


def with_appositions_settled(meaning: Meaning, scene: Scene) -> Meaning:
    def each(descriptions: Iterable[Description]) -> list[Description]:
        return [_settled(description, scene) for description in descriptions]

    def step(old: Step) -> Step:
        thing, target = (it and _settled(it, scene) for it in (old.thing, old.target))
        return replace(old, thing=thing, target=target, readings=tuple(map(step, old.readings)))

    return replace(
        meaning,
        steps=list(map(step, meaning.steps)),
        whereabouts=each(meaning.whereabouts),
        choices=each(meaning.choices),
        fragments=each(meaning.fragments),
    )


def _settled(whole: Description, scene: Scene) -> Description:
    namer = scene.namer
    named = [it for it in whole.asides if namer.has_noun(it) and namer.named(it).fits]
    if not named or whole.pronoun:
        return whole
    aside, fits = named[0], namer.named(whole).fits
    rest = tuple(it for it in whole.asides if it is not aside)
    is_furniture = all(it.kind != "object" for it in namer.named(aside).fits)
    names_nothing = not (fits and (whole.words or whole.printed))
    if names_nothing and not (is_furniture and namer.has_noun(whole)):
        # As in "its partner, the last sock".
        marks, relations = aside.marks or whole.marks, aside.relations or whole.relations
        return replace(aside, marks=marks, relations=relations, asides=rest)
    if is_furniture and not (whole.relations or any(map(scene.knows_place_of, fits))):
        # As in "candle: black cabinet".
        rooms = (Relation("in", it) for it in rest if namer.rooms(it))
        place = replace(aside, relations=(*aside.relations, *rooms))
        return replace(whole, relations=(Relation("at", place),), asides=())
    if not (whole.relations or set(fits).isdisjoint(namer.named(aside).loosely)):
        # As in "the oil, the small bottle on the shelf".
        return replace(whole, relations=aside.relations)
    return whole
