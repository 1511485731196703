"""Keeping the Agreement page's tallies true to the verdicts.

Only blind first verdicts count: only hard cases reach later rounds, and only clear ones are gold.
"""

import json
from collections.abc import Iterable, Sequence

from django.db import transaction

from adjudication.consensus import Reading
from adjudication.gold import GoldScore
from adjudication.machine import MachineReading
from adjudication.models import (
    Assignment,
    DisputeTally,
    ReadingTally,
    Review,
    ReviewTally,
    RoundKind,
)
from adjudication.services.locks import lock_review
from adjudication.sheets import Sheet, sheets_of

REVIEWS_A_SWEEP = 200


def tally(review: Review) -> None:
    """Work out a locked review's tallies afresh. A voided episode has none."""
    for model in (ReviewTally, DisputeTally, ReadingTally):
        model.objects.filter(review=review).delete()
    if review.attempt_id != review.episode.attempt_id:
        return
    sheets = sheets_of(review.assignments.filter(state__in=Assignment.COMMITTED))
    first = [each for each in sheets if each.assignment.stage == RoundKind.FIRST]
    for sheet in sheets:
        if sheet.assignment.stage == RoundKind.GOLD:
            score = GoldScore.of(sheet.reading, review.episode.criteria_values)
            _add_reading(review, sheet, gold_right=score.right, gold_answered=score.answered)
    # Figures on an open review would show its verdicts to the next reviewer.
    if review.closed_at and first and (result := review.attempt.result):
        for sheet in first:
            _add_reading(review, sheet, seconds=round(sheet.assignment.seconds))
        machine = MachineReading.of(review.episode.task.rubric, result)
        compared, disputes = compare(review, [sheet.reading for sheet in first], machine)
        compared.save()
        DisputeTally.objects.bulk_create(disputes)


def tally_stored_reviews() -> None:
    """Catch up, a batch at a time, on the reviews that an earlier version stored."""
    untallied = Review.objects.filter(is_tallied=False).values_list("pk", flat=True)
    for review_id in untallied[:REVIEWS_A_SWEEP]:
        with transaction.atomic():
            tally(lock_review(review_id))
            Review.objects.filter(pk=review_id).update(is_tallied=True)


def _add_reading(review: Review, sheet: Sheet, **figures: int) -> None:
    ReadingTally.objects.create(
        review=review,
        board_id=review.episode.run.board_id,
        reviewer_id=sheet.assignment.reviewer_id,
        **figures,
    )


def compare(
    review: Review, readings: Sequence[Reading], machine: MachineReading
) -> tuple[ReviewTally, list[DisputeTally]]:
    """Hold first readings against each other and against the machine's. Nothing is saved."""
    task = review.episode.task
    # Each run may play a draw of its own, so what they have in common is the slot.
    name = (task.slot or task).name
    place = {"review": review, "board_id": review.episode.run.board_id, "task_name": name}
    people, checks, disputes = [], [], []
    for key in (criterion.key for criterion in task.rubric.criteria):
        given = [reading.values[key] for reading in readings if key in reading.values]
        checked = [(value == 1, machine.checks[key]) for value in given if key in machine.checks]
        people.append(given)
        checks += checked
        differ = len(set(given)) > 1 or any(said != held for said, held in checked)
        if differ or any(key in reading.cant_tell for reading in readings):
            disputes.append(DisputeTally(criterion=key, **place))
    passes = [machine.prose_passed(reading.values) for reading in readings]
    compared = ReviewTally(
        between_people=_as_text(people),
        with_checks=_as_text(checks),
        with_goals=_as_text((each, machine.goals_met) for each in passes if each is not None),
        **place,
    )
    return compared, disputes


def _as_text(units: Iterable[Sequence[float]]) -> str:
    """Agreement depends neither on the order of what was judged, nor on who gave which value."""
    compared = sorted(sorted(map(float, unit)) for unit in units if len(unit) > 1)
    return json.dumps(compared, separators=(",", ":"))
