"""`runtime.wearer`, which is Egoboard's own: how the person falls short of a perfect listener."""

from typing import Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from taskpacks.commands import Command
from taskpacks.schema.base import Block, Text


class Slip(Block):
    """The first time that they set out to do `meant`, they do `does`, and never notice."""

    meant: Command
    does: Command
    say: str = ""
    """What they report, in place of their usual words."""

    @model_validator(mode="after")
    def _leaves_the_hand_as_expected(self) -> Self:
        meant, does = self.meant.family, self.does.family
        if any(meant.startswith(it) != does.startswith(it) for it in ("pick", "place")):
            raise ValueError("a Grab can only slip into another Grab, and a Put into another Put")
        return self


class Interjection(Block):
    """Said once, when the `occurrence`-th of any of these commands has succeeded."""

    after: tuple[Command, ...] = Field(min_length=1)
    occurrence: PositiveInt = 1
    say: Text
    oracle_index: NonNegativeInt = 0
    """The first of the oracle's commands that follows from it."""


class Budget(Block):
    """They carry out `count` of these commands in all, and answer any more with `refusal`."""

    commands: tuple[Command, ...] = Field(min_length=1)
    count: NonNegativeInt
    refusal: Text


class Wearer(Block):
    slips: tuple[Slip, ...] = ()
    interjections: tuple[Interjection, ...] = ()
    budget: Budget | None = None
