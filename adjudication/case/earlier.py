"""What a reviewer may see only after committing: other readings, and the machine's."""

from dataclasses import dataclass

from adjudication.machine import MachineReading
from adjudication.models import Assignment, RoundKind
from adjudication.sheets import sheets_of


@dataclass(frozen=True)
class Opinion:
    """An earlier answer to a criterion: a reviewer's, or its check's."""

    criterion: str
    author: str
    answer: str
    step: int | None
    note: str


@dataclass(frozen=True)
class MachineRow:
    """One of the world's goals, and whether it held at the end."""

    text: str
    ok: bool


@dataclass(frozen=True)
class EarlierReadings:
    """What others, and the machine, made of the episode."""

    opinions: list[Opinion]
    goals_met: bool
    goals: list[MachineRow]


def earlier_readings(assignment: Assignment) -> EarlierReadings | None:
    review = assignment.review
    if assignment.blind or (result := review.attempt.result) is None:
        return None
    before = review.assignments.filter(state__in=Assignment.COMMITTED, round__lt=assignment.round)
    opinions = [
        Opinion(
            criterion=key,
            author="You" if sheet.assignment.reviewer_id == assignment.reviewer_id else "Another",
            answer=str(verdict),
            step=verdict.step,
            note=verdict.note,
        )
        for sheet in sheets_of(before.exclude(stage=RoundKind.GOLD))
        for key, verdict in sheet.verdicts.items()
        if verdict.answer
    ]
    machine = MachineReading.of(review.episode.task.rubric, result)
    opinions += [
        Opinion(key, "The check", "yes" if held else "no", None, "")
        for key, held in machine.checks.items()
    ]
    goals = [MachineRow(goal.text, goal.ok) for goal in result.distinct_goals]
    return EarlierReadings(opinions, machine.goals_met, goals)
