import subprocess
import sys

import pytest

from egoworld.catalogue import (
    COLOURS,
    ROOM_TYPES,
    SCENES,
    categories,
    colour_word,
    lookup,
    tint_colour,
)
from egoworld.render.furniture import FURNITURE
from egoworld.render.parts import shapes


def test_there_are_over_150_household_categories_and_44_scenes():
    assert sum(not kind.furniture for kind in categories().values()) > 150
    assert len(SCENES) == 44


def test_every_category_has_a_shape_that_can_be_drawn():
    packaged = [lookup(key) for key in ("jug_of_milk", "bottle_of_catsup")]
    assert {kind.shape for kind in (*categories().values(), *packaged)} <= {*shapes(), *FURNITURE}


def test_rooms_are_furnished_only_with_known_things():
    keys = {
        key
        for room in ROOM_TYPES.values()
        for group in (*room.furniture, *room.decor, *room.clutter)
        for key in group.split("+")
    }
    assert [key for key in keys if lookup(key).match == "stand_in"] == []


@pytest.mark.parametrize(
    ("key", "match", "shape", "name"),
    [
        ("mug", "exact", "mug", "cup"),
        ("bottle_of_plum_nectar", "exact", "bottle", "plum nectar"),
        ("bottle_of_oven_cleaner", "exact", "spray_bottle", "spray bottle"),
        ("honey_jar", "exact", "jar", "jar of honey"),
        ("boxed_kettle", "exact", "box", "kettle"),
        ("half_blue_cheese", "family", "cheese", "cheese"),
        ("garden_gloves", "family", "glove", "garden gloves"),
        ("travel_headset", "family", "headphones", "headset"),
        ("lemon_slices", "family", "lemon", "lemon slices"),
        ("egg_slicer", "stand_in", "parcel", "egg slicer"),
        ("theremin", "stand_in", "parcel", "theremin"),
        ("_", "stand_in", "parcel", "thing"),
    ],
)
def test_an_unknown_category_falls_to_its_nearest_family(key, match, shape, name):
    kind = lookup(key)
    assert (kind.match, kind.shape) == (match, shape)
    assert name in kind.names


@pytest.mark.parametrize(
    "word",
    [
        "red",
        "orange",
        "yellow",
        "green",
        "teal",
        "blue",
        "purple",
        "pink",
        "brown",
        "black",
        "grey",
        "white",
    ],
)
def test_a_tint_is_called_by_its_own_word(word):
    assert colour_word(COLOURS[word]) == word


@pytest.mark.parametrize(
    ("key", "portion"),
    [
        ("sliced_onion", "sliced"),
        ("half_lime", "half"),
        ("half_banana", "sliced"),
        ("vidalia_onion", "whole"),
        ("half_sponge", "whole"),
    ],
)
def test_a_category_may_name_a_portion(key, portion):
    assert lookup(key).portion == portion


def test_a_tint_may_be_lighter_or_darker():
    assert sum(tint_colour("dark_blue")) < sum(COLOURS["blue"]) < sum(tint_colour("Light Blue"))
    assert tint_colour("clear")
    assert tint_colour("plaid") is None


def test_nothing_short_of_a_frame_loads_mujoco():
    program = (
        "import sys, egoworld, egoworld.words, egoworld.fairness;"
        "egoworld.World('gates_bedroom').still().visible(); sys.exit('mujoco' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
