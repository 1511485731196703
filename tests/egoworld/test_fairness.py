import pytest
from PIL import Image

from egoworld.fairness import assess
from tests.egoworld.packs import flat_fields, item, label, pack, piece


def one_thing(thing, **fields):
    return pack(fixtures={"table": piece("desk")}, objects={"it": thing}, **fields)


def scan(source):
    return {"scan": label("it", "RULES", renderer="document_scan", source=source)}


def test_a_pack_of_known_things_is_fair():
    fairness = assess(pack(**flat_fields()))
    assert (fairness.fair, fairness.problems, fairness.notes) == (True, (), ())


@pytest.mark.parametrize(
    ("task", "says"),
    [
        (
            one_thing(item("can_of_soup", "on:table", cue="native_nutrition")),
            "objects.it.cue: its fact (native_nutrition) is on a BEHAVIOR texture",
        ),
        (one_thing(item("theremin", "on:table")), "objects.it: theremin is not in the catalogue"),
        (
            one_thing(item("mug", "on:table", tint="plaid")),
            "objects.it.tint: 'plaid' is not a known colour",
        ),
        (
            one_thing(item("paper_sheet", "on:table"), labels=scan("rules.png")),
            "labels.scan: the label image rules.png is missing",
        ),
        (one_thing(item("mug", "on:table"), roles={"a": "it"}), "world.roles: is not supported"),
        (
            one_thing(item("mug", "on:table"), runtime={"surface_effects": {"fog": {}}}),
            "surface_effects.fog",
        ),
    ],
)
def test_an_unfair_pack_says_why(task, says):
    (problem,) = assess(task).problems
    assert says in str(problem)


def test_a_present_image_is_fair_unless_it_maps_the_releases_scene(tmp_path):
    for name in ("rules.png", "house_map.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    sheet = item("paper_sheet", "on:table")
    assert assess(one_thing(sheet, labels=scan("rules.png")), tmp_path).fair
    assert "a map" in str(
        assess(one_thing(sheet, labels=scan("house_map.png")), tmp_path).problems[0]
    )


def test_a_nearest_family_is_reported_but_fair():
    fairness = assess(one_thing(item("beefsteak_tomato", "on:table")))
    assert fairness.fair
    assert "nearest known kind, tomato" in str(fairness.notes[0])
