"""Says what one action does for a guided task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from egobench.assistant.diagnosis.standing import Standing
from egobench.assistant.oracle.plan import PLACING, PlannedCommand, in_hand_for, reference_steps
from egobench.assistant.oracle.rules import required_facts
from taskpacks import AllPlaced, AnyStatePoint, Command, CountPoint, TaskPack

PUTTING_DOWN = (*PLACING, "place_on_floor", "release", "fall_to_floor")
_DOORS = ("open", "close", "open_door", "close_door")


@dataclass(frozen=True)
class Move:
    effect: Literal["advance", "neutral", "doubtful", "undoes_goal", "wrong_thing", "wrong_place"]
    """A doubtful move does no harm in itself. It is an error if the task then fails on it."""
    serves: PlannedCommand | None = None
    lost: str = ""
    """The goal that no longer holds."""


class Moves:
    """The oracle's is one way among several, so a move is wrong only by what it does to a goal."""

    def __init__(self, pack: TaskPack, start: Standing, places: Mapping[str, str | None]) -> None:
        self.places = dict(places)
        """What each thing was last put on or in."""
        self.held: str | None = None
        self.astray: set[str] = set()
        self._start = start
        self._lost_by_pick: list[int] = []
        self._gained_by_pick: list[int] = []
        self._picks: set[tuple[str, str | None]] = set()
        steps = reference_steps(pack)
        puts = [step.command.keys for step in steps if step.command.family in PLACING]
        self._handled = {in_hand_for(step.command) for step in steps}
        self._destinations = {place for _, place in puts}
        # Where the oracle's own plan sets things down on the way, another plan may too.
        self._parks = pack.family == "ORCHESTRATE" and len({it[0] for it in puts}) < len(puts)
        # Other things, such as a tool, are put down only to free the hand, and anywhere will do.
        self._with_goals = {fact.subject for fact, wanted in required_facts(pack) if wanted}
        self._plain_goals = len(pack.goal.goals)
        self._alternatives = set(_alternatives(pack))

    def judge(self, command: Command, before: Standing, after: Standing) -> Move:
        """Take in a command that succeeded."""
        if command.family == "pick":
            return self._pick(command.keys[0], before, after)
        if command.family in PUTTING_DOWN:
            return self._put(command, before, after)
        if step := _matching(command, before):
            return Move("advance", step)
        lost = [] if command.family in _DOORS else _lost(before, after)
        if lost:
            return self._harm(lost, after)
        return Move("advance" if _lost(after, before) else "neutral")

    def _pick(self, key: str, before: Standing, after: Standing) -> Move:
        self.held = key
        self._lost_by_pick, self._gained_by_pick = _lost(before, after), _lost(after, before)
        is_new = (key, self.places.get(key)) not in self._picks
        self._picks.add((key, self.places.get(key)))
        step = next((it for it in before.pending if in_hand_for(it.command) == key), None)
        if step or key in self.astray:
            return Move("advance" if is_new else "neutral", step)
        if lost := [n for n in _lost(before, after) if self._is_achieved(n)]:
            return self._harm(lost, after)
        return Move("advance" if _lost(after, before) else "doubtful")

    def _put(self, command: Command, before: Standing, after: Standing) -> Move:
        key = command.keys[0] if command.keys else self.held or ""
        place = command.keys[1] if command.family in PLACING else None
        is_back, was_astray = place == self.places.get(key), key in self.astray
        self.held, self.places[key] = None, place
        move = self._placing(command, key, place, before, after, is_back=is_back)
        if move.effect in ("wrong_thing", "wrong_place") or (was_astray and is_back):
            self.astray.add(key)
        else:
            self.astray.discard(key)
        return move

    def _placing(
        self,
        command: Command,
        key: str,
        place: str | None,
        before: Standing,
        after: Standing,
        *,
        is_back: bool,
    ) -> Move:
        if step := _matching(command, before):
            return Move("advance", step)
        due = [it for it in before.pending if it.command.family in PLACING]
        own = next((it for it in due if it.command.keys[0] == key), None)
        if is_back:
            return Move("neutral")
        # Only what this thing's move did counts, and not a door that was opened on the way.
        changed = {*self._lost_by_pick, *_lost(before, after)}
        if lost := sorted(n for n in changed if not after.goals[n].ok):
            return self._harm(lost, after, own)
        is_alternative = not self._alternatives.isdisjoint({(key, place), (key, "")})
        gained = {*self._gained_by_pick, *_lost(after, before)} - {*self._lost_by_pick}
        if (
            any(after.goals[n].ok for n in gained)
            or is_alternative
            or (key in self.astray and not own)
        ):
            return Move("advance")
        if own and not self._parks and place in self._destinations and key in self._with_goals:
            return Move("wrong_place", own)
        awaited = next((it for it in due if it.command.keys[1] == place), None)
        if awaited and key not in self._handled and not self._parks:
            return Move("wrong_thing", awaited)
        return Move("doubtful", own) if own and key in self._with_goals else Move("neutral")

    def _harm(self, lost: list[int], after: Standing, own: PlannedCommand | None = None) -> Move:
        achieved = next((n for n in lost if self._is_achieved(n)), None)
        if achieved is not None:
            return Move("undoes_goal", lost=after.goals[achieved].text)
        return Move("wrong_place" if own else "wrong_thing", own, after.goals[lost[0]].text)

    def _is_achieved(self, row: int) -> bool:
        """Other rows hold from the start, and say what must be left alone."""
        return row < self._plain_goals or not self._start.goals[row].ok


def _lost(before: Standing, after: Standing) -> list[int]:
    pairs = enumerate(zip(before.goals, after.goals, strict=True))
    return [n for n, (old, new) in pairs if old.ok and not new.ok]


def _matching(command: Command, standing: Standing) -> PlannedCommand | None:
    def effect(it: Command) -> object:
        return it.keys if it.family in PLACING else it.gist

    return next((it for it in standing.pending if effect(it.command) == effect(command)), None)


def _alternatives(pack: TaskPack) -> Iterator[tuple[str, str | None]]:
    """Things, each with a place that counts as well as the oracle's. "" is any place."""
    for point in pack.interaction.completion_contract.verification_points:
        if isinstance(point, AnyStatePoint):
            yield from ((fact.subject, fact.target) for fact in point.alternatives)
        elif isinstance(point, CountPoint) and point.count:
            yield from ((key, point.target) for key in point.candidates)
    for goal in pack.goal.aggregate_goals:
        yield from ((key, goal.target) for key in goal.candidates if goal.count)
    for rule in pack.goal.negatives:
        if isinstance(rule, AllPlaced):
            yield from ((key, "") for key in rule.objs)
