"""Growing a piece of furniture, or a box or plate, until all that a task puts there fits."""

from collections.abc import Sequence

from egoworld.geometry import Vec
from egoworld.scene.entity import Region
from egoworld.scene.fittings import Needs, fittings_for, has_interior
from taskpacks.schema.world import Form

FORMS: dict[Form | None, Vec] = {
    None: (1.0, 1.0, 1.0),
    "tall": (0.95, 0.95, 1.28),
    "squat": (1.12, 1.12, 0.76),
    "slim": (0.76, 0.76, 1.0),
    "wide": (1.28, 1.28, 1.0),
    "small": (0.78, 0.78, 0.78),
    "large": (1.25, 1.25, 1.25),
    "square": (1.0, 1.0, 1.0),
}
"""How each form of a look-alike scales it."""
_OVERHANG = 1.8
_SHALLOW = 0.016
_STEP = 1.06
_MAX_STEPS = 60
_MAX_DEPTH = 0.9
_LARGEST = {"portable": (0.9, 0.7, 0.6), "furniture": (3.6, 1.2, 2.2)}
_MAX_ROW = {"top": 2.2, "shelf": 1.25}


def can_stand_upright(size: Vec) -> bool:
    """Whether it is long and thin enough to stand in a cup, as a pen or a spoon does."""
    return size[0] > 2.5 * max(size[1], size[2])


def overhang(region: Region, *, portable: bool) -> float:
    """How many times wider than a region a thing on it may be, as a loaf is than its plate."""
    flat = region.kind == "top" or (region.kind == "well" and region.box.size[2] < _SHALLOW)
    return _OVERHANG if region.kind == "rim" or (flat and portable) else 1.0


def grown_to_fit(
    shape: str,
    size: Vec,
    needs: Needs,
    on: Sequence[Vec],
    inside: Sequence[Vec],
    *,
    portable: bool,
    lidded: bool = False,
) -> Vec:
    width, depth, height = size
    largest = tuple(map(max, size, _LARGEST["portable" if portable else "furniture"]))
    for _ in range(_MAX_STEPS):
        fittings = fittings_for(shape, (width, depth, height), needs)
        if fittings.top:
            loads = [((fittings.top,), on), (fittings.spaces, inside)]
        else:
            loads = [(fittings.spaces, [*on, *inside])]
        lacking = set[str]().union(
            *(
                _lacking(regions, load, portable, lidded)
                for regions, load in loads
                if regions and load
            )
        )
        if not lacking:
            break
        larger = _one_step_larger(shape, (width, depth, height), lacking, portable)
        if any(side > limit for side, limit in zip(larger, largest, strict=True)):
            break
        width, depth, height = larger
    return (width, depth, height)


def _one_step_larger(shape: str, size: Vec, lacking: set[str], portable: bool) -> Vec:
    width, depth, height = size
    if portable and lacking != {"height"}:
        keeps_height = "height" not in lacking and (height < 0.04 or not has_interior(shape))
        return (width * _STEP, depth * _STEP, height if keeps_height else height * _STEP**0.6)
    if shape == "bin" and lacking - {"height"}:
        return (width * _STEP, depth * _STEP, height)
    deepen = "depth" in lacking or ("area" in lacking and depth < _MAX_DEPTH / _STEP)
    return (
        width * (_STEP if lacking & {"width", "area"} else 1),
        depth * (_STEP if deepen else 1),
        height * (_STEP if "height" in lacking else 1),
    )


def _lacking(
    regions: Sequence[Region], load: Sequence[Vec], portable: bool, lidded: bool
) -> set[str]:
    kind = regions[0].kind
    width, depth, height = regions[0].box.size
    if kind == "well" and height > 0.05:
        load = [
            (z, y, x) if can_stand_upright((x, y, z)) and x > width else (x, y, z)
            for x, y, z in load
        ]
    allowance = overhang(regions[0], portable=portable)
    lacking = set()
    if max(size[0] for size in load) > width * allowance:
        lacking.add("width")
    if max(size[1] for size in load) > depth * allowance:
        lacking.add("depth")
    if (kind == "shelf" or (kind == "well" and lidded)) and max(size[2] for size in load) > height:
        lacking.add("height")
    if len(load) == 1:
        return lacking
    # Things are set down wherever there is room, not packed, so a region is never filled.
    pad, fill = (0.01, 0.52) if portable or kind == "well" else (0.05, 0.45)
    layers = max(1.0, height / max(size[2] for size in load) * 0.7) if kind == "well" else 1.0
    area = sum((size[0] + pad) * (size[1] + pad) for size in load)
    if area > width * depth * len(regions) * fill * layers:
        lacking.add("area")
    row = sum(size[0] + pad for size in load) / len(regions)
    if not portable and kind in _MAX_ROW and width < min(row, _MAX_ROW[kind]):
        lacking.add("width")
    return lacking
