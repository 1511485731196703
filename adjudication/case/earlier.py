"""What a reviewer may see only after committing: other readings, and the machine's."""

from dataclasses import dataclass

from adjudication.machine import MachineReading
from adjudication.models import Assignment, Stage
from adjudication.sheets import sheets_of
from sim_worker.messages import GoalResult


@dataclass(frozen=True)
class Opinion:
    criterion: str
    author: str
    answer: str
    step: int | None = None
    note: str = ""


@dataclass(frozen=True)
class Earlier:
    opinions: list[Opinion]
    goals_met: bool
    goals: tuple[GoalResult, ...]


def earlier_readings(assignment: Assignment) -> Earlier | None:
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
        for sheet in sheets_of(before.exclude(stage=Stage.GOLD))
        for key, verdict in sheet.verdicts.items()
        if verdict.answer
    ]
    machine = MachineReading.of(review.episode.task.rubric, result)
    opinions += [
        Opinion(key, "The check", "yes" if held else "no") for key, held in machine.checks.items()
    ]
    return Earlier(opinions, machine.goals_met, result.goals)
