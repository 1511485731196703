"""A program written against a release keeps working in every later one."""

import pytest

from tests.promises.surface import PARTS, promised


@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_promised_is_still_there_and_all_that_is_there_is_promised(part):
    present = set(part())
    assert sorted(promised(part) - present) == [], "These were promised, and must stay."
    assert sorted(present - promised(part)) == [], "Run `python -m tests.promises.surface`."
