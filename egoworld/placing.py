"""Free spots for things on surfaces and in containers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from egoworld.geometry import Array, Box, Vec, clamp
from egoworld.outcomes import Blocked, Reason
from egoworld.scene.entity import Entity, Region
from egoworld.scene.sizing import can_stand_upright, overhang
from egoworld.state import Placement, Posture, Relation, State

Spot = tuple[float, float]
"""From -1 at the left to 1 at the right, and from 0 at the front to 1 at the back."""

_FLAT = 0.04
_MARGINS = (0.001, 0.012, 0.06)
_PILE_ABOVE_RIM = 0.15
_BEHIND_A_TWIN = 3.0


def posed_size(size: Vec, posture: Posture, yaw: float = 0.0) -> Vec:
    width, depth, height = size
    if posture == "on_end":
        width, height = height, width
    elif posture == "raised":
        depth, height = height, depth
    cos, sin = abs(math.cos(yaw)), abs(math.sin(yaw))
    return (width * cos + depth * sin, width * sin + depth * cos, height)


def local_box(entity: Entity, placement: Placement) -> Box:
    """The space that it takes in its parent's frame."""
    return Box.standing(
        posed_size(entity.size, placement.posture, placement.yaw), *placement.position
    )


def regions_for(
    holder: Entity, item: Entity, relation: Relation, space: int | None
) -> list[Region]:
    """Where to try, best first."""
    fittings = holder.fittings
    if relation == "on" and fittings.rim and (item.shape == "lid" or _bridges(item, fittings.rim)):
        return [fittings.rim]
    if relation == "on" and fittings.top:
        return [fittings.top, *(fittings.spaces[1:] if fittings.top.kind == "shelf" else ())]
    named = fittings.spaces[space - 1 : space] if space else ()
    return list(dict.fromkeys([*named, *fittings.spaces]))


def _bridges(item: Entity, rim: Region) -> bool:
    return item.size[0] > rim.box.size[0] and item.size[1] > rim.box.size[1]


def find_place(
    entities: Mapping[str, Entity],
    state: State,
    key: str,
    holder: str,
    relation: Relation,
    *,
    space: int | None = None,
    spot: Spot | None = None,
    posture: Posture = "level",
) -> Placement:
    """A place that nothing else takes, as near the spot as can be. Raises `Blocked` if none."""
    item, owner = entities[key], entities[holder]
    others = [
        (entities[other], local_box(entities[other], state.placements[other]))
        for other in state.children(holder)
        if other != key
    ]
    too_small = True
    regions = regions_for(owner, item, relation, space)
    for region in regions:
        turns: list[tuple[Posture, float]] = [(posture, 0.0), (posture, math.pi / 2)]
        if region.kind == "well" and region.box.size[2] > 0.05 and can_stand_upright(item.size):
            turns.append(("on_end", 0.0))
        sizes = {turn: posed_size(item.size, *turn) for turn in turns}
        turns = [turn for turn in turns if _could_fit(sizes[turn], region, owner)]
        too_small &= not turns
        for piled in (False, True) if region.kind == "well" or owner.fills_up else (False,):
            for turn in turns:
                wanted = spot or ((-1.0, 1.0) if owner.fills_up else None)
                if position := _free_position(
                    sizes[turn], region, others, wanted, piled=piled, like=item
                ):
                    return Placement(relation, holder, position, turn[1], region, turn[0])
    if key in owner.takes and regions:
        # InteractiveWorld's own furniture had room for it, so it goes on top of what is there.
        heap = Region("well", regions[0].box._replace(z1=math.inf))
        size = posed_size(item.size, posture)
        position = _free_position(size, heap, others, spot or (0.0, 0.5), piled=True)
        assert position is not None
        return Placement(relation, holder, position, 0.0, regions[0], posture)
    if too_small:
        raise Blocked(Reason.TARGET_TOO_SMALL, f"{key} is too large for {holder}")
    raise Blocked(Reason.NO_FREE_PLACEMENT, f"{holder} has no free place for {key}")


def _could_fit(size: Vec, region: Region, owner: Entity) -> bool:
    width, depth, height = region.box.size
    allowance = overhang(region, portable=not owner.category.furniture) + 1e-9
    fits_across = size[0] <= width * allowance and size[1] <= depth * allowance
    return fits_across and (region.kind != "shelf" or size[2] <= height)


def _free_position(
    size: Vec,
    region: Region,
    others: Sequence[tuple[Entity, Box]],
    spot: Spot | None,
    *,
    piled: bool,
    like: Entity | None = None,
) -> Vec | None:
    area = region.box
    centre = np.array(area.centre[:2])
    slack = np.maximum(np.subtract(area.size[:2], size[:2]) / 2, 0.0)
    here = [
        (entity, box)
        for entity, box in others
        if area.z0 - 1e-6 <= box.z0 < area.z1 + _PILE_ABOVE_RIM * (region.kind == "well")
    ]
    across, back = spot or _usual_spot(region, crowded=bool(here))
    wanted = centre + slack * (clamp(across, -1, 1), 2 * clamp(back, 0, 1) - 1)
    if not here:
        return (float(wanted[0]), float(wanted[1]), area.z0)
    if spot and (covered := _covered(size, wanted, here)):
        return (covered.centre[0], covered.centre[1], covered.z1)
    boxes = np.array([box for _, box in here])
    cluttered = any(entity.filler for entity, _ in here)
    points = _candidates(wanted, centre, slack, size, boxes, _MARGINS[: 1 if cluttered else None])
    # How far each candidate's footprint is from each other thing's; below zero they overlap.
    apart = np.abs(points[:, None] - (boxes[:, :2] + boxes[:, 3:5]) / 2)
    gaps = (apart - (boxes[:, 3:5] - boxes[:, :2] + size[:2]) / 2).max(axis=2)
    # Moving back costs more than moving aside, where a thing stays in sight.
    cost = np.hypot(*((points - wanted) * (1.0, 1.0 if spot else 2.5)).T)
    levels = np.where(gaps < 0, boxes[:, 5], area.z0).max(axis=1)
    if piled:
        best = int(np.argmin(levels * 100 + cost))
        usable = levels[best] < (area.z1 if region.kind == "well" else area.z0) + _PILE_ABOVE_RIM
    else:
        snug = region.kind == "well" or spot is not None
        cost += np.maximum(0.0, (0.01 if snug else 0.06) - gaps.min(axis=1)) * 12
        if like and not snug:
            # Behind one of its own kind, it would have no place from left to right.
            twins = boxes[[entity.category.key == like.category.key for entity, _ in here]]
            in_line = np.abs(points[:, :1] - (twins[:, 0] + twins[:, 3]) / 2) < size[0] * 0.8
            cost += in_line.any(axis=1) * _BEHIND_A_TWIN
        cost[gaps.min(axis=1) < 0] = np.inf
        best = int(np.argmin(cost))
        usable = np.isfinite(cost[best])
    return (float(points[best, 0]), float(points[best, 1]), float(levels[best])) if usable else None


def _usual_spot(region: Region, *, crowded: bool) -> Spot:
    if region.kind == "rim" or (region.box.size[0] < 0.45 and not crowded):
        return (0.0, 0.5)
    return (0.0, 0.55 if region.kind == "well" else 0.2)


def _candidates(
    wanted: Array, centre: Array, slack: Array, size: Vec, boxes: Array, gaps: Sequence[float]
) -> Array:
    """A free place, if there is one, touches an edge or another thing in each direction."""
    axes = []
    for axis in (0, 1):
        low, high = centre[axis] - slack[axis], centre[axis] + slack[axis]
        margins = size[axis] / 2 + np.array(gaps)[:, None]
        beside = [(boxes[:, axis] - margins).ravel(), (boxes[:, axis + 3] + margins).ravel()]
        values = np.concatenate([[wanted[axis], low, high], *beside])
        axes.append(np.unique(np.clip(values, low, high)))
    return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)


def _covered(size: Vec, wanted: Array, here: Sequence[tuple[Entity, Box]]) -> Box | None:
    """The smaller flat thing at this spot, which a flat thing laid there will cover."""
    for _, box in here:
        cover = Box.standing(size, *box.centre[:2])
        flat = size[2] < _FLAT and box.size[2] < _FLAT
        alone = not any(cover.shares_floor(other) for _, other in here if other is not box)
        if flat and alone and box.covers(*wanted) and cover.holds(box.grown(0.01)):
            return box
    return None


def is_vacant(entities: Mapping[str, Entity], state: State, key: str, place: Placement) -> bool:
    """Whether a thing can go back to a place that it had, on the floor of a region."""
    if place.parent is None or place.region is None or place.position[2] > place.region.box.z0:
        return False
    own = local_box(entities[key], place)
    others = (local_box(entities[k], state.placements[k]) for k in state.children(place.parent))
    return not any(map(own.overlaps, others))


def settled(entities: Mapping[str, Entity], state: State, holder: str | None) -> State:
    """After something is taken from a pile, what lay on it drops."""
    if holder is None:
        return state
    below: list[Box] = []
    for key in sorted(state.children(holder), key=lambda key: state.placements[key].position[2]):
        placement = state.placements[key]
        box = local_box(entities[key], placement)
        if placement.region and box.z0 > placement.region.box.z0:
            under = [other.z1 for other in below if other.shares_floor(box)]
            z = min(box.z0, max([placement.region.box.z0, *under]))
            placement = replace(placement, position=(*placement.position[:2], z))
            state, box = state.with_placement(key, placement), local_box(entities[key], placement)
        below.append(box)
    return state
