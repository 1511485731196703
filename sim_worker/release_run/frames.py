"""The frames that the models were sent, gathered from an episode's `_io` folder."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from sim_worker.release_run.files import EpisodeFiles
from sim_worker.release_run.records import CaptureIndex, FrameProvenance, ImageRecord, Request
from taskpacks.errors import InputError

MAX_FRAME_SIDE = 4096
MAX_SHOWN_SIDE = 1280


@dataclass(frozen=True)
class Sighting:
    """A frame, at the tick that first sent it: it shows what happened before that tick."""

    name: str
    tick: int
    provenance: FrameProvenance


class FrameCopier:
    """Copies each distinct frame once into `out_dir`, named by its hash alone."""

    def __init__(self, files: EpisodeFiles, out_dir: Path) -> None:
        self._files = files
        self._out_dir = out_dir
        self._seen: set[int | str] = set()
        self.sightings: list[Sighting] = []

    def add_request(self, tick: int) -> tuple[str, ...]:
        """The names of the images in a tick's last request to the Assistant, if it was captured."""
        folder, stem = self._files.path("io"), f"turn{tick:02d}_request"
        path, attempt = folder / f"{stem}.json", 2
        while (retry := folder / f"{stem}_attempt{attempt}.json").exists():
            path, attempt = retry, attempt + 1
        return self._add(self._files.model(Request, path).images, tick) if path.exists() else ()

    def add_human_view(self) -> None:
        """For a run without a model Assistant, whose only frames are those sent to the Human."""
        path = self._files.path("io") / "index.json"
        for turn in self._files.model(CaptureIndex, path).turns if path.exists() else ():
            for request in turn.human_inputs:
                self._add(request.frame_records, turn.turn)

    def image(self, name: str) -> Image.Image:
        with Image.open(self._out_dir / name) as image:
            image.thumbnail((MAX_SHOWN_SIDE, MAX_SHOWN_SIDE))
            return image.convert("RGB")

    def _add(self, records: Iterable[ImageRecord], tick: int) -> tuple[str, ...]:
        names = []
        for record in records:
            if record.file is None:
                continue
            names.append(name := self._copy(self._files.path("io") / record.file))
            identity = name if record.global_index is None else record.global_index
            if identity not in self._seen:
                self._seen.add(identity)
                self.sightings.append(Sighting(name, tick, record.provenance))
        return tuple(names)

    def _copy(self, path: Path) -> str:
        data = self._files.read(path)
        name = f"frames/{hashlib.sha256(data).hexdigest()[:24]}.png"
        target = self._out_dir / name
        if not target.exists():
            self._check_png(data, path)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
        return name

    def _check_png(self, data: bytes, path: Path) -> None:
        try:
            with Image.open(io.BytesIO(data), formats=["PNG"]) as image:
                if max(image.size) <= MAX_FRAME_SIDE:
                    image.load()
                    return
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            pass
        cause = f"is not a PNG of at most {MAX_FRAME_SIDE} pixels a side"
        raise InputError(f"{self._files.name(path)}: {cause}")
