"""Trains the literal Human's network on `corpus/`: `python -m training.train OUT.npz`."""

import argparse
import gc
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from egobench.assistant.humans.literal.tokens import FIRST, HASHES, SPECIAL
from egoworld.catalogue import categories
from training import notation
from training.augmenting import Augmenter
from training.examples import Batcher, Example, example_of
from training.model import Model, Size
from training.muon import Muon
from training.objective import Batch, exact_shares, loss_of

ROWS = 12288
"""Of the embedding table. What the hashes leave goes to the commonest words."""
LENGTHS = (24, 32, 40, 48, 64, 96, 160, 320)
"""Examples are batched with others of about their length."""
REPEATS = {"openings": 6, "phrasings": 3, "lessons": 4, "doubted": 3, "aimed": 2}
"""How many times each kind of file counts. An opening that is misread spoils a whole task."""
DECAY, WARM_UP = 0.1, 0.02


def examples_in(path: Path) -> list[Example]:
    return [*map(example_of, notation.read(path))]


def word_counts(examples: Sequence[Example]) -> dict[str, int]:
    counts = Counter(token.text.lower() for it in examples for token in it.said)
    names = {word for it in categories().values() for name in it.names for word in name.split()}
    counts.update(dict.fromkeys(sorted(names), 20) | dict.fromkeys(SPECIAL, 10**9))
    return dict(counts.most_common(ROWS - HASHES))


class Variants(IterableDataset[Batch]):
    def __init__(
        self, examples: Sequence[Example], counts: dict[str, int], tokens: int, seed: int
    ) -> None:
        self._augment, self._counts = Augmenter(examples), counts
        self._tokens, self._seed = tokens, seed

    def __iter__(self) -> Iterator[Batch]:
        seed = 1000 * self._seed + (worker.id if (worker := get_worker_info()) else 0)
        rng, draws = Random(seed), np.random.default_rng(seed)
        batch_of = Batcher({word: n for n, word in enumerate(self._counts)}, rng)
        # The rarer a word, the more often it is hidden, so that unknown words are learnt too.
        hiding = np.array([1.5 / (3 + it) for it in self._counts.values()])
        waiting: dict[int, list[Example]] = defaultdict(list)
        while True:
            example = self._augment(rng)
            length = next((it for it in LENGTHS if len(example.said) + FIRST <= it), 0)
            waiting[length] += [example] if length else []
            if len(waiting[length]) * max(length, 32) >= self._tokens:
                batch = batch_of(waiting.pop(length), length)
                words = batch["features"][..., 0]
                words *= draws.random(words.shape) > hiding[words]
                yield {name: torch.from_numpy(it) for name, it in batch.items()}


def as_written(examples: list[Example], counts: dict[str, int], device: str) -> Iterator[Batch]:
    batch_of = Batcher({word: n for n, word in enumerate(counts)}, Random(0))
    examples = sorted(examples, key=lambda it: len(it.said))
    for group in (examples[at : at + 256] for at in range(0, len(examples), 256)):
        batch = batch_of(group, 8 * ((len(group[-1].said) + FIRST) // 8 + 1))
        yield {name: torch.from_numpy(it).to(device) for name, it in batch.items()}


class Optimizer:
    """Muon for the hidden matrices, and AdamW for the rest."""

    def __init__(self, model: Model) -> None:
        self._model, named = model, dict(model.named_parameters())
        matrices = {name: it for name, it in named.items() if name.endswith("weight")}
        hidden = {name: it for name, it in matrices.items() if min(it.shape) == Size.width}
        decayed = [it for name, it in matrices.items() if name not in hidden]
        plain = [it for name, it in named.items() if name not in matrices]
        groups = [{"params": decayed, "weight_decay": DECAY}, {"params": plain, "weight_decay": 0}]
        self._muon = Muon(hidden.values(), DECAY)
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def step(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        for group in self._adam.param_groups:
            group["lr"] = rate
        self._adam.step()
        self._muon.step(rate)
        self._model.zero_grad()


def train(options: argparse.Namespace) -> None:
    torch.manual_seed(options.seed)
    paths = sorted(notation.CORPUS.glob("*.txt"))
    with ProcessPoolExecutor(options.workers) as pool:
        corpus = dict(zip((it.stem for it in paths), pool.map(examples_in, paths), strict=True))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    aside = [it for name in options.validate for it in corpus.pop(name)]
    counts = word_counts([it for lines in corpus.values() for it in lines])
    print(f"{sum(map(len, corpus.values()))} lines, {len(counts)} words", flush=True)
    repeats = {name: REPEATS.get(name.partition("-")[0], 1) for name in corpus}
    examples = [it for name, lines in corpus.items() for it in lines * repeats[name]]
    if stressed := [it for name in options.stress for it in corpus[name]]:
        examples += stressed * (len(examples) // len(stressed) // 8)
    model, checks = Model(Size(), len(counts)), list(as_written(aside, counts, device))
    if options.start:
        model.load(dict(np.load(options.start)), [*counts])
    optimizer = Optimizer(model.to(device))
    variants = Variants(examples, counts, options.tokens, options.seed)
    loader = DataLoader(variants, None, num_workers=options.workers, pin_memory=device == "cuda")
    gc.freeze()
    began, reported = time.monotonic(), 0
    for step, batch in enumerate(loader, 1):
        loss = loss_of(
            model, {name: it.to(device, non_blocking=True) for name, it in batch.items()}
        )
        loss.backward()
        progress = min(1, (time.monotonic() - began) / options.seconds)
        optimizer.step(options.rate * min(progress / WARM_UP, 1, (1 - progress) / 0.7))
        if int(5 * progress) > reported:
            reported = int(5 * progress)
            print(f"step {step}  loss {loss.item():.3f}  {exact_shares(model, checks)}", flush=True)
        if progress == 1:
            break
    stored = {"vocabulary": np.array([*counts]), **model.export()}
    np.savez_compressed(options.out, allow_pickle=False, **stored)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--start", type=Path, help="weights to go on from")
    parser.add_argument(
        "--validate", nargs="*", default=[], help="files of the corpus to leave out"
    )
    parser.add_argument(
        "--stress", nargs="*", default=[], help="files to draw one line in nine from"
    )
    parser.add_argument("--seconds", type=float, default=540)
    parser.add_argument("--tokens", type=int, default=16384, help="in a batch")
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    train(parser.parse_args())


if __name__ == "__main__":
    main()
