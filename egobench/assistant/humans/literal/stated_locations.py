"""What the Assistant said earlier about where a thing is, added to what it says now."""

from dataclasses import replace

from egobench.assistant.humans.literal.locating import place_of
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import PLACE_LINKS, Description, Relation


def with_what_was_told(scene: Scene, description: Description) -> Description:
    if place_of(scene, description) or description.other or not scene.memory.told:
        return description
    namer, latest = scene.namer, scene.memory.told[-1]
    unnamed = not (namer.has_noun(latest) or (latest.words and namer.named(latest).fits))
    if description.pointed and unnamed:
        # "Its match is the fifth from the left. Take that sock."
        return replace(description, marks=latest.marks, relations=latest.relations)
    about_it = [told for told in scene.memory.told if _is_about(scene, told, description)]
    places = {told.relations for told in about_it[-2:]}
    if not about_it or (description.relations and len(places) > 1):
        return description
    # "Ana's present" is the one that was called so, and otherwise the latest.
    told = max(reversed(about_it), key=lambda it: len({*it.words} & {*description.words}))
    whole = rooms_first(scene, told).merged(replace(description, relations=()))
    # The command's own noun comes last, as it says how many are meant.
    words = (*(it for it in told.words if it not in description.words), *description.words)
    return replace(
        whole,
        words=words,
        relations=(*whole.relations, *description.relations),
        asides=description.asides if description.positions else whole.asides,
        count=description.count,
        indefinite=description.indefinite,
        puzzle=False,
    )


def _is_about(scene: Scene, told: Description, description: Description) -> bool:
    fits, meant = (set(scene.namer.named(it).fits) for it in (description, told))
    if not told.words or not (meant & fits or told.words[-1:] == description.words[-1:]):
        return False
    if [thing.held for thing in meant & fits] == [True]:
        return False
    return meant <= fits or not any(map(scene.knows_place_of, fits))


def rooms_first(scene: Scene, description: Description) -> Description:
    """ "In the bedroom on the desk" means on the desk in the bedroom."""
    if scene.namer.rooms(description) and description.relations:
        first, *rest = description.relations
        in_room = Relation("in", replace(description, relations=()))
        return replace(first.anchor, relations=(*first.anchor.relations, in_room, *rest))
    relations: list[Relation] = []
    for relation in description.relations:
        room, further = relation.anchor, relation.anchor.relations
        if not (further and scene.namer.rooms(room)):
            relations.append(relation)
        elif further[0].link in PLACE_LINKS:
            relations.append(replace(further[0], anchor=rooms_first(scene, room)))
        else:
            relations += [replace(relation, anchor=replace(room, relations=())), *further]
    return replace(description, relations=tuple(relations))
