"""The world-model track's training data."""

from egobench.tracks import WORLD_MODEL
from egobench.world_model import trajectories
from egobench.world_model.actions import as_text, as_viewpoints
from egobench.world_model.images import to_png
from egobench.world_model.tasks import Task
from egoboard.data.format import ExportRequest, Format, Row
from taskpacks import InputError

_SIDES = range(32, 1025)
_NOT_TAKEN = {
    "scenarios": "--scenario",
    "levels": "--level",
    "mistakes": "--mistakes",
    "frame_cap": "--frame-cap",
}


def _sources(request: ExportRequest) -> dict[str, tuple[Task, int]]:
    if (suite := WORLD_MODEL.suites.get(request.suite or "")) is None:
        raise InputError(f"Trajectories come from --suite {' or '.join(WORLD_MODEL.suites)}")
    for name, flag in _NOT_TAKEN.items():
        if getattr(request, name) not in (None, ()):
            raise InputError(f"{flag} is not for trajectories")
    side = suite.frame_side if request.frame_max_side is None else request.frame_max_side
    if side not in _SIDES:
        raise InputError(f"--frame-max-side: should be from {_SIDES[0]} to {_SIDES[-1]}")
    return {
        f"{number:06}": (trajectories.training_task(suite, request.seed, number), side)
        for number in range(request.count or len(suite.draw()))
    }


def _rows(source: tuple[Task, int]) -> list[Row]:
    task, side = source
    trajectory = trajectories.record(task, side)
    row = {
        "kind": task.kind,
        "room": task.room,
        "frames": list(map(to_png, trajectory.frames)),
        "actions": trajectory.actions,
        "texts": [as_text((action,)) for action in trajectory.actions],
        "viewpoints": as_viewpoints(trajectory.actions),
    }
    return [row]


TRAJECTORIES = Format(
    summary="Each row is one run of actions in a room, with the frames that they bring. It trains "
    "an action-conditioned world model.",
    columns={
        "kind": ("string", "The kind of task whose room, view and actions these are"),
        "room": ("string", "The type of room"),
        "frames": (["image"], "The first view, and then one after each action"),
        "actions": (["int64"], "Their ids, as an endpoint is sent them"),
        "texts": (["string"], "Each action in words"),
        "viewpoints": (
            [["float64"]],
            "After each action, from the first view and ignoring obstacles: metres ahead, metres "
            "to the left, and degrees to the left",
        ),
    },
    protocol=WORLD_MODEL.protocol,
    sources=_sources,
    rows=_rows,
)
