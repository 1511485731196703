"""Commands, built without formatting strings."""

from dataclasses import dataclass
from typing import Self

from taskpacks import Command, parse_command


@dataclass(frozen=True)
class Action(Command):
    @classmethod
    def parse(cls, text: str) -> Self:
        parsed = parse_command(text)
        return cls(parsed.verb, parsed.args, parsed.indices, parsed.scalar, parsed.place_spot)

    def to_command(self) -> str:
        return str(self)

    @classmethod
    def walk(cls, target: str) -> Self:
        return cls("Walk", (target,))

    @classmethod
    def grab(cls, obj: str) -> Self:
        return cls("Grab", (obj,))

    @classmethod
    def put_on(cls, obj: str, surface: str) -> Self:
        return cls("Put", (obj, surface))

    @classmethod
    def put_inside(cls, obj: str, container: str) -> Self:
        return cls("PutInside", (obj, container))

    @classmethod
    def open(cls, obj: str) -> Self:
        return cls("Open", (obj,))

    @classmethod
    def close(cls, obj: str) -> Self:
        return cls("Close", (obj,))

    @classmethod
    def turn_on(cls, obj: str) -> Self:
        return cls("TurnOn", (obj,))

    @classmethod
    def turn_off(cls, obj: str) -> Self:
        return cls("TurnOff", (obj,))

    @classmethod
    def look_at(cls, obj: str) -> Self:
        return cls("LookAt", (obj,))

    @classmethod
    def look_around(cls) -> Self:
        return cls("LookAround")

    @classmethod
    def walk_forward(cls, meters: float | None = None) -> Self:
        return cls("Forward", scalar=_amount(meters, "m"))

    @classmethod
    def turn_left(cls, degrees: float | None = None) -> Self:
        return cls("TurnLeft", scalar=_amount(degrees, ""))

    @classmethod
    def turn_right(cls, degrees: float | None = None) -> Self:
        return cls("TurnRight", scalar=_amount(degrees, ""))

    @classmethod
    def wait(cls, seconds: float | None = None) -> Self:
        return cls("Wait", scalar=_amount(seconds, "s"))


def _amount(value: float | None, unit: str) -> str | None:
    return None if value is None else f"{value:g}{unit}"
