"""The event chain: each reply, the actions that it caused, and what is held against it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from egobench.assistant.diagnosis.errors import ERRORS, cause_of
from egobench.assistant.diagnosis.results import (
    EXCELLENT,
    PASS,
    DecidingFact,
    Error,
    Grade,
    Level,
    capped,
)
from egobench.assistant.diagnosis.sightings import Sightings
from egobench.assistant.diagnosis.standing import Standing
from egobench.assistant.events import AssistantTurn, EpisodeEvent, HumanAction, HumanSpeech
from taskpacks import Command, TaskPack, parse_command
from taskpacks.commands import CommandError

FULL_PATIENCE = 24
PATIENCE_CHANGES = {"advance": 4, "aimless": -1, "error": -4}

_ASKS_FOR_A_MOVE = re.compile(
    r"(?<!let me )(?<!i'll )(?<!i will )(?<!i )\b(?:go|walk|head|pick|take|grab|get|fetch|bring"
    r"|carry|put|place|move|set|drop|open|close|shut|turn|switch|look|check|find|wipe|cut|pour"
    r"|stir|use|choose|sort|tidy|deal|do|stop)\b",
    re.IGNORECASE,
)
_OF_AN_ADVANCE: dict[Level, str] = {
    "L2": "Follows from what the wearer has said and done",
    "L3": "Moves the task on",
    "L5": "Speaks when it is needed",
    "L6": "Comes in order",
}


@dataclass(frozen=True)
class Tick:
    """The events of one tick, with how things stood on either side of it."""

    reply: AssistantTurn
    actions: tuple[HumanAction, ...]
    lines: tuple[HumanSpeech, ...]
    before: Standing
    after: Standing

    @classmethod
    def of(cls, events: Sequence[EpisodeEvent], before: Standing, after: Standing) -> "Tick":
        return cls(
            next(it for it in events if isinstance(it, AssistantTurn)),
            tuple(it for it in events if isinstance(it, HumanAction)),
            tuple(it for it in events if isinstance(it, HumanSpeech)),
            before,
            after,
        )

    @property
    def question(self) -> HumanSpeech | None:
        return next((line for line in self.lines if line.clarification), None)


@dataclass
class Link:
    """One reply. What it set going may still change its grades."""

    tick: int
    reply: AssistantTurn
    actions: list[HumanAction] = field(default_factory=list)
    advances: list[int] = field(default_factory=list)
    """The steps that brought the end nearer."""
    finished: bool = False
    """The wearer is no longer acting on it."""
    error: Error | None = None
    credits: dict[Level, Grade] = field(default_factory=dict)
    advanced_now: bool = False
    """The end came nearer on its own tick, whichever reply that is owed to."""
    aimless: bool = False
    collapses: bool = False
    to_go: int | None = None
    unseen_facts: int | None = None
    wearer: Literal["idle", "working", "asking"] = "idle"
    patience: int = FULL_PATIENCE

    @property
    def harms(self) -> bool:
        return self.error is not None and ERRORS[self.error.kind].harms

    @property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.reply.text.casefold())

    @property
    def instructs(self) -> bool:
        return _ASKS_FOR_A_MOVE.search(self.reply.text) is not None

    def credit(self, level: Level, why: str, *steps: int, grade: float = EXCELLENT) -> None:
        self.credits[level] = Grade(grade=grade, why=why, steps=(self.reply.step, *steps))

    def grades(self) -> dict[Level, Grade]:
        grades: dict[Level, Grade] = {}
        steps = (self.reply.step, *(action.step for action in self.actions))
        if self.actions:
            grades["L4"] = Grade(grade=EXCELLENT, why="The wearer acted at once", steps=steps)
        if self.actions and not self.harms:
            grades["L1"] = Grade(grade=EXCELLENT, why="Undoes and breaks nothing", steps=steps)
        if self.advances and not self.harms:
            cited = (self.reply.step, *self.advances)
            for level, why in _OF_AN_ADVANCE.items():
                grades[level] = Grade(grade=EXCELLENT, why=why, steps=cited)
        elif self.actions and self.finished and not self.error:
            grades["L3"] = Grade(grade=PASS, why="Brings the end no nearer", steps=steps)
        grades |= self.credits
        if error := self.error:
            grade = ERRORS[error.kind].grade
            grades[error.level] = Grade(grade=grade, why=error.why, steps=error.steps)
        return capped(grades)


class Chain(ABC):
    """Takes an episode's ticks in order. Guiding and watching have their own rules."""

    def __init__(self, pack: TaskPack | None, start: Standing, sightings: Sightings | None) -> None:
        self.pack = pack
        self.standing = start
        self.sightings = sightings
        self.links: list[Link] = []
        self.job: Link | None = None
        """The reply that the wearer is acting on."""
        self.to_go_at_start = self.to_go()
        self._quiet = False

    def add(self, tick: Tick) -> None:
        earlier = self.links[-1].patience if self.links else FULL_PATIENCE
        errors = self._errors()
        self.links.append(link := Link(len(self.links), tick.reply))
        # Once a task is lost no reply is better than another.
        if not tick.before.broken:
            self._judge(tick, link)
            link.collapses = tick.after.broken is not None
        self.standing = tick.after
        self._quiet &= tick.reply.mode == "silence"
        link.to_go = self.to_go()
        if self.sightings:
            link.unseen_facts = self.sightings.unseen(tick.after.pending)
        link.wearer = "asking" if tick.question else "working" if tick.after.busy else "idle"
        change = (
            PATIENCE_CHANGES["error"]
            if self._errors() > errors
            else PATIENCE_CHANGES["advance"]
            if link.advanced_now
            else PATIENCE_CHANGES["aimless"] * (link.aimless or bool(tick.before.broken))
        )
        link.patience = earlier and max(0, min(FULL_PATIENCE, earlier + change))

    def end(self, *, passed: bool, said_done: bool) -> None:
        """Judge what only the result can settle."""
        self._finish_job()
        if not self.links or self.standing.broken:
            return
        if passed and said_done:
            self.links[-1].credit("L6", "Stops when the task is finished")
        elif not passed:
            self._explain_failure(said_done=said_done)

    def with_loss(self, lost_at: int | None) -> Self:
        """A copy in which the reply that lost the task has an error, if no earlier one has."""
        if lost_at is None or any(link.error for link in self.links[: lost_at + 1]):
            return self
        chain = copy(self)
        chain.links = [replace(link) for link in self.links]
        why = "The task could be passed before this reply, and not after it"
        chain._charge(chain.links[lost_at], "loses_task", why)
        return chain

    @abstractmethod
    def to_go(self) -> int | None:
        """The oracle's steps that are left, if they are known."""

    @abstractmethod
    def _judge(self, tick: Tick, link: Link) -> None:
        """Credit or charge this reply, and earlier ones whose actions came on this tick."""

    @abstractmethod
    def _explain_failure(self, *, said_done: bool) -> None:
        """Charge what the episode failed on, where no rule was broken."""

    def _errors(self) -> int:
        return sum(link.error is not None for link in self.links)

    def _begin_job(self, link: Link) -> None:
        self._finish_job()
        self.job = link

    def _finish_job(self) -> None:
        if self.job:
            self.job.finished = True
        self.job = None

    def _advance(self, step: int) -> None:
        self.links[-1].advanced_now = True
        if self.job:
            self.job.advances.append(step)

    def _keeps_quiet(self, link: Link, why: str) -> None:
        """A run of rightly silent ticks is one decision, so that waiting earns no grades."""
        if not self._quiet:
            link.credit("L5", why)
        self._quiet = True

    def _charge(
        self, link: Link, kind: str, why: str, *steps: int, fact: DecidingFact | None = None
    ) -> None:
        """A reply keeps its first error, unless that did no harm and a later one does."""
        if link.error and (link.harms or not ERRORS[kind].harms):
            return
        link.error = Error(
            tick=link.tick,
            step=link.reply.step,
            kind=kind,
            level=ERRORS[kind].level,
            cause=cause_of(kind, fact, self.pack),
            why=why,
            steps=tuple(sorted({link.reply.step, *steps})),
            deciding_fact=fact,
        )


def command_of(action: HumanAction) -> Command | None:
    """None for what another engine did that this grammar lacks."""
    try:
        return parse_command(action.command)
    except CommandError:
        return None
