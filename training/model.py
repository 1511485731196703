"""The literal Human's network, as it is trained. `literal/network.py` runs it without torch."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from egobench.assistant.humans.literal.labels import ACTS, CUES, PARTS, ROLES, TRAITS
from egobench.assistant.humans.literal.network import HEAD, Array
from egobench.assistant.humans.literal.tokens import (
    BUCKETS,
    HASHES,
    SAME_WORD,
    SENTENCE_BUCKETS,
    WORD_BUCKETS,
)

DISTANCES = 48
"""Classes of distance in words and sentences, and of the same word, rounded up for the GPU."""


@dataclass(frozen=True)
class Size:
    width: int = 192
    hidden: int = 384
    layers: int = 6
    embedding: int = 128
    dropout: float = 0.1


def normed(x: Tensor) -> Tensor:
    return F.rms_norm(x.float(), x.shape[-1:], eps=1e-5)


def heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, HEAD)).transpose(1, 2)


def rows(x: Tensor, places: Tensor) -> Tensor:
    """For each example, the rows of `x` at its own places."""
    return (
        x.flatten(2)
        .gather(1, places[..., None].expand(-1, -1, x[0, 0].numel()))
        .unflatten(2, x.shape[2:])
    )


def by_distance(apart: Tensor, table: Tensor) -> Tensor:
    """A product for each example, as one over the whole batch is slow to differentiate."""
    return torch.bmm(apart.flatten(1, 2), table.expand(len(apart), -1, -1)).unflatten(
        1, apart.shape[1:3]
    )


class Feed(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.up, self.down = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.down(F.relu(self.up(x)))


class Layer(Feed):
    def __init__(self, size: Size) -> None:
        super().__init__(size.width, size.hidden, size.width)
        self.qkv, self.out = (
            nn.Linear(size.width, 3 * size.width),
            nn.Linear(size.width, size.width),
        )
        self.drop, self.shift = (
            nn.Dropout(size.dropout),
            nn.Parameter(torch.randn(2, size.width) / 3),
        )
        # Each head starts with a reach of its own, from a few words to the whole reply.
        away = (torch.arange(DISTANCES) - WORD_BUCKETS // 2).abs() * (
            torch.arange(DISTANCES) < WORD_BUCKETS
        )
        slopes = 0.5 ** torch.arange(size.width // HEAD)
        same = torch.arange(DISTANCES)[:, None] == SAME_WORD
        self.distance = nn.Parameter(-away[:, None] * slopes + 3 * same * (slopes == slopes[-1]))

    def attend(self, x: Tensor, apart: Tensor, hidden: Tensor, memory: Tensor | None) -> Tensor:
        queries, keys, values = heads(self.qkv(normed(x))).chunk(3, 1)
        if memory is not None:
            keys, values = (
                torch.cat(it, 2) for it in zip(memory.chunk(2, 1), (keys, values), strict=True)
            )
        bias = (
            by_distance(apart, self.distance).permute(0, 3, 1, 2).masked_fill(hidden[:, None], -1e4)
        )
        mixed = F.scaled_dot_product_attention(queries, keys, values, bias.contiguous())
        return x + self.drop(self.out(mixed.transpose(1, 2).flatten(2)))

    def encode(self, x: Tensor, apart: Tensor, padding: Tensor) -> Tensor:
        x = self.attend(x, apart, padding[:, None], None)
        near = F.pad(normed(x) * ~padding[..., None], (0, 0, 1, 1))
        mixed = near[:, 1:-1] + near[:, :-2] * self.shift[0] + near[:, 2:] * self.shift[1]
        return x + self.drop(self(mixed))

    def decode(self, x: Tensor, apart: Tensor, hidden: Tensor, memory: Tensor) -> Tensor:
        x = self.attend(x, apart, hidden, memory)
        return x + self.drop(self(normed(x)))


class Pointer(nn.Module):
    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.query, self.score = nn.Linear(width, 2 * width), nn.Linear(width, outputs)
        self.distance = nn.Parameter(torch.zeros(DISTANCES, width))

    def forward(self, query: Tensor, pointees: Tensor, apart: Tensor) -> Tensor:
        shift, gain = self.query(query)[:, :, None].chunk(2, -1)
        base, match = pointees[:, None].chunk(2, -1)
        return self.score(
            F.relu(base + shift + match * gain + by_distance(apart, self.distance))
        ).float()


class Model(nn.Module):
    def __init__(self, size: Size, words: int) -> None:
        super().__init__()
        width = size.width
        self.words = nn.Embedding(words + HASHES, size.embedding)
        self.acts = nn.Embedding(len(ACTS), width)
        nn.init.normal_(self.acts.weight, std=0.5)
        nn.init.normal_(self.words.weight, std=0.1)
        self.embed, self.drop = nn.Linear(size.embedding, width), nn.Dropout(size.dropout)
        self.encoder = nn.ModuleList(Layer(size) for _ in range(size.layers))
        self.decoder, self.verb = Layer(size), Layer(size)
        self.memory, self.pointee = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width)
        self.step, self.deed = nn.Linear(2 * width, width), nn.Linear(2 * width, width)
        self.thing, self.target = Pointer(width, 1), Pointer(width, 1)
        self.parts, self.act = Pointer(width, len(PARTS)), nn.Linear(width, len(ACTS))
        self.cues, self.traits = Feed(width, width, len(CUES)), Feed(width, width, len(TRAITS))
        self.roles = nn.Linear(width, len(ROLES))
        nn.init.zeros_(self.roles.weight)
        nn.init.constant_(self.roles.bias, -3)
        self.guess = nn.Linear(width, size.embedding)
        self.buckets = nn.Buffer(torch.from_numpy(BUCKETS), persistent=False)

    def _apart(self, batch: dict[str, Tensor]) -> Tensor:
        """For each pair of tokens, a one for each class that it is in."""
        sentence, word, far = batch["sentence"], batch["spelling"], SENTENCE_BUCKETS // 2
        places, classes = (
            torch.arange(it, device=word.device) for it in (word.shape[1], DISTANCES)
        )
        words = (places - places[:, None] + len(BUCKETS) // 2).clamp(0, len(BUCKETS) - 1)
        sentences = (sentence[:, None] - sentence[..., None] + far).clamp(0, 2 * far) + WORD_BUCKETS
        ones = (self.buckets[words][..., None] == classes) | (sentences[..., None] == classes)
        ones[..., SAME_WORD] = word[:, None] == word[..., None]
        return ones

    def forward(self, batch: dict[str, Tensor]) -> dict[str, Tensor]:
        """Logits for every decision, given the right answers to those before it."""
        padding, (things, acts, targets) = batch["padding"], batch["steps"].unbind(-1)
        x = self.embed(self.drop(self.words(batch["features"]).sum(2)))
        apart = self._apart(batch).to(x.dtype)
        for layer in self.encoder:
            x = layer.encode(x, apart, padding)
        tokens = normed(x)
        pointees, memory = self.pointee(tokens), heads(self.memory(tokens))
        thing, anchors = rows(tokens, things), rows(tokens, batch["anchors"])

        def decode(
            layer: Layer, x: Tensor, places: Tensor, unseen: Tensor
        ) -> tuple[Tensor, Tensor]:
            count, near = places.shape[1], rows(apart, places)
            among = near.gather(2, places[:, None, :, None].expand(-1, count, -1, DISTANCES))
            hidden = (padding[:, None].expand(-1, count, -1), unseen.expand(len(x), -1, -1))
            return normed(
                layer.decode(x, torch.cat((near, among), 2), torch.cat(hidden, 2), memory)
            ), near

        others = ~torch.eye(things.shape[1] - 1, dtype=torch.bool, device=x.device)
        x = self.step(torch.cat((thing, rows(tokens, targets)), -1)) + self.acts(acts)
        state, last = decode(
            self.decoder, x[:, :-1], torch.maximum(things, targets)[:, :-1], others.triu()
        )
        x = self.deed(torch.cat((state, thing[:, 1:]), -1))
        deed, near = decode(self.verb, x, things[:, 1:], others)
        pointed = {
            "thing": self.thing(state, pointees, last),
            "target": self.target(deed + self.acts(acts[:, 1:]), pointees, near),
        }
        logits = {
            name: it[..., 0].masked_fill(padding[:, None], -1e4) for name, it in pointed.items()
        }
        return logits | {
            "act": self.act(deed).float(),
            "parts": self.parts(anchors, pointees, rows(apart, batch["anchors"])),
            "traits": self.traits(anchors).float(),
            "cues": self.cues(tokens[:, 0]).float(),
            "roles": self.roles(tokens).float(),
            "tokens": tokens,
        }

    def load(self, stored: dict[str, Array], vocabulary: list[str]) -> None:
        """Go on from exported weights. A new word starts as unknown, and a new layer as idle."""
        state = self.state_dict()
        for name in state.keys() - stored.keys():
            state[name] *= 0.01 if name.split(".")[-2] in ("out", "down") else 1
        for name in state.keys() & stored.keys():
            value = torch.from_numpy(stored[name]).float()
            if name.endswith(".weight"):
                value *= torch.from_numpy(stored[name.removesuffix("weight") + "scale"])[:, None]
            state[name] = value
        old = {str(word): n for n, word in enumerate(stored["vocabulary"])}
        kept = [*(old.get(it, 0) for it in vocabulary), *range(len(old), len(old) + HASHES)]
        self.load_state_dict(state | {"words.weight": state["words.weight"][kept]})

    def export(self) -> dict[str, Array]:
        """Matrices become bytes, with a scale for each row."""
        stored = {}
        for name, value in self.state_dict().items():
            array = value.detach().float().cpu().numpy()
            if name.endswith(".weight"):
                scale = abs(array).max(1) / 127
                stored[name] = np.rint(array / scale[:, None]).astype(np.int8)
                stored[name.removesuffix("weight") + "scale"] = scale
            else:
                stored[name] = array.astype(np.float16)
        return stored
