"""Diagnoses an episode that has been stored, with no model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from egobench.assistant.diagnosis.diagnoser import Diagnoser
from egobench.assistant.diagnosis.results import Diagnosis
from egobench.assistant.diagnosis.traces import diagnose_trace
from egobench.assistant.episode import Episode
from egobench.assistant.events import AssistantTurn, EpisodeEvent, HumanAction, Note
from egobench.assistant.factory import make_episode
from egobench.assistant.outcome import NativeOutcome
from egobench.assistant.replies import Reply
from egobench.assistant.settings import EpisodeSettings, HumanPolicy
from egobench.chat import ChatReply, ChatRequest, EndpointError
from taskpacks import InputError, TaskPack

PLAYS_OTHERWISE = "The same replies no longer give the same episode"


@dataclass(frozen=True)
class Recording:
    """What is kept of an episode on the built-in engine."""

    pack: TaskPack
    events: Sequence[EpisodeEvent]
    native: NativeOutcome
    settings: EpisodeSettings
    human: HumanPolicy = "literal"
    human_replies: Sequence[str] = ()
    """All that a model Human answered, in order."""
    labels_dir: Path | None = None

    @property
    def replies(self) -> list[str]:
        return [str(Reply(it.mode, it.text)) for it in self.events if isinstance(it, AssistantTurn)]

    def begin(self, *, render: bool = False) -> Episode:
        """The same episode, waiting for its first reply."""
        episode = make_episode(
            self.pack,
            self.settings,
            human=_Recorded(self.human_replies) if self.human == "model" else self.human,
            render=render,
            labels_dir=self.labels_dir,
        )
        episode.reset()
        return episode

    def is_repeated_by(self, episode: Episode) -> bool:
        return (
            episode.ending is not None
            and episode.ending.native == self.native
            and list(_essentials(episode.trace.events)) == list(_essentials(self.events))
        )


class _Recorded:
    def __init__(self, replies: Sequence[str]) -> None:
        self._replies = iter(replies)

    def complete(self, request: ChatRequest) -> ChatReply:
        if (reply := next(self._replies, None)) is None:
            raise EndpointError("it has no more recorded replies")
        return ChatReply(reply)


def replay(recording: Recording) -> Diagnoser | None:
    """Play the recorded replies again. None if they now lead to another episode."""
    try:
        episode = recording.begin()
    except InputError:
        return None
    if episode.over:
        return None
    diagnoser = Diagnoser(episode)
    for reply in recording.replies:
        if not episode.over:
            episode.step(reply)
            diagnoser.follow(episode)
    if not episode.over and recording.settings.halt_on_patience and diagnoser.out_of_patience:
        episode.halt()
        diagnoser.follow(episode)
    return diagnoser if recording.is_repeated_by(episode) else None


def diagnose(recording: Recording) -> Diagnosis:
    """From the true world, or from the trace alone if the episode cannot be played again."""
    if diagnoser := replay(recording):
        return diagnoser.diagnosis()
    return diagnose_trace(recording.pack, recording.events, recording.native, PLAYS_OTHERWISE)


def _essentials(events: Sequence[EpisodeEvent]) -> Iterator[object]:
    """Which frames were drawn, and how an action is worded, make no other episode."""
    for event in events:
        if isinstance(event, HumanAction):
            yield event.step, event.command, event.ok
        elif not isinstance(event, Note):
            yield event.step, event.kind, event.text
