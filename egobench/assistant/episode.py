"""The closed loop: the Assistant speaks, the Human acts, the world answers."""

from dataclasses import dataclass, replace
from typing import Literal

from egobench.assistant.assistant import Assistant, Update
from egobench.assistant.body import Body
from egobench.assistant.broadcast import Broadcast
from egobench.assistant.goal_checker import GoalChecker, Judgement
from egobench.assistant.humans.base import ActionResult, Human, Observation
from egobench.assistant.replies import Reply
from egobench.assistant.shots import Shot, key_shots, opening_shots
from egobench.assistant.validity import InvalidEpisode
from egobench.assistant.watch import Watch
from egoworld import Clip, Step
from taskpacks import Command, TaskPack

StopReason = Literal["assistant_done", "max_ticks"]

END_OF_PLAN = "There, I've finished."


@dataclass(frozen=True)
class Ending:
    judgement: Judgement
    stop_reason: StopReason
    ticks: int


class Episode:
    def __init__(
        self,
        pack: TaskPack,
        body: Body,
        broadcast: Broadcast,
        *,
        judge: GoalChecker,
        watch: Watch | None,
        assistant: Assistant,
        human: Human,
    ) -> None:
        self._pack = pack
        self._body = body
        self._broadcast = broadcast
        self._judge = judge
        self._watch = watch
        self._assistant = assistant
        self._human = human
        self._unseen: list[str | Shot] = []
        """What the Assistant has yet to be given."""
        self._has_baseline = False
        self._said_finished = False

    def run(self, *, max_ticks: int | None, rendered: bool) -> Ending:
        start = self._body.begin(rendered=rendered)
        if self._pack.continuous_watch:
            self._unseen += key_shots(start)
            self._say(self._pack.interaction.prelude_say)
        else:
            self._play_prologue(start)
        extra = self._watch.extra_ticks if self._watch else 0
        budget = max_ticks or self._pack.runtime.tick_budget + extra
        for tick in range(budget):
            self._broadcast.tick = tick
            self._take_baseline_when_due()
            if self._assistant_turn(tick).mode == "done":
                return self._end("assistant_done", tick + 1)
            self._human_turn()
        return self._end("max_ticks", budget)

    def _play_prologue(self, start: Clip) -> None:
        opening = self._pack.interaction
        lines = [(line.before_action_index, line.say) for line in opening.utterances]
        lines.insert(0, (0, opening.prelude_say))
        # Packs often give their last line twice: as an utterance and as the hand-off.
        if opening.handoff_say not in [say for _, say in lines]:
            lines.append((len(opening.actions), opening.handoff_say))
        lines = [(min(at, len(opening.actions)), say) for at, say in lines if say.strip()]

        steps: list[Step] = []
        for index in range(len(opening.actions) + 1):
            for say in (say for at, say in lines if at == index):
                self._broadcast.human(say)
            for command in opening.actions[index : index + 1]:
                steps.append(step := self._body.do(command))
                if not step.ok:
                    raise InvalidEpisode("scene_setup_ok", _failure("the opening's", step))
                self._human.witness(ActionResult(command), self._observation())
        for index, shots in enumerate(opening_shots(self._pack, start, steps)):
            self._unseen += [*shots, *(say for at, say in lines if at == index)]

    def _take_baseline_when_due(self) -> None:
        if self._has_baseline or (self._watch and not self._watch.baseline_is_due):
            return
        self._has_baseline = True
        self._body.world.take_baseline()
        score = self._body.world.score()
        if self._pack.interaction.completion_contract.verification_points_define_success:
            return
        if not score.details:
            raise InvalidEpisode("simulator_ok", "the task has no goals")
        # Before this point a watch task's Assistant may itself have spoilt the scene.
        spoken_to = self._watch is not None and self._watch.spoken_to
        if not spoken_to and not (score.n_total and score.prohibitions_ok):
            cause = "the opening already meets the goal or breaks a prohibition"
            raise InvalidEpisode("scene_setup_ok", cause)

    def _assistant_turn(self, tick: int) -> Reply:
        answer = self._assistant.answer(Update(tick, tuple(self._unseen)))
        self._unseen.clear()
        if answer.reply.mode == "done" and self._human.busy:
            answer = replace(answer, reply=Reply("silence"))
        self._broadcast.assistant(answer)
        if answer.reply.mode == "speech":
            if self._watch:
                self._watch.assistant_spoke()
            self._human.hear(answer.reply.text, self._observation())
        return answer.reply

    def _human_turn(self) -> None:
        watch = self._watch
        if watch and (line := watch.take_line()):
            self._say(line)
            return
        turn = self._human.act(self._observation())
        if turn.note:
            self._broadcast.note(turn.note)
        self._say(turn.say)
        if turn.command:
            step = self._do(turn.command)
            if watch and step.ok:
                watch.performed(step.command, self._body.is_at)
            self._say(self._human.react(_deed(step), self._observation()))
        elif watch and not turn.say and (command := watch.take_command()):
            step = self._do(command)
            if not (step.ok or watch.spoken_to):
                raise InvalidEpisode("human_executor_ok", _failure("the wearer's own", step))
            if step.ok:
                watch.performed(step.command, self._body.is_at)
            self._human.witness(_deed(step), self._observation())
        if watch and watch.finished and not (watch.due or self._human.busy or self._said_finished):
            self._said_finished = True
            self._say(END_OF_PLAN)

    def _do(self, command: Command) -> Step:
        step = self._body.do(command)
        self._unseen += key_shots(step.clip)
        if step.ok:
            self._judge.history.append(command)
        return step

    def _say(self, text: str) -> None:
        if text.strip():
            self._broadcast.human(text)
            self._unseen.append(text)

    def _observation(self) -> Observation:
        return self._body.observation(self._watch.intended if self._watch else ())

    def _end(self, reason: StopReason, ticks: int) -> Ending:
        if self._broadcast.assistant_turns != ticks:
            raise InvalidEpisode("trace_complete", "a tick has no recorded Assistant turn")
        done = reason == "assistant_done"
        if self._watch and done:
            native = self._judge.judge(declared_done=True).native
            self._watch.assistant_finished(goal_met=native.contract_world_success)
        return Ending(self._judge.judge(declared_done=done), reason, ticks)


def _deed(step: Step) -> ActionResult:
    return ActionResult(step.command, step.ok, str(step.reason))


def _failure(whose: str, step: Step) -> str:
    return f"{whose} {step.command} ended in {step.reason}: {step.detail}"
