"""Sweeps of the catalogue for things that float, poke through, or lose their looks when cut."""

import numpy as np
import pytest

from egoworld import World
from egoworld.catalogue import categories, lookup
from egoworld.motion.grips import holding_grip
from egoworld.render.arms import digit_bones, posed_arm
from egoworld.render.batches import MOST_VERTICES, meshes_of
from egoworld.render.hand import DIGITS
from egoworld.render.looks import Look, model_of, outline
from egoworld.render.mesh import WHITE
from egoworld.scene.cast import scenery
from tests.egoworld.packs import cupboard, do, item, pack, piece, printed

EVERY = list(categories().values())
BY_SHAPE = list({kind.shape: kind for kind in reversed(EVERY)}.values())


def pieces_of(kind, **look):
    model = model_of(scenery("it", kind, "object"), Look(kind.rgb, **look))
    return [piece for piece in model.pieces[None] if piece.paint.when not in ("on", "shut")]


def digit_gaps(entity, *, cut=False):
    """How far each finger, and then the thumb, is from the thing that the hand holds."""
    grip = holding_grip(entity, cut=cut)
    points, bones = grip.frame.inverse().apply(outline(entity, cut=cut)), digit_bones(grip)
    return [
        min(
            np.linalg.norm(points - bone.apply((0, length * share, 0)), axis=1).min() - radius
            for bone, length, radius in zip(
                bones[3 * n :], digit.lengths, digit.radii, strict=False
            )
            for share in (0, 0.5, 1)
        )
        for n, digit in enumerate(DIGITS)
    ]


@pytest.mark.parametrize("kinds", [BY_SHAPE, pytest.param(EVERY, marks=pytest.mark.exhaustive)])
def test_nothing_that_is_held_floats_beside_the_hand(kinds):
    floating = [
        (kind.key, cut)
        for kind in kinds
        for cut in (False, True)[: 1 + ("edible" in kind.affordances)]
        if not kind.furniture
        for gaps in [digit_gaps(scenery("it", kind, "object"), cut=cut)]
        if min(gaps) > 0.006 or sorted(gaps)[1] > 0.025
    ]
    assert floating == []


def height_under(triangles, x, y, below):
    """Of the highest upward face over a point."""
    a, b, c = (triangles[:, corner] for corner in range(3))

    def area(p, q):
        return (p[:, 0] - x) * (q[:, 1] - y) - (p[:, 1] - y) * (q[:, 0] - x)

    shares = np.array([area(b, c), area(c, a), area(a, b)])
    hit = (shares >= 0).all(axis=0) & (shares.sum(axis=0) > 1e-12)
    heights = (shares[:, hit] * triangles[hit, :, 2].T).sum(axis=0) / shares[:, hit].sum(axis=0)
    return heights[heights < below].max(initial=-1.0)


def test_what_a_holder_holds_rests_on_it_and_not_in_its_walls():
    # A pestle stands in the mortar, a tap reaches over the sink, and a vase has a neck.
    spots = {"mortar": [(-0.3, 0)], "sink": [(0, 0), (0.4, -0.4)], "vase": [(0, 0)]}
    faults = []
    for kind in BY_SHAPE:
        triangles = np.concatenate([piece.vertices[piece.faces] for piece in pieces_of(kind)])
        for region in scenery("it", kind).regions:
            box = region.box
            if region.slides or (kind.shape == "chest" and region.kind == "top"):
                continue  # These are on a part that moves.
            for u, v in spots.get(kind.shape, [(0, 0), (0.4, 0.4), (-0.4, -0.4), (0.4, -0.4)]):
                x, y = np.add(box.centre[:2], np.multiply((u + 1e-3, v + 2e-3), box.size[:2]))
                roof = box.z1 - 1e-3 if region.kind == "shelf" else np.inf
                if abs(height_under(triangles, x, y, roof) - box.z0) > 0.025:
                    faults.append((kind.key, region.kind, u, v))
    assert faults == []


def test_nothing_pokes_through_a_holder_once_it_is_shut():
    objects = {
        "bag": item("backpack", "on:table", affordances=["openable"]),
        "present": item("gift_box", "on:table", tint="magenta"),
        "pole": item("bottle_of_wine", "on:table", tint="magenta", form="tall"),
    }
    world = World(
        pack(
            fixtures={"table": piece("table")},
            objects=objects,
            oracle=["Grab present", "PutInside present bag"],
        )
    )

    def magenta():
        clip = do(world, "LookAt bag").clip
        red, green, blue = np.moveaxis(clip.frame(clip.key_frames[-1]).astype(int), 2, 0)
        return ((red > green + 45) & (blue > green + 35)).sum()

    do(world, "Grab present", "PutInside present bag", "Grab pole", "PutInside pole bag")
    assert magenta() > 200
    do(world, "Close bag")
    assert magenta() == 0


def test_cut_food_keeps_its_own_colours_and_place():
    for kind in (kind for kind in BY_SHAPE if "edible" in kind.affordances):
        pieces = pieces_of(kind, cut=True)
        spread = np.ptp(np.concatenate([piece.vertices for piece in pieces]), axis=0)
        assert (spread[:2] <= np.multiply(kind.size[:2], 1.16)).all(), kind.key
        assert pieces_of(kind)[0].paint.rgb in {piece.paint.rgb for piece in pieces}, kind.key
        assert all(len(mesh.faces) <= MOST_VERTICES for mesh in meshes_of(pieces)), kind.key


def test_cut_broccoli_is_florets_and_cut_cucumber_is_not():
    def depth_to_width(key):
        points = np.concatenate([piece.vertices for piece in pieces_of(lookup(key), cut=True)])
        return np.ptp(points[:, 1]) / np.ptp(points[:, 0])

    whole, cut = (len(pieces_of(lookup("broccoli"), cut=cut)) for cut in (False, True))
    assert cut == 6 * whole
    assert depth_to_width("broccoli") > 3 * depth_to_width("cucumber")


@pytest.mark.parametrize("cat", ["can_of_corn", "bottle_of_water", "mug", "box_of_cereal"])
def test_the_hand_that_takes_a_thing_is_not_inside_its_neighbour(cat):
    objects = {
        "it": item(cat, "on:table", spot=[0, 0.5]),
        "neighbour": item("jar", "on:table", spot=[0.14, 0.2]),
    }
    world = World(pack(fixtures={"table": piece("countertop")}, objects=objects), render=False)
    clip = do(world, "Grab it").clip
    now = clip.arrangement(clip.highlights[-1])
    bones = posed_arm(now.pose, now.pose.right, 1.0, WHITE, WHITE).bones
    points = np.array([bone.position for bone in bones])

    def gap(key):
        box = now.box(world.scene.names[key])
        return np.linalg.norm(points - np.clip(points, box[:3], box[3:]), axis=1).min()

    assert gap("it") < 0.015 < gap("neighbour")


@pytest.mark.parametrize("cat", ["cell_phone", "can_of_corn"])
@pytest.mark.parametrize(
    "holder", ["trash_can", "sink", "shopping_cart", "stockpot", "suitcase", "wicker_basket"]
)
def test_an_arm_reaches_over_a_rim_and_not_through_the_wall(holder, cat):
    fields = {"fixtures": {"table": piece("table")}, "objects": {"it": item(cat, "on:table")}}
    if scenery("it", lookup(holder)).portable:
        fields["objects"]["holder"] = item(holder, "on:table")
    else:
        fields["containers"] = {"holder": piece(holder)}
    world = World(pack(**fields), render=False)
    key = world.scene.names["holder"]
    (region,) = (it for it in world.scene.entities[key].regions if it.kind == "well")
    for clip in (do(world, "Grab it", "PutInside it holder").clip, do(world, "Grab it").clip):
        now = clip.arrangement(clip.highlights[-1])
        well = region.box.moved(now.frame(key))
        forearm = posed_arm(now.pose, now.pose.right, 1.0, WHITE, WHITE).bones[0]
        points = forearm.apply([(0, -back, 0) for back in np.linspace(0, 0.27, 20)])
        assert all(z > well.z1 or well.grown(-0.02).covers(x, y) for x, y, z in points)


def test_an_arm_reaches_over_the_front_of_a_drawer():
    fields = {"containers": {"it": cupboard("dresser")}, "objects": {"mug": item("mug", "in:it")}}
    world = World(pack(**fields), render=False)
    clip = do(world, "Open it", "Grab mug").clip
    now = clip.arrangement(clip.highlights[-1])
    (drawer,) = now.leaf_boxes(world.scene.names["it"], 1.0)
    forearm = posed_arm(now.pose, now.pose.right, 1.0, WHITE, WHITE).bones[0]
    points = forearm.apply([(0, -back, 0) for back in np.linspace(0, 0.27, 20)])
    assert all(z > drawer.z1 or drawer.covers(x, y) for x, y, z in points)


def test_a_jar_holds_what_its_label_says():
    names = ("Coffee", "Rice", "Flour")
    task = pack(
        fixtures={"table": piece("table")},
        objects={name.lower(): item("jar", "on:table", fill=0.5) for name in names},
        labels={f"label_{name}": printed(name.lower(), "packaging", name) for name in names},
    )
    scene = World(task, render=False).scene
    jars = [scene.entities[scene.names[name.lower()]] for name in names]
    coffee, rice, flour = (model_of(jar, Look(jar.rgb)).pieces[None][0].paint.rgb for jar in jars)
    assert sum(coffee) < 1 < sum(rice) < 2.5 < sum(flour)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "kind",
    [
        kind
        for kind in BY_SHAPE
        if "container" in kind.affordances
        and ("openable" in kind.affordances or not kind.furniture)
        and kind.shape != "glass_cabinet"
    ],
    ids=lambda kind: kind.key,
)
def test_every_holder_hides_a_tall_thing_while_it_is_shut(kind):
    objects, containers = {"it": item("candle", "in:holder", tint="magenta", form="tall")}, {}
    if kind.furniture:
        containers["holder"] = cupboard(kind.key)
    else:
        objects["holder"] = item(kind.key, "on:table", affordances=["openable"])
    fixtures, oracle = {"table": piece("table")}, ["Open holder", "Close holder"]
    task = pack(fixtures=fixtures, containers=containers, objects=objects, oracle=oracle)
    world, magenta = World(task, frame_size=(256, 202)), []
    for command in oracle:
        do(world, command)
        red, green, blue = np.moveaxis(world.still().frame(0).astype(int), 2, 0)
        magenta.append(((red > green + 45) & (blue > green + 35)).sum())
    assert magenta[0] > magenta[1] == 0
