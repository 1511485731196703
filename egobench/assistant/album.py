"""The exact images that a model was sent, kept as files."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image

from egobench.assistant.shots import Shot

FOLDER = "frames"


@dataclass(frozen=True)
class Picture:
    name: str
    png: bytes


def draw_png(shot: Shot, max_side: int) -> bytes:
    image = Image.fromarray(shot.clip.frame(shot.index))
    image.thumbnail((max_side, max_side))
    file = BytesIO()
    # Higher levels take several times as long to save a tenth of the bytes.
    image.save(file, "PNG", compress_level=3)
    return file.getvalue()


class Album:
    """Draws each shot once, however many requests it goes into."""

    def __init__(self, out_dir: Path, max_side: int) -> None:
        self._out_dir = out_dir
        self._max_side = max_side
        self._pictures: dict[Shot, Picture] = {}

    def picture(self, shot: Shot) -> Picture:
        if shot not in self._pictures:
            name = f"{FOLDER}/{len(self._pictures):04}.png"
            self._pictures[shot] = Picture(name, draw_png(shot, self._max_side))
            (self._out_dir / FOLDER).mkdir(parents=True, exist_ok=True)
            (self._out_dir / name).write_bytes(self._pictures[shot].png)
        return self._pictures[shot]
