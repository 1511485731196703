from collections import Counter

import pytest

from sim_worker.builtin import rehearse
from tests.egobench.assistant.acting import saying
from tests.egobench.assistant.packs import pack

OPENING = "Walk table; Walk counter; LookAt k7_jar; Grab blue_mug; Walk table; Walk counter"
CITES_THE_FIRST_WALK = [{"id": "f", "channel": "prologue", "source_index": 0}]


def frames_by_clip(task):
    frames = rehearse(task, saying("$done$")).updates[0].frames
    return frames, list(Counter(id(frame.clip) for frame in frames).values())


@pytest.mark.parametrize(
    ("evidence", "counts"),
    [
        pytest.param([], [1, 4, 4, 4], id="start, look, grab and last"),
        pytest.param(CITES_THE_FIRST_WALK, [4, 4, 4], id="cited, look and last"),
    ],
)
def test_the_evidence_policy_keeps_the_telling_actions(evidence, counts):
    task = pack(opening=OPENING, evidence=evidence, frame_selection={"policy": "evidence"})
    assert frames_by_clip(task)[1] == counts


def test_a_long_opening_is_squeezed_into_32_and_a_look_keeps_its_legible_frame():
    frames, counts = frames_by_clip(pack(opening="LookAt k7_jar; " * 30))
    assert (sum(counts), counts[-2:], max(counts[:-2])) == (32, [4, 4], 1)
    assert all("k7_jar" in frame.clip.legible([frame.index]) for frame in frames[:-8])
