import pickle

import numpy as np
import pytest

from egoworld import World
from egoworld.head_camera import HeadCamera
from egoworld.motion.pose import Pose
from egoworld.render.sensor import develop
from tests.egoworld.packs import do, flat, item, pack, piece


def filmed(light="day", seed=0):
    return flat(render=True, seed=seed, head_camera={"light": light})


def sharpness(frame):
    return np.abs(np.diff(frame[..., 1].astype(int), axis=1)).max(axis=1).mean()


def test_a_frame_is_the_same_whenever_and_wherever_it_is_drawn():
    world = filmed()
    clip = do(world, "Walk desk").clip
    first = clip.frame(len(clip) // 2)
    do(world, "Walk counter").clip.frame(3)
    assert np.array_equal(first, clip.frame(len(clip) // 2))
    assert np.array_equal(first, pickle.loads(pickle.dumps(clip)).frame(len(clip) // 2))


def test_the_view_is_tilted_and_off_centre_and_never_jumps():
    clip = do(filmed(), "Walk desk").clip
    moments = [clip.arrangement(index) for index in range(len(clip))]
    offsets = np.array([(now.pose.camera.inverse() @ now.camera).rotation for now in moments])
    assert np.degrees(np.abs(offsets[:, 2, 0]).max()) > 3
    assert np.degrees(np.abs(offsets[:, 0, 1]).max()) > 3
    assert np.degrees(np.abs(np.diff(offsets, axis=0)).max()) < 4


def test_a_turning_head_blurs_and_a_still_one_does_not():
    world = filmed("evening")
    do(world, "Walk counter")
    turning = do(world, "LookAround").clip.arrangement(-1)
    still = world.still().arrangement(0)
    assert turning.pose == still.pose
    assert sharpness(world.renderer.draw(turning)) < 0.7 * sharpness(world.renderer.draw(still))


def test_evening_is_warmer_and_dim_light_is_darker():
    day, evening, dim = (
        filmed(light).still().frame(0).mean(axis=(0, 1)) for light in ("day", "evening", "dim")
    )
    assert day.mean() > evening.mean() > dim.mean() > 50
    assert evening[0] / evening[2] > 1.15 * day[0] / day[2]


@pytest.mark.parametrize("seed", [0, 1])
def test_what_is_visible_is_what_the_tilted_frame_shows(seed):
    objects = {"ball": item("softball", "on:table", tint="magenta")}
    task = pack(fixtures={"table": piece("table")}, objects=objects, head_camera={})
    world = World(task, seed=seed, frame_size=(256, 202))
    do(world, "Walk table")
    seen = []
    for _ in range(9):
        do(world, "[TurnLeft] 8deg")
        red, green, blue = np.moveaxis(world.still().frame(0).astype(int), 2, 0)
        seen.append(
            (int(((red > green + 50) & (blue > green + 40)).sum()), "ball" in world.visible())
        )
    assert {visible for _, visible in seen} == {True, False}
    whole = max(pixels for pixels, _ in seen)
    assert all(pixels > 0 if visible else pixels < whole * 0.6 for pixels, visible in seen), seen


@pytest.mark.parametrize(("yaw", "pitch"), [(0.2, 0), (-0.2, 0.1), (0.1, -0.2)])
def test_blur_carries_nothing_round_from_the_far_edge(yaw, pitch):
    pixels = np.zeros((200, 240, 3), dtype=np.uint8)
    pixels[100:, 120:] = 200
    camera, pose = HeadCamera.seeded("day", "edges"), Pose(0, 0, 0, 0)
    for picture in (pixels, np.ascontiguousarray(pixels[::-1, ::-1])):
        sharp, blurred = (
            develop(picture, camera, before, pose).astype(int)
            for before in (None, Pose(0, 0, yaw, pitch))
        )
        changed = np.argwhere((sharp != blurred).any(axis=2))
        assert len(changed) > 100
        assert np.abs(changed - (100, 120)).min(axis=1).max() < 10
