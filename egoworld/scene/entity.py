"""A thing in the world, and the parts of it that actions use."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from egoworld.catalogue import RGB, Category
from egoworld.geometry import X_AXIS, Box, Frame, Vec, rotation
from egoworld.printing.content import Print
from taskpacks.schema.world import Form, Wear

Kind = Literal["fixture", "container", "object", "scenery"]


@dataclass(frozen=True)
class Region:
    """A level area where things can rest, with the free height above it."""

    kind: Literal["top", "shelf", "well", "rim"]
    box: Box
    encloses: bool = False
    """What rests here is inside the owner."""
    slides: bool = False
    """It moves with the owner's drawer."""


@dataclass(frozen=True)
class Leaf:
    """A door, lid or drawer, as it is when shut."""

    joint: Literal["hinge", "slide"]
    anchor: Vec
    axis: Vec
    travel: float
    """Radians or metres from shut to open."""
    box: Box
    handle: Vec

    def frame(self, openness: float) -> Frame:
        """Where the leaf's shut points go, in its owner's frame."""
        amount = self.travel * openness
        if self.joint == "slide":
            return Frame.at(np.multiply(self.axis, amount))
        turn = rotation(pitch=amount) if self.axis == X_AXIS else rotation(yaw=amount)
        return Frame(self.anchor - turn @ self.anchor, turn)


@dataclass(frozen=True)
class Fittings:
    top: Region | None = None
    spaces: tuple[Region, ...] = ()
    """From the top down, then from left to right."""
    rim: Region | None = None
    leaves: tuple[Leaf, ...] = ()
    boards: tuple[float, ...] = ()
    """The height of every shelf, in use or not."""


@dataclass(frozen=True)
class Mark:
    """Print on a thing, or on a sign that stands over it."""

    content: Print
    centre: Vec
    width: float
    height: float
    face: Literal["front", "top"]
    radius: float | None = None
    """Of the round side that it wraps."""
    sign: bool = False
    on_leaf: bool = False
    """It is stuck to the thing's first door, and swings with that."""

    @property
    def aspect(self) -> float:
        return self.width / self.height

    @property
    def frame(self) -> Frame:
        """The print lies in this frame's x-z plane, and is read looking along y."""
        frame = Frame.at(self.centre, pitch=-np.pi / 2 if self.face == "top" else 0.0)
        return frame @ Frame.at((0, 0, 0), yaw=np.pi) if self.content.on_back else frame


@dataclass(frozen=True)
class ShelfTag:
    """A mark on a piece's edge, below where its product first stood."""

    product: str
    mark: Mark


@dataclass(frozen=True)
class Entity:
    key: str
    kind: Kind
    category: Category
    shape: str
    size: Vec
    rgb: RGB
    affordances: frozenset[str]
    fittings: Fittings
    tint: str | None = None
    marks: tuple[Mark, ...] = ()
    stocked: bool = False
    """Its shelves, but for its `top`, are drawn full of books or goods."""
    fills_up: bool = False
    """A tray or box that must hold several things is packed from a corner, not from its middle."""
    takes: frozenset[str] = frozenset()
    """What the pack itself puts on or in it, and so is never refused."""
    named_spots: frozenset[float] = frozenset()
    """How far across it the pack's commands put things."""
    starts_open: bool = False
    fill: float | None = None
    wear: Wear | None = None
    form: Form | None = None
    behind: str | None = None
    """What it starts hidden behind."""
    filler: bool = False
    """It is clutter that a pack asked for."""
    tags: tuple["ShelfTag", ...] = ()

    @cached_property
    def box(self) -> Box:
        return Box.standing(self.size)

    @property
    def portable(self) -> bool:
        return "graspable" in self.affordances

    @property
    def regions(self) -> tuple[Region, ...]:
        top = self.fittings.top
        return (*([top] if top else []), *self.fittings.spaces)
