"""The built-in engine's process: `python -m sim_worker.worker.child ORDER PIPE`."""

import sys
from collections.abc import Callable
from enum import Enum
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock

from sim_worker.gateway import Loopback, LoopbackModel
from sim_worker.messages import EpisodeJob, EpisodeResult, Failure, Message


class EngineRequest(Message):
    job: EpisodeJob
    """Without keys, like any job that is not serialised `WITH_KEYS`."""
    gateway: Loopback
    labels_dir: Path | None
    out_dir: Path


class Tag(bytes, Enum):
    """The first byte of each message on the pipe."""

    EVENT = b"e"
    FRAME = b"f"
    OUTCOME = b"o"


def run(play: Callable[..., EpisodeResult | Failure]) -> None:
    request = EngineRequest.model_validate_json(Path(sys.argv[1]).read_bytes())
    pipe, turn_to_send = Connection(int(sys.argv[2]), readable=False), Lock()

    def send(tag: Tag, content: Message | bytes) -> None:
        data = content if isinstance(content, bytes) else content.model_dump_json().encode()
        with turn_to_send:
            pipe.send_bytes(tag.value + data)

    outcome = play(
        request.job,
        assistant=LoopbackModel(request.gateway, "assistant") if request.job.assistant else None,
        human=LoopbackModel(request.gateway, "human") if request.job.human else None,
        labels_dir=request.labels_dir,
        out_dir=request.out_dir,
        on_event=lambda event: send(Tag.EVENT, event),
        on_frame=lambda jpeg: send(Tag.FRAME, jpeg),
    )
    send(Tag.OUTCOME, outcome)


if __name__ == "__main__":
    from sim_worker.builtin import play

    run(play)
