"""The closed loop, a tick at a time: the Assistant speaks, the Human acts, the world answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from egobench.assistant.body import Body
from egobench.assistant.conversation import Conversation, Update
from egobench.assistant.events import AssistantTurn, EpisodeEvent
from egobench.assistant.frames import FrameRef, key_frames, new_frames_of, opening_frames
from egobench.assistant.goal_checker import GoalChecker
from egobench.assistant.humans.base import ActionResult, Human, Observation
from egobench.assistant.manners import is_courtesy, warns
from egobench.assistant.outcome import GoalResult, NativeOutcome
from egobench.assistant.quirks import Quirks
from egobench.assistant.replies import Reply, flags_a_mistake, mentions_done, parse_reply
from egobench.assistant.validity import InvalidEpisode, Void
from egobench.assistant.watch import Watch
from egobench.chat import ChatRequest
from egoworld import Clip, Step
from taskpacks import Command, TaskPack

StopReason = Literal["assistant_done", "max_ticks", "out_of_patience"]

END_OF_PLAN = "There, I've finished."


@dataclass(frozen=True)
class Ending:
    native: NativeOutcome
    goals: tuple[GoalResult, ...]
    stop_reason: StopReason
    ticks: int


@dataclass(frozen=True)
class Transition:
    """What one call did. At most one of `update`, `ending` and `void` is set."""

    events: tuple[EpisodeEvent, ...]
    clips: Mapping[int, Clip]
    """The motion of each action among the events, by its step."""
    update: Update | None
    """What the Assistant gets next."""
    ending: Ending | None
    void: Void | None


class Episode:
    """Made by `make_episode`. Call `reset()` once, then `step(reply)` until it is `over`.

    The same replies always give the same episode. It touches no file or socket, and draws only
    the frames that are asked for. `copy.deepcopy` forks it and `pickle` saves it, at any tick; a
    model Human calls the model that it was given, which forks share.
    """

    def __init__(
        self,
        pack: TaskPack,
        body: Body,
        human: Human,
        conversation: Conversation,
        *,
        quirks: Quirks,
        watch: Watch | None,
        max_ticks: int | None,
    ) -> None:
        self.pack = pack
        self.body = body
        self.world = body.world
        self.trace = body.trace
        self.human = human
        self.conversation = conversation
        self.quirks = quirks
        self.watch = watch
        self.checker = GoalChecker(pack, self.world, watch)
        self.budget = max_ticks or pack.runtime.tick_budget + (watch.extra_ticks if watch else 0)
        self.ending: Ending | None = None
        self.void: Void | None = None
        self.places_at_handoff: dict[str, tuple[str | None, str | None]] = {}
        """What each thing was on or inside when the Assistant's first turn came."""
        self._unseen: list[str | FrameRef] = []
        """What the Assistant has yet to be given."""
        self._has_baseline = False
        self._said_finished = False

    @property
    def over(self) -> bool:
        return self.ending is not None or self.void is not None

    @property
    def tick(self) -> int:
        """The number of replies so far, which is also the tick that waits for one."""
        return len(self.conversation.replies)

    @property
    def update(self) -> Update | None:
        """What the Assistant has been given and has not yet answered."""
        updates = self.conversation.updates
        return updates[-1] if len(updates) > self.tick else None

    def reset(self) -> Transition:
        """Play the opening. To start again, make another episode."""
        if self.conversation.updates or self.over:
            raise RuntimeError("This episode has begun already")
        return self._transition(self._open)

    def request(self) -> ChatRequest:
        """What a model is sent now. This draws the frames, and the turn's event then names them."""
        return self.conversation.request()

    def step(self, reply: str) -> Transition:
        """Play one tick, given the Assistant's raw reply to the last update."""
        return self._transition(lambda: self._speak(reply), self._respond)

    def speak(self, reply: str) -> Transition:
        """The first half of `step`, for a caller that shows the words before the Human answers."""
        return self._transition(lambda: self._speak(reply))

    def respond(self) -> Transition:
        """The second half of `step`."""
        return self._transition(self._respond)

    def halt(self) -> Transition:
        """End in place of the next reply, as the wearer has run out of patience."""
        self.conversation.updates.pop()
        return self._transition(lambda: self._end("out_of_patience"))

    def close(self) -> None:
        """Free the graphics. They come back if another frame is asked for."""
        self.world.close()

    def _transition(self, *phases: Callable[[], None]) -> Transition:
        events_before, clips_before = len(self.trace.events), len(self.trace.clips)
        try:
            for phase in phases:
                phase()
        except InvalidEpisode as invalid:
            self.void = invalid.void
        clips = dict(list(self.trace.clips.items())[clips_before:])
        events = tuple(self.trace.events[events_before:])
        return Transition(events, clips, self.update, self.ending, self.void)

    def _open(self) -> None:
        self.body.check_camera()
        if self.pack.continuous_watch:
            self._unseen += key_frames(self.body.start)
            self._say(self.pack.interaction.prelude_say)
        else:
            self._play_prologue()
        things = self._observation().things
        self.places_at_handoff = {key: (it.on, it.inside) for key, it in things.items()}
        self._begin_tick()

    def _play_prologue(self) -> None:
        opening = self.pack.interaction
        lines = [(line.before_action_index, line.say) for line in opening.utterances]
        lines.insert(0, (0, opening.prelude_say))
        # Packs often give their last line twice: as an utterance and as the hand-off.
        if opening.handoff_say not in [say for _, say in lines]:
            lines.append((len(opening.actions), opening.handoff_say))
        lines = [(min(at, len(opening.actions)), say) for at, say in lines if say.strip()]

        steps: list[Step] = []
        for index in range(len(opening.actions) + 1):
            for say in (say for at, say in lines if at == index):
                self.trace.human(say)
            for command in opening.actions[index : index + 1]:
                steps.append(step := self.body.do(command))
                if not step.ok:
                    raise InvalidEpisode("scene_setup_ok", _failure("the opening's", step))
                self.human.witness(ActionResult(command), self._observation())
        for index, frames in enumerate(opening_frames(self.pack, self.body.start, steps)):
            self._unseen += [*frames, *(say for at, say in lines if at == index)]

    def _begin_tick(self) -> None:
        self.trace.tick = self.tick
        self._take_baseline_when_due()
        self.conversation.add(Update(self.tick, tuple(self._unseen)))
        self._unseen.clear()

    def _take_baseline_when_due(self) -> None:
        if self._has_baseline or (self.watch and not self.watch.baseline_is_due):
            return
        self._has_baseline = True
        self.world.take_baseline()
        score = self.world.score()
        if self.pack.interaction.completion_contract.verification_points_define_success:
            return
        if not score.details:
            raise InvalidEpisode("simulator_ok", "the task has no goals")
        # Before this point a watch task's Assistant may itself have spoilt the scene.
        spoken_to = self.watch is not None and self.watch.spoken_to
        if not spoken_to and not (score.n_total and score.prohibitions_ok):
            cause = "the opening already meets the goal or breaks a prohibition"
            raise InvalidEpisode("scene_setup_ok", cause)

    def _speak(self, raw: str) -> None:
        if self.update is None:
            raise RuntimeError("The episode is over" if self.over else "No reply is awaited")
        reply, was_addressed = parse_reply(raw), bool(self.update.heard)
        is_friendly = self.watch is not None and not flags_a_mistake(raw)
        if is_friendly and self._said_finished and mentions_done(raw) and not warns(reply.text):
            reply = replace(reply, mode="done", text="")
        self.conversation.replies.append(reply)
        if reply.mode == "done" and self.human.busy:
            reply = Reply("silence")
        self.trace.assistant(reply, [frame.name for frame in self.conversation.sent])
        if reply.mode == "done":
            self._end("assistant_done")
        elif reply.mode == "speech":
            if is_friendly and was_addressed and is_courtesy(reply.text) and not self.human.puzzled:
                return
            if self.watch:
                self.watch.assistant_spoke()
            self.human.hear(reply.text, self._observation())

    def _respond(self) -> None:
        if self.over:
            return
        if self.update is not None or not self.tick:
            raise RuntimeError("The Assistant speaks first")
        self._human_turn()
        if self.tick < self.budget:
            self._begin_tick()
        else:
            self._end("max_ticks")

    def _human_turn(self) -> None:
        watch = self.watch
        if watch and (line := watch.take_line()):
            self._say(line)
            return
        turn = self.human.act(self._observation())
        if turn.note:
            self.trace.note(turn.note)
        self._answer(turn.say)
        if turn.command:
            self._obey(turn.command)
        elif watch and not turn.say and (command := watch.take_command()):
            step = self._do(command)
            if not (step.ok or watch.spoken_to):
                raise InvalidEpisode("human_executor_ok", _failure("the wearer's own", step))
            self.human.witness(_result(step), self._observation())
            self._interject(step)
        if watch and watch.finished and not (watch.due or self.human.busy or self._said_finished):
            self._said_finished = True
            self._say(END_OF_PLAN)

    def _obey(self, command: Command) -> None:
        if refusal := self.quirks.refusal(command):
            self.human.react(ActionResult(command, False, "REFUSED"), self._observation())
            self._say(refusal)
            return
        slip = self.quirks.slip(command, self.world)
        if slip:
            self.trace.note(f"A slip: the wearer meant {command}")
        # The slip itself breaks no rule of the Assistant's. To let it run on may.
        step = self._do(slip.does if slip else command, counts=not slip)
        result = replace(_result(step), meant=command if slip else None)
        report = self.human.react(result, self._observation())
        self._answer(slip.say if slip and slip.say else report)
        self._interject(step)

    def _do(self, command: Command, *, counts: bool = True) -> Step:
        step = self.body.do(command)
        self._unseen += new_frames_of(step)
        if step.ok and counts:
            self.checker.history.append(command)
        if step.ok and self.watch:
            self.watch.performed(command, self.body.is_at)
        return step

    def _interject(self, step: Step) -> None:
        for line in self.quirks.performed(self.world) if step.ok else ():
            self._say(line)

    def _answer(self, text: str) -> None:
        self._say(text, clarification=self.human.puzzled)

    def _say(self, text: str, *, clarification: bool = False) -> None:
        if text.strip():
            self.trace.human(text, clarification=clarification)
            self._unseen.append(text)

    def _observation(self) -> Observation:
        return self.body.observation(self.watch.intended if self.watch else ())

    def _end(self, reason: StopReason) -> None:
        if sum(isinstance(event, AssistantTurn) for event in self.trace.events) != self.tick:
            raise InvalidEpisode("trace_complete", "a tick has no recorded Assistant turn")
        done = reason == "assistant_done"
        if self.watch and done:
            native = self.checker.check(declared_done=True).native
            self.watch.assistant_finished(goal_met=native.contract_world_success)
        final = self.checker.check(declared_done=done)
        self.ending = Ending(final.native, final.goals, reason, self.tick)


def _result(step: Step) -> ActionResult:
    return ActionResult(step.command, step.ok, str(step.reason))


def _failure(whose: str, step: Step) -> str:
    return f"{whose} {step.command} ended in {step.reason}: {step.detail}"
