from itertools import pairwise
from random import Random

import numpy as np
import pytest
from PIL import ImageDraw, ImageFilter

from egoworld import World
from egoworld.printing.figures import figure_picture
from egoworld.printing.figures.leads import _routes
from taskpacks import InputError
from taskpacks.schema.figure import BOUNDS, Figure
from tests.egoworld.figures import squared_up, unclear
from tests.egoworld.ocr import readings
from tests.egoworld.packs import do, item, pack, piece


def finest(form):
    rng, (_, most, largest) = Random(form), BOUNDS[form]
    values = [rng.randint(0, largest) for _ in range(most)] if most > 3 else [largest]
    return {"form": form, "values": values, "winding": 18}


def world_with(figure, kind="packaging", cat="box", text=""):
    label = {
        "kind": kind,
        "content": {"text": text, "figure": figure},
        "mount": {"on": "it", "surface": "item_decal"},
    }
    task = pack(
        fixtures={"table": piece("table")},
        objects={"it": item(cat, "on:table")},
        labels={"label": label},
        head_camera={"light": "dim"},
    )
    return World(task)


def close_up(world):
    clip = do(world, "LookAt it").clip
    return squared_up(clip, readings(clip)["label"], "label")


@pytest.mark.parametrize(
    ("form", "kind", "cat"),
    [
        ("key", "printed_page", "card"),
        ("stub", "printed_page", "card"),
        ("outline", "packaging", "box"),
        ("sprigs", "pattern", "saucer"),
        ("weave", "pattern", "t_shirt"),
        ("tablets", "packaging", "box"),
        ("sticks", "packaging", "box"),
        ("stack", "packaging", "box"),
        ("leads", "printed_page", "paper_sheet"),
    ],
)
def test_the_finest_figure_allowed_survives_a_dim_jpeg(form, kind, cat):
    assert list(unclear(*close_up(world_with(finest(form), kind, cat)), rivals=2)) == []


def test_a_figure_that_is_blurred_covered_or_another_is_not_made_out():
    page, figure = close_up(world_with(finest("sprigs")))
    covered = page.copy()
    ImageDraw.Draw(covered).ellipse((100, 100, 190, 190), 128)
    assert any(unclear(covered, figure, rivals=0))
    assert any(unclear(page.filter(ImageFilter.GaussianBlur(9)), figure, rivals=0))
    page, figure = close_up(world_with({"form": "tablets", "values": [41]}))
    assert any(unclear(page, figure.model_copy(update={"values": (40,)})))


def test_a_figure_takes_a_close_look():
    walk = do(world_with(finest("outline")), "Walk table").clip
    assert not walk.legible_labels(range(len(walk)))


@pytest.mark.parametrize("count", [1, 100, 260])
def test_a_picture_has_as_many_separate_tablets_as_it_says(count):
    picture = figure_picture(Figure(form="tablets", values=(count,), seed=count), 500)
    white, found = picture.convert("L").point(lambda level: 255 * (level > 180)), 0
    while (lit := np.argwhere(np.asarray(white))).size:
        ImageDraw.floodfill(white, tuple(lit[0][::-1]), 0)
        found += 1
    assert found == count


@pytest.mark.parametrize("count", [1, 17, 50])
def test_a_stack_has_as_many_layers_as_it_says(count):
    picture = figure_picture(Figure(form="stack", values=(count,), seed=count), 500)
    red = np.asarray(picture.getchannel("R"))[:, 250] > 170
    assert (red[1:] & ~red[:-1]).sum() == count


@pytest.mark.parametrize("seed", range(5))
def test_leads_are_unbroken_and_never_run_along_each_other(seed):
    routes = list(_routes(Random(seed), 9))
    assert len(routes) == 18
    assert all(a[0] + a[2] == b[0] and a[2] == b[1] for it in routes for a, b in pairwise(it))
    borders = [cell + leaving / 2 for it in routes for cell, _, leaving in it]
    assert len(borders) == len(set(borders))


@pytest.mark.parametrize(
    ("figure", "kind", "cause"),
    [
        ({"form": "tablets", "values": [500]}, "packaging", "from 0 to 260"),
        ({"form": "key", "values": [1]}, "packaging", "3 to 36 values"),
        ({"form": "weave", "values": [0] * 8}, "pattern", "as many rows as columns"),
        ({"form": "stack", "values": [5], "turn": 30}, "packaging", "can't be turned"),
        ({"form": "stack", "values": [5]}, "receipt", "needs one of the kinds"),
        (None, "pattern", "a pattern has a figure"),
    ],
)
def test_a_figure_that_cannot_be_drawn_is_refused_with_the_cause(figure, kind, cause):
    with pytest.raises(InputError, match=cause):
        world_with(figure, kind)
