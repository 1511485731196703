"""Plays an episode on the built-in engine, in a child process that holds no keys."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from pydantic import TypeAdapter

from sim_worker.gateway import EpisodeModels, Loopback, serve
from sim_worker.messages import Engine, EpisodeResult, Event, Failure
from sim_worker.worker.child import EngineRequest, Tag
from sim_worker.worker.context import AttemptContext
from sim_worker.worker.processes import allowed_environment, describe_exit, supervised, tail

_VARIABLES = (
    *("PYTHONPATH", "PYTHONHASHSEED", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
    *("MUJOCO_*", "PYOPENGL_PLATFORM", "EGL_*", "MESA_*", "LIBGL_*", "GALLIUM_*", "LP_*"),
    *("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "CUDA_VISIBLE_DEVICES", "IMAGEIO_FFMPEG_EXE"),
)
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)
_OUTCOME: TypeAdapter[EpisodeResult | Failure] = TypeAdapter(EpisodeResult | Failure)


@dataclass(frozen=True)
class BuiltinDriver:
    gpu: int | None = None
    command: tuple[str, ...] = (sys.executable, "-m", "sim_worker.worker.child")
    name: Engine = "builtin"
    order: tuple[str, ...] = ()

    def play(self, context: AttemptContext, models: EpisodeModels) -> EpisodeResult | Failure:
        with serve(models) as gateway:
            outcome = self._play(context, gateway)
        if isinstance(outcome, Failure):
            return outcome.model_copy(update={"log": outcome.log.replace(gateway.token, "[token]")})
        return outcome

    def _play(self, context: AttemptContext, gateway: Loopback) -> EpisodeResult | Failure:
        request = EngineRequest(
            job=context.job,
            gateway=gateway,
            labels_dir=context.fetch_labels(),
            out_dir=context.out_dir,
        )
        request_file, log = context.work_dir / "request.json", context.work_dir / "engine.log"
        request_file.write_text(request.model_dump_json(), encoding="utf-8")
        environment = allowed_environment(*_VARIABLES)
        if self.gpu is not None:
            environment["MUJOCO_EGL_DEVICE_ID"] = str(self.gpu)
        ours, theirs = Pipe(duplex=False)
        with (
            ours,
            theirs,
            supervised(
                [*self.command, str(request_file), str(theirs.fileno())],
                environment=environment,
                work_dir=context.work_dir,
                log=log,
                pass_fds=[theirs.fileno()],
            ) as engine,
        ):
            theirs.close()
            outcome = _relay(ours, context)
        if outcome is None:
            ending = "was stopped" if context.stop.is_set() else "crashed"
            message = f"The engine {ending}, with {describe_exit(engine.returncode)}."
            outcome = Failure(fault="platform", message=message)
        if isinstance(outcome, Failure) and not outcome.log:
            return outcome.model_copy(update={"log": tail(log)})
        return outcome


def _relay(pipe: Connection, context: AttemptContext) -> EpisodeResult | Failure | None:
    """Pass on what the engine sends, until its outcome, its end or a stop."""
    with suppress(EOFError, OSError):
        while not context.stop.is_set():
            if not pipe.poll(0.05):
                continue
            message = pipe.recv_bytes()
            tag, data = Tag(message[:1]), message[1:]
            if tag is Tag.OUTCOME:
                return _OUTCOME.validate_json(data)
            if tag is Tag.EVENT:
                context.on_event(_EVENT.validate_json(data))
            else:
                context.on_frame(data)
    return None
