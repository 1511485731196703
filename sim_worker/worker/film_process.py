"""Draws one video: `python -m sim_worker.worker.film_process`, in a folder that holds its job."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from sim_worker.messages import FilmJob

JOB, LABELS, STILLS, OUT = "job.json", "labels", "stills", "out"
PROGRESS, RESULT = "progress", "video.json"
NEEDS_STILLS = 3
"""The exit code if the episode can't be drawn again. Fetch its stills, and start this again."""


def give_way() -> None:
    """Take only the processor time that nothing else wants."""
    os.nice(19)
    with suppress(OSError):  # Linux shares time out between sessions first, and this leads one
        Path("/proc/self/autogroup").write_text("19")


def main() -> int:
    job = FilmJob.model_validate_json(Path(JOB).read_bytes())
    if not job.wanted:
        give_way()
    from PIL import Image

    from egoworld import GraphicsError
    from sim_worker.builtin.film import film_clips
    from sim_worker.builtin.later import film_stills, replay

    out_dir, labels_dir = Path(OUT), Path(LABELS).resolve() if job.label_urls else None
    out_dir.mkdir(exist_ok=True)
    if Path(STILLS).is_dir():
        video = film_stills(job, lambda file: Image.open(Path(STILLS, file)), out_dir)
    elif clips := replay(job, labels_dir):
        try:
            video = film_clips(job.steps, clips, out_dir, _note_progress)
        except GraphicsError as error:  # its text says what to install
            sys.exit(str(error))
    else:
        return NEEDS_STILLS
    assert video
    Path(RESULT).write_text(video.model_dump_json(), encoding="utf-8")
    return 0


def _note_progress(done: float) -> None:
    Path(PROGRESS).write_text(f"{done:.3f}")


if __name__ == "__main__":
    code = main()
    sys.stderr.flush()
    os._exit(code)  # graphics that are freed while the interpreter shuts down only complain
