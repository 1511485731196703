"""Spaces for any text and for a varying number of frames, which work in shared memory.

Gymnasium's own `Text` needs its characters listed, and its `Sequence` cannot be shared at all, so
neither would pass through `AsyncVectorEnv` with its default arguments.
"""

import multiprocessing
import string
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

_UTF8 = ("utf-8", "surrogatepass")
_COPYING_THREADS = 4


class UnicodeText(spaces.Text):
    """Text in any script. Samples are short, and in ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + " ")
        self.slot = np.dtype([("count", np.int64), ("value", np.uint8, (4 * max_length,))])

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        if mask is None and probability is None:
            mask = (int(self.np_random.integers(40)), None)
        return super().sample(mask, probability)


class Frames(spaces.Sequence):
    """A tuple of up to `most` RGB arrays."""

    def __init__(self, size: tuple[int, int], most: int) -> None:
        width, height = size
        super().__init__(spaces.Box(0, 255, (height, width, 3), np.uint8))
        self.slot = np.dtype([("count", np.int64), ("value", np.uint8, (most, height, width, 3))])


class SharedBatch(Sequence[Any]):
    """Every environment's latest value. `AsyncVectorEnv` hands out deep copies of it."""

    def __init__(self, space: UnicodeText | Frames, memory: Any) -> None:
        self._is_text = isinstance(space, UnicodeText)
        slots = np.frombuffer(memory, space.slot)
        self._counts, self._values = slots["count"], slots["value"]

    def __len__(self) -> int:
        return len(self._counts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        value = self._values[index, : self._counts[index]]
        return value.tobytes().decode(*_UTF8) if self._is_text else tuple(map(np.copy, value))

    def __setitem__(self, index: int, value: Any) -> None:
        if self._is_text:
            value = np.frombuffer(value.encode(*_UTF8), np.uint8)
            self._values[index, : len(value)] = value
        else:
            for number, frame in enumerate(value):
                self._values[index, number] = frame
        self._counts[index] = len(value)

    def __deepcopy__(self, memo: object) -> tuple[Any, ...]:
        if self._is_text:
            return tuple(self)
        # Every environment is idle while these tens of megabytes are copied.
        with ThreadPoolExecutor(_COPYING_THREADS) as threads:
            return tuple(threads.map(self.__getitem__, range(len(self))))


def _create(space: UnicodeText | Frames, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * space.slot.itemsize)


def _read(space: UnicodeText | Frames, shared_memory: Any, n: int = 1) -> Any:
    return SharedBatch(space, shared_memory)


def _write(space: UnicodeText | Frames, index: int, value: Any, shared_memory: Any) -> None:
    SharedBatch(space, shared_memory)[index] = value


for _space in (UnicodeText, Frames):
    create_shared_memory.register(_space, _create)
    read_from_shared_memory.register(_space, _read)
    write_to_shared_memory.register(_space, _write)
