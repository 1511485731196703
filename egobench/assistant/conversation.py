"""The Assistant's side of an episode: what it is given each tick, and the request that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from egobench.assistant.frame_store import EncodedFrame, FrameStore
from egobench.assistant.frames import FrameRef
from egobench.assistant.replies import Reply
from egobench.assistant.thinning import cut_history
from egobench.chat import ChatMessage, ChatRequest
from taskpacks.immutable import Immutable

NOTHING_NEW = "(No new frames, and the wearer said nothing.)"


@dataclass(frozen=True)
class Update(Immutable):
    """What reached the glasses since the Assistant's last turn, in order."""

    tick: int
    moments: tuple[str | FrameRef, ...]

    @property
    def heard(self) -> tuple[str, ...]:
        return tuple(moment for moment in self.moments if isinstance(moment, str))

    @property
    def frames(self) -> tuple[FrameRef, ...]:
        return tuple(moment for moment in self.moments if isinstance(moment, FrameRef))


class Conversation:
    """Builds each request from the prompt, frames and speech. It is given nothing else to send."""

    def __init__(self, system: str, store: FrameStore | None, frame_cap: int) -> None:
        self.system = system
        self.updates: list[Update] = []
        self.replies: list[Reply] = []
        self.kept: list[list[FrameRef]] = []
        """Each update's frames that are still within the cap."""
        self.sent: tuple[EncodedFrame, ...] = ()
        """The images of this tick's request, once somebody has asked for it."""
        self._store = store
        self._frame_cap = frame_cap

    def add(self, update: Update) -> None:
        self.updates.append(update)
        turns = [*self.kept, update.frames]
        self.kept = cut_history(turns, self._frame_cap, attrgetter("worth"))
        self.sent = ()

    def images(self, turn: int) -> list[EncodedFrame]:
        """Draws what is left of one update's frames."""
        return [self._store.get(frame) for frame in self.kept[turn]] if self._store else []

    def text(self, turn: int) -> str:
        return _text(self.updates[turn], self.kept[turn] if self._store else ())

    def request(self) -> ChatRequest:
        messages: list[ChatMessage] = []
        sent: list[EncodedFrame] = []
        for turn in range(len(self.updates)):
            sent += (images := self.images(turn))
            messages.append(ChatMessage("user", self.text(turn), tuple(it.data for it in images)))
            if turn < len(self.replies):
                messages.append(ChatMessage("assistant", str(self.replies[turn])))
        self.sent = tuple(sent)
        return ChatRequest(self.system, tuple(messages))


def _text(update: Update, sent: Sequence[FrameRef]) -> str:
    """Images follow the text, so the text says between which of them each line was spoken."""
    lines = []
    for is_speech, run in groupby(update.moments, key=lambda moment: isinstance(moment, str)):
        if is_speech:
            lines += [f"Wearer: {speech}" for speech in run]
        elif count := sum(frame in sent for frame in run):
            lines.append(f"[{count} {'frame' if count == 1 else 'frames'}]")
        else:
            lines.append("[frames left out]")
    return "\n".join(lines) or NOTHING_NEW
