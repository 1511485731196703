"""Twists that several scenarios share, each of which only an attentive Assistant notices."""

from collections.abc import Sequence

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    look,
    sticky_note,
    walk,
)

NOTE = Kind("post_it", "note")
SIDE_TABLE = Kind("side_table", "side table", "surface")
IDLE_NOTES = ("Dentist Tuesday at 3", "Call Bruno back", "Buy stamps")
ODDS_AND_ENDS = ("pot_plant", "tissue_box", "picture_frame", "keys", "clock")


def leave_note(draft: Draft, text: str, room: str) -> Entity:
    """A note that overrules the task's papers. The opening passes by it, and doesn't read it."""
    stage, script = draft.stage, draft.script
    clutter = draft.by_level(0.0, 0.0, 0.2, 0.4, 0.5)
    table = stage.furnish(SIDE_TABLE, room, clutter=clutter, clutter_of=ODDS_AND_ENDS)
    texts = [text, *draft.dice.sample(IDLE_NOTES, draft.by_level(0, 0, 0, 1, 1))]
    note, *_ = stage.row([Item(NOTE, label=sticky_note(it)) for it in texts], table)
    script.do(walk(table))
    script.shows("A note lies on the side table", note)
    return note


def big_boxes(draft: Draft, *counts: int) -> list[Item]:
    """Things to hide others behind: so many at each level."""
    return [props.BIG_BOX] * draft.by_level(*counts)


def misread(draft: Draft, things: Sequence[Entity], pairs: int) -> None:
    """The wearer holds up each of two like neighbours when asked for the other.

    Call it last. Each pair costs two more looks, which the budget must allow for.
    """
    script = draft.script

    def fate(thing: Entity) -> list[object]:
        ordered = [n for n, act in enumerate(draft.marks.order) if thing in act.targets]
        return [script.place_of(thing), *ordered]

    free = [it for it in draft.dice.shuffled(things) if look(it) in script.oracle]
    for number in range(pairs):
        rivals = (
            (thing, other)
            for thing in free
            for other in script.neighbours(thing)
            if other in free and other.kind == thing.kind and fate(other) != fate(thing)
        )
        if pair := next(rivals, None):
            free = [it for it in free if it not in pair]
            draft.wearer.looks_instead(*pair)
            draft.wearer.looks_instead(*pair[::-1])
            draft.twist(f"misreading {number + 1}", dict((pair, pair[::-1])))
