"""One episode's folder, and the playing that fills it."""

import multiprocessing
import os
import shutil
import signal
import threading
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from egobench.assistant.frame_store import FOLDER as FRAMES
from egobench.assistant.thinning import evenly
from egobench.chat import ChatModel, ChatReply, ChatRequest
from egoboard.evaluation.options import Options
from sim_worker.builtin import play
from sim_worker.gateway import EpisodeModels
from sim_worker.messages import EpisodeJob, EpisodeResult, Event, Failure, ModelCall, RecordedReply

RECORD = "episode.json"


class Record(BaseModel):
    task_id: str
    outcome: EpisodeResult | Failure
    events: tuple[Event, ...] = ()

    @property
    def result(self) -> EpisodeResult | None:
        return self.outcome if isinstance(self.outcome, EpisodeResult) else None

    @property
    def calls(self) -> list[ModelCall]:
        return [event for event in self.events if isinstance(event, ModelCall)]

    @property
    def replies(self) -> tuple[RecordedReply, ...]:
        return tuple(
            RecordedReply(
                role=call.role,
                text=call.reply,
                finish_reason=call.finish_reason,
                truncated=call.truncated,
            )
            for call in self.calls
        )


def write_whole(path: Path, data: bytes) -> None:
    """So that an interruption leaves the old file or the new, and never half of one."""
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_bytes(data)
    unfinished.replace(path)


def read_record(folder: Path) -> Record | None:
    try:
        return Record.model_validate_json((folder / RECORD).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


@dataclass(frozen=True)
class _Capped:
    model: ChatModel
    images: int

    def complete(self, request: ChatRequest) -> ChatReply:
        messages = (
            replace(message, images=tuple(evenly(message.images, self.images)))
            for message in request.messages
        )
        return self.model.complete(replace(request, messages=tuple(messages)))


def follow_the_parent() -> None:
    """Leave interrupts to it, and end when it does: a pool's orphans would play on, then hang."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_the_parent, daemon=True).start()


def _exit_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def play_into(folder: Path, job: EpisodeJob, labels_dir: Path | None, options: Options) -> Record:
    """Runs in a process of the pool."""
    folder.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(folder / FRAMES, ignore_errors=True)
    events: list[Event] = []
    models = EpisodeModels(job, events.append)
    try:
        outcome = play(
            job,
            assistant=models.assistant,
            human=models.human and _Capped(models.human, options.human.frame_cap),
            labels_dir=labels_dir,
            out_dir=folder,
            on_event=events.append,
            render=options.render,
            video=options.video != "off",
        )
    except Exception as error:  # One task's fault must not cost the other 119.
        message = f"runtime_complete failed: {type(error).__name__}: {error}"
        outcome = Failure(
            fault="platform", message=message[:2000], log=traceback.format_exc()[-20_000:]
        )
    if options.io_capture == "off":
        shutil.rmtree(folder / FRAMES, ignore_errors=True)
    if isinstance(outcome, EpisodeResult) and outcome.video:
        unwanted = options.video == "failures" and outcome.native.strict_success
        if unwanted:
            for name in (outcome.video.file, outcome.video.captions, outcome.video.poster):
                (folder / name).unlink()
            outcome = outcome.model_copy(update={"video": None})
    record = Record(task_id=job.task_id, outcome=models.failure or outcome, events=tuple(events))
    write_whole(folder / RECORD, record.model_dump_json().encode())
    return record
