"""A draft's stage as `executable_spec.world`."""

import colorsys
from typing import Any

from egobench.assistant.scenarios.authoring import Draft, Entity, Item, Print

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
        "labels": {key: _label(key, it, e) for e in entities for key, it in e.prints.items()},
        **({"lived_in": True, "head_camera": {"light": draft.light}} if draft.light else {}),
    }


def _furniture(entity: Entity) -> Json:
    bind = {"cat": entity.kind.category, "source": "import"}
    return {
        "bind": bind,
        "room": f"{entity.room}_0",
        **_given(
            tint=entity.colour,
            clutter=entity.clutter or None,
            clutter_of=list(entity.clutter_of) or None,
            initially_open=entity.starts_open or None,
        ),
    }


def _container(entity: Entity) -> Json:
    door = entity.kind.form == "cupboard"
    kind = "front_opening" if door else "open_bin"
    return {**_furniture(entity), "kind": kind, "door": {"required": door}}


def _object(entity: Entity, support: Entity, scored: bool) -> Json:
    item = entity.item or Item(entity.kind)
    affordances = {"tray": ["surface"], "holder": ["container"]}.get(entity.kind.form, [])
    return {
        "cat": entity.kind.category,
        "place": f"{support.preposition}:{support.key}",
        "room": f"{entity.room}_0",
        **({"spot": list(entity.spot)} if entity.spot else {}),
        **_given(tint=_tint(item) or entity.colour, behind=entity.behind and entity.behind.key),
        **_given(fill=item.fill, wear=item.wear, form=item.shape, initial_space=entity.shelf),
        "affordances": affordances,
        "needs_lookat": bool(entity.prints),
        "scored": scored,
    }


def _tint(item: Item) -> list[float] | None:
    if item.hue is None:
        return None
    return [round(channel, 3) for channel in colorsys.hsv_to_rgb(item.hue % 360 / 360, 0.6, 0.7)]


def _given(**fields: object) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _label(key: str, label: Print, entity: Entity) -> Json:
    args = {"renderer": label.renderer, **dict(label.args)}
    face = "back" if key.startswith("back_") else None
    figure = _given(figure=label.figure and label.figure.model_dump(exclude_defaults=True))
    return {
        "kind": label.renderer,
        "content": {"text": label.title, "lines": list(label.lines), "args": args, **figure},
        "mount": {"on": entity.key, "surface": "item_decal", **_given(face=face)},
    }
