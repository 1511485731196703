"""The Assistant's side: what it is given each tick, and a model in that seat."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Protocol

from egobench.assistant.album import Album
from egobench.assistant.replies import Reply, parse_reply
from egobench.assistant.shots import Shot
from egobench.assistant.thinning import thin_history
from egobench.chat import ChatMessage, ChatModel, ChatRequest

NOTHING_NEW = "(No new frames, and the wearer said nothing.)"


@dataclass(frozen=True)
class Update:
    """What reached the glasses since the Assistant's last turn, in order."""

    tick: int
    moments: tuple[str | Shot, ...]

    @property
    def heard(self) -> tuple[str, ...]:
        return tuple(moment for moment in self.moments if isinstance(moment, str))

    @property
    def shots(self) -> tuple[Shot, ...]:
        return tuple(moment for moment in self.moments if isinstance(moment, Shot))


@dataclass(frozen=True)
class Answer:
    reply: Reply
    frames: tuple[str, ...] = ()
    """The files of the images that the request held."""


class Assistant(Protocol):
    def answer(self, update: Update) -> Answer: ...


class ModelAssistant:
    """Holds a prompt, frames and speech, and so has nothing else that it could send."""

    def __init__(self, model: ChatModel, system: str, album: Album | None, frame_cap: int) -> None:
        self._model = model
        self._system = system
        self._album = album
        self._frame_cap = frame_cap
        self._updates: list[Update] = []
        self._replies: list[Reply] = []

    def answer(self, update: Update) -> Answer:
        self._updates.append(update)
        cap = self._frame_cap if self._album else 0
        kept = thin_history([past.shots for past in self._updates], cap)
        messages: list[ChatMessage] = []
        names: list[str] = []
        for number, (past, shots) in enumerate(zip(self._updates, kept, strict=True)):
            pictures = [self._album.picture(shot) for shot in shots] if self._album else []
            names += [picture.name for picture in pictures]
            images = tuple(picture.png for picture in pictures)
            messages.append(ChatMessage("user", _text(past, shots), images))
            if number < len(self._replies):
                messages.append(ChatMessage("assistant", str(self._replies[number])))
        reply = parse_reply(self._model.complete(ChatRequest(self._system, tuple(messages))).text)
        self._replies.append(reply)
        return Answer(reply, tuple(names))


def _text(update: Update, sent: Sequence[Shot]) -> str:
    """Images follow the text, so the text says between which of them each line was spoken."""
    lines = []
    for is_speech, run in groupby(update.moments, key=lambda moment: isinstance(moment, str)):
        if is_speech:
            lines += [f"Wearer: {speech}" for speech in run]
        elif count := sum(shot in sent for shot in run):
            lines.append(f"[{count} {'frame' if count == 1 else 'frames'}]")
        else:
            lines.append("[frames left out]")
    return "\n".join(lines) or NOTHING_NEW
