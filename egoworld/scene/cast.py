"""The things that a pack names, made from the catalogue and fitted to what the task asks."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from egoworld.catalogue import COLOURS, RGB, Category, colour_word, lookup, tint_colour
from egoworld.catalogue.colours import muted
from egoworld.geometry import Vec, clamp
from egoworld.printing.content import Print, read_label
from egoworld.scene import marks
from egoworld.scene.declarations import Declaration, Declarations
from egoworld.scene.demands import Demand, read_demands
from egoworld.scene.entity import Entity, Fittings, Kind
from egoworld.scene.fittings import (
    Needs,
    fittings_for,
    has_interior,
    has_leaves,
    opening,
    with_lid,
)
from egoworld.scene.sizing import FORMS, grown_to_fit
from egoworld.scene.solids import can_hide, solid_part
from taskpacks import InputError, TaskPack
from taskpacks.schema.world import Tint

_MODEL_COLOURS = ("blue", "green", "red", "yellow", "purple", "teal", "orange")
_SHELVING = ("shelving", "bookcase", "store_shelf")
_NESTING_DEPTH = 4
_DEEPEST_DRAWER = 0.3
_MOST_GROWTH_TO_HIDE = 1.7


@dataclass
class _Draft:
    declared: Declaration
    category: Category
    demand: Demand
    shape: str
    size: Vec
    affordances: set[str]
    prints: list[Print]
    needs: Needs
    stands_open: bool = False


def scenery(key: str, category: Category, kind: Kind = "scenery") -> Entity:
    fittings = fittings_for(category.shape, category.size, Needs())
    if "surface" not in category.affordances:
        fittings = replace(fittings, top=fittings.top if "seat" in category.affordances else None)
    if stocked := category.shape in _SHELVING:
        fittings = _one_shelf(fittings)
    return Entity(
        key,
        kind,
        category,
        category.shape,
        category.size,
        category.rgb,
        category.affordances,
        fittings,
        stocked=stocked,
    )


def _one_shelf(fittings: Fittings) -> Fittings:
    return replace(fittings, spaces=(replace(fittings.top, encloses=True),) if fittings.top else ())


def tint_rgb(tint: Tint | None) -> RGB | None:
    if isinstance(tint, tuple):
        red, green, blue = (clamp(channel, 0, 1) for channel in (*tint, 0, 0, 0)[:3])
        return (red, green, blue)
    return tint_colour(tint) if tint else None


def tint_word(tint: Tint | None) -> str | None:
    if (rgb := tint_rgb(tint)) is None:
        return None
    return tint.lower().replace("_", " ") if isinstance(tint, str) else colour_word(rgb)


def natural_colour(category: Category, rgb: RGB) -> RGB:
    """A made thing's colour in a lived-in world. Food has its own already."""
    return rgb if "edible" in category.affordances and rgb == category.rgb else muted(rgb)


def printed_on(
    pack: TaskPack, declared: Declarations, labels_dir: Path | None
) -> dict[str, list[Print]]:
    """Each thing's labels. A decal or a container's label that has none is printed as it is."""
    prints: dict[str, list[Print]] = defaultdict(list)
    for key, label in pack.world.labels.items():
        prints[declared.owner(label.mount.on)].append(read_label(label, labels_dir, key))
    for key, thing in declared.things.items():
        if thing.text and not prints[key]:
            prints[key].append(Print("short_string", thing.text))
    return prints


def cast(pack: TaskPack, declared: Declarations, labels_dir: Path | None) -> dict[str, Entity]:
    demands = read_demands(pack, declared.aliases)
    prints = printed_on(pack, declared, labels_dir)
    drafts = {
        key: _draft(thing, demands[key], prints[key]) for key, thing in declared.things.items()
    }
    # Things that the pack makes alike must look and behave alike, or that would give answers away.
    alike: dict[object, list[_Draft]] = defaultdict(list)
    for draft in drafts.values():
        alike[draft.declared.cat, draft.declared.model, draft.declared.scale].append(draft)
    for group in alike.values():
        shared = set[str]().union(*(draft.affordances for draft in group))
        for draft in group:
            draft.affordances = shared - ({"surface"} if _only_holds_inside(draft) else set())
            draft.shape = _fitting_shape(draft)
        if any(map(_is_used_without_opening, group)) and not any(map(_is_opened, group)):
            for draft in group:
                draft.stands_open = True
    for draft in drafts.values():
        _check_looks(pack, draft)
        if front := drafts.get(draft.declared.behind or ""):
            twins = alike[front.declared.cat, front.declared.model, front.declared.scale]
            _grow_to_hide(pack, draft, front, twins)
    formed: dict[object, list[_Draft]] = defaultdict(list)
    for likeness, group in alike.items():
        for draft in group:
            formed[likeness, draft.declared.form].append(draft)
    for _ in range(_NESTING_DEPTH):
        before = [draft.size for draft in drafts.values()]
        for group in formed.values():
            _fit(group, drafts)
        if before == [draft.size for draft in drafts.values()]:
            break
    _mark_pans_beside_the_heat(drafts)
    colours = _model_colours(declared.things)
    entities = {key: _finish(key, draft, colours.get(key)) for key, draft in drafts.items()}
    if declared.lived_in:
        for key, entity in entities.items():
            entities[key] = replace(entity, rgb=natural_colour(entity.category, entity.rgb))
    # A shop's shelves look wrong when bare, but stock would confuse a task that counts goods.
    shelves = [
        key
        for key, draft in drafts.items()
        if draft.shape == "store_shelf" and not draft.declared.clutter
    ]
    if all(len(demands[key].on) <= 3 and not demands[key].inside for key in shelves):
        for key in shelves:
            entities[key] = replace(
                entities[key], stocked=True, fittings=_one_shelf(entities[key].fittings)
            )
    return entities


def _check_looks(pack: TaskPack, draft: _Draft) -> None:
    thing, cause = draft.declared, ""
    if thing.fill is not None and draft.shape not in marks.FILLABLE:
        cause = f"fill: only a bottle, jar, tub, jug or glass shows its level, not a {thing.cat}"
    elif thing.kind != "object" and any(content.on_back for content in draft.prints):
        cause = "labels: only an object can be turned over to show its back"
    if cause:
        raise InputError(f"{pack.task_id}: {thing.field}.{cause}")


def _grow_to_hide(pack: TaskPack, hidden: _Draft, front: _Draft, twins: list[_Draft]) -> None:
    """Enough to cover it from someone who stands before it, looks down and is a little aside."""
    width, depth, height = hidden.size
    solid = solid_part(front.shape, front.size).size
    growth = max((width + 1.1 * depth) / solid[0], (height + 1.15 * depth) / solid[2], 1.0)
    opaque = can_hide(front.shape) and front.declared.fill is None
    if not opaque or growth > _MOST_GROWTH_TO_HIDE or (growth > 1 and hidden in twins):
        raise InputError(
            f"{pack.task_id}: {hidden.declared.field}.behind: a {front.declared.cat} cannot hide "
            f"a {hidden.declared.cat}: choose something solid, wider and taller, such as a box"
        )
    for twin in twins:
        twin.size = (twin.size[0] * growth, twin.size[1], twin.size[2] * growth)
        if twin.shape in marks.LABEL_BANDS:
            twin.size = (twin.size[0], twin.size[1] * growth, twin.size[2])


def _draft(thing: Declaration, demand: Demand, prints: list[Print]) -> _Draft:
    category = lookup(thing.cat)
    if category.match == "stand_in" and thing.kind != "object":
        plain = "table" if thing.kind == "fixture" else "cabinet" if thing.has_door else "bin"
        category = replace(lookup(plain), key=category.key, names=category.names, match="stand_in")
    affordances = {*category.affordances, *thing.affordances, *demand.affordances}
    if thing.kind != "object" and "graspable" not in demand.affordances:
        affordances.discard("graspable")
    if demand.inside or thing.kind == "container":
        affordances.add("container")
    if demand.wants_on or (demand.on and "container" not in affordances):
        affordances.add("surface")
    if thing.kind == "fixture" and "container" not in affordances and not category.elevation:
        affordances.add("surface")
    if thing.has_door:
        affordances.add("openable")
    size = category.size
    if prints and marks.is_page(category.shape):
        size = marks.turned_for_reading(size, prints[0])
    width, depth, height = map(math.prod, zip(size, thing.scale, FORMS[thing.form], strict=True))
    size = (width, depth, max(height, 0.001))
    return _Draft(thing, category, demand, category.shape, size, affordances, prints, Needs())


def _only_holds_inside(draft: _Draft) -> bool:
    """Whether a plain Put ends inside it, as with InteractiveWorld's surfaceless containers."""
    demand = draft.demand
    if demand.wants_on or "surface" in draft.declared.affordances:
        return False
    open_bin = draft.declared.kind == "container" and not has_leaves(draft.shape)
    return open_bin or (demand.wants_inside and bool(demand.on))


def _is_opened(draft: _Draft) -> bool:
    asked = {*draft.demand.affordances, *draft.declared.affordances}
    return draft.declared.has_door or "openable" in asked


def _is_used_without_opening(draft: _Draft) -> bool:
    """Whether our shape has a door or a lid in the way where InteractiveWorld's model has none."""
    fittings = fittings_for(draft.shape, draft.size, draft.needs)
    holds = draft.demand.inside or (draft.demand.on and not fittings.top)
    doorless = draft.declared.doorless or draft.declared.kind != "container"
    return bool(fittings.leaves and holds and doorless)


def _fitting_shape(draft: _Draft) -> str:
    """The category's shape, unless the task needs an interior or a door that it lacks."""
    shape, furniture = draft.shape, draft.category.furniture
    if "container" in draft.affordances and not has_interior(shape):
        if furniture:
            return (
                "cabinet"
                if "openable" in draft.affordances
                else "shelving"
                if draft.size[2] > 1.2
                else shape
            )
        if draft.demand.inside and "edible" not in draft.affordances:
            return {"box": "crate", "parcel": "crate", "bag": "open_bag"}.get(shape, shape)
    if "openable" in draft.affordances and shape in _SHELVING:
        return "glass_cabinet"
    return shape


def _fit(group: list[_Draft], drafts: Mapping[str, _Draft]) -> None:
    def sizes(keys: list[str], *, covers: bool = False) -> list[Vec]:
        """A lid is made to fit what it covers, and a plate on its twin could never be outgrown."""
        load = [drafts[key] for key in keys if key in drafts]
        load = [each for each in load if not any(each is twin for twin in group)]
        return [each.size for each in load if not (covers and each.shape == "lid")]

    loads = []
    for draft in group:
        on, inside = sizes(draft.demand.on, covers=_has_rim(draft)), sizes(draft.demand.inside)
        if not has_interior(draft.shape):
            on, inside = [*on, *inside], []
        elif "surface" not in draft.affordances:
            on, inside = [], [*on, *inside]
        loads.append((on, inside))
    shelved = group[0].shape in _SHELVING
    heights = [size[2] for on, inside in loads for size in (*inside, *(on if shelved else ()))]
    needs = Needs(max(draft.demand.spaces for draft in group), max(heights, default=0.0) + 0.03)
    size = group[0].size
    for draft, (on, inside) in zip(group, loads, strict=True):
        if draft.shape == "drawers" and needs.headroom > _DEEPEST_DRAWER:
            for other in group:
                other.shape = "cabinet"
        if on or inside:
            portable = not draft.category.furniture
            lidded = portable and _gets_a_lid(draft, drafts)
            size = grown_to_fit(
                draft.shape, size, needs, on, inside, portable=portable, lidded=lidded
            )
    for draft in group:
        draft.needs = needs
        if size != group[0].category.size and not marks.is_page(draft.shape):
            draft.size = size
        elif draft.demand.on:
            on = sizes(draft.demand.on, covers=_has_rim(draft))
            draft.size = grown_to_fit(draft.shape, draft.size, needs, on, [], portable=True)
        for key in draft.demand.on:
            if key in drafts and drafts[key].shape == "lid" and _has_rim(draft):
                width, depth, _ = opening(draft.shape, draft.size).size
                drafts[key].size = (width + 0.01, depth + 0.01, drafts[key].size[2])


def _gets_a_lid(draft: _Draft, drafts: Mapping[str, _Draft]) -> bool:
    loose = any(drafts[key].shape == "lid" for key in draft.demand.on if key in drafts)
    return loose or "openable" in draft.affordances


def _has_rim(draft: _Draft) -> bool:
    return fittings_for(draft.shape, draft.size, draft.needs).rim is not None


def _mark_pans_beside_the_heat(drafts: Mapping[str, _Draft]) -> None:
    """InteractiveWorld cooks in a pan close to a hob. Our rooms can't know how close."""
    heated = {
        key
        for draft in drafts.values()
        if "heater" in draft.affordances
        for key in (*draft.demand.on, *draft.demand.inside)
    }
    for key, draft in drafts.items():
        load = [drafts[held] for held in (*draft.demand.on, *draft.demand.inside) if held in drafts]
        cooks = any("cookable" in food.demand.affordances for food in load)
        if cooks and draft.shape in ("pan", "pot") and key not in heated:
            draft.affordances.add("beside_the_heat")


def _model_colours(things: Mapping[str, Declaration]) -> dict[str, RGB]:
    """Different models of one category look different in InteractiveWorld, so they do here."""
    models: dict[str, list[str | None]] = defaultdict(list)
    colours = {}
    for key, thing in things.items():
        category = lookup(thing.cat)
        if thing.kind != "object" or thing.tint or "edible" in category.affordances:
            continue
        if thing.model not in models[thing.cat]:
            models[thing.cat].append(thing.model)
        others = [word for word in _MODEL_COLOURS if word != category.colour]
        if (rank := models[thing.cat].index(thing.model)) and not marks.is_page(category.shape):
            colours[key] = COLOURS[others[(rank - 1) % len(others)]]
    return colours


def _finish(key: str, draft: _Draft, model_colour: RGB | None) -> Entity:
    thing, shape, size = draft.declared, draft.shape, draft.size
    fittings = fittings_for(shape, size, draft.needs)
    if "openable" in draft.affordances and fittings.rim:
        fittings = with_lid(fittings, size)
    if "container" in draft.affordances and not fittings.spaces and fittings.top:
        fittings = replace(fittings, spaces=(replace(fittings.top, encloses=True),))
    own = [content for content in draft.prints if not content.is_tag]
    if draft.category.furniture and shape not in ("noticeboard", "picture", "wall_tv"):
        printed = marks.on_furniture(own, size, fittings, draft.category.elevation)
    else:
        printed = marks.on_object(own, shape, size, thing.form, filled=thing.fill is not None)
    takes = frozenset({*draft.demand.on, *draft.demand.inside})
    return Entity(
        key=key,
        kind=thing.kind,
        category=draft.category,
        shape=shape,
        size=size,
        rgb=tint_rgb(thing.tint) or model_colour or draft.category.rgb,
        affordances=frozenset(draft.affordances),
        fittings=fittings,
        tint=tint_word(thing.tint),
        marks=printed,
        fills_up=not draft.category.furniture and len(takes) > 1,
        takes=takes,
        named_spots=frozenset(draft.demand.spots),
        starts_open=thing.starts_open or draft.stands_open,
        fill=thing.fill,
        wear=thing.wear,
        form=thing.form,
        behind=thing.behind,
    )
