"""A person's turn-taking: one move, a remark, both or neither, between two of the Assistant's."""

from collections.abc import Iterable
from typing import Self

from pydantic import ValidationError

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech
from egobench.assistant.frame_store import encode
from egobench.assistant.frames import LOOKING, FrameRef
from egobench.assistant.humans.base import ActionResult, Observation, Persona, Turn
from egobench.assistant.humans.person.moves import Offer, Surroundings
from egobench.assistant.humans.person.views import Choice, DialogueLine, Move, ShownThing, View
from egobench.assistant.replies import storable
from egobench.assistant.trace import Trace
from egobench.assistant.validity import InvalidEpisode
from egobench.chat import ChatMessage, ChatModel, ChatRequest, EndpointError
from egoworld import World
from egoworld.outlines import outlines
from egoworld.words import room_name
from taskpacks import Command


class _Seat:
    """What forks share: the way to the person, and the pictures last drawn for them."""

    def __init__(self, person: ChatModel) -> None:
        self.person = person
        self.drawn: tuple[tuple[Command, ...], tuple[bytes, ...]] | None = None

    def __deepcopy__(self, memo: object) -> Self:
        return self


class PersonHuman:
    busy = False

    def __init__(self, person: ChatModel, persona: Persona, world: World, trace: Trace) -> None:
        self._seat = _Seat(person)
        self._persona, self._world, self._trace = persona, world, trace
        self._moves_in_words: dict[int, str] = {}
        """By step. The opening's are left out: a wearer who lost something doesn't recall them."""
        self._pending = ""
        self.puzzled = False

    def hear(self, speech: str, observation: Observation) -> None:
        """The next view has all that was said."""

    def act(self, observation: Observation) -> Turn:
        choice, commands = self._ask(observation, is_turn=True)
        command = None if choice.move is None else commands.get(choice.move)
        say = storable(choice.say)
        self.puzzled = command is None and "?" in say
        takes_own_step = not (command or say) and observation.intended
        if chosen := observation.intended[0] if takes_own_step else command:
            self._pending = self._surroundings(observation).in_words(chosen)
        return Turn(command and self._persona.qualified(command), say)

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        if self._pending:
            self.react(deed, observation)

    def react(self, deed: ActionResult, observation: Observation) -> str:
        """Shows the result at once, since the Assistant may take long over its reply."""
        if deed.reason != "REFUSED":
            self._moves_in_words[max(self._trace.clips)] = self._pending
        self._pending = ""
        self._ask(observation, is_turn=False)
        return ""

    def _ask(self, observation: Observation, *, is_turn: bool) -> tuple[Choice, dict[int, Command]]:
        view, commands = self._view(observation, is_turn=is_turn)
        message = ChatMessage("user", view.model_dump_json(), self._pictures())
        try:
            reply = self._seat.person.complete(ChatRequest("", (message,)))
            return Choice.model_validate_json(reply.text), commands
        except (EndpointError, ValidationError) as error:
            raise InvalidEpisode("human_executor_ok", f"the player: {error}", "human") from error

    def _surroundings(self, observation: Observation) -> Surroundings:
        return Surroundings(observation, blind=self._persona.blind)

    def _view(self, observation: Observation, *, is_turn: bool) -> tuple[View, dict[int, Command]]:
        around, commands = self._surroundings(observation), dict[int, Command]()

        def numbered(offers: Iterable[Offer]) -> tuple[Move, ...]:
            moves = []
            for label, command in offers:
                moves.append(Move(number=len(commands), label=label))
                commands[len(commands)] = command
            return tuple(moves)

        seen = {} if self._persona.blind else outlines(self._world)
        held = observation.things.get(observation.held or "")
        view = View(
            is_turn=is_turn,
            is_blind=self._persona.blind,
            lines=tuple(self._lines()),
            room=room_name(observation.room),
            held=around.name(held) if held else "",
            body_moves=numbered(around.body_moves()),
            things=tuple(
                ShownThing(
                    name=around.distinct_name(thing),
                    place=around.place(thing),
                    outline=seen.get(thing.key),
                    moves=numbered(around.moves_on(thing)),
                )
                for thing in around.known()
            ),
            own_step=around.in_words(observation.intended[0]) if observation.intended else "",
        )
        return view, commands

    def _lines(self) -> Iterable[DialogueLine]:
        for event in self._trace.events:
            if isinstance(event, AssistantTurn | HumanSpeech):
                yield DialogueLine(kind=event.kind, text=event.text)
            elif isinstance(event, HumanAction) and event.step in self._moves_in_words:
                yield DialogueLine(
                    kind="action", text=self._moves_in_words[event.step], ok=event.ok
                )

    def _pictures(self) -> tuple[bytes, ...]:
        world, seat = self._world, self._seat
        if self._persona.blind or not world.renders:
            return ()
        if seat.drawn is None or seat.drawn[0] != world.history:
            frames = [*self._glimpses(), FrameRef(world.still(), 0)]
            seat.drawn = world.history, tuple(encode(it, max(world.frame_size)) for it in frames)
        return seat.drawn[1]

    def _glimpses(self) -> list[FrameRef]:
        """A close look ends with the thing put back, so the present view would not show it."""
        step = max(self._trace.clips, default=None)
        if step not in self._moves_in_words or not len(clip := self._trace.clips[step]):
            return []
        family = self._world.history[-1].family
        if family == "look_around":
            return [FrameRef(clip, index) for index in clip.key_frames[:-1]]
        indices = (*clip.telling_frames, *clip.key_frames[-1:]) if family in LOOKING else ()
        return [FrameRef(clip, index) for index in dict.fromkeys(indices)]
