from itertools import combinations

import pytest

from egoworld import World
from egoworld.catalogue import ROOM_TYPES
from egoworld.geometry import Box
from egoworld.navigation import BODY_RADIUS, FloorMap
from taskpacks import InputError
from tests.egoworld.packs import cupboard, do, flat, item, pack, piece


@pytest.mark.parametrize("room", ROOM_TYPES)
def test_every_type_of_room_is_furnished_without_overlaps(room):
    world = World(pack(fixtures={"stand": piece("console_table", f"{room}_0")}), render=False)
    now = world.still().arrangement(0)
    standing = [key for key, place in world.state.placements.items() if place.parent is None]
    assert len(standing) >= 6
    solid = [key for key in standing if "seat" not in world.scene.entities[key].affordances]
    assert [(a, b) for a, b in combinations(solid, 2) if now.box(a).overlaps(now.box(b))] == []


def test_look_alikes_stay_alike_whatever_each_must_hold():
    units = {"full": cupboard("bottom_cabinet"), "empty": cupboard("bottom_cabinet")}
    things = {f"box{n}": item("box_of_cereal", "in:full") for n in range(14)}
    world = World(pack(containers=units, objects=things), render=False)
    assert world.thing("full").size == world.thing("empty").size != (0.92, 0.48, 0.86)


def test_scenery_is_never_a_look_alike_of_a_tasks_thing():
    world = flat()
    named = {
        world.scene.entities[key].shape
        for key in world.scene.things
        if world.thing(key).kind == "object"
    }
    scenery = [entity for entity in world.scene.entities.values() if entity.kind == "scenery"]
    assert scenery
    assert not named & {entity.shape for entity in scenery}
    assert "fridge" not in {entity.category.key for entity in scenery}


def test_spots_keep_their_order_from_left_to_right():
    row = {f"jar{n}": item("jar", "on:table", spot=[n / 3 - 1, 0.5]) for n in range(7)}
    world = World(pack(fixtures={"table": piece("breakfast_table")}, objects=row), render=False)
    do(world, "Walk table")
    bearings = [world.thing(key).bearing for key in row]
    assert bearings == sorted(bearings)
    assert world.visible() == {"table", *row}


def test_two_keys_for_one_piece_are_one_piece():
    bind = {"cat": "bottom_cabinet", "pick": {"name": "bottom_cabinet_abcdef_0"}}
    world = World(
        pack(
            fixtures={"top": piece("x", bind=bind)},
            containers={"unit": cupboard("x", bind=bind)},
            objects={"mug": item("mug", "on:top")},
        ),
        render=False,
    )
    assert world.holds("on", "mug", "top")
    assert world.holds("on", "mug", "unit")


def test_what_a_packs_program_does_to_an_unknown_thing_works():
    oracle = ["TurnOn gizmo", "Open hutch", "Grab gizmo", "PutInside gizmo hutch", "Close hutch"]
    task = pack(
        fixtures={"plinth": piece("plinth")},
        containers={"hutch": cupboard("hutch")},
        objects={"gizmo": item("gizmo", "on:plinth")},
        oracle=oracle,
        goals=["inside gizmo hutch", "running gizmo"],
    )
    world = World(task, render=False)
    do(world, *oracle)
    assert world.score().success


def test_a_portable_fixture_gets_something_to_stand_on():
    world = World(pack(fixtures={"kettle": piece("electric_kettle")}), render=False)
    assert world.thing("kettle").position[2] > 0.7
    do(world, "TurnOn kettle")


def test_the_start_keeps_out_of_forbidden_rooms():
    assert (
        flat(start={"forbid_rooms": ["kitchen_0"]}, oracle=["Walk counter"]).room
        == "private_office_0"
    )
    assert flat(oracle=["Walk counter"]).room == "kitchen_0"


def test_walls_and_shut_doors_hide_things():
    world = flat()
    seen = do(world, "Walk counter", "LookAround").clip.visible()
    assert {"fridge", "mug"} <= seen
    assert not seen & {"milk", "desk", "keys"}
    assert "milk" in do(world, "Open fridge").clip.visible()


@pytest.mark.parametrize(
    ("world", "field"),
    [
        ({"preload": {"fridge": 2}}, "world.preload: is not supported"),
        ({"object_groups": [{"id": "a"}]}, "world.object_groups: is not supported"),
        (
            {"objects": {"mug": item("mug", "floor:kitchen_0", scale=[1, 0, 1])}},
            "objects.mug: scale",
        ),
        ({"decor": [{"cat": "vase", "on": "mantel"}]}, r"decor\[0\]: rests on no thing: 'mantel'"),
        (
            {"objects": {f"o{n}": item("mug", "floor:kitchen_0") for n in range(201)}},
            "up to 200 things",
        ),
    ],
)
def test_what_the_engine_cannot_build_is_refused_by_field(world, field):
    with pytest.raises(InputError, match=field):
        World(pack(**world), render=False)


def test_a_route_goes_round_an_obstacle_and_not_through_a_narrow_gap():
    room = Box(0, 0, 0, 5, 5, 3)
    wall = Box(2, -1, 0, 2.1, 4, 3)
    path = FloorMap(room, [wall]).route((1, 1), (4, 1))
    assert max(y for _, y in path) >= 4 + BODY_RADIUS
    assert FloorMap(room, [wall, Box(2, 4.3, 0, 2.1, 6, 3)]).route((1, 1), (4, 1)) is None
