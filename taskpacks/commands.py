"""The command grammar: `[Verb] <key> (n) …`, and the same as a JSON row."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, NonNegativeInt
from pydantic_core import CoreSchema, core_schema

from taskpacks.errors import InputError
from taskpacks.immutable import Immutable
from taskpacks.verbs import FAMILY_OF_VERB, VERB_OF_SPELLING

MAX_COMMAND_CHARS = 1000
STEP_M = 0.6

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)"
_COORDINATE = rf"{_NUMBER}(?:[eE][-+]?\d+)?"
_VERB = re.compile(r"\[(\w+)\]")
_ARGUMENT = re.compile(r"<([^<>]+)>\s*\(\s*([-+]?\d+)\s*\)")
_PLACE_SPOT = re.compile(rf"({_COORDINATE}):({_COORDINATE})")
_SCALAR = re.compile(rf"({_NUMBER})\s*([a-z]*)")
_BRACKETED_OR_SEPARATOR = re.compile(r"<[^<>\n]*>|(\n|, )")

# What one of each unit is worth, for the three families that take a number.
_UNITS = {
    "forward": dict.fromkeys(("", "step", "steps"), STEP_M)
    | dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0),
    "turn": dict.fromkeys(("", "deg", "degree", "degrees"), 1.0),
    "wait": dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0),
}
_DEFAULT_AMOUNTS = {"forward": STEP_M, "turn": 90.0, "wait": 3.0}
_AMOUNT_RULES = {
    "forward": "a number of steps, or a distance such as 1.5m, above 0 and up to 20 m",
    "turn": "an angle above 0 and up to 360 degrees",
    "wait": "a duration from 0.1 to 600 seconds",
}
_PLACING_FAMILIES = ("place", "place_inside", "fall_to_floor")
_NOT_ENTITIES = ("space", "child_point", "parent_point", "orientation_error_deg")


class CommandError(InputError):
    """Text that is not a command: an unknown verb, or arguments that the verb does not take."""


def normal_key(name: str) -> str:
    return name.strip().lower().replace(" ", "_")


@dataclass(frozen=True)
class Command(Immutable):
    """One valid command. Spellings are made uniform, so equal commands compare equal.

    Aliases such as `Put` and `PutBack` stay apart, since completion contracts tell them apart.
    """

    verb: str
    args: tuple[str, ...] = ()
    indices: tuple[int, ...] = ()
    scalar: str | None = None
    place_spot: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "verb", _usual_spelling(self.verb))
        object.__setattr__(self, "args", tuple(normal_key(arg) for arg in self.args))
        self._check_arguments()
        object.__setattr__(self, "indices", self._uniform_indices())
        if self.scalar is not None:
            object.__setattr__(self, "scalar", " ".join(self.scalar.lower().split()))
            self._check_amount()
        if self.place_spot is not None:
            object.__setattr__(self, "place_spot", tuple(map(float, self.place_spot)))
            self._check_place_spot(*self.place_spot)

    @property
    def family(self) -> str:
        return FAMILY_OF_VERB[self.verb].name

    @property
    def roles(self) -> tuple[str, ...]:
        """What each argument is: `object`, `surface`, `space` and so on."""
        family = FAMILY_OF_VERB[self.verb]
        return (*family.arguments, family.optional_argument or "")[: len(self.args)]

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """The arguments that name things, without spaces, connectors and angles."""
        pairs = zip(self.args, self.roles, strict=True)
        return tuple(arg for arg, role in pairs if role not in _NOT_ENTITIES)

    @cached_property
    def gist(self) -> tuple[str, tuple[str, ...]]:
        """What it does and to what, whatever its alias, space or spot."""
        family = self.verb if self.family == "turn" else self.family.removesuffix("_door")
        return family, self.keys

    @property
    def space(self) -> str | None:
        return self.args[2] if "space" in self.roles else None

    @property
    def amount(self) -> float:
        """Metres forward, degrees turned (either way) or seconds waited. Otherwise 0."""
        if self.verb == "TurnAround":
            return 180.0
        if self.scalar is None:
            return _DEFAULT_AMOUNTS.get(self.family, 0.0)
        match = _SCALAR.fullmatch(self.scalar)
        return float(match[1]) * _UNITS[self.family].get(match[2], 0.0) if match else 0.0

    def __str__(self) -> str:
        words = [f"[{self.verb}]"]
        words += [f"<{arg}> ({index})" for arg, index in zip(self.args, self.indices, strict=True)]
        if self.scalar is not None:
            words.append(self.scalar)
        if self.place_spot is not None:
            words.append(f"@place_spot={self.place_spot[0]!r}:{self.place_spot[1]!r}")
        return " ".join(words)

    def to_row(self) -> dict[str, Any]:
        row: dict[str, Any] = {"verb": self.verb, "args": list(self.args)}
        if self.indices != self._default_indices():
            row["indices"] = list(self.indices)
        if self.scalar is not None:
            row["scalar_arg"] = self.scalar
        if self.place_spot is not None:
            row["place_spot"] = list(self.place_spot)
        return row

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(
            _from_text_or_row, serialization=core_schema.to_string_ser_schema(when_used="always")
        )

    def _check_arguments(self) -> None:
        family = FAMILY_OF_VERB[self.verb]
        if len(self.args) not in family.arities:
            wanted = " ".join(f"<{role}> (1)" for role in family.arguments) or "no object"
            raise CommandError(f"[{self.verb}] takes {wanted}, but got {len(self.args)} arguments")
        if any(not arg or not arg.isprintable() or {"<", ">"} & set(arg) for arg in self.args):
            raise CommandError(f"[{self.verb}] has an argument that is empty or not a plain name")
        if self.indices and len(self.indices) != len(self.args):
            raise CommandError(f"[{self.verb}] needs one index for each argument")
        if self.roles[-1:] == ("orientation_error_deg",) and (
            self.args[-1] != self.roles[-1] or any(abs(angle) > 180 for angle in self.indices[4:])
        ):
            raise CommandError(f"[{self.verb}] can end with <orientation_error_deg> (-180 to 180)")

    def _default_indices(self) -> tuple[int, ...]:
        zero = ("space", "child_point", "parent_point")
        return tuple(0 if role in zero else 1 for role in self.roles)

    def _uniform_indices(self) -> tuple[int, ...]:
        indices = tuple(self.indices) or self._default_indices()
        # InteractiveWorld writes a space as (0) in one place and as (1) in another.
        return (*indices[:2], 0) if self.space else indices

    def _check_amount(self) -> None:
        if self.family not in _UNITS or self.verb == "TurnAround":
            raise CommandError(f"[{self.verb}] cannot be followed by {self.scalar!r}")
        in_range = {
            "forward": 0 < self.amount <= 20,
            "turn": 0 < self.amount <= 360,
            "wait": 0.1 <= self.amount <= 600,
        }
        if not in_range[self.family]:
            rule = _AMOUNT_RULES[self.family]
            raise CommandError(f"[{self.verb}] takes {rule}, not {self.scalar!r}")

    def _check_place_spot(self, across: float, depth: float) -> None:
        if self.family not in _PLACING_FAMILIES:
            raise CommandError(f"[{self.verb}] takes no place_spot")
        if not (-1 <= across <= 1 and 0 <= depth <= 1):
            raise CommandError("place_spot u:v needs u from -1 to 1 and v from 0 to 1")


def parse_command(text: str) -> Command:
    if len(text) > MAX_COMMAND_CHARS:
        raise CommandError(f"a command has at most {MAX_COMMAND_CHARS} characters")
    body, has_spot, spot = text.strip().partition("@place_spot=")
    if not (opening := _VERB.match(body)):
        raise CommandError(f"{text!r} is not a command: write [Verb] <key> (1)")
    verb = _usual_spelling(opening[1])
    arguments = _ARGUMENT.findall(body, opening.end())
    rest = _ARGUMENT.sub("", body[opening.end() :]).strip()
    if "<" in rest or ">" in rest:
        raise CommandError(f"{text!r}: write each argument as <key> (1)")
    if FAMILY_OF_VERB[verb].name in _UNITS and len(arguments) == 1 and not rest:
        unit, count = arguments.pop()
        rest = f"{count} {unit}"
    coordinates = _PLACE_SPOT.fullmatch(spot)
    if has_spot and not coordinates:
        raise CommandError(f"{text!r}: write @place_spot=u:v, with two numbers, at the end")
    return Command(
        verb,
        tuple(key for key, _ in arguments),
        tuple(int(index) for _, index in arguments),
        rest or None,
        (float(coordinates[1]), float(coordinates[2])) if coordinates else None,
    )


def split_commands(text: str) -> list[str]:
    """Cut a program at line ends, and at `, ` outside angle brackets."""
    one_a_line = _BRACKETED_OR_SEPARATOR.sub(lambda match: "\n" if match[1] else match[0], text)
    return [line.strip() for line in one_a_line.split("\n") if line.strip()]


def parse_commands(text: str) -> tuple[Command, ...]:
    return tuple(parse_command(line) for line in split_commands(text))


class _Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    verb: str
    args: tuple[str, ...] = ()
    indices: tuple[NonNegativeInt, ...] | None = None
    scalar_arg: str | None = None
    place_spot: tuple[float, float] | None = None


def _from_text_or_row(value: object) -> Command:
    if isinstance(value, Command):
        return value
    if isinstance(value, str):
        return parse_command(value)
    row = _Row.model_validate(value)
    verb = _usual_spelling(row.verb)
    if FAMILY_OF_VERB[verb].name in _UNITS and len(row.args) == 1 and row.scalar_arg is None:
        return Command(verb, scalar=f"{(row.indices or (1,))[0]} {row.args[0]}")
    return Command(verb, row.args, row.indices or (), row.scalar_arg, row.place_spot)


def _usual_spelling(verb: str) -> str:
    if usual := VERB_OF_SPELLING.get(verb.strip().lower()):
        return usual
    near = get_close_matches(verb[:40].lower(), VERB_OF_SPELLING, n=1)
    hint = f": did you mean [{VERB_OF_SPELLING[near[0]]}]?" if near else ""
    raise CommandError(f"unknown verb [{verb[:40]}]{hint}")
