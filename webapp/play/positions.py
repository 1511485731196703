"""Where a game stands, and the player's moves. A page holds no state, so a reload resumes."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any
from uuid import UUID

from django.utils import timezone

from egobench.assistant.humans.person import Choice, View
from egobench.assistant.replies import DONE, SILENT, SPEAK, Reply, parse_reply
from sim_worker.messages.turns import Answer, TurnMessage
from webapp.core.errors import Refusal
from webapp.play.models import Game
from webapp.relay.models import Turn
from webapp.relay.presence import take_attendance
from webapp.relay.turns import answer_turn, news_of
from webapp.relay.waiting import nudge, wait_for
from webapp.runs.models import Episode, Run

_WEARER = "Wearer: "


@dataclass(frozen=True)
class Moment:
    """One line of what a model is sent: the wearer's words, some frames, or a remark on them."""

    words: str = ""
    frames: tuple[str, ...] = ()
    remark: str = ""


@dataclass(frozen=True)
class Position:
    run: Run
    episode: Episode
    turn: Turn | None
    """The player's latest."""

    @classmethod
    def of(cls, game: Game) -> "Position":
        episode = Episode.objects.select_related("job", "run__board").get(run=game.pk)
        turn = episode.job.turns.filter(is_for_person=True).order_by("number").last()
        position = cls(episode.run, episode, turn)
        if turn and position.is_open and position.view and not position.view.is_turn:
            _answer(turn, Choice().model_dump_json())  # it has now been seen
            return cls.of(game)
        return position

    @property
    def is_open(self) -> bool:
        return self.run.is_active and self.turn is not None and not self.turn.answer_text

    @property
    def version(self) -> str:
        """It changes whenever the page would."""
        turn = self.turn.pk if self.turn else 0
        return f"{turn}-{self.is_open:d}-{self.run.state}-{self.episode.state}"

    @cached_property
    def view(self) -> View | None:
        """What the wearer sees, if the player is the wearer."""
        if self.turn is None or self.turn.role != "human":
            return None
        return View.model_validate_json(self.turn.request.messages[0].text)

    @property
    def images(self) -> list[str]:
        """Their digests, oldest first."""
        messages = self.turn.request.messages if self.turn else ()
        return [digest for message in messages for digest in message.images]

    @property
    def choice(self) -> Choice | None:
        """The wearer's, until a later view shows it."""
        answer = self.turn.answer if self.turn and self.view else None
        return Choice.model_validate_json(answer.text) if answer else None

    @property
    def conversation(self) -> list[list[Moment] | Reply]:
        """All that a model would be sent, and then any reply that is being carried out."""
        assert self.turn
        said = [
            parse_reply(message.text) if message.role == "assistant" else _moments(message)
            for message in self.turn.request.messages
        ]
        return [*said, parse_reply(answer.text)] if (answer := self.turn.answer) else said


def next_position(game: Game, known: Position, seen: str, seconds: float) -> Position | None:
    """As soon as the game is no longer at the version `seen`."""

    def changed() -> Position | None:
        return None if (position := Position.of(game)).version == seen else position

    return wait_for([news_of(game.pk), _changes_of(known.episode.pk)], changed, seconds)


def announce_change(episode_id: UUID, **_: Any) -> None:
    nudge(_changes_of(episode_id))


def reply_as_assistant(turn: Turn, act: str, words: str) -> None:
    """Words that start with one of the protocol's tokens are sent as they are."""
    said = words if words.startswith("$") else f"{SPEAK}{words}" if words else SILENT
    _answer(turn, {"silent": SILENT, "done": DONE}.get(act, said))


def move_as_wearer(turn: Turn, view: View, choice: Choice) -> None:
    if choice.move is not None and choice.move not in view.moves:
        raise Refusal("That move is not on offer.")
    _answer(turn, choice.model_dump_json())


def _moments(message: TurnMessage) -> list[Moment]:
    """A message's text marks where its frames belong, and a person is shown them there."""
    moments, frames = [], iter(message.images)
    for line in message.text.splitlines():
        if count := re.fullmatch(r"\[(\d+) frames?\]", line):
            moments.append(Moment(frames=tuple(islice(frames, int(count[1])))))
        elif line.startswith(_WEARER):
            moments.append(Moment(words=line.removeprefix(_WEARER)))
        else:
            moments.append(Moment(remark=line))
    return [*moments, Moment(frames=rest)] if (rest := tuple(frames)) else moments


def _answer(turn: Turn, text: str) -> None:
    thought_s = max((timezone.now() - turn.asked_at).total_seconds(), 0)
    answer_turn(turn, Answer(text=text, latency_s=round(thought_s, 1)))
    run = Run.objects.filter(jobs=turn.job_id, has_empty_seat=True)
    if run_id := run.values_list("pk", flat=True).first():
        take_attendance(run_id)


def _changes_of(episode_id: UUID) -> str:
    return f"episode {episode_id}"
