"""Plays many episodes at the model's pace: a thread waits for each, and engines do the work."""

import math
import os
import shutil
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TypeVar

from egobench.assistant.frame_store import FOLDER as FRAMES
from egobench.assistant.thinning import evenly
from egobench.chat import ChatModel, ChatReply, ChatRequest, EndpointError
from egoboard.evaluation.agents import Agent, AgentFailed, AgentRunner, is_async
from egoboard.evaluation.options import Options
from egoboard.evaluation.records import Record
from egoworld import GraphicsError
from sim_worker.concurrency import ConcurrencyLimit
from sim_worker.engines import EngineCrashed, EnginePool, RemotePlaythrough, Tick, cores, setup_of
from sim_worker.engines.heap import LEAN, trim_heap
from sim_worker.gateway import EpisodeModels
from sim_worker.messages import EpisodeJob, EpisodeResult, Event, Failure, ModelCall
from sim_worker.video import VideoError
from taskpacks import InputError

T = TypeVar("T")
SPARE_EPISODES = 1.25
"""Episodes under way for each call at once, so that one is ready while another is being drawn."""


@dataclass(frozen=True)
class ScheduledTask:
    job: EpisodeJob
    folder: Path
    labels_dir: Path | None


@dataclass(frozen=True)
class _Model:
    answer: Callable[[ChatRequest], ChatReply]

    def complete(self, request: ChatRequest) -> ChatReply:
        return self.answer(request)


def episodes_at_once(calls: int, total: int) -> int:
    """Equal batches, as a small last one would leave the endpoint idle for a whole episode."""
    return math.ceil(total / max(1, total // math.ceil(SPARE_EPISODES * calls)))


class Player:
    """`jobs` is the most calls at once. Without it the model's capacity is found."""

    def __init__(self, options: Options, agent: Agent | None, jobs: int | None) -> None:
        if agent and not is_async(agent):
            jobs = jobs or 1  # a plain function need not be thread-safe
        self.agent_error: BaseException | None = None
        """The first exception that the agent raised."""
        self._options = options
        self._jobs = jobs
        self._agent = AgentRunner(agent) if agent else None
        timeouts = (options.assistant.timeout_s or 180.0, options.human.timeout_s or 360.0)
        self.limit = ConcurrencyLimit(jobs, slowest_s=min(timeouts) / 3)
        # While an endpoint is waited for, there is CPU to spare.
        environment = {**LEAN, **os.environ} if self._waits_for_model else None
        self.pool = EnginePool(cores() if agent else min(cores(), jobs or cores()), environment)
        # An opening is most of an episode's drawing, and must not hold up those under way.
        self._openings = ThreadPoolExecutor(self.pool.size, "opening")
        self._opened: dict[Path, Future[tuple[RemotePlaythrough, Tick]]] = {}
        self._floor: AbstractContextManager[object] = nullcontext()
        if jobs == 1:
            self._floor = threading.Lock()
        self._inbox: SimpleQueue[Record | BaseException | Callable[[], None]] = SimpleQueue()
        self._stops: list[threading.Event] = []

    def open_ahead(self, tasks: Sequence[ScheduledTask]) -> None:
        """Start to draw the first openings, which need no endpoint and write nothing."""
        for each in tasks[: self._at_once(len(tasks))]:
            self._open_ahead(each)

    def _open_ahead(self, task: ScheduledTask) -> None:
        if not task.job.human:
            self._opened[task.folder] = self._openings.submit(self._open, task, None)

    def play(self, tasks: Sequence[ScheduledTask]) -> Iterator[Record]:
        """Each episode's record, as it ends."""
        waiting, unfinished = deque(tasks), len(tasks)
        while unfinished:
            while waiting and unfinished - len(waiting) < self._at_once(len(tasks)):
                self._stops.append(stop := threading.Event())
                arguments = (waiting.popleft(), stop)
                threading.Thread(target=self._post_record, args=arguments, daemon=True).start()
            # Episodes that began together may end together, and leave the endpoint idle.
            if not self.pool.load and all(each.done() for each in self._opened.copy().values()):
                upcoming = islice(waiting, self.limit.limit if self._waits_for_model else 0)
                if task := next((it for it in upcoming if it.folder not in self._opened), None):
                    self._open_ahead(task)
            try:
                message = self._inbox.get(timeout=0.2)
            except Empty:
                continue  # the limit may have risen
            if isinstance(message, BaseException):
                raise message
            if isinstance(message, Record):
                unfinished -= 1
                trim_heap()
                yield message
            else:
                message()

    def close(self) -> None:
        """Hang up on all that is under way."""
        for stop in self._stops:
            stop.set()
        self._openings.shutdown(wait=False, cancel_futures=True)
        self.pool.close()
        if self._agent:
            self._agent.close()

    @property
    def _waits_for_model(self) -> bool:
        calls_a_model = self._options.assistant_control == "model" or self._options.human.model
        return bool(calls_a_model) and self._jobs != 1

    def _at_once(self, total: int) -> int:
        if not self._waits_for_model:
            return self.pool.size + 1
        return episodes_at_once(self.limit.limit, total)

    def _post_record(self, task: ScheduledTask, stop: threading.Event) -> None:
        try:
            self._inbox.put(self._record(task, stop))
        except BaseException as error:
            self._inbox.put(error)

    def _record(self, task: ScheduledTask, stop: threading.Event) -> Record:
        job, folder = task.job, task.folder
        options = self._options
        shutil.rmtree(folder / FRAMES, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        events: list[Event] = []
        prompts: set[str] = set()
        models = EpisodeModels(job, events.append, stop, on_overload=self.limit.overloaded)
        assistant = self._limited(models.assistant or self._agent_model(events, stop))
        human = models.human and _capped(self._limited(models.human), options.human.frame_cap)
        outcome: EpisodeResult | Failure
        try:
            opening = self._opened.pop(folder, None)
            opening = opening or self._openings.submit(self._open, task, human)
            episode, tick = opening.result()
            with closing(episode):
                with self._floor:
                    while tick.outcome is None:
                        events += tick.events
                        self._keep(tick.frames, folder)
                        reply = ""
                        if tick.request:
                            prompts.add(tick.request.system)
                            reply = assistant.complete(tick.request).text
                        tick = episode.step(reply)
                events += tick.events
                self._keep(tick.frames, folder)
                outcome = tick.outcome
                if isinstance(outcome, EpisodeResult):
                    outcome = outcome.model_copy(update={"film_plan": None})  # now or never
                if isinstance(outcome, EpisodeResult) and options.films(outcome):
                    outcome = outcome.model_copy(update={"video": episode.film(folder)})
        except OSError:
            raise  # the disk, which the next episode needs too
        except Exception as error:  # One task's fault must not cost the other 119.
            outcome = models.failure or self._failure(error)
        if isinstance(outcome, EpisodeResult) and not options.track.keeps_replies:
            events = [it.without_frames() if isinstance(it, ModelCall) else it for it in events]
        return Record(
            task_id=job.task_id,
            outcome=outcome,
            events=tuple(events),
            system_prompt="".join(prompts),
        )

    def _open(self, task: ScheduledTask, human: ChatModel | None) -> tuple[RemotePlaythrough, Tick]:
        setup = setup_of(task.job, render=self._options.render, labels_dir=task.labels_dir)
        episode = RemotePlaythrough(setup, self.pool, human)
        return episode, episode.reset()

    def _keep(self, frames: dict[str, bytes], folder: Path) -> None:
        for name, data in frames.items() if self._options.io_capture != "off" else ():
            if not (folder / name).exists():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_bytes(data)

    def _limited(self, model: ChatModel) -> ChatModel:
        def answer(request: ChatRequest) -> ChatReply:
            with self.limit.slot():
                return model.complete(request)

        return _Model(answer)

    def _agent_model(self, events: list[Event], stop: threading.Event) -> ChatModel:
        def answer(request: ChatRequest) -> ChatReply:
            assert self._agent
            if stop.is_set():
                raise EndpointError("Stopped")
            ask = partial(self._agent.call, request)
            reply, call = self._on_callers_thread(ask, stop) if self._jobs == 1 else ask()
            events.append(call)
            return reply

        return _Model(answer)

    def _on_callers_thread(self, function: Callable[[], T], stop: threading.Event) -> T:
        """There a debugger, Ctrl-C and thread-local state such as `torch.no_grad` all work."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

        self._inbox.put(run)
        while not stop.is_set():
            with suppress(TimeoutError):
                return future.result(timeout=1)
        raise EndpointError("Stopped")

    def _failure(self, error: Exception) -> Failure:
        if isinstance(error, AgentFailed):
            self.agent_error = self.agent_error or error.__cause__
            return Failure(fault="endpoint", message=str(error), log=error.log[-20_000:])
        if isinstance(error, InputError | GraphicsError | VideoError | EngineCrashed):
            return Failure(fault="platform", message=str(error)[:2000])
        log = "".join(traceback.format_exception(error))[-20_000:]
        return Failure(
            fault="platform", message=f"runtime_complete failed: {error}"[:2000], log=log
        )


def _capped(model: ChatModel, images: int) -> ChatModel:
    def answer(request: ChatRequest) -> ChatReply:
        messages = (replace(it, images=tuple(evenly(it.images, images))) for it in request.messages)
        return model.complete(replace(request, messages=tuple(messages)))

    return _Model(answer)
