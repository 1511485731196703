"""Asking and answering a relayed turn. Its first answer is its only one, in every attempt."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from sim_worker.messages.turns import WAIT_S, Answer, Question, QuestionState
from taskpacks import digest_of
from webapp.relay.models import Turn, TurnImage
from webapp.relay.waiting import nudge, wait_for
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.jobs import replayable_attempts
from webapp.runs.services.leases import LeaseLost


def news_of(run_id: object) -> str:
    """The topic of a run's new turns, and of its pauses."""
    return f"run {run_id}"


def open_turns(run: Run) -> QuerySet[Turn]:
    return Turn.objects.filter(job__run=run, job__state__in=Job.UNSETTLED, answer_text="")


def ask(attempt: Attempt, question: Question) -> QuestionState:
    """Put the question to its seat, unless that has been done, and wait a while for the answer."""
    if attempt.state != Attempt.State.RUNNING:
        raise LeaseLost
    turns = Turn.objects.filter(job=attempt.job_id, role=question.role, number=question.number)
    own = turns.filter(attempt=attempt)
    if not own.exists() and (missing := _put(attempt, question, turns)):
        return QuestionState(missing=tuple(missing))
    answers = own.values_list("answer_text", flat=True)
    text = wait_for([_answer_to(attempt.job_id)], answers.first, WAIT_S)
    return QuestionState(answer=Answer.model_validate_json(text) if text else None)


def answer_turn(turn: Turn, answer: Answer) -> bool:
    """False if it had been answered already, and then nothing changes."""
    unanswered = Turn.objects.filter(pk=turn.pk, answer_text="")
    if is_first := bool(unanswered.update(answer_text=answer.model_dump_json())):
        nudge(_answer_to(turn.job_id))
    return is_first


def forget_settled_turns(**_: Any) -> None:
    for model in (Turn, TurnImage):
        # Asking first spares SQLite its write lock.
        if (settled := model.objects.exclude(job__state__in=Job.UNSETTLED)).exists():
            settled.delete()


@transaction.atomic
def _put(attempt: Attempt, question: Question, turns: QuerySet[Turn]) -> set[str]:
    """Gives the digests of any images that it lacks, and then puts nothing."""
    job, request = attempt.job, question.request
    TurnImage.objects.bulk_create(
        (
            TurnImage(job=job, digest=digest, number=question.number, data=data)
            for digest, data in question.images.items()
        ),
        ignore_conflicts=True,
    )
    if missing := request.digests - set(job.turn_images.values_list("digest", flat=True)):
        return missing
    # Pictures are left out, as a GPU never draws one twice alike.
    words = digest_of([request.system, [message.text for message in request.messages]])
    earlier = turns.select_for_update().first()
    if earlier and _still_stands(earlier, words):
        turns.update(attempt=attempt, request_text=request.model_dump_json())
    else:
        if earlier:
            earlier.delete()
        Turn.objects.create(
            job=job,
            attempt=attempt,
            role=question.role,
            number=question.number,
            is_for_person=question.role == "human" or job.run.assistant_seat == Run.Seat.PERSON,
            words_sha256=words,
            request_text=request.model_dump_json(),
        )
    nudge(news_of(job.run_id))
    return set()


def _still_stands(earlier: Turn, words: str) -> bool:
    """An earlier attempt's turn is this very one, and keeps any answer that it has."""
    if earlier.words_sha256 != words or (earlier.answer and earlier.answer.failed):
        return False
    return replayable_attempts(earlier.job).filter(pk=earlier.attempt_id).exists()


def _answer_to(job_id: int) -> str:
    return f"job {job_id}"
