"""The world of one task: rooms, furniture, things and what is printed on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from egobench.assistant.scenarios.authoring.labels import Print
from egobench.rng import Rng
from taskpacks.schema.world import Form as Shape
from taskpacks.schema.world import Wear

Form = Literal["surface", "cupboard", "bin", "thing", "tray", "holder"]
"""Furniture has a top, a door or an open mouth. A tray takes things on it, a holder in it."""

_ROW_MARGIN = 0.6
"""Room at a row's ends, in half gaps."""
_CORNERS = ((-1.0, 0.0), (1.0, 0.0), (-1.0, 1.0), (1.0, 1.0))


@dataclass(frozen=True)
class Kind:
    """A category of the simulator's catalogue, and what people call it."""

    category: str
    noun: str
    form: Form = "thing"
    plural: bool = False


@dataclass(frozen=True)
class Item:
    """A thing that has no place yet."""

    kind: Kind
    colour: str | None = None
    label: Print | None = None
    mark: str | None = None
    """The part of its label by which a sighted wearer can tell it from its like."""
    back: Print | None = None
    """Unseen until the wearer is asked to look at it."""
    tag: Print | None = None
    """On the edge of the shelf below it."""
    fill: float | None = None
    wear: Wear | None = None
    shape: Shape | None = None
    hue: int | None = None
    """In degrees: a shade with no name of its own, so that only frames tell it from the next."""


@dataclass(frozen=True, eq=False)
class Entity:
    """Furniture or a thing. In a sentence it reads as a person would say it: "the red mug"."""

    key: str
    kind: Kind
    room: str
    colour: str | None = None
    label: Print | None = None
    mark: str | None = None
    support: "Entity | None" = None
    spot: tuple[float, float] | None = None
    item: Item | None = None
    """What it was made from, which holds the rest of its looks."""
    behind: "Entity | None" = None
    shelf: int | None = None
    """Which of its support's shelves it starts on, from 1."""
    clutter: float = 0.0
    clutter_of: tuple[str, ...] = ()
    starts_open: bool = False

    @property
    def prints(self) -> dict[str, Print]:
        """By the key of each label in the pack."""
        back, tag = (self.item.back, self.item.tag) if self.item else (None, None)
        sides = {"label": self.label, "back": back, "tag": tag}
        return {f"{side}_{self.key}": it for side, it in sides.items() if it}

    @property
    def noun(self) -> str:
        return self.kind.noun

    @property
    def name(self) -> str:
        marked = f"marked {self.mark}" if self.mark else None
        return " ".join(word for word in (self.colour, self.noun, marked) if word)

    @property
    def pronoun(self) -> str:
        return "them" if self.kind.plural else "it"

    @property
    def encloses(self) -> bool:
        return self.kind.form in ("cupboard", "bin", "holder")

    @property
    def preposition(self) -> str:
        return "in" if self.encloses else "on"

    @property
    def room_name(self) -> str:
        return self.room.replace("_", " ")

    def __str__(self) -> str:
        return f"the {self.name}"


class SceneBuilder:
    def __init__(self, dice: Rng) -> None:
        self._dice = dice
        self._numbers = dice.shuffled(range(10, 100))
        self.entities: list[Entity] = []

    @property
    def rooms(self) -> list[str]:
        return sorted({entity.room for entity in self.entities})

    def furnish(
        self,
        kind: Kind,
        room: str,
        colour: str | None = None,
        *,
        label: Print | None = None,
        mark: str | None = None,
        clutter: float = 0.0,
        clutter_of: Sequence[str] = (),
        starts_open: bool = False,
    ) -> Entity:
        """`clutter`, up to 1, crowds it with things that play no part."""
        piece = Entity(self._key(kind), kind, room, colour, label, mark)
        return self._add(
            replace(piece, clutter=clutter, clutter_of=tuple(clutter_of), starts_open=starts_open)
        )

    def place(
        self,
        item: Item | Kind,
        support: Entity,
        across: float | None = None,
        shelf: int | None = None,
    ) -> Entity:
        """`across` runs from -1, the left as one faces the support, to 1."""
        spot = None if across is None else (across, self._dice.between(25, 45, step=5) / 100)
        return self._add(replace(self._thing(item, support), spot=spot, shelf=shelf))

    def hide(self, item: Item | Kind, front: Entity) -> Entity:
        """Out of sight behind something solid, such as a box."""
        assert front.support
        return self._add(replace(self._thing(item, front.support), behind=front, shelf=front.shelf))

    def row(
        self, items: Sequence[Item | Kind], support: Entity, shelf: int | None = None
    ) -> list[Entity]:
        """Stand things side by side in a random order, and return them in the order given."""
        gaps = len(items) - 1
        across = (round((2 * n - gaps) / (gaps + _ROW_MARGIN), 3) for n in range(len(items)))
        places = self._dice.shuffled(across)
        return [
            self.place(item, support, at, shelf) for item, at in zip(items, places, strict=True)
        ]

    def corners(self, items: Sequence[Item | Kind], support: Entity) -> list[Entity]:
        """Up to four things on a support so small that a row of them would pile up."""
        things = self.row(items, support)
        spots = dict(zip(left_to_right(things), _CORNERS[: len(things)], strict=True))
        self.entities[-len(things) :] = [replace(it, spot=spots[it]) for it in things]
        return self.entities[-len(things) :]

    def spread(self, items: Sequence[Item | Kind], supports: Sequence[Entity]) -> list[Entity]:
        """Deal things out at random into a row on each support; return them in the order given."""
        order = self._dice.shuffled(range(len(items)))
        placed: dict[int, Entity] = {}
        for turn, support in enumerate(supports):
            share = order[turn :: len(supports)]
            placed.update(zip(share, self.row([items[n] for n in share], support), strict=True))
        return [placed[n] for n in range(len(items))]

    def _thing(self, item: Item | Kind, support: Entity) -> Entity:
        it = item if isinstance(item, Item) else Item(item)
        key = self._key(it.kind)
        return Entity(key, it.kind, support.room, it.colour, it.label, it.mark, support, item=it)

    def _key(self, kind: Kind) -> str:
        # Scenarios tend to make the answer first, so keys must not count up.
        return f"{kind.category}_{self._numbers.pop()}"

    def _add(self, entity: Entity) -> Entity:
        self.entities.append(entity)
        return entity


def left_to_right(things: Sequence[Entity]) -> list[Entity]:
    return sorted(things, key=lambda thing: (thing.behind or thing).spot or (0.0, 0.0))
