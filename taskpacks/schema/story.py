"""`story`: what the person did, says and needs."""

from typing import Any, Literal

from taskpacks.commands import Command
from taskpacks.schema.base import Block, Text

Family = Literal["ASK", "FIND", "GUIDE", "NARRATE", "ORCHESTRATE", "WATCH"]


class Prologue(Block):
    actions: tuple[Command, ...]
    say: str


class RequiredEvidence(Block):
    """A fact that the Assistant can only know from what it saw or heard."""

    id: str
    statement: str = ""
    channel: str = ""
    """`utterance`, `prologue`, `live` or `derived`."""
    source_index: int | None = None
    source_phase: str | None = None
    source_beat_ids: tuple[str, ...] = ()
    seen: tuple[str, ...] = ()
    """Egoboard's own: the things that its frames must show."""
    read: tuple[str, ...] = ()
    """Egoboard's own: the labels that must be legible in them."""


class AssessmentContract(Block):
    assigned_capability_id: str = ""
    core_question: str = ""


class SourceContract(Block):
    family: Family


class Story(Block):
    premise: Text
    assistant_goal: Text
    prologue: Prologue
    source_contract: SourceContract
    evidence: tuple[RequiredEvidence, ...] = ()
    assessment_contract: AssessmentContract = AssessmentContract()
    beats: tuple[dict[str, Any], ...] = ()
    """The authored timeline, as written. No runner plays it."""

    @property
    def capability_id(self) -> str:
        """What the task tests, such as `WATCH.OMITTED_STEP`. May be empty."""
        return self.assessment_contract.assigned_capability_id
