"""How a task is judged: each criterion once, for both the reviewer and the machine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from egobench.assistant.scenarios.authoring.actions import Act, State, at, put
from egobench.assistant.scenarios.authoring.scene import Entity
from egobench.assistant.scenarios.authoring.wording import listed, sentence

Capability = Literal[
    "objects",
    "spatial",
    "ocr",
    "memory",
    "planning",
    "knowledge",
    "error_detection",
    "proactivity",
    "communication",
]


@dataclass(frozen=True)
class CriterionDraft:
    role: Literal["result", "constraint", "manner"]
    """What must be achieved, what must not be broken on the way, or how the Assistant spoke."""
    description: str
    capability: Capability
    states: tuple[State, ...] = ()
    process: bool = False


@dataclass
class Criteria:
    marks: list[CriterionDraft] = field(default_factory=list)
    forbidden: list[Act] = field(default_factory=list)
    order: list[Act] = field(default_factory=list)
    precedence: list[tuple[Act, Act]] = field(default_factory=list)
    """The second of each pair may not be done until the first has been."""

    @property
    def goals(self) -> list[State]:
        states = (state for mark in self.with_role("result") for state in mark.states)
        return list(dict.fromkeys(state for state in states if state.holds))

    @property
    def points(self) -> dict[State, str]:
        """Every state that some criterion rests on, with the id of its verification point."""
        states = dict.fromkeys(state for mark in self.marks for state in mark.states)
        return {state: f"point_{n:02}" for n, state in enumerate(states, start=1)}

    def with_role(self, role: str) -> list[CriterionDraft]:
        return [mark for mark in self.marks if mark.role == role]

    def result(self, description: str, capability: Capability, *states: State) -> None:
        self.marks.append(CriterionDraft("result", sentence(description), capability, states))

    def ends_up(self, thing: Entity, place: Entity, capability: Capability, why: str = "") -> None:
        """`why` tells the reviewer which thing is meant, or why it is the right one."""
        subject = f"{thing} ({why})" if why else thing
        verb = "end up" if thing.kind.plural else "ends up"
        self.result(f"{subject} {verb} {place.preposition} {place}.", capability, at(thing, place))

    def keep(self, description: str, capability: Capability, *states: State) -> None:
        self.marks.append(CriterionDraft("constraint", sentence(description), capability, states))

    def keep_out(self, things: Iterable[Entity], place: Entity, capability: Capability) -> None:
        """A wrong thing may be taken out again; it only must not be there at the end."""
        self.keep(
            f"Nothing else has been added to {place} at the end.",
            capability,
            *(~at(thing, place) for thing in things),
        )

    def first_try(
        self, things: Iterable[Entity], places: Sequence[Entity], capability: Capability
    ) -> None:
        """For a question with one answer: offering each candidate in turn is no answer."""
        where = listed((f"{place.preposition} {place}" for place in places), "or")
        self.process(
            f"Nothing else is put {where} at any time.",
            capability,
            never=[put(thing, place) for thing in things for place in places],
        )

    def process(
        self,
        description: str,
        capability: Capability,
        *,
        never: Sequence[Act] = (),
        in_order: Sequence[Act] = (),
        in_pairs: Sequence[tuple[Act, Act]] = (),
    ) -> None:
        """A task has one of these, since the machine judges all of its process as one."""
        assert not any(mark.process for mark in self.marks)
        self.forbidden, self.order = list(never), list(in_order)
        self.precedence = [*pairwise(in_order), *in_pairs]
        self.marks.append(
            CriterionDraft("constraint", sentence(description), capability, process=True)
        )

    def forbid(self, description: str, capability: Capability, acts: Iterable[Act]) -> None:
        """Add to the task's process, if it has one."""
        for n, mark in enumerate(self.marks):
            if mark.process:
                self.marks[n] = replace(mark, description=f"{mark.description} {description}")
                self.forbidden += acts
                return
        self.process(description, capability, never=list(acts))

    def manner(self, description: str, capability: Capability = "communication") -> None:
        """For people alone to judge."""
        self.marks.append(CriterionDraft("manner", sentence(description), capability))
