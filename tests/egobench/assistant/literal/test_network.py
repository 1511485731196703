import hashlib
import os
import subprocess
import sys

import numpy as np

from egobench.assistant.humans.literal import network
from egobench.assistant.humans.literal.tokens import tokenize

REPLY = "Not that one! Put it back, then take the second jar from the left on the desk by the door."
BITS = "a28978329400c54f"
"""What the shipped weights give for that reply, on any machine. New weights need a new value."""


def digest():
    running = network.Network(tokenize(REPLY * 3), "reply", "mug")
    things, state, _ = running.next_thing(running.start, (0, 0, 0))
    acts, state = running.act(state, 16)
    logits = (running.cues(), things, acts, running.target(state, 16, 3), *running.mention(16))
    return hashlib.sha256(b"".join(it.astype("<f4").tobytes() for it in logits)).hexdigest()[:16]


def test_the_logits_are_the_same_to_the_bit_with_the_oldest_arithmetic_kernels():
    oldest = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    program = f"from {__name__} import digest; print(digest())"
    elsewhere = subprocess.check_output([sys.executable, "-c", program], env=os.environ | oldest)
    assert (digest(), elsewhere.decode().strip()) == (BITS, BITS)


def test_no_sum_is_rounded_even_for_the_worst_input():
    for name, dense in network.weights().dense.items():
        worst = np.sign(dense.whole.T) * np.float32(dense.limit)
        exact = worst.astype(float) @ dense.whole.astype(float)
        assert np.array_equal(worst @ dense.whole, exact), name


def test_the_weights_are_small_enough_to_ship():
    assert network.WEIGHTS.stat().st_size < 5_000_000
