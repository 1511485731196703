"""Diagnoses an episode of which only the words and actions are known, such as one from Isaac."""

from collections import Counter
from collections.abc import Sequence

from egobench.assistant.diagnosis.chain import Chain, Tick, command_of
from egobench.assistant.diagnosis.guiding import GuidedChain
from egobench.assistant.diagnosis.moves import PUTTING_DOWN
from egobench.assistant.diagnosis.results import Diagnosis
from egobench.assistant.diagnosis.sightings import SHOWING
from egobench.assistant.diagnosis.standing import Standing
from egobench.assistant.diagnosis.summary import first_error, summarise
from egobench.assistant.diagnosis.watching import WatchChain
from egobench.assistant.events import AssistantTurn, EpisodeEvent, HumanAction, HumanSpeech
from egobench.assistant.oracle.plan import PLACING, PlannedCommand, reference_steps
from egobench.assistant.oracle.rules import required_facts
from egobench.assistant.outcome import GoalResult, NativeOutcome
from egobench.assistant.process import broken_rules
from egoworld.statements import state_fact
from taskpacks import Command, TaskPack

FROM_THE_TRACE = (
    "{why}, so this comes from the recorded words and actions alone. It lacks the oracle's better "
    "reply, what the Assistant had seen, the wearer's slips, and the tick at which the task was "
    "lost, unless a rule was broken."
)
NO_PACK = "Its TaskPack is missing, so no move can be called right or wrong."
NO_WINDOWS = "A trace does not show when a warning was due, so timing is not judged."
NO_ERROR = "The episode failed, and the trace does not show where."


def diagnose_trace(
    pack: TaskPack | None, events: Sequence[EpisodeEvent], native: NativeOutcome, why: str
) -> Diagnosis:
    """`why` says, as a sentence without its full stop, why the true world is not to be had."""
    opening, *ticks = _by_tick(events)
    ledger = _Ledger(pack)
    missing = [FROM_THE_TRACE.format(why=why)]
    chain: Chain
    if watching := pack is not None and (pack.family == "WATCH" or pack.continuous_watch):
        chain = WatchChain(pack, Standing(), None)
        missing.append(NO_WINDOWS)
    else:
        chain = GuidedChain(pack, ledger.standing(opening), None, ledger.places)
        missing += [NO_PACK] if pack is None else []
    for own in ticks:
        chain.add(Tick.of(own, chain.standing, Standing() if watching else ledger.standing(own)))
    passed = native.strict_success
    chain.end(passed=passed, said_done=native.assistant_declared_done)
    lost_at = next((link.tick for link in chain.links if link.collapses and not passed), None)
    chain = chain.with_loss(lost_at)
    missing += [] if passed or first_error(chain) else [NO_ERROR]
    return summarise(chain, "trace", lost_at=lost_at, missing=missing)


def _by_tick(events: Sequence[EpisodeEvent]) -> list[list[EpisodeEvent]]:
    groups: list[list[EpisodeEvent]] = [[]]
    for event in events:
        if isinstance(event, AssistantTurn):
            groups.append([])
        groups[-1].append(event)
    return groups


class _Ledger:
    """Where things are, going by where the pack puts them and by the actions that succeeded."""

    def __init__(self, pack: TaskPack | None) -> None:
        self._pack = pack
        objects = pack.world.objects.items() if pack else ()
        self.places: dict[str, str | None] = {key: item.support for key, item in objects}
        steps = reference_steps(pack) if pack else []
        self._steps = [step for step in steps if step.command.family not in SHOWING]
        self._held: str | None = None
        self._history: list[Command] = []
        for command in pack.interaction.actions if pack else ():
            self._move(command)

    def standing(self, events: Sequence[EpisodeEvent]) -> Standing:
        """After these events. Those of the opening are in the pack, and are not taken twice."""
        actions = [it for it in events if isinstance(it, HumanAction)]
        is_tick = any(isinstance(it, AssistantTurn) for it in events)
        for action in actions if is_tick else ():
            if action.ok and (command := command_of(action)):
                self._history.append(command)
                self._move(command)
        busy = is_tick and bool(actions) and not any(isinstance(it, HumanSpeech) for it in events)
        if self._pack is None:
            return Standing(busy=busy)
        goals = tuple(
            GoalResult(
                kind="goal",
                text=state_fact(self._pack, it.pred, it.subject, it.target, negated=not wanted),
                # What a trace cannot show is taken to hold, and so is never held against a reply.
                ok=it.pred not in PLACING.values()
                or it.subject not in self.places
                or self._is_at(it.subject, it.target) == wanted,
            )
            for it, wanted in required_facts(self._pack)
        )
        pending = self._pending()
        return Standing(
            pending=pending,
            goals=goals,
            met=not pending and all(goal.ok for goal in goals),
            busy=busy,
            broken=next(broken_rules(self._pack, self._history), None),
        )

    def _move(self, command: Command) -> None:
        if command.family == "pick":
            self._held = command.keys[0]
        elif command.family == "look_at" and command.keys[0] == self._held:
            self._held = None  # it is put back once it has been looked at
        elif command.family in PUTTING_DOWN:
            key = command.keys[0] if command.keys else self._held or ""
            self._held = None
            self.places[key] = command.keys[1] if command.family in PLACING else None

    def _is_at(self, key: str, place: str | None) -> bool:
        """On or in it, or on or in something that is."""
        passed: set[str] = set()
        holder: str | None = key
        while holder and holder != self._held and holder not in passed:
            passed.add(holder)
            if (holder := self.places.get(holder)) == place:
                return True
        return False

    def _pending(self) -> tuple[PlannedCommand, ...]:
        done = Counter(command.gist for command in self._history)
        puts = [step for step in self._steps if step.command.family in PLACING]
        last_puts = {step.command.keys[0]: step for step in puts}.values()
        pending = []
        for step in self._steps:
            done[step.command.gist] -= 1
            if step in last_puts:
                is_done = self._is_at(*step.command.keys[:2])
            else:
                is_done = done[step.command.gist] >= 0
            pending += [] if is_done else [step]
        return tuple(pending)
