from hypothesis import given
from hypothesis import strategies as st

from egobench.assistant.thinning import share_budget, thin_history


def test_the_two_latest_turns_with_images_stay_whole():
    turns = [list(range(8)), [8, 9], [], [10, 11], []]
    assert thin_history(turns, 8) == [[1, 3, 5, 7], [8, 9], [], [10, 11], []]


def test_a_tiny_cap_keeps_the_newest_frames():
    assert thin_history([list(range(32)), [32, 33, 34, 35]], 2) == [[], [33, 35]]


@given(st.lists(st.integers(0, 40), max_size=12), st.integers(1, 32))
def test_the_cap_is_filled_and_never_passed(sizes, cap):
    turns = [[(turn, i) for i in range(size)] for turn, size in enumerate(sizes)]
    everything = [image for turn in turns for image in turn]
    kept = [image for turn in thin_history(turns, cap) for image in turn]
    assert len(kept) == min(cap, len(everything))
    assert kept == sorted(set(kept))
    assert kept[-1:] == everything[-1:]


def test_spare_frames_are_spread_over_the_earlier_actions():
    assert share_budget([4] * 12, 32, 2) == [2, 2, 3, 2, 3, 2, 2, 3, 2, 3, 4, 4]


def test_a_short_opening_is_sent_whole():
    assert share_budget([4, 1, 4], 32, 2) == [4, 1, 4]


def test_an_opening_with_more_actions_than_frames_still_fits():
    assert sum(share_budget([4] * 50, 32, 2)) == 32
