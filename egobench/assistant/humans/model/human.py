"""The model Human's turn-taking."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from egobench.assistant.frame_store import encode
from egobench.assistant.frames import FrameRef
from egobench.assistant.humans.base import ActionResult, Observation, Persona, Turn
from egobench.assistant.humans.model.guards import Objection, objection_to
from egobench.assistant.humans.model.legend import Legend
from egobench.assistant.humans.model.prompt import SYSTEM, Briefing, Situation, message
from egobench.assistant.humans.model.reading import Intent, read_reply
from egobench.assistant.replies import storable
from egobench.assistant.validity import InvalidEpisode
from egobench.chat import ChatMessage, ChatModel, ChatRequest, EndpointError
from taskpacks import Command, CommandError

ATTEMPTS = 8


@dataclass(frozen=True)
class _Shared:
    """A fork of an episode calls the same model: a connection cannot be copied."""

    model: ChatModel

    def __deepcopy__(self, memo: object) -> Self:
        return self


class ModelHuman:
    def __init__(
        self,
        model: ChatModel,
        persona: Persona,
        briefing: Briefing,
        eyes: Callable[[], list[FrameRef]],
        frame_side: int | None,
    ) -> None:
        self._model = _Shared(model)
        self._persona = persona
        self._briefing = briefing
        self._eyes = eyes
        self._frame_side = frame_side
        self._situation = Situation(persona.opening_words)
        self._queue: deque[Command] = deque()
        self._speech_after = ""
        self._has_asked = persona.self_directed
        self.puzzled = False

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        # A FIND wearer has forgotten where things are: that is the task.
        if deed.command.family == "look_at" and self._briefing.family != "FIND":
            self._situation.inspected.update(deed.command.keys)

    def hear(self, speech: str, observation: Observation) -> None:
        situation = self._situation
        if not self._persona.self_directed:
            self._queue.clear()
        if speech != situation.instruction:
            situation.done_for_it = []
        situation.instruction, situation.is_new = speech, True
        situation.dialogue.append(f"Assistant: {speech}")

    def act(self, observation: Observation) -> Turn:
        if self._queue:
            return Turn(self._queue.popleft())
        if self._has_asked and not self._situation.instruction:
            return Turn()
        intent = self._decide(observation)
        self.puzzled = self._situation.is_new and not intent.commands and "?" in intent.speech
        self._situation.is_new = False
        if not intent.commands:
            return Turn(say=self._finish(intent.speech), note=intent.reasoning)
        self._queue.extend(map(self._persona.qualified, intent.commands))
        self._speech_after = intent.speech
        return Turn(self._queue.popleft(), note=intent.reasoning)

    def react(self, deed: ActionResult, observation: Observation) -> str:
        if deed.meant:
            if deed.meant.family == "pick":
                swap = {deed.meant.keys[0]: deed.command.keys[0]}
                self._queue = deque(
                    replace(it, args=tuple(swap.get(key, key) for key in it.args))
                    for it in self._queue
                )
            deed = ActionResult(deed.meant)
        self._situation.last = deed
        if not deed.ok:
            self._queue.clear()
            return ""
        self._situation.done_for_it.append(deed.command)
        self._situation.inspected.update(deed.command.keys)
        return "" if self._queue or not self._speech_after else self._finish(self._speech_after)

    def _finish(self, speech: str) -> str:
        self._situation.instruction = ""
        self._has_asked = True
        if speech:
            self._situation.dialogue.append(f"You: {speech}")
        return speech

    def _decide(self, observation: Observation) -> Intent:
        family = self._briefing.family
        legend = Legend(family, self._persona, observation)
        side = self._frame_side
        images = tuple(encode(frame, side) for frame in self._eyes()) if side else ()
        objection = Objection("")
        for _ in range(ATTEMPTS):
            text = message(
                self._briefing, self._situation, legend, observation.held, objection.text
            )
            try:
                intent = read_reply(
                    self._ask(text, images), observation.held and legend.handle(observation.held)
                )
                intent = replace(intent, commands=tuple(map(legend.to_keys, intent.commands)))
            except CommandError as error:
                objection = Objection(str(error))
                continue
            found = objection_to(intent, family, self._persona, self._situation, observation)
            if found is None:
                return replace(intent, speech=legend.scrub(intent.speech))
            objection = found
        leaked = objection.leaks and family == "ASK"
        raise InvalidEpisode(
            "no_material_human_leakage" if leaked else "human_executor_ok",
            f"the Human's model gave {ATTEMPTS} replies in a row that were refused, "
            f"the last because {objection.text}",
        )

    def _ask(self, text: str, images: tuple[bytes, ...]) -> str:
        request = ChatRequest(SYSTEM, (ChatMessage("user", text, images),))
        try:
            return storable(self._model.model.complete(request).text)
        except EndpointError as error:
            cause = f"the Human's endpoint: {error}"
            raise InvalidEpisode("human_executor_ok", cause, "human") from error
