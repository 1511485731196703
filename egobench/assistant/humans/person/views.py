"""What a person in the wearer's place is shown, and answers. Neither holds a pack's key."""

from itertools import groupby
from typing import Literal

from pydantic import Field

from egobench.message import Message

LONGEST_REMARK = 500


class Move(Message):
    number: int
    label: str


class ShownThing(Message):
    name: str
    place: str
    outline: tuple[float, float, float, float] | None = None
    """Left, top, width and height, in percent of the picture. None if it is out of view."""
    moves: tuple[Move, ...]


class DialogueLine(Message):
    kind: Literal["assistant", "human", "action"]
    text: str
    ok: bool = True


class View(Message):
    """Its request's last image is the present view. Any others were seen during the last move."""

    is_turn: bool
    """False while the Assistant has yet to speak. Such a view is only shown."""
    is_blind: bool
    lines: tuple[DialogueLine, ...]
    room: str
    held: str = ""
    things: tuple[ShownThing, ...] = ()
    body_moves: tuple[Move, ...] = ()
    own_step: str = ""
    """In a watch task, the next step of the wearer's plan. An empty choice takes it."""

    @property
    def moves(self) -> dict[int, Move]:
        on_things = (move for thing in self.things for move in thing.moves)
        return {move.number: move for move in (*self.body_moves, *on_things)}

    @property
    def outlined(self) -> list[tuple[int, ShownThing]]:
        """The things in the picture, numbered. The largest come first, so as to cover no other."""
        areas = {n: it.outline[2] * it.outline[3] for n, it in enumerate(self.things) if it.outline}
        return [(n, self.things[n]) for n in sorted(areas, key=lambda n: -areas[n])]

    @property
    def by_place(self) -> list[tuple[str, list[tuple[int, ShownThing]]]]:
        places = groupby(enumerate(self.things), lambda numbered: numbered[1].place)
        return [(place, list(things)) for place, things in places]


class Choice(Message):
    move: int | None = None
    say: str = Field(default="", max_length=LONGEST_REMARK)
