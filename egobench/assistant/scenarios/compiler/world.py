"""A draft's stage as `executable_spec.world`."""

from typing import Any

from egobench.assistant.scenarios.authoring import Draft, Entity

Json = dict[str, Any]


def world_block(draft: Draft) -> Json:
    # In the order of their keys, since the order in which they were made tells the answer.
    entities = sorted(draft.stage.entities, key=lambda entity: entity.key)
    scored = {state.subject for state in draft.marks.points}
    furniture = [entity for entity in entities if entity.support is None]
    return {
        "scene": "egoboard_home",
        "authoring_seed": draft.layout_seed,
        "rooms": [f"{room}_0" for room in draft.stage.rooms],
        "start": {"policy": "seeded_grid", "forbid_rooms": [], "forbid_near": []},
        "initially_open_room_doors": True,
        "auto_support_labels": False,
        "fixtures": {e.key: _furniture(e) for e in furniture if not e.encloses},
        "containers": {e.key: _container(e) for e in furniture if e.encloses},
        "objects": {e.key: _object(e, e.support, e in scored) for e in entities if e.support},
        "labels": {f"label_{e.key}": _label(e) for e in entities if e.label},
    }


def _furniture(entity: Entity) -> Json:
    bind = {"cat": entity.kind.category, "source": "import"}
    return {"bind": bind, "room": f"{entity.room}_0", **_tint(entity)}


def _container(entity: Entity) -> Json:
    door = entity.kind.form == "cupboard"
    kind = "front_opening" if door else "open_bin"
    return {**_furniture(entity), "kind": kind, "door": {"required": door}}


def _object(entity: Entity, support: Entity, scored: bool) -> Json:
    affordances = {"tray": ["surface"], "holder": ["container"]}.get(entity.kind.form, [])
    return {
        "cat": entity.kind.category,
        "place": f"{support.preposition}:{support.key}",
        "room": f"{entity.room}_0",
        **({"spot": list(entity.spot)} if entity.spot else {}),
        **_tint(entity),
        "affordances": affordances,
        "needs_lookat": entity.label is not None,
        "scored": scored,
    }


def _tint(entity: Entity) -> Json:
    return {"tint": entity.colour} if entity.colour else {}


def _label(entity: Entity) -> Json:
    assert entity.label
    renderer, title, lines = entity.label.renderer, entity.label.title, entity.label.lines
    return {
        "kind": renderer,
        "content": {"text": title, "lines": list(lines), "args": {"renderer": renderer}},
        "mount": {"on": entity.key, "surface": "item_decal"},
    }
