"""The two ways in which settling a reference can stop short."""

from typing import Literal

from egobench.assistant.humans.literal.parser import Description
from egoworld import Thing
from taskpacks import Command

DoubtKind = Literal[
    "which",
    "where",
    "what",
    "absent",
    "guess",
    "side",
    "moved",
    "destination",
    "tool",
    "hand_full",
    "empty_hand",
    "one_at_a_time",
    "unable",
]
Slot = Literal["thing", "target"]


class Clarification(Exception):
    """The wearer has to ask."""

    def __init__(
        self,
        kind: DoubtKind,
        about: Description | None = None,
        guess: Thing | None = None,
        slot: Slot = "thing",
    ) -> None:
        super().__init__(kind)
        self.kind = kind
        self.about = about or Description()
        self.guess = guess
        """What a yes would settle on."""
        self.slot = slot
        self.about_place = False
        """Whether it is the place where the thing was said to be that is in doubt."""


class Detour(Exception):
    """The wearer has to go and look before knowing."""

    def __init__(self, command: Command) -> None:
        super().__init__(str(command))
        self.command = command
