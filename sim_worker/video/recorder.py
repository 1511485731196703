"""One episode's video, captions, poster and timeline."""

from pathlib import Path
from types import TracebackType
from typing import Self

from PIL import Image

from sim_worker.messages import CAPTIONS, POSTER, VIDEO, Span, Video
from sim_worker.video.captions import Caption, reading_time_s, spread, to_webvtt
from sim_worker.video.writer import FINE, Frame, VideoWriter, as_image


class Recorder:
    """Time is counted in frames, so the timeline is exact whatever the wall clock did.

    Leaving the `with` block before `finish` stops ffmpeg and removes the unfinished file.
    """

    def __init__(self, out_dir: Path, *, fps: float, quality: tuple[int, int] = FINE) -> None:
        self._out_dir = out_dir
        self._writer = VideoWriter(out_dir / VIDEO, fps=fps, quality=quality)
        self._frames = 0
        self._latest: Image.Image | None = None
        self._poster: Image.Image | None = None
        self._cues: list[Caption] = []
        self._spans: list[Span] = []

    @property
    def now_s(self) -> float:
        return self._frames / self._writer.fps

    def show(self, frame: Frame) -> None:
        self._latest = as_image(frame)
        self._poster = self._poster or self._latest
        self._advance(1)

    def hold(self, seconds: float) -> None:
        """Stay on the latest frame or, before there is one, on the first to come."""
        self._advance(round(seconds * self._writer.fps))

    def mark(self, step: int, start_s: float, end_s: float | None = None) -> None:
        """Place a step from `start_s` to `end_s`, or to now."""
        end_s = self.now_s if end_s is None else end_s
        self._spans.append(Span(step=step, start_s=round(start_s, 3), end_s=round(end_s, 3)))

    def caption(self, speaker: str, text: str, start_s: float, end_s: float) -> None:
        if end_s > start_s:
            self._cues += spread(speaker, text, start_s, end_s)

    def speak(self, step: int, speaker: str, text: str, *, seconds: float | None = None) -> None:
        """Hold the picture under a caption, by default for as long as it takes to read."""
        start_s = self.now_s
        self.hold(reading_time_s(text) if seconds is None else seconds)
        self.caption(speaker, text, start_s, self.now_s)
        self.mark(step, start_s)

    def use_as_poster(self) -> None:
        """Let the latest frame stand for the video, in place of the first."""
        self._poster = self._latest

    def finish(self) -> Video | None:
        """Close the files. None if no frame was ever shown."""
        self._writer.close()
        if self._poster is None:
            return None
        self._poster.save(self._out_dir / POSTER, quality=85)
        (self._out_dir / CAPTIONS).write_text(to_webvtt(self._cues), encoding="utf-8")
        return Video(
            file=VIDEO,
            captions=CAPTIONS,
            poster=POSTER,
            fps=self._writer.fps,
            duration_s=round(self.now_s, 3),
            timeline=tuple(sorted(self._spans, key=lambda span: span.step)),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._writer.discard()

    def _advance(self, frames: int) -> None:
        self._frames += frames
        if self._latest is not None:
            self._writer.add(self._latest, repeat=self._frames - self._writer.frames)
