"""What a verb wants of a thing, which settles "it" and breaks ties."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from egoworld import Thing


@dataclass(frozen=True)
class Role:
    suits: Callable[[Thing], bool]
    favours: Callable[[Thing], bool] = lambda thing: True
    in_hand: bool = False
    """Whether the held thing is the likeliest."""
    is_place: bool = False

    def but(self, taken: Thing) -> "Role":
        """One thing cannot fill both roles of a step."""
        return replace(self, suits=lambda thing: thing.key != taken.key and self.suits(thing))

    def unlike(self, moved: Thing) -> "Role":
        """Where a mug is to go, "there" is not the other mug."""
        return replace(self, suits=lambda it: it.category != moved.category and self.suits(it))


def prefer(pool: Sequence[Thing], test: Callable[[Thing], object]) -> list[Thing]:
    """Those that pass, or all of them if none does."""
    return [thing for thing in pool if test(thing)] or list(pool)


def affords(*names: str) -> Callable[[Thing], bool]:
    return lambda thing: not thing.affordances.isdisjoint(names)


def tool(affordance: str) -> Role:
    return Role(affords(affordance), in_hand=True)


def _receives(thing: Thing) -> bool:
    return not thing.held and affords("surface", "container")(thing)


ANYTHING = Role(lambda thing: True)
TO_READ = Role(lambda thing: True, in_hand=True)
TO_TAKE = Role(affords("graspable"))
TO_PUT = Role(affords("graspable"), in_hand=True)
TO_WORK_ON = Role(lambda thing: not thing.held)
NEIGHBOUR = Role(TO_WORK_ON.suits, is_place=True)
TO_CUT = Role(affords("cuttable"))
TO_COOK = Role(affords("cookable"))
TO_SIT_ON = Role(affords("seat"))
TO_PUSH = Role(affords("pushable"))
TO_OPEN = Role(lambda thing: thing.is_open is not None)
TO_CLOSE = Role(TO_OPEN.suits, lambda thing: bool(thing.is_open))
TO_TURN_ON = Role(lambda thing: thing.running is not None)
TO_TURN_OFF = Role(TO_TURN_ON.suits, lambda thing: bool(thing.running))
PLACE = Role(_receives, is_place=True)
SURFACE = Role(_receives, lambda thing: thing.kind != "container", is_place=True)
CONTAINER = Role(
    lambda thing: not thing.held and affords("container")(thing),
    lambda thing: thing.kind != "fixture",
    is_place=True,
)
