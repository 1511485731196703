"""Tasks of a few seconds, for tests that must really render many episodes."""

from rubric import Rubric, TaskRubric
from taskpacks import parse_taskpack, pretty_json
from taskpacks.release import write_release

COLOURS = ("red", "blue", "green", "yellow")


def short_pack(colour="red"):
    task_id = f"GUIDE-{colour}-mug"
    opening, oracle = ["[Walk] <counter> (1)"], ["[Grab] <mug> (1)", "[PutOn] <mug> (1) <tray> (1)"]
    served = {"pred": "on", "subject": "mug", "target": "tray"}
    world = {
        "scene": "small_flat",
        "rooms": ["kitchen_0"],
        "fixtures": {"counter": {"bind": {"cat": "countertop"}, "room": "kitchen_0"}},
        "objects": {
            "mug": {"cat": "mug", "tint": colour, "place": "on:counter", "spot": [-0.2, 0.3]},
            "tray": {"cat": "tray", "place": "on:counter", "spot": [0.3, 0.3]},
        },
    }
    lines = (f"Pick up the {colour} mug from the counter.", "Put it on the tray on the counter.")
    document = {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": task_id,
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": task_id,
            "world": world,
            "goal": {"goals": [served]},
            "program": {"commands": opening + oracle},
        },
        "story": {
            "premise": "A mug stands beside a tray.",
            "assistant_goal": "Get the mug onto the tray.",
            "source_contract": {"family": "GUIDE"},
            "prologue": {"actions": opening, "say": ""},
            "interaction": {
                "opening": {"handoff_say": "What now?"},
                "completion_contract": {
                    "verification_points": [{"id": "served", "kind": "world_state", **served}]
                },
            },
        },
        "runtime": {
            "contract_version": "compiled-runtime-contract/1.8",
            "tick_budget": 10,
            "oracle_commands": oracle,
            "dialogue": [{"say": say, "anchor_beat_id": f"o00{n}"} for n, say in enumerate(lines)],
            "human_policy": {"version": "human-policy/1.0"},
        },
        "lineage": {},
    }
    return parse_taskpack(pretty_json(document), source=task_id)


def write_short_suite(folder):
    """Its board is `short`."""
    packs = [short_pack(colour) for colour in COLOURS]
    entries = [
        TaskRubric.build(
            task_id=pack.task_id,
            family="GUIDE",
            category="Guidance",
            taskpack_sha256=pack.sha256,
            rubric_version="1",
            criteria=[{"id": "served", "description": "The mug is on the tray."}],
            gates=[{"id": "tidy", "description": "Nothing else has moved."}],
        )
        for pack in packs
    ]
    write_release(folder, rubric=pretty_json(Rubric.build("short", entries).to_json()), packs=packs)
    return folder
