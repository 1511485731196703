"""The Assistant's three formats, in TRL's conversational layout for vision models."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from functools import partial

from egobench.assistant import PROTOCOL
from egobench.assistant.diagnosis.results import LEVELS
from egobench.assistant.diagnosis.rewards import checked_weights, weighted
from egobench.assistant.episode import Episode
from egobench.assistant.oracle import Oracle, can_be_saved, oracle_reply
from egobench.assistant.replies import parse_reply, storable
from egoboard.data.episodes import Drawn, Played, Recorded, sources
from egoboard.data.format import Feature, Format, Row

SFT_MISTAKES = 0.25
_MESSAGES: Feature = [{"role": "string", "content": [{"type": "string", "text": "string"}]}]
_BY_LEVEL: Feature = dict.fromkeys(LEVELS, "float64")
_REQUEST: dict[str, tuple[Feature, str]] = {
    "prompt": (_MESSAGES, "The request that a board would send, with a placeholder for each image"),
    "images": (["image"], "Its frames in order, as the JPEG files that a board sends"),
}
_ORIGIN: dict[str, tuple[Feature, str]] = {
    "task_id": ("string", "The episode's task"),
    "category": ("string", "Its category"),
    "scenario": ("string", "Its scenario"),
    "level": ("int64", "Its level, from 1"),
    "tick": ("int64", "Which of the episode's replies this is, from 0"),
}


def _message(role: str, text: str, images: int = 0) -> Row:
    return {
        "role": role,
        "content": [{"type": "text", "text": text}, *[{"type": "image"}] * images],
    }


def _reply(text: str) -> list[Row]:
    return [_message("assistant", storable(text))]


def _row(played: Played, episode: Episode, **columns: object) -> Row:
    request, task = episode.request(), played.task
    history = (_message(it.role, it.text, len(it.images)) for it in request.messages)
    return {
        "prompt": [_message("system", request.system), *history],
        "images": [image for message in request.messages for image in message.images],
        "task_id": task.task_id,
        "category": task.category,
        "scenario": task.scenario,
        "level": task.level,
        "tick": episode.tick,
        **columns,
    }


def _before_each_reply(played: Played, last_tick: int | None = None) -> Iterator[Episode]:
    with closing(played.begin()) as episode:
        for reply in played.replies[: None if last_tick is None else last_tick + 1]:
            yield episode
            episode.step(reply)


def _is_repeat(played: Played, episode: Episode) -> bool:
    """The same reply again, to a wearer who did nothing about the last. It teaches nothing new."""
    last = played.replies[episode.tick - 1 : episode.tick + 1] if episode.tick else ()
    return len(set(map(parse_reply, last))) == 1 and not episode.conversation.updates[-1].frames


def _oracle_row(played: Played, episode: Episode, reply: str, *, astray: bool) -> Row:
    recovers = astray or bool(episode.quirks.slips_made)
    return _row(played, episode, completion=_reply(reply), recovery=recovers)


def sft_rows(source: Recorded | Drawn) -> Sequence[Row]:
    played = source.play(to_a_pass=True)
    if isinstance(source, Recorded):
        return list(_corrections(played))
    return [
        _oracle_row(
            played,
            episode,
            played.replies[episode.tick],
            astray=bool(played.planted) and episode.tick >= played.planted.stop,
        )
        for episode in (_before_each_reply(played) if played.passed else ())
        if episode.tick not in played.planted
    ]


def _corrections(played: Played) -> Iterator[Row]:
    """The oracle's reply wherever a run could still be saved, and then its way on from there."""
    diagnosis = played.diagnoser.diagnosis()
    error, lost_at = diagnosis.first_error, diagnosis.lost_at_tick
    if lost_at is None and not played.passed:
        return
    for episode in _before_each_reply(played, lost_at):
        astray = error is not None and episode.tick > error.tick
        if episode.tick == lost_at:
            oracle, fork = Oracle(), deepcopy(episode)
            while not fork.over:
                yield _oracle_row(played, fork, reply := oracle(fork), astray=astray)
                fork.step(reply)
        elif not _is_repeat(played, episode):
            yield _oracle_row(played, episode, oracle_reply(episode), astray=astray)


def preference_rows(source: Recorded | Drawn) -> Sequence[Row]:
    played = source.play(to_a_pass=False)
    errors = {error.tick: error for error in played.diagnoser.errors()}
    rows = []
    for episode in _before_each_reply(played, max(errors)) if errors else ():
        if (error := errors.get(episode.tick)) is None or _is_repeat(played, episode):
            continue
        chosen, rejected = oracle_reply(episode), played.replies[episode.tick]
        fork = deepcopy(episode)
        fork.step(chosen)
        if parse_reply(chosen) != parse_reply(rejected) and can_be_saved(fork):
            replies = {"chosen": _reply(chosen), "rejected": _reply(rejected)}
            about = {"error": error.kind, "error_level": error.level, "cause": error.cause}
            rows.append(_row(played, episode, **replies, **about))
    return rows


def reward_rows(source: Recorded | Drawn) -> Sequence[Row]:
    played = source.play(to_a_pass=False)
    turns, weights = played.diagnoser.diagnosis().turns, checked_weights(None)
    return [
        _row(
            played,
            episode,
            completion=_reply(played.replies[turn.tick]),
            label=turn.error is None and turn.outcome != "collapse",
            reward=weighted(rewards, weights),
            rewards=rewards,
            grades={level: it.grade for level, it in turn.levels.items()},
            outcome=turn.outcome,
            error=turn.error,
            passed=played.passed,
        )
        for episode, turn, rewards in zip(
            _before_each_reply(played), turns, played.diagnoser.rewards(), strict=True
        )
    ]


SFT = Format(
    summary="Each row is a request and the oracle's reply to it, for TRL's `SFTTrainer`. The "
    "oracle knows the goal and the whole scene. A history may hold a mistake, which is never the "
    "reply to be learned.",
    columns={
        **_REQUEST,
        "completion": (_MESSAGES, "The oracle's reply"),
        "recovery": (
            "bool",
            "It comes after a wearer's slip or an Assistant's mistake",
        ),
        **_ORIGIN,
    },
    protocol=PROTOCOL,
    sources=partial(sources, mistakes=SFT_MISTAKES),
    rows=sft_rows,
)
PREFERENCE = Format(
    summary="Each row is a turn with an error, for TRL's `DPOTrainer`. The better reply has been "
    "played from the same state, and on to a strict success.",
    columns={
        **_REQUEST,
        "chosen": (_MESSAGES, "The oracle's reply"),
        "rejected": (_MESSAGES, "The reply that was given"),
        "error": ("string", "What was wrong with it"),
        "error_level": ("string", "The level that it failed, from L1 to L6"),
        "cause": ("string", "The error's cause"),
        **_ORIGIN,
    },
    protocol=PROTOCOL,
    sources=partial(sources, mistakes=1),
    rows=preference_rows,
)
REWARDS = Format(
    summary="Each row is a turn with its rewards, for offline reinforcement learning or a reward "
    "model. With `label`, it is in TRL's layout for unpaired preferences.",
    columns={
        **_REQUEST,
        "completion": (_MESSAGES, "The reply that was given"),
        "label": ("bool", "No error is charged to it"),
        "reward": ("float64", "The mean of `rewards`, in which Lk weighs k"),
        "rewards": (_BY_LEVEL, 'For each level. An episode\'s add up as under `reward="levels"`'),
        "grades": (_BY_LEVEL, "0, 0.4, 0.6 or 1. Null for a level that the turn does not test"),
        "outcome": ("string", "advance, maintain, degrade or collapse"),
        "error": ("string", "What was wrong with it, if anything"),
        "passed": ("bool", "The episode ended in a strict success"),
        **_ORIGIN,
    },
    protocol=PROTOCOL,
    sources=partial(sources, mistakes=0.5),
    rows=reward_rows,
)
