from itertools import pairwise, takewhile

from hypothesis import given
from hypothesis import strategies as st

from egobench.assistant.thinning import Worth, cut_history, share_budget


def worth(frame):
    """Frames are (turn, index). Each turn's fourth is its outcome, and turn 0's is a look."""
    turn, index = frame
    return Worth.MOVEMENT if index % 4 < 3 else Worth.OUTCOME if turn else Worth.LOOK


def requests(sizes, cap):
    kept = []
    for turn, size in enumerate(sizes):
        kept = cut_history([*kept, [(turn, i) for i in range(size)]], cap, worth)
        yield [frame for frames in kept for frame in frames]


def test_close_looks_outlast_everything_else():
    *_, last = requests([32] + [4] * 40, 32)
    assert last[:8] == [(0, index) for index in range(3, 32, 4)]


def test_most_of_a_long_episodes_images_repeat_the_start_of_the_request_before():
    sent = list(requests([32] + [4] * 40, 32))
    repeated = sum(
        1
        for a, b in pairwise(sent)
        for _ in takewhile(lambda it: it[0] == it[1], zip(a, b, strict=False))
    )
    assert repeated / sum(map(len, sent)) > 0.7


def test_only_movement_goes_while_that_makes_room():
    *_, last = requests([32] + [4] * 12, 32)
    assert {(turn, 3) for turn in range(13)} <= set(last)


def test_a_tiny_cap_keeps_the_newest_frames():
    assert list(requests([32, 4], 2))[-1] == [(1, 2), (1, 3)]


@given(st.lists(st.integers(0, 40), max_size=12), st.integers(1, 32))
def test_the_cap_is_never_passed_and_a_frame_that_has_left_never_returns(sizes, cap):
    before = []
    for turn, (size, sent) in enumerate(zip(sizes, requests(sizes, cap), strict=True)):
        new = [frame for frame in sent if frame[0] == turn]
        assert len(sent) <= cap and sent == sorted(set(sent))
        assert len(new) == min(size, cap) and (not size or sent[-1] == (turn, size - 1))
        assert set(sent) - set(new) <= set(before)
        before = sent


def test_spare_frames_are_spread_over_the_earlier_actions():
    assert share_budget([4] * 12, 32, 2) == [2, 2, 3, 2, 3, 2, 2, 3, 2, 3, 4, 4]


def test_a_short_opening_is_sent_whole():
    assert share_budget([4, 1, 4], 32, 2) == [4, 1, 4]


def test_an_opening_with_more_actions_than_frames_still_fits():
    assert sum(share_budget([4] * 50, 32, 2)) == 32
