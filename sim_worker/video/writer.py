"""Frames in, an MP4 that every browser plays and seeks out."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

import ffmpeg
import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Frame = NDArray[np.uint8] | Image.Image
"""An image, or RGB pixels as height by width by 3."""

FINE, COMPACT = (25, 1), (31, 5)
"""x264's rate factor, and the seconds between key frames. The second takes half the room."""
ENCODER_THREADS = min(4, max(1, (os.cpu_count() or 1) // 4))
"""One thread keeps up with a CPU's drawing, but a GPU's needs a few."""


class VideoError(Exception):
    """ffmpeg failed. The text is its own message."""


def as_image(frame: Frame) -> Image.Image:
    return frame.convert("RGB") if isinstance(frame, Image.Image) else Image.fromarray(frame)


class VideoWriter:
    """Streams frames to ffmpeg, so that memory does not grow with the episode.

    The first frame sets the size, and others are letterboxed to it. No frames, no file.
    """

    def __init__(self, path: Path, *, fps: float, quality: tuple[int, int] = FINE) -> None:
        self._crf, self._key_frame_s = quality
        self.path = path
        self.fps = fps
        self.frames = 0
        self._size = (0, 0)
        self._encoder: subprocess.Popen[bytes] | None = None

    def add(self, frame: Frame, *, repeat: int = 1) -> None:
        image = as_image(frame)
        if self._encoder is None:
            self._size = image.size
            self._encoder = self._start()
        if image.size != self._size:
            image = ImageOps.pad(image, self._size)
        pixels = image.tobytes()
        assert self._encoder.stdin is not None
        try:
            for _ in range(repeat):
                self._encoder.stdin.write(pixels)
        except BrokenPipeError:
            self.close()
            raise VideoError("ffmpeg stopped reading frames") from None
        self.frames += repeat

    def close(self) -> None:
        if self._encoder is None:
            return
        encoder, self._encoder = self._encoder, None
        _, complaint = encoder.communicate()
        if encoder.returncode:
            raise VideoError(f"ffmpeg could not write {self.path}: {complaint.decode().strip()}")

    def discard(self) -> None:
        """Stop ffmpeg and remove an unfinished file."""
        if self._encoder is not None:
            self._encoder.kill()
            with suppress(VideoError):
                self.close()
            self.path.unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if kind is None:
            self.close()
        else:
            self.discard()

    def _start(self) -> subprocess.Popen[bytes]:
        width, height = self._size
        encoder: subprocess.Popen[bytes] = (
            ffmpeg.input(
                "pipe:", format="rawvideo", pix_fmt="rgb24", s=f"{width}x{height}", r=self.fps
            )
            # yuv420p needs even sides.
            .filter("pad", width + width % 2, height + height % 2)
            .output(
                # Without the prefix, ffmpeg reads a colon in a name as a protocol.
                f"file:{self.path}",
                format="mp4",
                vcodec="libx264",
                pix_fmt="yuv420p",
                preset="veryfast",
                crf=self._crf,
                g=max(1, round(self.fps * self._key_frame_s)),
                movflags="+faststart",
                threads=ENCODER_THREADS,
            )
            .global_args("-loglevel", "error")
            .run_async(
                cmd=imageio_ffmpeg.get_ffmpeg_exe(),
                pipe_stdin=True,
                pipe_stderr=True,
                overwrite_output=True,
            )
        )
        return encoder
