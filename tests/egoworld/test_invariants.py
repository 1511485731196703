"""Seeded random worlds and commands."""

from itertools import combinations
from random import Random

import pytest

from egoworld import World
from egoworld.arrangement import Arrangement
from egoworld.catalogue import ROOM_TYPES, SCENES, categories
from egoworld.floor import Floor
from egoworld.geometry import Box
from egoworld.placing import local_box
from taskpacks import ACTION_FAMILIES, Command
from tests.egoworld.packs import cupboard, do, flat, item, pack, piece

SHOULDERS = 0.17
FURNITURE = [kind for kind in categories().values() if kind.furniture]
PORTABLE = [kind for kind in categories().values() if not kind.furniture]


def seeds(quick, all_):
    return [
        seed if seed < quick else pytest.param(seed, marks=pytest.mark.exhaustive)
        for seed in range(all_)
    ]


def random_command(rng, world):
    family = rng.choice(
        [
            *ACTION_FAMILIES.values(),
            *[ACTION_FAMILIES[name] for name in ("pick", "place", "place_inside")] * 5,
        ]
    )
    keys = [rng.choice([*world.scene.names]) for _ in family.arguments]
    if world.held and keys and rng.random() < 0.8:
        keys[-1 if family.name in ("cut", "stir", "pour") else 0] = world.held
    return Command(rng.choice(family.verbs), tuple(keys))


def assert_sound(world, step):
    state, entities = world.state, world.scene.entities
    assert state.placements.keys() == entities.keys()
    assert [key for key, p in state.placements.items() if p.relation == "held"] == [
        state.held
    ] * bool(state.held)
    now = Arrangement.at_rest(world.scene, state)
    for key in set(world.scene.names.values()):
        assert now.box(key).z0 > -0.01 or state.root(key) == state.held, key
        assert world.scene.bounds.grown(0.5).covers(*now.box(key).centre[:2])
        boxes = [
            local_box(entities[child], state.placements[child]) for child in state.children(key)
        ]
        assert not any(a.overlaps(b, 1e-4) for a, b in combinations(boxes, 2)), (key, step.command)
    sat = state.seat or step.command.family in ("sit", "standup")
    for stretch in [] if sat else step.clip._recording.stretches:
        frames = range(0, stretch.frames, 2) if stretch.track else [stretch.frames - 1]
        moments = [stretch.arrangement(world.scene, index) for index in frames]
        if stretch.state.seat or stretch.swing:
            continue
        towed = next((key for key in stretch.in_hand if key != stretch.state.held), None)
        solids = Floor(moments[0], without=towed).solids
        for moment in moments:
            body = Box(*moment.pose.point, 0, *moment.pose.point, 1.7)
            assert min(map(body.gap, solids)) >= SHOULDERS, step.command


def wander(world, rng, steps):
    succeeded = 0
    for _ in range(steps):
        before = world.state
        step = world.step(random_command(rng, world))
        succeeded += step.ok
        if step.ok:
            assert_sound(world, step)
            step.clip.visible(step.clip.key_frames[-1:])
        else:
            assert world.state is before
    assert succeeded > steps / 8


@pytest.mark.parametrize("seed", seeds(3, 40))
def test_random_commands_never_crash_lose_a_thing_or_enter_geometry(seed):
    wander(flat(seed=seed), Random(seed), 150)


@pytest.mark.parametrize("seed", seeds(1, len(SCENES)))
def test_random_commands_are_as_safe_in_a_bare_scene(seed):
    wander(World(list(SCENES)[seed * 7 % len(SCENES)], seed=seed, render=False), Random(seed), 80)


def errand(rng):
    """A pack of arbitrary furniture and things, whose oracle carries each thing somewhere."""
    rooms = [f"{rng.choice(list(ROOM_TYPES))}_{number}" for number in range(rng.randint(1, 5))]
    tops = [kind.key for kind in FURNITURE if "surface" in kind.affordances]
    holders = [kind for kind in FURNITURE if "container" in kind.affordances]
    fixtures = {
        f"f{n}": piece(rng.choice(tops), rng.choice(rooms)) for n in range(rng.randint(1, 8))
    }
    containers = {
        f"c{n}": (cupboard if "openable" in kind.affordances else piece)(
            kind.key, rng.choice(rooms)
        )
        for n, kind in enumerate(rng.choices(holders, k=rng.randint(0, 6)))
    }
    objects, oracle, goals = {}, [], []
    for key in ("box", "plate"):
        objects[key] = item({"box": "storage_box"}.get(key, key), f"on:{rng.choice([*fixtures])}")
    small = [kind.key for kind in PORTABLE if max(kind.size) < 0.3 and kind.shape != "lid"]
    for n in range(rng.randint(1, 24)):
        start, end = (
            rng.choice([*fixtures, *containers, *(["box", "plate"] if rng.random() < 0.4 else [])])
            for _ in range(2)
        )
        cat = rng.choice(
            small
            if {start, end} & {"box", "plate"} or rng.random() < 0.9
            else [k.key for k in PORTABLE]
        )
        inside = [place in containers or place == "box" for place in (start, end)]
        place = (
            f"floor:{rooms[0]}" if rng.random() < 0.06 else f"{'in' if inside[0] else 'on'}:{start}"
        )
        spot = {"spot": [rng.uniform(-1, 1), rng.uniform(-0.5, 1)]} if rng.random() < 0.6 else {}
        objects[f"o{n}"] = item(cat, place, **spot)
        oracle += [f"Grab o{n}", f"LookAt o{n}", f"Grab o{n}"][rng.choice((0, 2)) :]
        oracle += [
            f"Walk {end}",
            f"{'PutInside' if inside[1] else 'Put'} o{n} {end}",
            f"LookAt {end}",
        ]
        goals.append(f"{'inside' if inside[1] else 'on'} o{n} {end}")
    oracle += [f"Close {key}" for key, unit in containers.items() if "door" in unit]
    return pack(
        rooms=rooms,
        fixtures=fixtures,
        containers=containers,
        objects=objects,
        oracle=oracle,
        goals=goals,
    ), oracle


@pytest.mark.parametrize("seed", seeds(8, 120))
def test_whatever_a_pack_asks_fits_and_can_be_reached(seed):
    task, oracle = errand(Random(seed))
    world = World(task, seed=seed, render=False)
    for text in oracle:
        do(world, text)
    assert all(row.ok for row in world.score().details)


def test_the_same_pack_seed_and_commands_give_the_same_states():
    def states(seed):
        world, rng = flat(seed=seed), Random(1)
        return [(world.step(random_command(rng, world)).reason, world.state) for _ in range(40)]

    assert states(5) == states(5)
    assert states(5) != states(6)
