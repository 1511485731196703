"""Values that a deep copy may share, which keeps the fork of an episode cheap."""

from typing import Self


class Immutable:
    def __deepcopy__(self, memo: object = None) -> Self:
        return self
