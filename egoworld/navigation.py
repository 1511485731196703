"""Collision-free routes across the floor, by A* on a grid."""

import heapq
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from egoworld.geometry import Box, Point, crossings

BODY_RADIUS = 0.21
HEAD_ROOM = 1.75
"""Whatever hangs higher than this is not in the way."""
_CELL = 0.1
_SNAP_CELLS = 3
SIDEWAYS_RADIUS = BODY_RADIUS - _CELL / 2 - 0.01
"""Any gap that the body fits through is then a cell wide, wherever the grid happens to lie."""


class FloorMap:
    """Where the centre of the body can be, among some obstacles."""

    def __init__(self, bounds: Box, obstacles: Iterable[Box], radius: float = BODY_RADIUS) -> None:
        self._bounds = bounds
        corners = np.fromiter(chain.from_iterable(obstacles), float).reshape(-1, 6)
        corners = corners[corners[:, 2] < HEAD_ROOM]
        self._lows, self._highs = corners[:, :2] - radius, corners[:, 3:5] + radius
        self._columns = math.ceil(bounds.size[0] / _CELL) + 3
        self._rows = math.ceil(bounds.size[1] / _CELL) + 3

    def is_free(self, point: Point) -> bool:
        return bool(self.free_among([point]))

    def free_among(self, points: Sequence[Point]) -> list[Point]:
        spots = np.array(points).reshape(-1, 1, 2)
        taken = ((self._lows < spots) & (spots < self._highs)).all(axis=2).any(axis=1)
        return [point for point in compress(points, ~taken) if self._bounds.covers(*point)]

    def is_clear(self, start: Point, end: Point) -> bool:
        return not crossings(start, end, self._lows, self._highs).any()

    def route(self, start: Point, end: Point) -> list[Point] | None:
        """The corners of a short way from `start` to `end`, both included."""
        if self.is_clear(start, end):
            return [start, end]
        first, last = self._entry(start), self._entry(end)
        if first is None or last is None or (cells := self._search(first, last)) is None:
            return None
        return self._pulled_taut([start, *map(self._centre, cells), end])

    def connects(self, points: Sequence[Point]) -> bool:
        """Whether one can walk between all of these points."""
        cells = [self._entry(point) for point in points]
        if not cells or cells[0] is None:
            return not cells
        unvisited = self._free.copy()
        unvisited[cells[0]] = False
        frontier = [cells[0]]
        for cell in frontier:
            for neighbour in (cell - 1, cell + 1, cell - self._columns, cell + self._columns):
                if unvisited[neighbour]:
                    unvisited[neighbour] = False
                    frontier.append(neighbour)
        return all(cell is not None and not unvisited[cell] for cell in cells)

    @cached_property
    def _free(self) -> list[bool]:
        grid = np.zeros((self._rows, self._columns), dtype=bool)
        grid[1:-1, 1:-1] = True
        origin = np.array(self._centre(0))
        firsts = np.maximum(np.ceil((self._lows - origin) / _CELL), 0).astype(int)
        lasts = np.maximum(np.floor((self._highs - origin) / _CELL) + 1, 0).astype(int)
        for (x0, y0), (x1, y1) in zip(firsts.tolist(), lasts.tolist(), strict=True):
            grid[y0:y1, x0:x1] = False
        free: list[bool] = grid.ravel().tolist()
        return free

    def _centre(self, cell: int) -> Point:
        row, column = divmod(cell, self._columns)
        return (self._bounds.x0 + (column - 1) * _CELL, self._bounds.y0 + (row - 1) * _CELL)

    def _entry(self, point: Point) -> int | None:
        """The nearest free cell in a straight line from a point."""
        column = round((point[0] - self._bounds.x0) / _CELL) + 1
        row = round((point[1] - self._bounds.y0) / _CELL) + 1
        around = [
            y * self._columns + x
            for y in range(max(0, row - _SNAP_CELLS), min(self._rows, row + _SNAP_CELLS + 1))
            for x in range(
                max(0, column - _SNAP_CELLS), min(self._columns, column + _SNAP_CELLS + 1)
            )
        ]
        free = [cell for cell in around if self._free[cell]]
        free.sort(key=lambda cell: math.dist(point, self._centre(cell)))
        return next((cell for cell in free if self.is_clear(point, self._centre(cell))), None)

    def _search(self, first: int, last: int) -> list[int] | None:
        free, columns = self._free, self._columns
        goal_row, goal_column = divmod(last, columns)
        moves = [
            (x, y * columns, math.hypot(x, y)) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y
        ]
        costs = {first: 0.0}
        came_from: dict[int, int] = {}
        done = set()
        frontier = [(0.0, first)]
        while frontier:
            _, cell = heapq.heappop(frontier)
            if cell == last:
                path = [cell]
                while path[-1] != first:
                    path.append(came_from[path[-1]])
                return path[::-1]
            if cell in done:
                continue
            done.add(cell)
            for across, down, length in moves:
                onward = cell + across + down
                cost = costs[cell] + length
                passable = free[onward] and free[cell + across] and free[cell + down]
                if passable and cost < costs.get(onward, math.inf):
                    costs[onward], came_from[onward] = cost, cell
                    row, column = divmod(onward, columns)
                    # Overestimating a little spares most of the search, at little cost.
                    left = 1.4 * math.hypot(row - goal_row, column - goal_column)
                    heapq.heappush(frontier, (cost + left, onward))
        return None

    def _pulled_taut(self, points: list[Point]) -> list[Point]:
        corners, index = [points[0]], 0
        while index < len(points) - 1:
            blocked = crossings(points[index], points[index + 1 :], self._lows, self._highs)
            seen = np.flatnonzero(~blocked.any(axis=1))
            index += 1 + (int(seen[-1]) if len(seen) else 0)
            corners.append(points[index])
        return corners
