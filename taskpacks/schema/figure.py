"""A label's picture, for a fact that must be matched, counted or traced and not read."""

from math import isqrt
from typing import Literal, NamedTuple, Self

from pydantic import Field, field_serializer, field_validator, model_validator

from taskpacks.schema.base import Block

FigureForm = Literal[
    "key", "ticket", "stub", "outline", "sprigs", "weave", "tablets", "sticks", "stack", "leads"
]


class Bounds(NamedTuple):
    """Within these, all of a figure's detail survives in a frame."""

    fewest: int
    most: int
    largest: int


BOUNDS: dict[FigureForm, Bounds] = {
    "key": Bounds(3, 36, 4),
    "ticket": Bounds(3, 48, 6),
    "stub": Bounds(3, 48, 6),
    "outline": Bounds(5, 64, 6),
    "sprigs": Bounds(2, 140, 3),
    "weave": Bounds(4, 21 * 21, 1),
    "tablets": Bounds(1, 1, 260),
    "sticks": Bounds(1, 1, 120),
    "stack": Bounds(1, 3, 50),
    "leads": Bounds(2, 9, 9),
}


class Figure(Block):
    form: FigureForm
    values: tuple[int, ...]
    """What the picture says. docs/tasks.md gives their meaning for each form."""
    turn: int = Field(0, ge=0, lt=360)
    """Degrees clockwise."""
    seed: int = Field(0, ge=0, lt=2**32)
    """Decides all that the values don't, such as where each tablet lies."""
    winding: int = Field(10, ge=5, le=18)
    """For `leads`: how many bends would fit across the picture."""

    @field_validator("values", mode="before")
    @classmethod
    def _read_digits(cls, values: object) -> object:
        is_digits = isinstance(values, str) and values.isdecimal()
        return tuple(map(int, str(values))) if is_digits else values

    @field_serializer("values")
    def _write_digits(self, values: tuple[int, ...]) -> str | list[int]:
        """A list of hundreds would take a line each."""
        return "".join(map(str, values)) if BOUNDS[self.form].largest < 10 else list(values)

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        count, (fewest, most, largest) = len(self.values), BOUNDS[self.form]
        if not fewest <= count <= most:
            raise ValueError(f"a figure of {self.form} takes {fewest} to {most} values")
        if not all(0 <= value <= largest for value in self.values):
            raise ValueError(f"the values of {self.form} run from 0 to {largest}")
        if self.form == "weave" and (isqrt(count) ** 2 != count or self.turn % 90):
            raise ValueError("a weave has as many rows as columns, and turns by 90 degrees")
        if self.turn and self.form in ("tablets", "sticks", "stack", "leads"):
            raise ValueError(f"a figure of {self.form} can't be turned: change its seed")
        return self
