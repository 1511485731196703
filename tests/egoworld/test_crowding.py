import itertools
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from egoworld import World
from egoworld.catalogue import COLOURS, colour_word, lookup
from egoworld.catalogue.colours import muted
from egoworld.placing import local_box
from egoworld.scene.crowding import clutter_places
from egoworld.sight import Sight
from taskpacks import InputError
from tests.egoworld.packs import crowded_fields, cupboard, do, item, pack, piece

GOODS = [
    "can_of_corn",
    "jar_of_jam",
    "box_of_tea",
    "mug",
    "apple",
    "bottle_of_water",
    "wallet",
    "bag_of_nuts",
]
PIECES = [
    "countertop",
    "grocery_shelf",
    "desk",
    "bookcase",
    "shelf",
    "coffee_table",
    "fridge",
    "cabinet",
    "drawer",
]
# Rows too long for their place, and how many of the named things the others then hide.
OVERFULL = {("countertop", seed): 1 + (seed == 10) for seed in range(8, 12)} | {("fridge", 2): 1}


def crowded(cat, count, seed):
    """Some things on a cluttered piece, and as many again that the oracle brings there."""
    rng, inside = Random(seed), cat in ("fridge", "cabinet", "drawer")
    spots = np.linspace(-0.9, 0.9, count).tolist()
    place = "in:piece" if inside else "on:piece"
    objects = {f"a{n}": item(rng.choice(GOODS), place, spot=[u, 0.25]) for n, u in enumerate(spots)}
    objects |= {f"b{n}": item(rng.choice(GOODS), "on:source") for n in range(3)}
    verb = "PutInside" if inside else "Put"
    oracle = [text for n in range(3) for text in (f"Grab b{n}", f"{verb} b{n} piece")]
    fixtures, containers = {"source": piece("table")}, {}
    (containers if inside else fixtures)["piece"] = (cupboard if inside else piece)(cat, clutter=1)
    task = pack(fixtures=fixtures, containers=containers, objects=objects, oracle=oracle)
    return World(task, seed=seed, render=False), oracle


def seen_without_clutter(clip, keys):
    now = clip.arrangement(len(clip) - 1)
    clutter = frozenset(key for key, entity in now.scene.entities.items() if entity.filler)
    return set(
        Sight(replace(now, state=replace(now.state, absent=clutter)), (512, 405)).visible(keys)
    )


def overlapping(world, holder):
    entities, state = world.scene.entities, world.state
    boxes = {key: local_box(entities[key], state.placements[key]) for key in state.children(holder)}
    return [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(1, 12))]
)
@pytest.mark.parametrize("cat", PIECES)
def test_clutter_keeps_named_things_in_order_in_sight_and_leaves_room(cat, seed):
    count = 4 + seed % 5 if cat != "countertop" else 9 + seed
    world, oracle = crowded(cat, count, seed)
    named = [f"a{n}" for n in range(count)]
    assert sum(entity.filler for entity in world.scene.entities.values()) >= 2
    shelves = {}
    for key in named:
        shelves.setdefault(world.state.placements[key].region, []).append(world.thing(key).across)
    assert all(row == sorted(set(row)) for row in shelves.values())
    if world.thing("piece").is_open is False:
        do(world, "Open piece")
    clip = do(world, "Walk piece", "LookAt piece").clip
    assert len(set(named) - clip.visible()) <= OVERFULL.get((cat, seed), 0)
    assert seen_without_clutter(clip, named) <= clip.visible()
    do(world, *oracle)
    assert overlapping(world, "piece") == []
    assert all(
        (place := world.state.placements[f"b{n}"]).position[2] == place.region.box.z0
        for n in range(3)
    )


def test_named_things_stand_unevenly():
    world, _ = crowded("countertop", 6, 0)
    places = [world.state.placements[f"a{n}"] for n in range(6)]
    x, y, _ = np.array([place.position for place in places]).T
    assert np.ptp(np.diff(x)) > 0.03
    assert np.ptp(y) > 0.05
    assert np.ptp([place.yaw for place in places]) > 0.2


def test_clutter_is_never_of_a_kind_that_the_task_names():
    world = World(pack(**crowded_fields()), render=False)
    fillers = {entity.shape for entity in world.scene.entities.values() if entity.filler}
    assert fillers
    assert not fillers & {"box", "carton", "can", "jar", "mug", "glass", "bottle", "pill_bottle"}
    assert all(
        lookup(key).match == "exact"
        for place in clutter_places()
        for key in place["things"].split()
    )


def hiding(front="box_of_cereal", hidden="can_of_corn", seed=0, on="countertop", **fields):
    objects = {
        "front": item(front, "on:piece"),
        "hidden": item(hidden, "on:piece", **{"behind": "front", "tint": "magenta", **fields}),
    }
    fixtures = {"piece": piece(on, clutter=0.5), "table": piece("table")}
    return World(pack(fixtures=fixtures, objects=objects, head_camera={}), seed=seed)


@pytest.mark.parametrize(("on", "seed"), [("countertop", 0), ("shelf", 1), ("desk", 2)])
def test_a_thing_behind_another_shows_only_once_that_is_moved(on, seed):
    def magenta():
        red, green, blue = np.moveaxis(world.still().frame(0).astype(int), 2, 0)
        return ((red > green + 45) & (blue > green + 35) & (red > blue + 8)).sum()

    world = hiding(hidden="pill_bottle", on=on, seed=seed)
    do(world, "Walk piece")
    assert "hidden" not in world.visible()
    assert magenta() < 8
    assert world.thing("hidden").behind == "front"
    do(world, "Grab front", "Put front table", "Walk piece")
    assert "hidden" in world.visible()
    assert magenta() > 40
    assert world.thing("hidden").behind is None


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"front": "apple"}, "cannot hide"),
        ({"hidden": "toaster"}, "cannot hide"),
        ({"behind": "nothing"}, "the world has no object 'nothing'"),
        ({"behind": "hidden"}, "must be in front"),
        ({"fill": 0.5}, "only a bottle, jar, tub, jug or glass"),
    ],
)
def test_what_cannot_be_shown_is_refused_by_name(fields, cause):
    with pytest.raises(InputError, match=f"objects.hidden.*{cause}"):
        hiding(**fields)


def test_a_muted_colour_keeps_its_name():
    assert all(colour_word(muted(rgb)) == colour_word(rgb) for rgb in COLOURS.values())
    assert muted(COLOURS["blue"]) != COLOURS["blue"]


@pytest.mark.parametrize(
    ("cat", "plain", "other"),
    [
        ("bottle_of_cola", {"fill": 0.8}, {"fill": 0.3}),
        ("jar_of_jam", {}, {"form": "tall"}),
        ("mug", {}, {"form": "square"}),
        ("mug", {}, {"wear": "chipped"}),
        ("plate", {}, {"wear": "cracked"}),
        ("t_shirt", {}, {"wear": "stained"}),
        ("bread", {}, {"wear": "mouldy"}),
        ("can_of_corn", {}, {"wear": "dented"}),
    ],
)
def test_a_look_alike_differs_in_a_close_look_and_only_its_form_is_told(cat, plain, other):
    frames, told = [], []
    for fields in (plain, other):
        objects = {"it": item(cat, "on:table", **fields)}
        world = World(pack(fixtures={"table": piece("countertop")}, objects=objects, lived_in=True))
        clip = do(world, "LookAt it").clip
        frames.append(clip.frame(clip.key_frames[-1]).astype(int))
        thing = world.thing("it")
        told.append((thing.names, thing.colour, thing.print) if "form" in other else thing)
    assert (np.abs(frames[0] - frames[1]).max(axis=2) > 24).sum() > 300
    assert told[0] == told[1]
