"""A small transformer that reads a reply. `training/model.py` is the same, for training.

It gives the same bits on every machine. Sums are the only part of floating point whose result
depends on the order of work, so all that is summed is first rounded to whole numbers, small enough
for the sum to be exact. What is left are single operations, which IEEE 754 fixes.
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from egobench.assistant.humans.literal import tokens
from egobench.assistant.humans.literal.tokens import SAME_WORD, WORD_BUCKETS

Array = NDArray[Any]
WEIGHTS = Path(__file__).with_name("weights.npz")
HEAD = 32
_EXACT = 2**24
"""Whole numbers up to this are exact in float32."""
_GRID, _LARGEST = 64, 720
"""Attention works in sixty-fourths, up to about 11. `HEAD` squares of the largest are exact."""
_STEPS, _WHOLE = 32, 2**14
_MIXED = 1.03 * _LARGEST / _GRID
"""The most that attention gives, though a thousand shares be rounded up."""
_EXP = np.array([round((Decimal(-n) / _STEPS).exp() * _WHOLE) for n in range(11 * _STEPS)], "f")


class _Dense(NamedTuple):
    whole: Array
    scale: Array
    bias: Array
    limit: float
    """No input up to this can make a sum inexact."""

    def __call__(self, x: Array, largest: float = 0.0, times: float = 1.0) -> Array:
        """`largest` bounds the input, if that is known."""
        gain = self.limit / (largest or float(np.abs(x).max()) + 1e-6)
        y: Array = x * gain
        y = np.rint(y, out=y) @ self.whole
        y *= self.scale * (times / gain)
        y += self.bias if times == 1 else self.bias * times
        return y


class Weights:
    def __init__(self, stored: dict[str, Array]) -> None:
        self.vocabulary = {str(word): n for n, word in enumerate(stored.pop("vocabulary"))}
        self.dense: dict[str, _Dense] = {}
        # Matrices stay bytes until they are needed, and the embeddings for good, to save memory.
        self.table = {
            name: it if it.dtype == np.int8 else it.astype(np.float32)
            for name, it in stored.items()
        }
        for name in [it.removesuffix(".bias") for it in stored if it.endswith(".bias")]:
            whole = self.table.pop(f"{name}.weight").T.astype(np.float32, order="C")
            scale, bias = self.table[f"{name}.scale"], self.table[f"{name}.bias"]
            self.dense[name] = _Dense(
                whole, scale, bias, float(_EXACT // abs(whole).sum(0).max() - 1)
            )

        for name in [it for it in stored if it.endswith(".distance")]:
            # One row for each way in which two tokens can lie, as `tokens.apart` numbers them.
            words, sentences, same = np.split(self.table[name], [WORD_BUCKETS, SAME_WORD])
            rows = np.concatenate([words + it for it in sentences])
            self.table[name] = np.concatenate((rows, rows + same[0]))
        layers = (it.removesuffix(".out") for it in self.dense if it.endswith(".out"))
        self.encoder = [it for it in layers if it.startswith("encoder")]


@cache
def weights() -> Weights:
    return Weights(dict(np.load(WEIGHTS)))


def _normed(x: Array) -> Array:
    """No element is then larger than the root of the width."""
    whole = np.rint(x * 1024, dtype=float)
    mean = np.vecdot(whole, whole) / (1024**2 * x.shape[-1])
    normed: Array = x * (1 / np.sqrt(mean + 1e-5)).astype(np.float32)[..., None]
    return normed


def _heads(x: Array, parts: int) -> Array:
    """Puts what is already in sixty-fourths on the grid, as part, head, token and element."""
    whole: Array = np.rint(x, out=x).clip(-_LARGEST, _LARGEST, out=x)
    return whole.reshape(len(x), parts, -1, HEAD).transpose(1, 2, 0, 3)


def _attend(queries: Array, keys: Array, values: Array, bias: Array) -> Array:
    scores = queries @ keys.transpose(0, 2, 1)
    scores *= -_STEPS / (_GRID**2 * math.sqrt(HEAD))
    scores -= bias * _STEPS
    scores -= scores.min(-1, keepdims=True) - 0.5
    shares = _EXP.take(scores.astype(np.intp), mode="clip")
    shares *= _WHOLE / shares.sum(-1, keepdims=True)
    mixed: Array = np.rint(shares, out=shares) @ values
    return mixed.transpose(1, 0, 2).reshape(queries.shape[1], -1) * (1 / (_GRID * _WHOLE))


class Past(NamedTuple):
    """What a decoding layer has to look back on: the reply, and then the steps so far."""

    places: Array
    keys: Array
    values: Array


class Network:
    """The network, once it has taken in one reply. Every answer is a row of logits."""

    def __init__(self, said: Sequence[str], context: str, held: str) -> None:
        model = weights()
        self._dense, self._table, self._apart = model.dense, model.table, tokens.apart(said)
        rows = tokens.preamble(context, held, model.vocabulary)
        rows += [tokens.features(it, model.vocabulary) for it in said]
        first, *rest = self._embedded("words", np.array(rows).T)
        x = self._dense["embed"](sum(rest, first))
        self._root = math.sqrt(x.shape[1]) * 1.01
        for layer in model.encoder:
            self._encode(layer, x)
        self._tokens = _normed(x)
        both = self._dense["pointee"](self._tokens, self._root)
        self._pointees = both.reshape(len(x), 2, -1).transpose(1, 0, 2).copy()
        # Both decoding layers look at the same keys and values.
        self.start = Past(np.arange(len(x)), *self._project("memory", self._tokens, 2))

    def _embedded(self, name: str, rows: Array | int) -> Array:
        whole, scale = self._table[f"{name}.weight"][rows], self._table[f"{name}.scale"][rows]
        embedded: Array = whole * scale[..., None]
        return embedded

    def _encode(self, layer: str, x: Array) -> None:
        queries, keys, values = self._project(f"{layer}.qkv", _normed(x), 3)
        bias = self._table[f"{layer}.distance"].T.take(self._apart, 1)
        x += self._dense[f"{layer}.out"](_attend(queries, keys, values, bias), _MIXED)
        near, (before, after) = _normed(x), self._table[f"{layer}.shift"]
        back, ahead = near[:-1] * before, near[1:] * after
        near[1:] += back
        near[:-1] += ahead
        x += self._feed(layer, near)

    def _decode(self, layer: str, x: Array, place: int, past: Past) -> tuple[Array, Past]:
        query, key, value = self._project(f"{layer}.qkv", _normed(x), 3)
        keys, values = np.concatenate((past.keys, key), 1), np.concatenate((past.values, value), 1)
        places = np.append(past.places, place)
        bias = self._by_distance(layer, place)[places].T[:, None]
        x += self._dense[f"{layer}.out"](_attend(query, keys, values, bias), _MIXED)
        x += self._feed(layer, _normed(x))
        return _normed(x)[0], Past(places, keys, values)

    def _project(self, name: str, normed: Array, parts: int) -> Array:
        return _heads(self._dense[name](normed, self._root, _GRID), parts)

    def _by_distance(self, name: str, place: int) -> Array:
        rows: Array = self._table[f"{name}.distance"].take(self._apart[place], 0)
        return rows

    def _feed(self, name: str, x: Array) -> Array:
        hidden = self._dense[f"{name}.up"](x)
        return self._dense[f"{name}.down"](np.maximum(hidden, 0, out=hidden), float(hidden.max()))

    def _point(self, name: str, query: Array, place: int) -> Array:
        shift, gain = self._dense[f"{name}.query"](query).reshape(2, -1)
        base, match = self._pointees
        hidden = base + shift + match * gain + self._by_distance(name, place)
        return self._dense[f"{name}.score"](np.maximum(hidden, 0))

    def cues(self) -> Array:
        return self._feed("cues", self._tokens[tokens.NOBODY])

    def roles(self) -> Array:
        return self._dense["roles"](self._tokens, self._root)

    def mention(self, anchor: int) -> tuple[Array, Array]:
        """What every token is to the thing that one token speaks of, and that thing's traits."""
        token = self._tokens[anchor]
        return self._point("parts", token, anchor), self._feed("traits", token)

    def next_thing(self, past: Past, last: tuple[int, int, int]) -> tuple[Array, Array, Past]:
        """After a step's thing, act and target: the next step's thing, its state, and its past."""
        thing, act, target = last
        both = np.concatenate((self._tokens[thing], self._tokens[target]))
        x = self._dense["step"](both[None]) + self._embedded("acts", act)
        state, past = self._decode("decoder", x, max(thing, target), past)
        return self._point("thing", state, max(thing, target))[:, 0], state, past

    def act(self, state: Array, thing: int) -> tuple[Array, Array]:
        """What is to be done with the thing, and the state from which to find its target."""
        x = self._dense["deed"](np.concatenate((state, self._tokens[thing]))[None])
        state, _ = self._decode("verb", x, thing, self.start)
        return self._dense["act"](state), state

    def target(self, state: Array, thing: int, act: int) -> Array:
        return self._point("target", state + self._embedded("acts", act), thing)[:, 0]
