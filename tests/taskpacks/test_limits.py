import json
from functools import reduce
from operator import getitem

import pytest

from taskpacks import InputError, parse_taskpack
from tests.support.short_suite import short_pack

MUG = {"cat": "mug", "place": "on:tray"}


def changed(field, value):
    document = short_pack().document()
    *path, name = field.split(".")
    block = reduce(getitem, path, document)
    block[name] = value(block[name]) if callable(value) else value
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("runtime.tick_budget", 10**30, "over the limit of 1,000"),
        ("story.prologue.actions", ["[LookAround]"] * 40_000, "40,000 actions, over the limit"),
        ("story.interaction.opening.actions", ["[LookAround]"] * 501, "over the limit of 500"),
        ("story.prologue.actions", ["[Wait] 600"] * 4, "longer than the limit of 1,800 s"),
        ("runtime.oracle_commands", ["[LookAround]"] * 501, "over the limit of 500"),
        ("executable_spec.world.rooms", lambda old: old + [f"garden_{n}" for n in range(30)], "30"),
        ("executable_spec.goal.goals", lambda old: old * 2001, "over the limit of 2,000"),
        ("executable_spec.world.objects.mug.spot", [1e300, 0], "beyond the limit"),
        ("executable_spec.world.objects.mug.spot", [10**400, 0], ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_pack_past_a_limit_is_refused_by_field(field, value, words):
    with pytest.raises(InputError) as refusal:
        parse_taskpack(changed(field, value), source="mine.json")
    assert str(refusal.value).startswith(f"mine.json: {field}") and words in str(refusal.value)


def test_too_many_things_are_refused():
    more = {f"mug_{number}": MUG for number in range(500)}
    with pytest.raises(InputError, match="things, over the limit of 500"):
        parse_taskpack(changed("executable_spec.world.objects", lambda old: old | more), source="")


@pytest.mark.parametrize(
    ("field", "value"),
    [("runtime.tick_budget", 1000), ("executable_spec.world.authoring_seed", 2**70)],
)
def test_what_is_at_a_limit_or_has_none_is_read(field, value):
    assert parse_taskpack(changed(field, value), source="").task_id
