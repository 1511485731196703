"""The exact images that a model is sent."""

from dataclasses import dataclass
from io import BytesIO

from PIL import Image

from egobench.assistant.frames import FrameRef

FOLDER = "frames"
JPEG_QUALITY = 80
"""The checks that read deciding print by OCR hold at this quality."""


@dataclass(frozen=True)
class EncodedFrame:
    name: str
    """Its path among an episode's artifacts."""
    data: bytes


def encode(frame: FrameRef, max_side: int) -> bytes:
    image = Image.fromarray(frame.clip.frame(frame.index))
    image.thumbnail((max_side, max_side))
    file = BytesIO()
    # Optimised Huffman tables would save 2% of the bytes, and more than double the time.
    image.save(file, "JPEG", quality=JPEG_QUALITY)
    return file.getvalue()


class FrameStore:
    """Draws and encodes each frame once, however many requests it goes into."""

    def __init__(self, max_side: int) -> None:
        self._max_side = max_side
        self._frames: dict[FrameRef, EncodedFrame] = {}

    def get(self, frame: FrameRef) -> EncodedFrame:
        if frame not in self._frames:
            name = f"{FOLDER}/{len(self._frames):04}.jpg"
            self._frames[frame] = EncodedFrame(name, encode(frame, self._max_side))
        return self._frames[frame]
