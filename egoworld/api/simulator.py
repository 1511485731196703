"""`Simulator`: open a scene or a task, step it, observe it and score it."""

import io
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Self

from PIL import Image

from egoworld.api.errors import SimulatorConfigError, SimulatorError, TaskValidationError
from egoworld.api.results import (
    Capability,
    Observation,
    SimulatorConfig,
    StepResult,
    TaskPreparation,
    capabilities,
)
from egoworld.api.tasks import TaskCatalog, TaskInfo, TaskSpec
from egoworld.catalogue import SCENES
from egoworld.clip import Clip
from egoworld.geometry import Point
from egoworld.outcomes import Outcome, Reason
from egoworld.scene.demands import split_space
from egoworld.scoring import GoalScore
from egoworld.world import Step, World
from taskpacks import Command, InputError, TaskPack, parse_command


class Simulator:
    def __init__(
        self, config: SimulatorConfig | None = None, catalog: TaskCatalog | None = None
    ) -> None:
        self.config = config or SimulatorConfig()
        self.on_clip: Callable[[Clip], None] | None = None
        """Called with the whole motion of each step, to make a smooth video of it."""
        self._catalog = catalog
        self._world: World | None = None
        self._source: TaskSpec | str = ""
        self._preparation: TaskPreparation | None = None
        if self.config.gpu:
            os.environ.setdefault("MUJOCO_EGL_DEVICE_ID", str(self.config.gpu))

    @classmethod
    def launch(
        cls,
        task: TaskSpec | TaskPack | None = None,
        *,
        task_id: str | None = None,
        scene: str | None = None,
        taskpack_digest: str | None = None,
        config: SimulatorConfig | None = None,
        catalog: TaskCatalog | None = None,
    ) -> Self:
        if sum(source is not None for source in (task, task_id, scene)) != 1:
            raise SimulatorConfigError("give exactly one of task, task_id and scene")
        simulator = cls(config, catalog)
        if scene is None:
            simulator.open_task(task, task_id=task_id, taskpack_digest=taskpack_digest)
        else:
            simulator.open_world(scene)
        return simulator

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def world(self) -> World:
        if self._world is None:
            raise SimulatorError("no world is open: call open_world or open_task")
        return self._world

    def open_world(self, scene: str, *, seed: int | None = None) -> Observation:
        self.config = self.config if seed is None else replace(self.config, seed=seed)
        return self._open(scene)

    def open_task(
        self,
        task: TaskSpec | TaskPack | None = None,
        *,
        task_id: str | None = None,
        taskpack_digest: str | None = None,
    ) -> Observation:
        if task is None:
            task = (self._catalog or TaskCatalog.bundled()).get(task_id or "")
        spec = task if isinstance(task, TaskSpec) else TaskSpec(task, source=task.task_id)
        if taskpack_digest not in (None, spec.taskpack_digest):
            raise TaskValidationError(f"{spec.source}: has the digest {spec.taskpack_digest}")
        return self._open(spec)

    switch_world = open_world
    switch_task = open_task

    def reset(self, start_xy: Point | None = None) -> Observation:
        return self._open(self._source, start_xy)

    def _open(self, source: TaskSpec | str, start_xy: Point | None = None) -> Observation:
        config = self.config
        try:
            world = World(
                source if isinstance(source, str) else source.pack,
                seed=config.seed,
                frame_size=config.frame_size,
                labels_dir=None if isinstance(source, str) else source.labels_dir,
                render=config.render_observations,
                start_xy=start_xy,
            )
        except InputError as error:
            if isinstance(source, str):
                raise SimulatorConfigError(str(error)) from error
            cause = str(error).removeprefix(f"{source.task_id}: ")
            raise TaskValidationError(f"{source.source}: {cause}") from error
        self.close()
        self._world, self._source, self._preparation = world, source, None
        return self.observe()

    def close(self) -> None:
        if self._world is not None:
            self._world.close()
        self._world = None

    shutdown = close

    def observe(self) -> Observation:
        return self._observation(self.world.still(), None)

    def render(self) -> bytes | None:
        return self.observe().frame_png

    def step(self, action: Command | str) -> StepResult:
        command = parse_command(action) if isinstance(action, str) else action
        return self._step(command, gated=self.config.visibility_gating)

    def _step(self, command: Command, *, gated: bool) -> StepResult:
        world, started = self.world, time.perf_counter()
        if gated and (unseen := self._unseen(command)):
            refused = Outcome(
                command.family, False, Reason.NO_OBJECT, f"{unseen[0]} is not in view"
            )
            step = Step(command, (refused,), world.no_frames())
        else:
            step = world.step(command)
        if self.on_clip:
            self.on_clip(step.clip)
        observation = self._observation(step.clip, step)
        return StepResult(
            observation=observation,
            outcomes=step.outcomes,
            success=step.ok,
            error_code=None if step.ok else step.reason.value,
            error_message=None if step.ok else step.detail,
            terminated=observation.task_completed,
            truncated=False,
            timings={"total_s": round(time.perf_counter() - started, 4)},
        )

    def run(
        self, actions: Iterable[Command | str], stop_on_termination: bool = True
    ) -> tuple[StepResult, ...]:
        results = []
        for action in actions:
            results.append(self.step(action))
            if stop_on_termination and results[-1].terminated:
                break
        return tuple(results)

    def prepare_task(self) -> TaskPreparation:
        """Play what the person did before asking for help, and score from there."""
        world = self.world
        if world.pack is None:
            raise SimulatorError("a scene without a task has nothing to prepare")
        if self._preparation is None:
            steps = []
            for command in world.pack.story.prologue.actions:
                steps.append(result := self._step(command, gated=False))
                if not result.success:
                    cause = f"{command} failed with {result.error_code}: {result.error_message}"
                    raise TaskValidationError(
                        f"{world.pack.task_id}: story.prologue.actions: {cause}"
                    )
            world.take_baseline()
            self._preparation = TaskPreparation(tuple(steps), self.observe(), world.score())
        return self._preparation

    def score(self) -> GoalScore:
        return self.world.score()

    def reward(self) -> float:
        return self.score().progress

    def actions(self, include_unavailable: bool = False) -> tuple[Capability, ...]:
        """All 36 families are available here, so the flag changes nothing."""
        return capabilities()

    def list_worlds(self) -> tuple[str, ...]:
        return tuple(SCENES)

    def list_tasks(
        self, category: str | None = None, source_family: str | None = None
    ) -> tuple[TaskInfo, ...]:
        return (self._catalog or TaskCatalog.bundled()).list(category, source_family)

    def describe(self) -> dict[str, object]:
        pack, scene = self.world.pack, self.world.scene
        return {
            "engine": "egoworld",
            "scene": scene.name,
            "task_id": pack.task_id if pack else None,
            "rooms": list(scene.plan.rooms),
            "seed": self.config.seed,
        }

    def _unseen(self, command: Command) -> list[str]:
        """The things that it names and that are out of view. A room is no thing."""
        scene = self.world.scene
        seen = {None, *map(scene.resolve, self._objects())}
        keys = (split_space(key, scene.names)[0] for key in command.keys)
        return [key for key in keys if scene.resolve(key) not in seen]

    def _objects(self) -> tuple[str, ...]:
        world = self.world
        present = [
            key for key in world.scene.things if not world.state.is_absent(world.scene.names[key])
        ]
        seen = world.visible() | {world.held} if self.config.visibility_gating else present
        return tuple(key for key in present if key in seen)

    def _observation(self, clip: Clip, step: Step | None) -> Observation:
        world, config = self.world, self.config
        indices = clip.sample(config.frames_per_action) if config.render_observations else ()
        debug, score = config.observation_profile == "debug", world.score()
        return Observation(
            scene=world.scene.name,
            task_id=world.pack.task_id if world.pack else None,
            task=world.pack.story.assistant_goal if world.pack else None,
            objects=self._objects(),
            objects_are_visible_only=config.visibility_gating,
            held=(world.held,) if world.held else (),
            at=(world.at,) if world.at else (),
            frames_png=tuple(_png(clip, index) for index in indices),
            frame_segments=(str(step.command) if step else "",) * len(indices),
            action_trace=step.outcomes if step else (),
            task_completed=score.success,
            relations=world.relations() if debug else None,
            score=score if debug and world.pack else None,
        )


def _png(clip: Clip, index: int) -> bytes:
    file = io.BytesIO()
    Image.fromarray(clip.frame(index)).save(file, "PNG", compress_level=1)
    return file.getvalue()
