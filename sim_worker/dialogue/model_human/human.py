"""The model Human's turn-taking."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from sim_worker.chat import ChatMessage, ChatModel, ChatRequest, EndpointError
from sim_worker.dialogue.album import draw_png
from sim_worker.dialogue.model_human.guards import Objection, objection_to
from sim_worker.dialogue.model_human.legend import Legend
from sim_worker.dialogue.model_human.prompt import SYSTEM, Briefing, Situation, message
from sim_worker.dialogue.model_human.reading import Intent, read_reply
from sim_worker.dialogue.replies import storable
from sim_worker.dialogue.shots import Shot
from sim_worker.dialogue.validity import HumanEndpointError, InvalidEpisode
from sim_worker.dialogue.wearer import Deed, Percept, Persona, Turn
from taskpacks import Command, CommandError

MAX_TOKENS = 320
ATTEMPTS = 8


class ModelHuman:
    def __init__(
        self,
        model: ChatModel,
        persona: Persona,
        briefing: Briefing,
        eyes: Callable[[], list[Shot]],
        frame_side: int | None,
    ) -> None:
        self._model = model
        self._persona = persona
        self._briefing = briefing
        self._eyes = eyes
        self._frame_side = frame_side
        self._situation = Situation(persona.opening_words)
        self._queue: deque[Command] = deque()
        self._speech_after = ""
        self._has_asked = persona.self_directed

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def witness(self, deed: Deed, percept: Percept) -> None:
        # A FIND wearer has forgotten where things are: that is the task.
        if deed.command.family == "look_at" and self._briefing.family != "FIND":
            self._situation.inspected.update(deed.command.keys)

    def hear(self, speech: str, percept: Percept) -> None:
        situation = self._situation
        if not self._persona.self_directed:
            self._queue.clear()
        if speech != situation.instruction:
            situation.done_for_it = []
        situation.instruction, situation.is_new = speech, True
        situation.dialogue.append(f"Assistant: {speech}")

    def act(self, percept: Percept) -> Turn:
        if self._queue:
            return Turn(self._queue.popleft())
        if self._has_asked and not self._situation.instruction:
            return Turn()
        intent = self._decide(percept)
        self._situation.is_new = False
        if not intent.commands:
            return Turn(say=self._finish(intent.speech), note=intent.reasoning)
        self._queue.extend(map(self._persona.qualified, intent.commands))
        self._speech_after = intent.speech
        return Turn(self._queue.popleft(), note=intent.reasoning)

    def react(self, deed: Deed, percept: Percept) -> str:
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

    def _decide(self, percept: Percept) -> Intent:
        family = self._briefing.family
        legend = Legend(family, self._persona, percept)
        side = self._frame_side
        images = tuple(draw_png(shot, side) for shot in self._eyes()) if side else ()
        objection = Objection("")
        for _ in range(ATTEMPTS):
            text = message(self._briefing, self._situation, legend, percept.held, objection.text)
            try:
                intent = read_reply(
                    self._ask(text, images), percept.held and legend.handle(percept.held)
                )
                intent = replace(intent, commands=tuple(map(legend.to_keys, intent.commands)))
            except CommandError as error:
                objection = Objection(str(error))
                continue
            found = objection_to(intent, family, self._persona, self._situation, percept)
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
        request = ChatRequest(SYSTEM, (ChatMessage("user", text, images),), MAX_TOKENS)
        try:
            return storable(self._model.complete(request).text)
        except EndpointError as error:
            raise HumanEndpointError(str(error)) from error
