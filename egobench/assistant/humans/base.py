"""All that passes between an episode and its Human.

Nothing here can reach a goal, the oracle or the scripted dialogue, so a Human that is built from
these types alone cannot either.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from egoworld import Thing
from taskpacks import Command, Qualifier
from taskpacks.immutable import Immutable


@dataclass(frozen=True)
class Persona(Immutable):
    """What the wearer knows before anything happens."""

    opening_words: tuple[str, ...] = ()
    aliases: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    qualifiers: Mapping[Command, Qualifier] = field(default_factory=dict)
    blind: bool = False
    self_directed: bool = False
    """In a watch task the wearer has a plan of their own, and asks for no next step."""

    def qualified(self, command: Command) -> Command:
        """Add the shelf or spot that this wearer habitually uses to a plain Put or PutInside."""
        for plain, habit in self.qualifiers.items():
            if (plain.family, plain.args) == (command.family, command.args):
                args = (*command.args, habit.space) if habit.space else command.args
                return replace(command, args=args, indices=(), place_spot=habit.place_spot)
        return command


@dataclass(frozen=True)
class Observation(Immutable):
    """The wearer's surroundings at one moment."""

    things: Mapping[str, Thing]
    held: str | None
    room: str
    in_view: frozenset[str]
    """Seen since the wearer last walked. Always empty for a blind wearer."""
    intended: tuple[Command, ...] = ()
    """What is left of their own plan, in a watch task."""
    scenery: Mapping[str, Thing] = field(default_factory=dict)
    """What else is in the rooms, as it was at the start. It serves only as a landmark."""
    lifted: Thing | None = None
    """The held thing, where it lay."""


@dataclass(frozen=True)
class ActionResult:
    """A command and how it went."""

    command: Command
    ok: bool = True
    reason: str = "OK"
    meant: Command | None = None
    """After a slip, what the Human set out to do. It believes that this is done, and says so. If
    it took the wrong thing, the rest of the job goes on with the thing in its hand."""


@dataclass(frozen=True)
class Turn:
    command: Command | None = None
    say: str = ""
    note: str = ""
    """Private reasoning, for the operator's trace."""


class Human(Protocol):
    @property
    def busy(self) -> bool:
        """Whether instructions are queued, in which case the Assistant's done counts as silence."""

    @property
    def puzzled(self) -> bool:
        """Whether what it has just said asks what the Assistant meant."""

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        """The wearer did something of their own: an action of the opening or of their plan."""

    def hear(self, speech: str, observation: Observation) -> None: ...

    def act(self, observation: Observation) -> Turn:
        """At most one command. An empty turn lets a watch task's plan go on."""

    def react(self, deed: ActionResult, observation: Observation) -> str:
        """What the wearer says, if anything, once the command from `act` has run."""
