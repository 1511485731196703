"""What a run's relay may ask of the server."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from sim_worker.messages.turns import (
    WAIT_S,
    AnsweredTurn,
    Delivery,
    ImageRequest,
    Leave,
    Poll,
    RelayBrief,
    RelayedTurn,
    RunProgress,
)
from webapp.core.errors import Refusal
from webapp.relay.models import Relay, Turn, TurnImage
from webapp.relay.presence import take_attendance
from webapp.relay.turns import answer_turn, news_of, open_turns
from webapp.relay.waiting import wait_for
from webapp.runs.models import Attempt, Job, Run
from webapp.runs.services.jobs import conversation_of, relays_check
from webapp.runs.services.progress import end_run, lock_run, refresh_run

MOST_TURNS_AT_ONCE = 8
CHECK_FAILED = "The relay's check of the model failed. Its own terminal said why."


def brief(run: Run) -> RelayBrief:
    return RelayBrief.model_validate({"engine": run.board.engine, "check": relays_check(run)})


def poll(run: Run, asked: Poll) -> Delivery:
    """The turns that wait for this relay, as soon as there are any."""
    _note_presence(run, asked)
    waiting = open_turns(run).filter(is_for_person=False, attempt__state=Attempt.State.RUNNING)
    fresh = waiting.exclude(pk__in=asked.in_hand)
    patience_s = WAIT_S if run.is_active and not asked.takes_over else 0
    turns = wait_for([news_of(run.pk)], lambda: list(fresh[:MOST_TURNS_AT_ONCE]), patience_s) or []
    if not turns:
        run = Run.objects.get(pk=run.pk)
    brought = Q(pk=None)
    for turn in turns:
        brought |= Q(job=turn.job_id, number=turn.number)
    return Delivery(
        progress=_progress(run),
        turns=tuple(map(_relayed, turns)),
        images=_images(brought & Q(digest__in={d for t in turns for d in t.request.digests})),
    )


def images(run: Run, asked: ImageRequest) -> Delivery:
    found = _images(Q(job__run=run, digest__in=asked.digests))
    return Delivery(progress=_progress(run), images=found)


def answer(run: Run, answered: AnsweredTurn) -> None:
    turns = Turn.objects.filter(job__run=run, is_for_person=False).only("job")
    if turn := turns.filter(pk=answered.id).first():
        answer_turn(turn, answered.answer)


@transaction.atomic
def leave(run: Run, asked: Leave) -> None:
    run = lock_run(run.pk)
    has_played = Attempt.objects.filter(job__run=run, job__kind=Job.Kind.EPISODE).exists()
    if asked.check_failed and run.is_active and not has_played:
        end_run(run, Run.State.REJECTED, CHECK_FAILED)
        refresh_run(run)
    elif Relay.objects.filter(run=run, holder=asked.relay).update(seen_at=None):
        take_attendance(run.pk)


def _note_presence(run: Run, asked: Poll) -> None:
    now, relay = timezone.now(), Relay.objects.filter(run=run).first()
    if relay and relay.holder != asked.relay and not asked.takes_over:
        raise Refusal("Another relay has taken this run over.")
    # A busy relay polls many times a second, and needs no write for each.
    is_recent = relay and relay.seen_at and now - relay.seen_at < timedelta(seconds=WAIT_S / 2)
    if asked.takes_over or not is_recent:
        Relay.objects.update_or_create(run=run, defaults={"holder": asked.relay, "seen_at": now})
    if run.has_empty_seat:
        take_attendance(run.pk)


def _relayed(turn: Turn) -> RelayedTurn:
    return RelayedTurn.model_validate(
        {
            "id": turn.pk,
            "conversation": conversation_of(turn.job_id),
            "role": turn.role,
            "number": turn.number,
            "request": turn.request,
        }
    )


def _images(which: Q) -> dict[str, bytes]:
    rows = TurnImage.objects.filter(which).values_list("digest", "data")
    return {digest: bytes(data) for digest, data in rows}


def _progress(run: Run) -> RunProgress:
    return RunProgress(
        state=run.state,
        is_active=run.is_active,
        settled=run.summary.settled,
        episodes=run.summary.episodes,
    )
