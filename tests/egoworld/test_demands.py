"""A pack's own program ran on InteractiveWorld's furniture, so it must run on ours."""

import pytest

from egoworld import Reason, World
from tests.egoworld.packs import command, cupboard, do, item, pack, piece

TABLE = {"table": piece("breakfast_table")}


def played(oracle, goals, **world):
    world = World(pack(oracle=oracle, goals=goals, **world), render=False)
    do(world, *oracle)
    assert world.score().success
    return world


@pytest.mark.parametrize(
    ("holder", "thing"),
    [("plate", "plate"), ("storage_box", "storage_box"), ("mug", "broom"), ("tupperware", "lid")],
)
def test_what_a_pack_puts_in_a_thing_goes_in_and_the_thing_stays_portable(holder, thing):
    objects = {"holder": item(holder, "on:table"), "thing": item(thing, "on:table")}
    oracle = ["Grab thing", "PutInside thing holder"]
    world = played(oracle, ["inside thing holder"], fixtures=TABLE, objects=objects)
    assert max(world.thing("holder").size) < 1


def test_only_what_the_pack_puts_there_is_heaped_on_a_full_place():
    objects = {f"ball{n}": item("basketball", "in:bowl") for n in range(16)}
    objects |= {"bowl": item("bowl", "on:table"), "other": item("suitcase", "on:table")}
    world = World(pack(fixtures=TABLE, objects=objects), render=False)
    now = world.still().arrangement(0)
    balls = [now.box(f"ball{n}").grown(-0.001) for n in range(16)]
    assert not any(a.overlaps(b) for index, a in enumerate(balls) for b in balls[:index])
    do(world, "Grab other")
    assert world.step(command("PutInside other bowl")).reason == Reason.TARGET_TOO_SMALL


def test_dropping_down_a_pile_is_not_being_moved():
    objects = {"low": item("folder", "on:table", spot=[0, 0.5])}
    objects["high"] = item("folder", "on:table", spot=[0, 0.5], scale=1.3)
    world = World(pack(fixtures=TABLE, objects=objects), render=False)
    before = world.thing("high").position[2]
    do(world, "Grab low")
    assert world.thing("high").position[2] < before
    assert world.holds("unmoved", "high")
    assert not world.holds("unmoved", "low")


def test_a_thing_with_no_spot_stays_clear_of_the_spots_that_commands_name():
    fixtures = {**TABLE, "shelf": piece("shelf")}
    objects = {"small": item("folder", "on:table"), "large": item("folder", "on:table", scale=1.2)}
    objects["apple"] = item("apple", "on:shelf")
    put = "[Put] <{}> (1) <shelf> (1) @place_spot=0:0.5"
    oracle = ["Grab small", put.format("small"), "Grab large", put.format("large")]
    world = played(oracle, ["on large shelf"], fixtures=fixtures, objects=objects)
    assert world.still().arrangement(0).is_hidden("small")


def test_nothing_pokes_through_a_lid():
    objects = {key: item(key, "on:table") for key in ("storage_box", "lid", "bottle_of_wine")}
    oracle = ["Grab bottle_of_wine", "PutInside bottle_of_wine storage_box"]
    oracle += ["Grab lid", "Put lid storage_box"]
    world = played(oracle, ["on lid storage_box"], fixtures=TABLE, objects=objects)
    now = world.still().arrangement(0)
    assert now.box("bottle_of_wine").z1 <= now.box("lid").z0


def test_a_loaf_overhangs_its_plate():
    objects = {"plate": item("plate", "on:table"), "loaf": item("baguette", "on:plate")}
    world = World(pack(fixtures=TABLE, objects=objects), render=False)
    assert world.thing("plate").size[0] < world.thing("loaf").size[0]


def test_a_door_that_the_pack_lacks_stands_open():
    containers = {"washer": piece("dishwasher", kind="open_bin"), "fridge": cupboard("fridge")}
    objects = {
        "plate": item("plate", "in:washer"),
        "milk": item("carton", "in:fridge"),
        "kit": item("toolbox", "on:table"),
        "tape": item("tape", "in:kit"),
        "lunch": item("lunch_box", "on:table"),
    }
    world = World(pack(fixtures=TABLE, containers=containers, objects=objects), render=False)
    opened = [key for key in ("washer", "fridge", "kit", "lunch") if world.holds("open", key)]
    assert opened == ["washer", "kit"]
    do(world, "LookAt plate", "LookAt tape")


def test_the_back_of_a_grown_appliance_is_within_reach():
    objects = {f"pot{n}": item("stockpot", "in:oven", spot=[0, 1]) for n in range(6)}
    oracle = ["Open oven", "Grab pot0"]
    played(oracle, ["held pot0"], containers={"oven": cupboard("oven")}, objects=objects)
