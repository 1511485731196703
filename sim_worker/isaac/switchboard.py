"""One gateway address for all of a launcher's episodes. Its requests name no task."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from egobench.chat import ChatModel, ChatReply, ChatRequest, EndpointError
from sim_worker.gateway import EpisodeModels
from sim_worker.gateway.episode import Speaker


class Switchboard:
    """Gives each call to the models of the episode in play, and holds it until they are connected.

    So no model is ever called for a task that this worker holds no lease on.
    """

    def __init__(self, first: EpisodeModels, in_play: Callable[[], int]) -> None:
        self.patience_s = first.patience_s
        self.assistant: ChatModel | None = first.assistant and _Line(self, "assistant")
        self.human: ChatModel | None = first.human and _Line(self, "human")
        self._in_play = in_play
        self._connected: dict[int, EpisodeModels] = {}
        self._closed = False
        self._changed = threading.Condition()

    def connect(self, episode: int, models: EpisodeModels) -> None:
        with self._changed:
            self._connected = {episode: models}
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._connected, self._closed = {}, True
            self._changed.notify_all()

    def model_for(self, speaker: Speaker) -> ChatModel:
        episode = self._in_play()
        with self._changed:
            self._changed.wait_for(lambda: self._closed or episode in self._connected)
            models = self._connected.get(episode)
        if models and (model := models.assistant if speaker == "assistant" else models.human):
            return model
        raise EndpointError("This episode is not to be played.")


@dataclass(frozen=True)
class _Line:
    switchboard: Switchboard
    speaker: Speaker

    def complete(self, request: ChatRequest) -> ChatReply:
        return self.switchboard.model_for(self.speaker).complete(request)
