"""Small TaskPacks of our own, all set in one flat."""

import json

from taskpacks import parse_taskpack

KITCHEN, OFFICE = "kitchen_0", "private_office_0"


def commands(text):
    """ "Grab mug; PutOn mug table" in InteractiveWorld's grammar."""
    rows = (row.split() for row in text.split(";") if row.strip())
    return [" ".join([f"[{verb}]", *(f"<{key}> (1)" for key in keys)]) for verb, *keys in rows]


def fixture(category, room=KITCHEN, **more):
    return {"bind": {"source": "import", "cat": category}, "room": room, **more}


def container(category, room=KITCHEN, *, door=True, **more):
    kind = "front_opening" if door else "open_bin"
    return fixture(category, room, kind=kind, door={"required": door}, **more)


def item(category, place, across=None, room=KITCHEN, **more):
    spot = {} if across is None else {"spot": [across, 0.35]}
    return {"cat": category, "place": place, "room": room, **spot, **more}


def sign(key, text):
    return {
        "kind": "short_string",
        "png": key,
        "content": {"text": text, "args": {"renderer": "short_string"}},
        "mount": {"on": key, "surface": "container_sign"},
    }


FLAT = {
    "scene": "flat",
    "rooms": [KITCHEN, OFFICE],
    "fixtures": {
        "counter": fixture("countertop"),
        "table": fixture("breakfast_table"),
        "desk": fixture("desk", OFFICE),
        "shelf": fixture("shelf", OFFICE),
        "chair": fixture("armchair", OFFICE, seatable=True),
    },
    "containers": {
        "fridge": container("fridge"),
        "oven": container("oven"),
        "sink": container("sink", door=False),
        "paper_bin": container("bin", door=False, tint="blue"),
        "glass_bin": container("bin", door=False, tint="green"),
        "black_cabinet": container("bottom_cabinet", OFFICE, tint="black"),
        "yellow_cabinet": container("bottom_cabinet", OFFICE, tint="yellow"),
    },
    "objects": {
        "red_mug": item("mug", "on:counter", -0.95, tint="red"),
        "blue_mug": item("mug", "on:counter", -0.6, tint="blue"),
        "oats_jar": item("jar", "on:counter", -0.2, decal="OATS"),
        "salt_jar": item("jar", "on:counter", 0.15, decal="SALT & PEPPER"),
        "k7_jar": item("jar", "on:counter", 0.5, decal="K7"),
        "soup_can": item("can_of_soup", "on:counter", 0.95),
        "tray": item("tray", "on:table", -0.85),
        "knife": item("knife", "on:table", 0.05),
        "tomato": item("tomato", "on:table", 0.55),
        "sponge": item("sponge", "on:table", 0.95),
        "milk": item("carton_of_milk", "in:fridge"),
        "red_folder": item("folder", "on:desk", -0.8, OFFICE, tint="red"),
        "green_folder": item("folder", "on:desk", -0.1, OFFICE, tint="green"),
        "pen": item("pen", "on:desk", 0.45, OFFICE),
        "lamp": item("table_lamp", "on:desk", 0.95, OFFICE),
        "apple_1": item("apple", "on:shelf", -0.6, OFFICE),
        "apple_2": item("apple", "on:shelf", -0.1, OFFICE),
        "bean_can": item("can_of_beans", "on:shelf", 0.4, OFFICE),
        "corn_can": item("can_of_corn", "on:shelf", 0.8, OFFICE),
        "keys": item("keys", "in:yellow_cabinet", None, OFFICE),
    },
    "labels": {"paper": sign("paper_bin", "PAPER"), "glass": sign("glass_bin", "TO RECYCLE")},
}


def _only(keys):
    return {
        **FLAT,
        "rooms": [KITCHEN],
        **{
            block: {key: FLAT[block][key] for key in FLAT[block] if key in keys.split()}
            for block in ("fixtures", "containers", "objects", "labels")
        },
    }


# Several times quicker to build and to draw.
KITCHENETTE = _only(
    "counter table fridge sink paper_bin glass_bin paper glass "
    "red_mug blue_mug oats_jar k7_jar milk"
)


def pack_text(
    family="GUIDE",
    *,
    opening="Walk counter",
    says="Please talk me through this.",
    goals=(("on", "red_mug", "table"),),
    oracle="Grab red_mug; PutOn red_mug table",
    default="",
    dialogue=((0, "Move the red mug from the counter to the table."),),
    contract=None,
    evidence=(),
    ticks=12,
    world=KITCHENETTE,
    **interaction,
):
    watch = family == "WATCH"
    speech = {"prelude_say" if watch else "handoff_say": says}
    document = {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": f"{family}-1",
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": f"{family}-1",
            "world": world,
            "goal": {"goals": [{"pred": p, "subject": s, "target": t} for p, s, t in goals]},
            "program": {"commands": commands(f"{opening}; {oracle}")},
        },
        "story": {
            "premise": "A private premise.",
            "assistant_goal": "A private aim.",
            "prologue": {"actions": commands(opening), "say": ""},
            "source_contract": {"family": family},
            "evidence": list(evidence),
            "interaction": {
                "public_task_context": "A public context.",
                "human_task_context": "A brief for the wearer.",
                "opening": {"frame_selection": {"policy": "all_actions_budgeted"}, **speech},
                "completion_contract": contract or {},
            },
        },
        "runtime": {
            "contract_version": "compiled-runtime-contract/1.8",
            "tick_budget": ticks,
            "human_policy": {"version": "human-policy/1.0"},
            "public_preparation": {"mode": "continuous_watch" if watch else "prologue"},
            "oracle_commands": commands(oracle),
            "default_commands": commands(default),
            "dialogue": [{"say": say, "anchor_beat_id": f"o{at:03}"} for at, say in dialogue],
        },
        "lineage": {},
    }
    document["story"]["interaction"]["opening"] |= interaction
    return json.dumps(document)


def pack(family="GUIDE", **parts):
    return parse_taskpack(pack_text(family, **parts).encode(), source="test")
