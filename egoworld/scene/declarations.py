"""A pack's fixtures, containers, objects and parts, read into one form."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from egoworld.geometry import Vec
from egoworld.scene.demands import space_number, split_space
from egoworld.scene.entity import Kind
from taskpacks import Container, Fixture, InputError, Item, TaskPack, normal_key
from taskpacks.json_files import validate
from taskpacks.schema.world import Form, Tint, Wear

MAX_THINGS = 200
MAX_ROOMS = 16
_UNSUPPORTED = ("preload", "permutations", "roles", "object_groups")
_WORLD = "executable_spec.world"
_Factor = Annotated[float, Field(gt=0, le=10)]


class _Scaled(BaseModel):
    scale: _Factor | tuple[_Factor, _Factor, _Factor] = 1.0


class Spill(BaseModel, frozen=True):
    """A row of `runtime.surface_effects`."""

    surface: str
    size: tuple[_Factor, _Factor] = (0.3, 0.3)
    spot: tuple[float, float] = (0.0, 0.3)
    color: tuple[float, float, float] = (0.9, 0.9, 0.9)
    seed: int = 0


class _Mate(BaseModel):
    child: str = Field(validation_alias=AliasChoices("child", "subject"))
    parent: str = Field(validation_alias=AliasChoices("parent", "target"))


@dataclass(frozen=True)
class Declaration:
    field: str
    kind: Kind
    cat: str
    room: str
    model: str | None = None
    tint: Tint | None = None
    text: str | None = None
    affordances: tuple[str, ...] = ()
    scale: Vec = (1.0, 1.0, 1.0)
    has_door: bool = False
    doorless: bool = False
    """The pack says that it has none, whatever its category."""
    starts_open: bool = False
    relation: str = "floor"
    """`on`, `in`, `floor` or `attached`."""
    support: str | None = None
    space: int | None = None
    spot: tuple[float, float] | None = None
    behind: str | None = None
    fill: float | None = None
    wear: Wear | None = None
    form: Form | None = None
    clutter: float = 0.0
    clutter_of: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declarations:
    things: dict[str, Declaration]
    aliases: dict[str, str]
    """Further keys for one piece of furniture."""
    rooms: tuple[str, ...]
    lived_in: bool = False

    def owner(self, key: str) -> str:
        thing, _ = split_space(key, [*self.things, *self.aliases])
        return self.aliases.get(thing, thing)


def read_declarations(pack: TaskPack) -> Declarations:
    world = pack.world
    for name in _UNSUPPORTED:
        if getattr(world, name):
            raise _error(pack, f"{_WORLD}.{name}", "is not supported by the built-in engine")
    home = world.rooms[0] if world.rooms else "room_0"
    things: dict[str, Declaration] = {}
    aliases: dict[str, str] = {}
    pieces: dict[str, str] = {}
    units: list[tuple[str, Fixture | Container]] = [
        *world.containers.items(),
        *world.fixtures.items(),
    ]
    for key, furniture in units:
        declared = _furniture(key, furniture, home)
        piece = furniture.bind.pick.name if furniture.bind.pick else None
        first = key if key in things else pieces.setdefault(piece or key, key)
        if first in things:
            merged = (*things[first].affordances, *declared.affordances, "surface")
            things[first] = replace(things[first], affordances=merged)
            aliases |= {key: first} if key != first else {}
        else:
            things[key] = declared
    known = [*world.entities, *world.parts]
    for key, item in world.objects.items():
        things[key] = _item(pack, f"{_WORLD}.objects.{key}", item, home, known)
    for key, part in world.parts.items():
        field = f"{_WORLD}.parts.{key}"
        item = _loose_item(pack, field, part, home)
        item = item.model_copy(update={"affordances": (*item.affordances, "assembly_part")})
        things[key] = _item(pack, field, item, home, known)
    for index, row in enumerate(world.decor):
        field = f"{_WORLD}.decor[{index}]"
        declared = _item(pack, field, _loose_item(pack, field, row, home), home, known)
        things[f"decor {index}"] = replace(declared, kind="scenery")
    for index, row in enumerate(world.initial_attachments):
        field = f"{_WORLD}.initial_attachments[{index}]"
        mate = validate(_Mate, row, source=f"{pack.task_id}: {field}")
        if (child := normal_key(mate.child)) not in things:
            raise _error(pack, field, f"the world has no {child!r}")
        things[child] = replace(things[child], relation="attached", support=normal_key(mate.parent))
    for key, thing in things.items():
        things[key] = replace(thing, support=aliases.get(thing.support or "", thing.support))
    for key, thing in things.items():
        things[key] = replace(thing, room=things[_lowest(pack, key, things)].room)
    _check_hiding(pack, things)
    rooms = tuple(dict.fromkeys([*world.rooms, *(t.room for t in things.values())])) or (home,)
    if len(things) > MAX_THINGS or len(rooms) > MAX_ROOMS:
        raise _error(pack, _WORLD, f"may hold up to {MAX_THINGS} things in {MAX_ROOMS} rooms")
    crowded = any(thing.clutter or thing.behind for thing in things.values())
    return Declarations(things, aliases, rooms, world.lived_in or crowded)


def _check_hiding(pack: TaskPack, things: dict[str, Declaration]) -> None:
    fronts = [thing.behind for thing in things.values()]
    for thing in (thing for thing in things.values() if thing.behind):
        front, field = things.get(thing.behind or ""), f"{thing.field}.behind"
        if front is None or front.kind != "object":
            raise _error(pack, field, f"the world has no object {thing.behind!r}")
        places = {(each.support, each.relation, each.space) for each in (thing, front)}
        if thing.support is None or len(places) > 1:
            raise _error(pack, field, f"it must start on the same furniture as {thing.behind}")
        if front.behind or fronts.count(thing.behind) > 1:
            raise _error(pack, field, f"{thing.behind} must be in front, and hide only one thing")


def read_spills(pack: TaskPack) -> tuple[dict[str, Spill], list[str]]:
    """The surface effects that can be drawn, and the keys of those that cannot."""
    spills, others = {}, []
    for key, row in pack.runtime.surface_effects.items():
        try:
            spill = Spill.model_validate(row)
        except ValidationError:
            spill = None
        if spill and spill.surface in pack.world.entities:
            spills[key] = spill
        else:
            others.append(key)
    return spills, others


def _error(pack: TaskPack, field: str, cause: str) -> InputError:
    return InputError(f"{pack.task_id}: {field}: {cause}")


def _furniture(key: str, furniture: Fixture | Container, home: str) -> Declaration:
    declared = Declaration(
        field=f"{_WORLD}.fixtures.{key}",
        kind="fixture",
        cat=furniture.cat,
        room=furniture.room or home,
        tint=furniture.tint,
        text=furniture.label if isinstance(furniture.label, str) else None,
        affordances=furniture.affordances,
        starts_open=furniture.initially_open,
        clutter=furniture.clutter,
        clutter_of=furniture.clutter_of,
    )
    if isinstance(furniture, Fixture):
        seat = ("seat",) if furniture.seatable else ()
        return replace(declared, affordances=(*declared.affordances, *seat))
    return replace(
        declared,
        field=f"{_WORLD}.containers.{key}",
        kind="container",
        has_door=furniture.door.required,
        doorless="kind" in furniture.model_fields_set and furniture.kind == "open_bin",
    )


def _loose_item(pack: TaskPack, field: str, row: Any, home: str) -> Item:
    """A part or a piece of decor: an object that may leave out its place."""
    if isinstance(row, dict):
        place = f"on:{row['on']}" if "on" in row else f"floor:{row.get('room') or home}"
        row = {"place": place, **row}
    return validate(Item, row, source=f"{pack.task_id}: {field}")


def _item(pack: TaskPack, field: str, item: Item, home: str, known: list[str]) -> Declaration:
    scale = validate(_Scaled, item.model_extra or {}, source=f"{pack.task_id}: {field}").scale
    on_floor = item.relation == "floor"
    support, space = split_space(item.support, known)
    return Declaration(
        field=field,
        kind="object",
        cat=item.cat,
        room=support if on_floor and support in pack.world.rooms else item.room or home,
        model=item.model,
        tint=item.tint,
        text=item.decal,
        affordances=item.affordances,
        scale=scale if isinstance(scale, tuple) else (scale, scale, scale),
        starts_open=bool((item.model_extra or {}).get("initially_open")),
        relation="in" if space else item.relation,
        support=None if on_floor else support,
        space=space_number(item.initial_space) or space,
        spot=(item.spot[0], item.spot[1]) if item.spot and len(item.spot) > 1 else None,
        behind=item.behind,
        fill=item.fill,
        wear=item.wear,
        form=item.form,
    )


def _lowest(pack: TaskPack, key: str, things: dict[str, Declaration]) -> str:
    """What a thing finally stands on."""
    seen = {key}
    while (support := things[key].support) is not None:
        if support not in things or support in seen:
            cause = "leads back to itself" if support in seen else f"rests on no thing: {support!r}"
            raise _error(pack, things[key].field, cause)
        seen.add(key := support)
    return key
