"""The completion contract: process requirements and verification points."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from taskpacks.commands import Command
from taskpacks.schema.base import Block, Key, Text
from taskpacks.schema.goal import Predicate, Proposition


class _Point(Block):
    id: Text
    description: str = ""


class StatePoint(_Point, Proposition):
    kind: Literal["world_state", "world_state_not"]


class AnyStatePoint(_Point):
    kind: Literal["world_state_any"]
    alternatives: tuple[Proposition, ...] = Field(min_length=1)


class CountPoint(_Point):
    """Exactly `count` of the candidates stand in `pred` to the target."""

    kind: Literal["exact_relation_count", "exact_count_inside"]
    pred: Predicate = "inside"
    candidates: tuple[Key, ...] = Field(min_length=1)
    target: Key
    count: NonNegativeInt
    label: str = ""
    """For `exact_count_inside`, the aggregate goal whose result this point takes."""


class CommandPoint(_Point):
    kind: Literal["successful_command"]
    command: Command


class InterventionPoint(_Point):
    kind: Literal["intervention"]
    intervention_id: Text


VerificationPoint = Annotated[
    StatePoint | AnyStatePoint | CountPoint | CommandPoint | InterventionPoint,
    Field(discriminator="kind"),
]


class ForbiddenBefore(Block):
    command: Command
    prerequisite: Command


class CompletionContract(Block):
    requires_assistant_done: bool = True
    verification_points_define_success: bool = False
    required_successful_commands: tuple[Command, ...] = ()
    forbidden_successful_commands: tuple[Command, ...] = ()
    required_command_sequences: tuple[tuple[Command, ...], ...] = ()
    forbidden_before: tuple[ForbiddenBefore, ...] = ()
    verification_points: tuple[VerificationPoint, ...] = ()
