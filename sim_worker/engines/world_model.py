"""An episode of the world-model track, with the interface of a `Playthrough`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path

from PIL import Image

from egobench.chat import ChatRequest
from egobench.world_model import storyboard, wire
from egobench.world_model.episode import Episode, Imagine, Transition
from egobench.world_model.events import Decision, Ending
from egobench.world_model.images import to_jpeg
from egobench.world_model.models import ANCHORS
from egobench.world_model.tasks import ROLLOUTS, Task
from sim_worker.engines.playthrough import HumanCall, Tick
from sim_worker.messages import EpisodeJob, EpisodeResult, GoalResult, NativeOutcome, Video
from sim_worker.video import Recorder

_DECISIONS_A_SECOND = 0.5


@dataclass(frozen=True)
class WorldModelSetup:
    task: Task
    side: int
    rollouts: int = ROLLOUTS
    baseline: str | None = None
    vision_planner: bool = False

    @classmethod
    def of(cls, job: EpisodeJob, **_: object) -> "WorldModelSetup":
        task, seed = Task.model_validate_json(job.taskpack), job.settings.seed
        return cls(
            task.drawn(f"{task.seed}/{seed}") if seed else task,
            side=job.settings.frame_max_side,
            rollouts=job.rollouts or ROLLOUTS,
            baseline=None if job.control == "model" else job.control,
            vision_planner=job.human_policy == "model",
        )

    def open(self) -> "WorldModelPlaythrough":
        return WorldModelPlaythrough(self)


class WorldModelPlaythrough:
    """The world model has the first seat, and a vision planner the one that asks by `HumanCall`."""

    def __init__(self, setup: WorldModelSetup) -> None:
        self._setup = setup
        self._anchor = ANCHORS[setup.baseline] if setup.baseline else None
        self._episode = Episode(
            setup.task,
            side=setup.side,
            rollouts=setup.rollouts,
            aided=not setup.baseline or self._anchor is not None,
            vision_planner=setup.vision_planner,
        )
        self._decisions: list[tuple[Decision, bytes]] = []
        self._told = 0
        self._planner_replies = 0
        """How many of this step's have been played, as a step is taken again for each."""

    def reset(self) -> Tick:
        self._take(self._episode.reset())
        return self._tick()

    def step(self, reply: str = "", human_replies: Sequence[str] = ()) -> Tick:
        if isinstance(call := self._last.call, Imagine):
            frames = (
                self._anchor(self._episode, call)
                if self._anchor
                else wire.from_text(reply, self._setup.side, len(call.plans))
            )
            self._take(self._episode.step(frames))
        while isinstance(call := self._last.call, ChatRequest):
            if self._planner_replies == len(human_replies):
                raise HumanCall(call)
            self._take(self._episode.step(human_replies[self._planner_replies]))
            self._planner_replies += 1
        self._planner_replies = 0
        return self._tick()

    def film(self, out_dir: Path) -> Video | None:
        with Recorder(out_dir, fps=_DECISIONS_A_SECOND) as recorder:
            for decision, picture in self._decisions:
                start_s = recorder.now_s
                recorder.show(Image.open(BytesIO(picture)))
                recorder.mark(decision.step, start_s)
            return recorder.finish()

    def close(self) -> None:
        self._episode.close()

    def _take(self, transition: Transition) -> None:
        self._last = replace(transition, moments=())
        for moment in transition.moments:
            name = f"frames/decision-{moment.decision.step:02}.jpg"
            decision = moment.decision.model_copy(update={"frames": (name,)})
            self._decisions.append((decision, to_jpeg(storyboard.draw(self._episode, moment), 82)))

    def _tick(self) -> Tick:
        fresh, self._told = self._decisions[self._told :], len(self._decisions)
        call, ending = self._last.call, self._last.ending
        request = None
        if isinstance(call, Imagine) and not self._anchor:
            request = wire.Query.of(call.view, call.plans).as_chat()
        return Tick(
            events=tuple(decision for decision, _ in fresh),
            request=request,
            frames={decision.frames[0]: picture for decision, picture in fresh},
            outcome=_result(ending) if ending else None,
            picture=fresh[-1][1] if fresh else None,
        )


def _result(ending: Ending) -> EpisodeResult:
    return EpisodeResult(
        native=NativeOutcome(
            contract_world_success=ending.success,
            process_requirements_met=True,
            verification_points_met=True,
            assistant_declared_done=False,
            requires_assistant_done=False,
            completion=ending.spl,
        ),
        scores=ending.scores,
        validity={"runtime_complete": True},
        goals=(
            GoalResult(kind="goal", text="the planner solves the task", ok=ending.success),
            GoalResult(
                kind="point", text="it solves it with no world model", ok=ending.unaided_success
            ),
        ),
        stop_reason=ending.stop_reason,
        ticks=ending.decisions,
    )
