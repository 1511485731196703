"""Plays episodes on a few built-in engines, which hold no keys and never wait for a model."""

import threading
from collections.abc import Sequence
from contextlib import closing

from egobench.chat import EndpointError
from egoworld import GraphicsError
from sim_worker.engines import (
    EngineCrashed,
    EnginePool,
    RemotePlaythrough,
    Tick,
    cores,
    setup_of,
    with_import_root,
)
from sim_worker.gateway import EpisodeModels
from sim_worker.messages import Engine, EpisodeResult, Event, Failure
from sim_worker.video import VideoError
from sim_worker.worker.context import AttemptContext
from sim_worker.worker.live import LiveView
from sim_worker.worker.processes import allowed_environment
from taskpacks import InputError

MOST_ENGINES = 16
LONGEST_STEP_S = 300
"""An engine that takes longer over one step has hung, and holds up all of its episodes."""
_VARIABLES = (
    *("PYTHONPATH", "PYTHONHASHSEED", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
    *("MUJOCO_*", "PYOPENGL_PLATFORM", "EGL_*", "MESA_*", "LIBGL_*", "GALLIUM_*", "LP_*"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "CUDA_VISIBLE_DEVICES", "IMAGEIO_FFMPEG_EXE"),
)


class BuiltinDriver:
    name: Engine = "builtin"
    order: tuple[str, ...] = ()

    def __init__(self, gpu: int | None = None) -> None:
        card = {} if gpu is None else {"MUJOCO_EGL_DEVICE_ID": str(gpu)}
        self.environment = with_import_root(
            allowed_environment(*_VARIABLES) | card | {"PYTHONFAULTHANDLER": "1"}
        )
        self.pool = EnginePool(min(cores(), MOST_ENGINES), self.environment, LONGEST_STEP_S)
        # A player's move must not queue behind the steps of many runs. It starts with a first game.
        self._games_pool = EnginePool(1, self.environment, LONGEST_STEP_S)
        self._live_turns = threading.Semaphore(max(1, self.pool.size // 2))

    def close(self) -> None:
        self.pool.close()
        self._games_pool.close()

    def play(self, context: AttemptContext, models: EpisodeModels) -> EpisodeResult | Failure:
        job = context.job
        pool = self._games_pool if job.is_game else self.pool
        try:
            sees = job.control == "model" or job.human_policy == "model"
            setup = setup_of(job, render=sees, labels_dir=context.fetch_labels())
            seats = ((job.control, models.assistant), (job.human_policy, models.human))
            if any(player == "model" and not model for player, model in seats):
                raise InputError("A model's seat needs an endpoint")
            with closing(RemotePlaythrough(setup, pool, models.human)) as episode:
                with LiveView(context, episode.picture, self._live_turns) as live:
                    outcome = _play(episode, context, models, live)
                if isinstance(outcome, EpisodeResult) and not outcome.film_plan:
                    return outcome.model_copy(update={"video": episode.film(context.out_dir)})
                return outcome
        except EndpointError as error:
            return Failure(fault="endpoint", message=str(error)[:2000])
        except (InputError, GraphicsError, VideoError, EngineCrashed) as error:
            return Failure(fault="platform", message=str(error)[:2000])


def _play(
    episode: RemotePlaythrough, context: AttemptContext, models: EpisodeModels, live: LiveView
) -> EpisodeResult | Failure:
    told = 0

    def tell(events: Sequence[Event]) -> None:
        """A step's first events come early, while a model Human thinks, and then once more."""
        nonlocal told
        for event in events[told:]:
            context.on_event(event)
        told = max(told, len(events))

    tick = episode.reset()
    if models.assistant or models.human:  # with no model to wait for, it keeps its engine busy
        context.on_open()
    while True:
        _keep_frames(tick, context)
        tell(tick.events)
        if tick.outcome:
            return tick.outcome
        live.add(tick)
        if context.stop.is_set():
            return Failure(fault="platform", message="The episode was stopped.")
        model, told = models.assistant, 0
        reply = model.complete(tick.request).text if model and tick.request else ""
        tick = episode.step(reply, on_wait=tell)


def _keep_frames(tick: Tick, context: AttemptContext) -> None:
    for name, data in tick.frames.items():
        if not (path := context.out_dir / name).exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
