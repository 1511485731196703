"""Active recognition and embodied question answering: walk until you can tell, then answer."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from egobench.rng import Rng
from egobench.world_model.environment import Question
from egobench.world_model.images import Pixels
from egobench.world_model.rearrangement import COLOURS
from egobench.world_model.rooms import TABLE, Room
from egobench.world_model.tasks import Task
from egobench.world_model.walking import LAYOUTS, Place, Walk
from egoworld.geometry import heading
from egoworld.sight import Sight
from taskpacks import InputError

_TARGET = "target"
_SMALL = ("mug", "apple", "camera", "alarm_clock", "candle", "toy_car", "teapot", "bowl", "thermos")
_SIGHT = (256, 256)
"""The frame in which the thing must show, whatever size is drawn."""
_CLEAR_VIEW_M = 1.2
"""From here a small thing can be told, so SPL's shortest path ends here."""


class Search(Walk):
    """A walk with a narrower view, in which a thing on a table can be told from close by."""

    fov_degrees, pitch_degrees = 60, -24


class Recognition(Search):
    """The first frame shows the thing in a box, too small to tell and perhaps half hidden."""

    def cue(self) -> Pixels:
        image = Image.fromarray(self.frame(self.start))
        seen = self.room.seen_from(self.pose(self.start))
        x, y, z = seen.camera.inverse().apply(seen.box(self.room.entity(_TARGET)).corners()).T
        half = image.width / 2
        focal = half / math.tan(seen.pose.fov / 2)
        across, down = half + focal * x / y, half - focal * z / y
        box = (across.min() - 4, down.min() - 4, across.max() + 4, down.max() + 4)
        ImageDraw.Draw(image).rectangle(box, outline=(255, 0, 0), width=2)
        return np.asarray(image)


def recognition(task: Task, side: int) -> Walk:
    rng = Rng(task.seed, "layout")
    options = rng.sample(_SMALL, 6)
    # Its colour is random, so that only its shape tells.
    things = {_TARGET: {"cat": rng.pick(options), "tint": rng.pick(COLOURS)}}
    things |= {"vase": {"cat": "vase"}, "plant": {"cat": "pot_plant"}}
    walk = _started(Recognition, task, side, things, rng, away=lambda: rng.uniform(-20, 20))
    answer = walk.room.world.thing(_TARGET).category
    names = tuple(option.replace("_", " ") for option in options)
    text = "What is the thing in the red box?"
    walk.question = Question(text, names, names[options.index(answer)])
    return walk


def question(task: Task, side: int) -> Walk:
    """Of a colour or a number. The walker starts with its back to the table."""
    rng = Rng(task.seed, "layout")
    kind, other = rng.sample(("mug", "thermos", "toy_car", "camera"), 2)
    asks_colour = task.level % 2 == 1
    keys = [_TARGET, *(f"more_{n}" for n in range(0 if asks_colour else rng.below(5)))]
    colours = rng.shuffled(COLOURS)
    things = {
        key: {"cat": kind, "tint": colour} for key, colour in zip(keys, colours, strict=False)
    }
    things["other"] = {"cat": other, "tint": colours[-1]}
    things["landmark"] = {"cat": "pineapple"}
    walk = _started(
        Search, task, side, things, rng, away=lambda: rng.pick((-1, 1)) * rng.uniform(90, 180)
    )
    world, name = walk.room.world, kind.replace("_", " ")
    where = "on the table that has a pineapple on it"
    if asks_colour:
        colour = str(world.thing(_TARGET).colour)
        walk.question = Question(f"What colour is the {name} {where}?", COLOURS, colour)
    else:
        number = sum(it.category == kind and it.on == TABLE for it in world.things().values())
        plural = f"{name}es" if name.endswith("s") else f"{name}s"
        walk.question = Question(f"How many {plural} are {where}?", tuple("12345"), str(number))
    return walk


def _started(
    kind: type[Walk],
    task: Task,
    side: int,
    things: Mapping[str, Mapping[str, Any]],
    rng: Rng,
    away: Callable[[], float],
) -> Walk:
    """From a place with a line of sight to the thing, and a way there. Farther with each level."""
    metres = 1.8 + 0.2 * task.level
    for attempt in range(LAYOUTS):
        walk = kind(Room(task, side, things, attempt))
        target = walk.room.world.thing(_TARGET).position[:2]
        points = list(walk.free_points(rng))
        near = [point for point in points if math.dist(point, target) <= _CLEAR_VIEW_M]
        for point in points:
            facing = math.degrees(heading(point, target))
            if not 0 <= math.dist(point, target) - metres <= 0.4:
                continue
            sight = Sight(walk.room.seen_from(walk.pose(Place.at(point, facing))), _SIGHT)
            nearest = sorted(near, key=lambda each: math.dist(point, each))[:3]
            way = min((walk.distance(point, each) for each in nearest), default=math.inf)
            if sight.visible([_TARGET]) and way < math.inf:
                walk.start, walk.shortest = Place.at(point, facing + away()), way
                return walk
    raise InputError(f"{task.task_id}: no room has a place to start from")
