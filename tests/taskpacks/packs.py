"""Small TaskPacks and releases of our own, and ways to damage JSON."""

import copy
import json

from hypothesis import strategies as st

from rubric import Rubric, TaskRubric
from taskpacks import parse_taskpack, pretty_json, sha256_of
from taskpacks.release import write_release
from taskpacks.release.layout import INTERACTIVEWORLD

WORLD = "executable_spec.world"
GOAL = "executable_spec.goal"
CONTRACT = "story.interaction.completion_contract"
SOLUTION = [{"verb": "Grab", "args": ["mug"]}, {"verb": "PutOn", "args": ["mug", "shelf"]}]
WATCH_OPENING = {"prelude_say": "Watch me tidy up.", "continuous_watch": True}
SIGN = {
    "kind": "short_string",
    "content": {"text": "MUGS", "args": {"renderer": "document_scan", "source": "signs/mugs.png"}},
    "mount": {"on": "shelf", "surface": "wall"},
}


def document(task_id="ASK-1", family="ASK"):
    def fixture(cat):
        return {"bind": {"cat": cat, "source": "scene"}, "room": "kitchen_0"}

    on_shelf = {"pred": "on", "subject": "mug", "target": "shelf"}
    pack = {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": task_id,
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": task_id,
            "world": {
                "scene": "flat",
                "rooms": ["kitchen_0"],
                "fixtures": {"table": fixture("breakfast_table"), "shelf": fixture("shelf")},
                "containers": {"bin": fixture("trash_can")},
                "objects": {"mug": {"cat": "mug", "place": "on:table", "tint": "red"}},
            },
            "goal": {"goals": [on_shelf]},
            "program": {"commands": [{"verb": "Walk", "args": ["table"]}, *SOLUTION]},
        },
        "story": {
            "premise": "A mug stands on the café table.",
            "assistant_goal": "Where should this mug go?",
            "prologue": {"actions": ["[Walk] <table> (1)"], "say": ""},
            "source_contract": {"family": family},
            "interaction": {
                "opening": {"handoff_say": "Where should this mug go?"},
                "completion_contract": {
                    "verification_points": [{"id": "shelved", "kind": "world_state", **on_shelf}]
                },
            },
        },
        "runtime": {
            "contract_version": "compiled-runtime-contract/1.8",
            "tick_budget": 8,
            "human_policy": {"version": "human-policy/1.0"},
            "oracle_commands": SOLUTION,
            "default_commands": [SOLUTION[0], {"verb": "PutInside", "args": ["mug", "bin"]}],
            "dialogue": [{"say": "Put it on the shelf.", "anchor_beat_id": "o001"}],
        },
        "lineage": {},
    }
    if family == "WATCH":
        del pack["story"]["interaction"]
    return json.loads(json.dumps(pack))


def changed(value, changes):
    """A copy with new values at dotted paths. `...` removes a field."""
    value = copy.deepcopy(value)
    for path, new in changes.items():
        *parents, last = path.split(".") if isinstance(path, str) else path
        node = value
        for key in parents:
            node = node[int(key)] if isinstance(node, list) else node.setdefault(key, {})
        last = int(last) if isinstance(node, list) else last
        if new is ...:
            del node[last]
        else:
            node[last] = copy.deepcopy(new)
    return value


def pack_of(changes=None, *, task_id="ASK-1", family="ASK", opening=None):
    data = pretty_json(changed(document(task_id, family), changes or {}))
    return parse_taskpack(data, source="task.json", opening=opening)


def entry_for(pack, category="Decision"):
    return TaskRubric.build(
        task_id=pack.task_id,
        family=pack.family,
        category=category,
        taskpack_sha256=pack.sha256,
        rubric_version="1",
        criteria=[{"id": "shelved", "description": "The mug is on the shelf."}],
    )


def write_small_release(directory):
    """Three tasks: a plain one, one with a label image, and one that needs the openings file."""
    packs = [
        pack_of(),
        pack_of({f"{WORLD}.labels.sign": SIGN}, task_id="FIND-2", family="FIND"),
        pack_of(task_id="WATCH-3", family="WATCH", opening=WATCH_OPENING),
    ]
    rubric = Rubric.build("Small", map(entry_for, packs))
    images = {"signs/mugs.png": b"a picture"}
    write_release(directory, rubric=pretty_json(rubric.to_json()), packs=packs, label_images=images)
    return directory


def write_frozen_release(directory, changes=None):
    """Two tasks under InteractiveWorld's own name. `changes` go into ASK-1, which stays pinned."""
    data = pretty_json(changed(document(), changes or {}))
    pinned = {"text": data.decode(), "sha256": sha256_of(data)}
    packs = [
        pack_of().model_copy(update=pinned),
        pack_of(task_id="WATCH-3", family="WATCH", opening=WATCH_OPENING),
    ]
    rubric = Rubric.build(INTERACTIVEWORLD, map(entry_for, packs))
    write_release(directory, rubric=pretty_json(rubric.to_json()), packs=packs)
    return directory


def write_many_frozen(directory, count):
    """`count` tasks under InteractiveWorld's own name, ASK-0 upwards."""
    packs = [pack_of(task_id=f"ASK-{number}") for number in range(count)]
    rubric = Rubric.build(INTERACTIVEWORLD, map(entry_for, packs))
    write_release(directory, rubric=pretty_json(rubric.to_json()), packs=packs)
    return directory


def paths_in(value, at=()):
    items = enumerate(value) if isinstance(value, list) else value.items()
    for key, item in items:
        yield (*at, key)
        if isinstance(item, dict | list):
            yield from paths_in(item, (*at, key))


any_json = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


def damaged(value):
    """Files of `value` with one field removed or replaced by anything."""
    return st.builds(
        lambda path, new: json.dumps(changed(value, {path: new})).encode(),
        st.sampled_from(list(paths_in(value))),
        st.just(...) | any_json,
    )
