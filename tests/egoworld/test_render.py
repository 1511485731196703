import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

from egoworld import World, check_graphics
from egoworld.catalogue import categories
from egoworld.printing.fonts import font
from egoworld.render.looks import Look, model_of
from egoworld.scene.cast import scenery
from taskpacks import InputError
from tests.egoworld.ocr import needs_ocr
from tests.egoworld.packs import do, flat, item, label, pack, piece

ROWS = [
    "Oat biscuits|12 boxes|Aisle 4",
    "Green tea|7 tins|Aisle 9",
    "Dish soap|25 bottles|Stockroom",
    "Light bulbs|36 packs|Aisle 2",
    "Paper towels|48 rolls|Loading bay",
    "Brown rice|53 bags|Aisle 6",
    "Olive oil|19 bottles|Front window",
    "Batteries|80 cards|Checkout",
]


def read(frame):
    file = io.BytesIO()
    # Tesseract wants print about 30 pixels high. Enlarging adds nothing that the frame lacks.
    Image.fromarray(frame).resize((1024, 810), Image.Resampling.LANCZOS).save(file, "PNG")
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    done = subprocess.run(
        command,
        input=file.getvalue(),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    return " ".join(done.stdout.decode().split())


def summary_frame(step):
    return step.clip.frame(step.clip.key_frames[-1])


def differing(first, second):
    return int((np.abs(first.astype(int) - second).max(axis=2) > 24).sum())


@needs_ocr
def test_print_under_look_at_is_read_back_by_ocr(tmp_path):
    scan = Image.new("RGB", (1400, 1000), "white")
    ImageDraw.Draw(scan).text((90, 400), "Key 4471 opens gate B", "black", font("Semibold", 64))
    scan.save(tmp_path / "scan.png")
    objects = {
        "list": item("clipboard", "on:desk"),
        "scan": item("paper_sheet", "on:desk"),
        "jar": item("jar", "on:desk"),
    }
    labels = {
        "a": label("list", "RESTOCK TODAY", ROWS),
        "b": label("scan", "NOTICE", renderer="document_scan", source="scan.png"),
        "c": label("jar", "LENTILS", ["350 grams"], renderer="short_string"),
    }
    expected = {
        "list": [cell for row in ROWS for cell in row.split("|")],
        "scan": ["Key 4471 opens gate B"],
        "jar": ["LENTILS", "350 grams"],
    }
    with World(
        pack(fixtures={"desk": piece("desk")}, objects=objects, labels=labels), labels_dir=tmp_path
    ) as world:
        for key, phrases in expected.items():
            step = do(world, f"LookAt {key}")
            frame = summary_frame(step)
            assert frame.shape == (405, 512, 3)
            text = read(
                frame
                if key != "jar"
                else np.pad(
                    frame[90:315, 130:382], ((90, 90), (130, 130), (0, 0)), constant_values=255
                )
            )
            assert [phrase for phrase in phrases if phrase not in text] == [], text
            assert key in step.clip.legible()


@pytest.fixture(scope="module")
def world():
    events = [
        {"type": "entity_tint", "after_command": "[Wait] 1s", "entities": ["mug"], "tint": "blue"},
        {
            "type": "surface_effect_visibility",
            "after_command": "[Squat]",
            "effects": ["spill"],
            "visible": True,
            "initially_visible": False,
        },
    ]
    spills = {"spill": {"surface": "desk", "size": [0.3, 0.3], "spot": [-1, 0]}}
    with flat(
        render=True, runtime={"visual_state_events": events, "surface_effects": spills}
    ) as opened:
        yield opened


def seen_from(clip, world):
    """The world as it is now, from where a past clip ended."""
    now = world.still().arrangement(0)
    pose = clip.arrangement(clip.key_frames[-1]).pose
    return world.renderer.draw(type(now)(now.scene, now.state, pose, {}))


@pytest.mark.parametrize(
    ("key", "commands"),
    [
        ("mug", ["[Wait] 1s"]),
        ("desk", ["Squat"]),
        ("stove", ["TurnOn stove"]),
        ("laptop", ["TurnOn laptop"]),
        ("fridge", ["Open fridge"]),
        ("drawer", ["Open drawer"]),
        ("apple", ["Grab knife", "Cut apple knife", "Put knife counter"]),
    ],
)
def test_a_change_of_state_shows(world, key, commands):
    clip = do(world, f"Walk {key}", f"LookAt {key}").clip
    before = seen_from(clip, world)
    assert differing(before, seen_from(clip, world)) == 0
    do(world, *commands)
    assert differing(before, seen_from(clip, world)) > 500


def test_cooking_browns_food(world):
    clip = do(world, "Grab apple", "Put apple pan", "LookAt apple").clip
    raw = seen_from(clip, world)
    do(world, "Cook apple")
    assert differing(raw, seen_from(clip, world)) > 500


def test_a_past_frame_is_drawn_the_same_at_any_time(world):
    step = do(world, "Walk counter", "Grab plate")
    first = [step.clip.frame(index) for index in step.clip.key_frames]
    do(world, "Put plate desk", "Grab phone")
    world.still().frame(0)
    again = [step.clip.frame(index) for index in reversed(step.clip.key_frames)]
    assert all(map(np.array_equal, first, reversed(again)))
    do(world, "Put phone desk")
    assert len(list(world.still(3).frames())) == 36


def test_worlds_drawn_in_turn_and_from_any_thread_keep_their_frames(world, monkeypatch):
    clip = do(world, "Walk counter").clip
    alone = clip.frame(-1)
    # With no room to keep pictures, each world pushes the other's out.
    monkeypatch.setattr("egoworld.render.stage._PICTURE_PIXELS", 0)
    other = World("gates_bedroom", frame_size=(200, 150)).still()
    with ThreadPoolExecutor(2) as threads:
        frames = list(threads.map(lambda each: each.frame(-1), [other, clip, other, clip]))
    assert np.array_equal(frames[1], alone)
    assert np.array_equal(frames[3], alone)
    assert np.array_equal(frames[0], frames[2])
    assert frames[0].shape == (150, 200, 3)


def test_what_is_left_out_of_a_view_would_not_have_shown(monkeypatch):
    world = flat(render=True)
    clips = [do(world, text).clip for text in ("Open fridge", "Walk desk", "Walk counter")]
    views = [(clip, index) for clip in clips for index in clip.sample(3)]
    culled = [clip.frame(index) for clip, index in views]
    monkeypatch.setattr(
        "egoworld.render.renderer._in_view", lambda _, spheres, __: np.ones(len(spheres), bool)
    )
    world.close()
    for frame, (clip, index) in zip(culled, views, strict=True):
        assert differing(frame, clip.frame(index)) < 40


def test_every_category_builds_within_its_own_footprint():
    for kind in {kind.shape: kind for kind in categories().values()}.values():
        pieces = model_of(scenery("it", kind), Look(kind.rgb)).pieces.values()
        always = [piece.vertices for group in pieces for piece in group if piece.paint.when != "on"]
        points = np.concatenate(always)
        assert np.isfinite(points).all(), kind.key
        # Height is not bounded: a headboard or a tap rises above the level that things rest at.
        footprint = np.ptp(points[:, :2], axis=0)
        assert (footprint < np.multiply(kind.size[:2], 1.35) + 0.12).all(), kind.key
        assert np.ptp(points, axis=0).max() > max(kind.size) * 0.8, kind.key


def test_a_broken_label_image_is_named(tmp_path):
    (tmp_path / "scan.png").write_text("version https://git-lfs.github.com/spec/v1")
    scan = label("it", "X", renderer="document_scan", source="scan.png")
    task = pack(objects={"it": item("paper_sheet", "floor:kitchen_0")}, labels={"a": scan})
    with pytest.raises(InputError, match=r"scan\.png: cannot be read as a picture"):
        World(task, labels_dir=tmp_path)


def test_the_graphics_check_names_the_renderer():
    check = check_graphics()
    assert check.ok
    assert check.renderer


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses EGL")
def test_without_a_driver_the_error_gives_the_install_command():
    program = "import egoworld; egoworld.World('gates_bedroom').still().frame(0)"
    no_drivers = {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | no_drivers,
        capture_output=True,
        text=True,
        check=False,
    )
    assert "GraphicsError" in done.stderr
    assert "To mend this: sudo " in done.stderr
