"""Spaces for any text and for a varying number of frames, which work in shared memory.

Gymnasium's own `Text` needs its characters listed, and its `Sequence` cannot be shared at all, so
neither would pass through `AsyncVectorEnv` with its default arguments.
"""

import multiprocessing
import pickle
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import (
    create_shared_memory,
    read_from_shared_memory,
    write_to_shared_memory,
)

_PICKLE_OVERHEAD = 1024


class UnicodeText(spaces.Text):
    """Text in any script. Samples are short, and in ASCII."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.ascii_letters + " ")

    @property
    def most_bytes(self) -> int:
        return 4 * self.max_length + _PICKLE_OVERHEAD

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
        self.most_bytes = most * (height * width * 3 + _PICKLE_OVERHEAD) + _PICKLE_OVERHEAD


class SharedBatch(Sequence[Any]):
    """Every environment's latest value. `AsyncVectorEnv` hands out deep copies of it."""

    def __init__(self, memory: Any, count: int) -> None:
        self._slots = np.frombuffer(memory, np.uint8).reshape(count, -1)

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return pickle.loads(self._slots[index].data)  # it ignores what follows the value

    def __deepcopy__(self, memo: object) -> tuple[Any, ...]:
        return tuple(self)


def _create(space: UnicodeText | Frames, n: int = 1, ctx: Any = multiprocessing) -> Any:
    return ctx.RawArray("B", n * space.most_bytes)


def _read(space: UnicodeText | Frames, shared_memory: Any, n: int = 1) -> Any:
    return SharedBatch(shared_memory, n)


def _write(space: UnicodeText | Frames, index: int, value: Any, shared_memory: Any) -> None:
    data = np.frombuffer(pickle.dumps(value), np.uint8)
    slots = np.frombuffer(shared_memory, np.uint8).reshape(-1, space.most_bytes)
    slots[index, : len(data)] = data


for _space in (UnicodeText, Frames):
    create_shared_memory.register(_space, _create)
    read_from_shared_memory.register(_space, _read)
    write_to_shared_memory.register(_space, _write)
