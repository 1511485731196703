import pytest

from taskpacks import InputError
from tests.taskpacks.packs import GOAL, WORLD, pack_of

MUG_IN_BIN = {"pred": "inside", "subject": "mug", "target": "bin"}


def negative(**row):
    changes = {
        f"{WORLD}.objects.jar": {"cat": "jar", "place": "on:table"},
        f"{GOAL}.roster": {"objects": ["mug", "jar"], "containers": ["bin"]},
        f"{GOAL}.answer_key": [MUG_IN_BIN],
        f"{GOAL}.negatives": [row],
    }
    return pack_of(changes).goal.negatives[0]


def test_a_set_fills_its_field_even_where_that_is_written_empty():
    spares = {"op": "set", "of": {"roster": "objects"}, "minus": [{"key_subjects": True}]}
    bins = {"op": "set", "of": {"lit": ["bin"]}}
    row = negative(kind="not_inside", objs=[], objs_expr=spares, containers_expr=bins)
    assert (row.objs, row.containers) == (("jar",), ("bin",))


def test_a_capacity_may_be_a_sum():
    terms = [{"op": "key_load", "unit": "bin"}, {"op": "const", "v": 2}]
    assert negative(kind="capacity", cap_expr={"bin": {"op": "sum", "args": terms}}).cap == {
        "bin": 3
    }


def test_groups_may_be_a_map():
    groups = {"op": "class_map", "v": {"mug": "clean", "jar": "dirty"}}
    assert negative(kind="no_share_group", group_of_expr=groups).group_of == groups["v"]


def test_what_only_isaac_sim_knows_is_refused_unless_its_result_is_written():
    pool = {"op": "set", "of": {"pool": "items"}}
    assert negative(kind="all_placed", objs=["mug"], objs_expr=pool).objs == ("mug",)
    with pytest.raises(InputError, match="write its result as objs"):
        negative(kind="all_placed", objs=[], objs_expr=pool)
