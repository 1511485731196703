"""Draws any instant of one scene, for a world and all of its copies."""

from typing import TYPE_CHECKING

from egoworld.arrangement import Arrangement
from egoworld.clip import Pixels
from egoworld.render.graphics import require_graphics
from taskpacks import TaskPack

if TYPE_CHECKING:
    from egoworld.render.renderer import Renderer


class Viewer:
    """Opens the graphics with the first frame, and leaves them behind when it is pickled."""

    def __init__(
        self, first: Arrangement, pack: TaskPack | None, size: tuple[int, int], *, enabled: bool
    ) -> None:
        self._first, self._pack, self._size, self._enabled = first, pack, size, enabled
        self._renderer: Renderer | None = None

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_renderer": None}

    @property
    def renderer(self) -> "Renderer":
        if not self._enabled:
            raise RuntimeError("this world was opened with render=False")
        if self._renderer is None:
            require_graphics()
            from egoworld.render.renderer import Renderer

            self._renderer = Renderer(self._first, self._pack, self._size)
        return self._renderer

    def draw(self, arrangement: Arrangement) -> Pixels:
        return self.renderer.draw(arrangement)

    def close(self) -> None:
        self._renderer = None
