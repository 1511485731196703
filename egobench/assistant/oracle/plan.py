"""What is still to do: the pack's reference commands, less what holds, after any repairs.

The steps are the commands that change or reveal something. How to get to each, and picking up
what it needs, is the wearer's business.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

from egobench.assistant.episode import Episode
from egobench.assistant.evidence import unshown
from egobench.assistant.oracle.rules import required_facts
from egoworld import World
from taskpacks import Command, CommandPoint, Proposition, TaskPack

PLACING = {"place": "on", "place_inside": "inside"}
_SWITCHING = {"open": "open", "close": "closed", "turn_on": "running", "turn_off": "off"}
_VERBS = {"on": "PutOn", "inside": "PutInside"} | {
    "open": "Open", "closed": "Close", "running": "TurnOn", "off": "TurnOff", "held": "Grab",
}  # fmt: skip
_OPPOSITES = {"open": "closed", "closed": "open", "running": "off", "off": "running"}
_ON_THE_WAY = ("navigate_to", "forward", "turn", "squat", "standup", "wait", "confirm")
_TOOL_AT = {"cut": 1, "stir": 1, "pour": 1, "wipe": 0, "pick": 0, "place": 0, "place_inside": 0}


@dataclass(frozen=True)
class PlannedCommand:
    command: Command
    index: int | None = None
    """Its place among the pack's oracle commands. A repair has none."""


def in_hand_for(command: Command) -> str | None:
    """What a command needs in the hand."""
    at = _TOOL_AT.get(command.family)
    return None if at is None else command.keys[at]


def reference_steps(pack: TaskPack) -> list[PlannedCommand]:
    commands = pack.interaction.oracle_commands
    opening = len(pack.interaction.actions)
    telling = {fact.source_index for fact in pack.story.evidence if fact.channel == "live"}

    def is_step(index: int, command: Command) -> bool:
        later = commands[index + 1 :]
        if command.family == "pick":
            return all(it.family == "pick" or in_hand_for(it) != command.keys[0] for it in later)
        if command.family == "navigate_to":
            return not later or opening + index in telling
        return command.family not in _ON_THE_WAY

    return [PlannedCommand(command, n) for n, command in enumerate(commands) if is_step(n, command)]


class Plan:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._world = episode.world
        self.steps = reference_steps(episode.pack)
        self._history = [command.gist for command in episode.checker.history]
        self.pending = [step for step in self.steps if not self._is_settled(step)]
        """The reference steps that are still to do, in order."""

    def next_step(self) -> PlannedCommand | None:
        step = next(self._strays(), None) or next(iter(self.pending), None)
        step = step or next(self._unmet_facts(), None)
        held = self._world.held
        if held and (step is None or in_hand_for(step.command) not in (None, held)):
            return self._put_away(held)
        if step and step.command.family in PLACING and not self._can(step.command):
            return self._make_room(step.command.keys[1]) or step
        return step

    def _is_settled(self, step: PlannedCommand) -> bool:
        command = step.command
        names = self._world.scene.names
        if any(self._world.state.is_absent(names[key]) for key in command.keys if key in names):
            return True
        so_far = self.steps[: self.steps.index(step) + 1]
        times = sum(it.command.gist == command.gist for it in so_far)
        was_done = self._history.count(command.gist) >= times
        if not was_done and self._episode.quirks.refusal(command):
            return self._is_known(step)
        slot = _slot(command)
        if slot is None:
            return was_done
        *_, last = alike = [it for it in self.steps if _slot(it.command) == slot]
        if step is last:
            return _has_effect(self._world, command)
        if was_done or _is_required(self._episode.pack, command):
            return was_done
        if _has_effect(self._world, command):
            return all(self._is_settled(it) for it in alike[: alike.index(step)])
        # A stop on the way is not needed once the thing has arrived, or the wish has changed.
        overtaken = any(
            it.oracle_index > (step.index or 0) for it in self._episode.quirks.interjected
        )
        arrived = last.command.gist in self._history and not self._is_used_later(step, last)
        return (
            command.family in PLACING
            and _has_effect(self._world, last.command)
            and (arrived or overtaken)
        )

    def _is_known(self, step: PlannedCommand) -> bool:
        """Whether the Assistant has been shown, in some other way, all that a step would show."""
        pack, updates = self._episode.pack, self._episode.conversation.updates
        source = len(pack.interaction.actions) + (step.index or 0)
        frames = [frame for update in updates for frame in update.frames]
        facts = (fact for fact in pack.story.evidence if fact.source_index == source)
        return not any(unshown(fact, frames) for fact in facts)

    def _is_used_later(self, stop: PlannedCommand, last: PlannedCommand) -> bool:
        """Whether something is yet to be done while the thing is at this stop."""
        between = self.steps[self.steps.index(stop) + 1 : self.steps.index(last)]
        return any(
            _slot(it.command) is None and it.command.gist not in self._history for it in between
        )

    def _strays(self) -> Iterator[PlannedCommand]:
        """Things that are where they must not end up, and that no reference step takes away."""
        due = {it.command.keys[0] for it in self.pending if it.command.family in PLACING}
        for fact, wanted in required_facts(self._episode.pack):
            is_misplaced = not wanted and fact.pred in PLACING.values() and self._holds(fact)
            if is_misplaced and fact.subject not in due and self._has_moved(fact.subject):
                yield self._put_away(fact.subject)

    def _origin(self, key: str) -> tuple[str | None, str | None]:
        episode = self._episode
        return episode.places_at_handoff.get(key) or episode.checker.first_places[key]

    def _has_moved(self, key: str) -> bool:
        thing = self._world.thing(key)
        return (thing.on, thing.inside) != self._origin(key)

    def _unmet_facts(self) -> Iterator[PlannedCommand]:
        for fact, wanted in required_facts(self._episode.pack):
            pred = fact.pred if wanted else _OPPOSITES.get(fact.pred)
            if fact.pred == "unmoved" and self._has_moved(fact.subject):
                yield self._put_away(fact.subject)
            elif self._holds(fact) == wanted:
                continue
            elif pred in _VERBS:
                keys = (fact.subject,) if fact.is_unary else (fact.subject, fact.target or "")
                yield PlannedCommand(Command(_VERBS[pred], keys))
            elif fact.pred in PLACING.values():
                yield self._put_away(fact.subject)
        destinations = {it.command.keys[1] for it in self.steps if it.command.family in PLACING}
        scripted = {it.command.keys[0] for it in self.steps if it.command.family in PLACING}
        for key, thing in self._world.things().items():
            is_extra = (thing.on or thing.inside) in destinations and key not in scripted
            if is_extra and self._has_moved(key):
                yield self._put_away(key)

    def _holds(self, fact: Proposition) -> bool:
        return self._world.holds(fact.pred, fact.subject, None if fact.is_unary else fact.target)

    def _make_room(self, place: str) -> PlannedCommand | None:
        stays = {it.command.keys for it in self.steps if it.command.family in PLACING}
        for key, thing in self._world.things().items():
            is_there = place in (thing.on, thing.inside) and not thing.absent
            leaves = any(in_hand_for(it.command) == key for it in self.steps)
            if is_there and (key, place) not in stays and (leaves or self._has_moved(key)):
                return self._put_away(self._world.held or key, but=place)
        return None

    def _put_away(self, key: str, but: str | None = None) -> PlannedCommand:
        """Where it was last meant to be, or where it came from, or on any surface with room."""
        done = (it for it in reversed(self.steps) if it.command.gist in self._history)
        places = [it.command for it in done if _slot(it.command) == ("place", key)][:1]
        on, inside = self._origin(key)
        if on or inside:
            places.append(Command("PutOn" if on else "PutInside", (key, on or inside or "")))
        things = sorted(self._world.things().values(), key=lambda thing: thing.distance)
        surfaces = (it for it in things if it.kind != "object" and "surface" in it.affordances)
        places += [Command("PutOn", (key, surface.key)) for surface in surfaces]
        pack = self._episode.pack
        banned = {
            it.gist for it in pack.interaction.completion_contract.forbidden_successful_commands
        }
        wrong = {(it.subject, it.target) for it, wanted in required_facts(pack) if not wanted}
        for command in places:
            allowed = command.gist not in banned and command.keys not in wrong
            is_a_change = command.keys[1] != but and not _has_effect(self._world, command)
            if allowed and is_a_change and self._can(command):
                return PlannedCommand(command)
        return PlannedCommand(Command("Drop"))

    def _can(self, put: Command) -> bool:
        if self._world.held not in (None, put.keys[0]):
            return True
        world = deepcopy(self._world)
        return world.step(Command("Grab", put.keys[:1])).ok and world.step(put).ok


def _slot(command: Command) -> tuple[str, str] | None:
    """The part of the state that a command sets, and that a later one may set again."""
    if command.family in PLACING or command.family == "pick":
        return "place", command.keys[0]
    if command.family in _SWITCHING:
        return "door" if command.family in ("open", "close") else "switch", command.keys[0]
    return None


def _has_effect(world: World, command: Command) -> bool:
    if command.family in PLACING:
        return any(world.holds(pred, *command.keys) for pred in PLACING.values())
    return world.holds(_SWITCHING.get(command.family, "held"), command.keys[0])


def _is_required(pack: TaskPack, command: Command) -> bool:
    contract = pack.interaction.completion_contract
    named: Sequence[Command] = (
        *contract.required_successful_commands,
        *(step for sequence in contract.required_command_sequences for step in sequence),
        *(rule.prerequisite for rule in contract.forbidden_before),
        *(it.command for it in contract.verification_points if isinstance(it, CommandPoint)),
    )
    return any(it.gist == command.gist for it in named)
