"""A program written against a release keeps working in every later one."""

import pytest

from tests.promises.surface import PARTS, promised


@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_promised_is_still_there(part):
    assert promised(part)
    assert sorted(promised(part) - set(part())) == []
