"""Scores under one protocol number compare, so what decides them may not change under it."""

import json

import pytest

from tests.promises.protocol import RECORDING, pack_of, play


@pytest.mark.parametrize(
    "recorded", json.loads(RECORDING.read_text()), ids=lambda it: it["slot"][1]
)
def test_recorded_replies_give_the_recorded_episode(recorded):
    replies = [tick["reply"] for tick in recorded["ticks"][1:]]
    played = play(
        pack_of(*recorded["slot"]), lambda it: [*replies, "$done$"][min(it.tick, len(replies))]
    )
    assert {"slot": recorded["slot"], **played} == recorded, (
        "Scores have changed. If this protocol has been released, raise PROTOCOL. "
        "Then run `python -m tests.promises.protocol`."
    )
