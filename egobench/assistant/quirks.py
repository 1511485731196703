"""What a pack's wearer does besides listening: slips, interjections and a limit on looks."""

from copy import deepcopy

from egoworld import World
from egoworld.events import is_cued
from taskpacks import Command
from taskpacks.schema.wearer import Interjection, Slip, Wearer


class Quirks:
    """Stands between any Human and the body, so that each errs in the same places."""

    def __init__(self, wearer: Wearer | None, *, fallible: bool = True) -> None:
        self._wearer = wearer or Wearer()
        self.slips_to_come = list(self._wearer.slips if fallible else ())
        self.slips_made: list[Slip] = []
        self.interjected: list[Interjection] = []
        self._spent = 0

    def refusal(self, command: Command) -> str | None:
        """What the wearer says in place of a command that the budget no longer covers."""
        budget = self._wearer.budget
        if budget and self._spent >= budget.count and self._is_rationed(command):
            return budget.refusal
        return None

    def slip(self, command: Command, world: World) -> Slip | None:
        """Each is due once. One that the world no longer allows passes by."""
        slip = next((it for it in self.slips_to_come if it.meant.gist == command.gist), None)
        if slip is None or not deepcopy(world).step(command).ok:
            return None
        self.slips_to_come.remove(slip)
        if not _is_still_as_planned(slip, world) or not deepcopy(world).step(slip.does).ok:
            return None
        self.slips_made.append(slip)
        return slip

    def performed(self, world: World) -> list[str]:
        """Count the command that has just succeeded, and give what the wearer then says."""
        self._spent += self._is_rationed(world.history[-1])
        due = [
            it
            for it in self._wearer.interjections
            if is_cued(it.after, it.occurrence, world.history)
        ]
        self.interjected += due
        return [it.say for it in due]

    def _is_rationed(self, command: Command) -> bool:
        budget = self._wearer.budget
        return budget is not None and any(it.gist == command.gist for it in budget.commands)


def _is_still_as_planned(slip: Slip, world: World) -> bool:
    """Nobody reaches for a neighbour that has since been carried off."""
    if slip.meant.family not in ("pick", "look_at") or slip.does.family != slip.meant.family:
        return True
    meant, taken = (world.thing(it.keys[0]) for it in (slip.meant, slip.does))
    return (meant.on, meant.inside) == (taken.on, taken.inside)
