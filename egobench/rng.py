"""Random choices that come out the same on every platform and Python version."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Rng:
    """Everything is built on `random()`, the one method whose sequence Python promises to keep.

    The seed passes through SHA-256 first, so what a pack shows of its dice says nothing of a
    secret seed, nor of another task's dice.
    """

    def __init__(self, *seed: int | str) -> None:
        digest = hashlib.sha256("/".join(map(str, seed)).encode()).digest()
        self._random = random.Random(int.from_bytes(digest, "big"))

    def below(self, bound: int) -> int:
        return int(self._random.random() * bound)

    def between(self, low: int, high: int, *, step: int = 1) -> int:
        """Both ends included."""
        return low + step * self.below((high - low) // step + 1)

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._random.random()

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        """Different ones, in random order. Pass nothing whose own order can vary, such as a set."""
        pool = list(options)
        return [pool.pop(self.below(len(pool))) for _ in range(count)]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        pool = list(options)
        return self.sample(pool, len(pool))
