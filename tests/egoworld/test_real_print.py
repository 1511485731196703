import numpy as np
import pytest

from egoworld import World
from taskpacks import InputError
from tests.egoworld.ocr import needs_ocr, readings, unread
from tests.egoworld.packs import crowded_fields, do, fullest_fields, item, pack, piece, printed


def looks(fields, seed=0):
    """A look at each labelled thing."""
    task = pack(**fields)
    world = World(task, seed=seed)
    for key in dict.fromkeys(label.mount.on for label in task.world.labels.values()):
        if inside := world.thing(key).inside:
            do(world, f"Open {inside}")
        yield do(world, f"LookAt {key}").clip
        if inside:
            do(world, f"Close {inside}")


@pytest.mark.parametrize("fields", [crowded_fields("dim"), fullest_fields("dim")])
@pytest.mark.parametrize("seed", range(3))
def test_one_look_makes_every_label_of_a_thing_legible(fields, seed):
    read = {label for clip in looks(fields, seed) for label in clip.legible_labels()}
    assert read == set(fields["labels"])


@needs_ocr
@pytest.mark.parametrize(
    ("fields", "quality"),
    [
        (crowded_fields("dim"), 80),
        pytest.param(crowded_fields("evening"), 60, marks=pytest.mark.exhaustive),
        pytest.param(fullest_fields("dim"), 60, marks=pytest.mark.exhaustive),
    ],
)
def test_what_is_called_legible_is_read_back_from_the_degraded_jpeg(fields, quality):
    missed = {
        label: unread(clip, index, label, quality)
        for clip in looks(fields)
        for label, index in readings(clip).items()
    }
    assert missed == {label: [] for label in fields["labels"]}


@needs_ocr
def test_small_print_cannot_be_read_without_a_look():
    world = World(pack(**crowded_fields()))
    walks = [do(world, f"Walk {key}").clip for key in ("counter", "shelf", "fridge", "table")]
    assert not any(clip.legible_labels(range(len(clip))) for clip in walks)
    assert {"glass", "tuesday", "batteries", "friday"} <= set(unread(walks[-1], -1, "bins"))


def test_a_back_is_unseen_until_a_look_turns_the_thing_over():
    world = World(pack(**crowded_fields()), render=False)
    grab = do(world, "Grab oats").clip
    assert "oats_back" not in grab.legible_labels(range(len(grab)))
    look = do(world, "LookAt oats").clip
    frames = readings(look)
    assert frames["oats_front"] < frames["oats_back"]
    assert "oats" not in look.legible([frames["oats_front"]])
    assert "oats" in look.legible([frames["oats_back"]])
    assert world.thing("oats").print == ("Honey Granola", "Fernhill")
    assert world.thing("pills").print == ()


@pytest.mark.parametrize("cat", ["chocolate_bar", "paper_sheet", "tub_of_cocoa", "first_aid_kit"])
def test_flat_and_round_things_have_backs_too(cat):
    labels = {"back": printed("it", "packaging", "Contains", ["Milk and soya"], face="back")}
    objects = {"it": item(cat, "on:table")}
    task = pack(fixtures={"table": piece("table")}, objects=objects, labels=labels, head_camera={})
    assert do(World(task, render=False), "LookAt it").clip.legible_labels() == {"back"}


@pytest.mark.parametrize(
    ("label", "cause"),
    [
        (printed("it", "shelf_tag", "Jam", price="2.10"), "must start on a shelf or a top"),
        (printed("table", "packaging", "Oak", face="back"), "only an object can be turned over"),
    ],
)
def test_print_that_could_never_be_seen_is_refused(label, cause):
    objects = {"it": item("jar", "floor:kitchen_0")}
    with pytest.raises(InputError, match=cause):
        World(pack(fixtures={"table": piece("table")}, objects=objects, labels={"a": label}))


@pytest.mark.parametrize("seed", range(4))
def test_the_frame_that_shows_a_jar_s_label_shows_how_full_it_is(seed):
    task = pack(
        fixtures={"table": piece("table")},
        objects={"it": item("jar", "on:table", fill=0.5)},
        labels={"name": printed("it", "packaging", "Flour")},
        head_camera={"light": "dim"},
    )
    world = World(task, seed=seed, render=False)
    clip = do(world, "LookAt it").clip
    now, key = clip.arrangement(readings(clip)["name"]), world.scene.names["it"]
    foot_and_shoulder = np.outer((0.03, 0.75), (0, 0, world.scene.entities[key].size[2]))
    _, y, z = now.camera.inverse().apply(now.frame(key).apply(foot_and_shoulder)).T
    assert (np.abs(z / y) < np.tan(now.pose.fov / 2)).all()
