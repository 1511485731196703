"""One of egoworld's furnished rooms, built for a task and seen from any pose."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from egobench.world_model.images import Pixels
from egobench.world_model.tasks import Task
from egoworld import World
from egoworld.arrangement import Arrangement
from egoworld.motion.pose import Pose
from egoworld.state import Placement
from taskpacks import parse_taskpack, pretty_json

TABLE = "table"


class Room:
    def __init__(
        self, task: Task, side: int, things: Mapping[str, Mapping[str, Any]], attempt: int = 0
    ) -> None:
        """`things` are objects of a TaskPack. They stand on a table, which is there only then."""
        document = _pack(task, things)
        pack = parse_taskpack(pretty_json(document), source=task.task_id)
        self.world = World(pack, seed=task.seed + attempt, frame_size=(side, side))
        self.at_rest = Arrangement.at_rest(self.world.scene, self.world.state)

    def entity(self, key: str) -> str:
        return self.world.scene.names[key]

    def seen_from(self, pose: Pose, moved: Mapping[str, Placement] | None = None) -> Arrangement:
        state = replace(self.world.state, pose=pose)
        if moved:
            state = replace(state, placements={**state.placements, **moved})
        return Arrangement.at_rest(self.world.scene, state)

    def draw(self, pose: Pose, moved: Mapping[str, Placement] | None = None) -> Pixels:
        return self.world.renderer.draw(self.seen_from(pose, moved))


def _pack(task: Task, things: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    room, wait = f"{task.room}_0", [{"verb": "Wait", "args": []}]
    table = {TABLE: {"bind": {"cat": "table"}, "room": room}} if things else {}
    objects = {key: {"place": f"on:{TABLE}", **fields} for key, fields in things.items()}
    world = {"scene": "house", "rooms": [room], "fixtures": table, "objects": objects}
    return {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": task.task_id,
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": task.task_id,
            "world": world,
            "goal": {"goals": []},
            "program": {"commands": wait},
        },
        "story": {
            "premise": task.summary,
            "assistant_goal": task.summary,
            "prologue": {"actions": [], "say": ""},
            "source_contract": {"family": "GUIDE"},
            "interaction": {"opening": {"handoff_say": task.summary}},
            "beats": [],
        },
        "runtime": {
            "contract_version": "compiled-runtime-contract/1.8",
            "tick_budget": task.rules.decisions,
            "human_policy": {"version": "human-policy/1.0"},
            "oracle_commands": wait,
            "default_commands": [],
        },
    }
