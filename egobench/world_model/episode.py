"""One episode, a step at a time: propose, imagine, revise, execute a prefix."""

from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from egobench.chat import ChatRequest
from egobench.world_model import planner, vision_planner
from egobench.world_model.actions import Plan, in_brief
from egobench.world_model.environment import Environment
from egobench.world_model.events import Decision, Ending
from egobench.world_model.images import Pixels, similarity
from egobench.world_model.questions import question, recognition
from egobench.world_model.rearrangement import Rearrangement
from egobench.world_model.tasks import ROLLOUTS, Task
from egobench.world_model.walking import navigation
from egobench.world_model.wire import BadReply

_BUILDERS: dict[str, Any] = {
    "navigation": navigation,
    "rearrangement": Rearrangement,
    "recognition": recognition,
    "question": question,
}


def make_environment(task: Task, side: int) -> Environment[Any]:
    environment: Environment[Any] = _BUILDERS[task.kind](task, side)
    return environment


@dataclass(frozen=True)
class Imagine:
    """A call to the world model: the frames that each plan would bring, from this view."""

    view: Pixels
    plans: tuple[Plan, ...]


@dataclass(frozen=True)
class Moment:
    """A decision, with what is needed to draw it."""

    decision: Decision
    state: Any
    """From before it."""
    plans: tuple[Plan, ...] = ()
    imagined: Pixels | None = None


@dataclass(frozen=True)
class Transition:
    moments: tuple[Moment, ...]
    call: Imagine | ChatRequest | None
    """What `step` needs answered next: by the world model, or by the vision planner."""
    ending: Ending | None = None


@dataclass
class _Try:
    """One go at the task, with the world model or without."""

    state: Any
    aided: bool
    decisions: int = 0
    effort: float = 0.0
    success: bool = False
    stop_reason: Any = None
    imagined: Pixels | None = None
    rollouts: int = 0
    likenesses: list[float] = field(default_factory=list)


class Episode:
    """Plays its task without the world model and then with it, so that its gain is paired.

    It does no I/O, and can be copied or pickled between any two steps.
    """

    def __init__(
        self,
        task: Task,
        *,
        side: int,
        rollouts: int = ROLLOUTS,
        aided: bool = True,
        vision_planner: bool = False,
    ) -> None:
        """`side` is a frame's, in pixels. With `aided` false there is no world model at all.

        A task with a question always has a vision model as its planner.
        """
        self._asks_planner = vision_planner or task.rules.needs_vision_model
        self.task, self.environment = task, make_environment(task, side)
        self.rollouts, self._aided = rollouts, aided

    def reset(self) -> Transition:
        self._unaided = self._try = _Try(self.environment.start, aided=False)
        self._moments: list[Moment] = []
        return self._advance()

    def step(self, reply: Pixels | BadReply | str) -> Transition:
        """Answer the last call: with frames by plan and step, or with the vision planner's text.

        A `BadReply` fails the episode, as the world model's own result.
        """
        if isinstance(reply, BadReply):
            self._stop("bad_reply", f"The world model's reply can't be used. {reply}")
        elif isinstance(reply, str):
            self._follow(reply)
        else:
            self._try.imagined = reply
            self._try.rollouts += len(reply)
        return self._advance()

    def true_frames(self, plans: tuple[Plan, ...]) -> Pixels:
        """What a perfect world model would answer now. Only reference models may look."""
        return np.array([self.environment.rollout(self._try.state, plan) for plan in plans])

    def close(self) -> None:
        """Free the graphics. They come back if another frame is drawn."""
        self.environment.room.world.close()

    @property
    def _plans(self) -> tuple[Plan, ...]:
        decision = self._try.decisions
        left = decision < self.task.rules.decisions
        return planner.propose(self.task, decision, self.rollouts) if left else ()

    def _advance(self) -> Transition:
        call = None
        while call is None:
            if self._try.stop_reason is None:
                call = self._decide()
            elif self._aided and not self._try.aided:
                self._try = _Try(self.environment.start, aided=True)
            else:
                break
        moments, self._moments = tuple(self._moments), []
        return Transition(moments, call, None if call else self._ending())

    def _decide(self) -> Imagine | ChatRequest | None:
        """Make one decision, or give the call that it waits for."""
        now, world, plans = self._try, self.environment, self._plans
        if plans and now.aided and now.imagined is None:
            return Imagine(world.frame(now.state), plans)
        if self._asks_planner and (plans or world.question):
            view = world.frame(now.state)
            return vision_planner.request(world.question, world.cue(), view, plans, now.imagined)
        if not plans:
            now.stop_reason = "out_of_decisions"
        elif now.imagined is None:
            self._execute(0)
        else:
            costs = planner.costs(self.task, now.imagined, world.cue())
            self._execute(costs.index(min(costs)), tuple(costs))
        return None

    def _follow(self, reply: str) -> None:
        question = self.environment.question
        choice = vision_planner.read(reply, question, len(self._plans))
        if question and choice.answer is not None:
            self._try.success = right = choice.answer == question.answer
            verdict = "which is right" if right else f"but it is {question.answer}"
            self._stop("answered", f"The planner answers {choice.answer}, {verdict}.")
        elif self._plans:
            self._execute(choice.plan)
        else:
            self._stop("out_of_decisions", "The planner gives no answer.")

    def _execute(self, chosen: int, costs: tuple[float, ...] = ()) -> None:
        now, world, plans = self._try, self.environment, self._plans
        prefix = plans[chosen][: self.task.rules.executes]
        self._record(f"Plan {chosen + 1}: {in_brief(prefix)}", chosen, costs)
        now.decisions += 1
        for action in prefix:
            before, now.state = now.state, world.after(now.state, action)
            now.effort += world.effort(before, now.state)
            if world.is_solved(now.state):
                now.success, now.stop_reason = True, "reached"
                break

    def _stop(self, reason: str, text: str) -> None:
        self._record(text)
        self._try.stop_reason = reason

    def _record(self, text: str, chosen: int | None = None, costs: tuple[float, ...] = ()) -> None:
        now, plans, likeness = self._try, self._plans, None
        imagined, now.imagined = now.imagined, None
        if imagined is not None:
            judged = chosen or 0
            truth = self.true_frames((plans[judged],))[0]
            likeness = round(float(similarity(imagined[judged], truth).mean()), 4)
            now.likenesses.append(likeness)
        if now.aided == self._aided:
            decision = Decision(
                step=now.decisions,
                tick=now.decisions,
                text=text,
                plans=tuple(map(in_brief, plans)),
                chosen=chosen,
                costs=costs,
                controllability=likeness,
            )
            self._moments.append(Moment(decision, now.state, plans, imagined))

    def _ending(self) -> Ending:
        now, shortest = self._try, self.environment.shortest
        return Ending(
            success=now.success,
            spl=now.success * shortest / max(now.effort, shortest),
            unaided_success=self._unaided.success,
            controllability=fmean(now.likenesses) if now.likenesses else None,
            rollouts=now.rollouts,
            decisions=now.decisions,
            stop_reason=now.stop_reason,
        )
