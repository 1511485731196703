"""The frames of one action. Nothing is drawn until it is asked for."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from egoworld.arrangement import Arrangement
from egoworld.motion.recording import Recording
from egoworld.scene.build import Scene
from egoworld.sight import Sight
from taskpacks.immutable import Immutable

KEY_FRAMES = 4

Pixels = NDArray[np.uint8]


class Clip(Immutable):
    """A recording of poses, so any frame of any past clip can be drawn at any time."""

    def __init__(
        self,
        scene: Scene,
        recording: Recording,
        frame_size: tuple[int, int],
        draw: Callable[[Arrangement], Pixels],
    ) -> None:
        self._scene, self._recording = scene, recording
        self._frame_size, self._draw = frame_size, draw

    def __len__(self) -> int:
        return len(self._recording)

    @cached_property
    def key_frames(self) -> tuple[int, ...]:
        return self.sample(KEY_FRAMES)

    @property
    def highlights(self) -> tuple[int, ...]:
        return tuple(self._recording.highlights)

    @property
    def telling_frames(self) -> tuple[int, ...]:
        """Those that show print which the last key frame does not, such as a package's front."""
        return tuple(self._recording.readings)

    def sample(self, count: int) -> tuple[int, ...]:
        """The indices of up to `count` frames that sum the action up."""
        return self._recording.sample(count)

    def arrangement(self, index: int) -> Arrangement:
        return self._recording.arrangement(self._scene, index + len(self) if index < 0 else index)

    def frame(self, index: int) -> Pixels:
        """Rows, columns and red, green and blue."""
        return self._draw(self.arrangement(index))

    def frames(self) -> Iterator[Pixels]:
        """Every frame, one at a time. While nothing moves, the same array comes again."""
        for stretch in self._recording.stretches:
            for index in range(stretch.frames):
                if index == 0 or not stretch.is_still:
                    pixels = self._draw(stretch.arrangement(self._scene, index))
                yield pixels

    def visible(self, indices: Iterable[int] | None = None) -> frozenset[str]:
        """The things seen in these frames, by default the key frames."""
        return frozenset[str]().union(
            *(s.visible(self._scene.things) for s in self._sights(indices))
        )

    def legible(self, indices: Iterable[int] | None = None) -> frozenset[str]:
        """The things whose print can be read in these frames, by default the key frames."""
        return frozenset[str]().union(
            *(s.legible(self._scene.things) for s in self._sights(indices))
        )

    def legible_labels(self, indices: Iterable[int] | None = None) -> frozenset[str]:
        """The keys of the pack's labels that can be read whole in one of these frames."""
        return frozenset[str]().union(
            *(s.legible_labels(self._scene.things) for s in self._sights(indices))
        )

    def _sights(self, indices: Iterable[int] | None) -> Iterator[Sight]:
        for index in self.key_frames if indices is None else indices:
            yield Sight(self.arrangement(index), self._frame_size)
