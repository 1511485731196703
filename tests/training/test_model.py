"""Needs PyTorch."""

from itertools import pairwise
from random import Random

import numpy as np
import pytest

from egobench.assistant.humans.literal import network
from training.examples import Batcher, example_of
from training.notation import parse

pytestmark = pytest.mark.training
LINE = (
    "holding mug | Put it on the {a desk} by the {b window}, then show me the {c left jar}."
    " => put it on a; look c; a near b"
)


def test_the_network_that_runs_gives_the_logits_of_the_one_that_is_trained():
    import torch

    from training.model import Model, Size

    vocabulary, example = network.weights().vocabulary, example_of(parse(LINE))
    model = Model(Size(), len(vocabulary)).eval()
    model.load(dict(np.load(network.WEIGHTS)), [*vocabulary])
    batch = Batcher(vocabulary, Random(0))([example], 32)
    with torch.no_grad():
        logits = model({name: torch.from_numpy(it) for name, it in batch.items()})
    running = network.Network([it.text for it in example.said], "reply", "mug")
    steps, past = batch["steps"][0].tolist(), running.start
    found = {"cues": [running.cues()], "thing": [], "act": [], "target": []}
    for last, (thing, act, _) in pairwise(steps[:3]):
        things, state, past = running.next_thing(past, tuple(last))
        acts, state = running.act(state, thing)
        found["thing"].append(things)
        found["act"].append(acts)
        found["target"].append(running.target(state, thing, act))
    found["roles"] = running.roles()
    found["parts"], found["traits"] = zip(*map(running.mention, batch["anchors"][0]), strict=True)
    for name, rows in found.items():
        rows = np.array(rows).squeeze()
        trained = logits[name][0].numpy()[tuple(map(slice, rows.shape))]
        assert np.abs(rows - trained).max() < 0.2, name
