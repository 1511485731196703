"""What training makes small, and how a network is judged along the way."""

import math
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from egobench.assistant.humans.literal.tokens import FIRST
from training.examples import IGNORED
from training.model import Model, rows

AGREEMENT, GUESSING, MASKED = 1.0, 0.4, 0.1
Batch = dict[str, Tensor]


def _log_chances(logits: Batch) -> Batch:
    """Of every option in every decision."""
    choices = {it: logits[it].log_softmax(-1) for it in ("thing", "target", "act", "parts")}
    both = {it: torch.stack((-logits[it], logits[it]), -1) for it in ("traits", "cues", "roles")}
    return choices | {name: F.logsigmoid(it) for name, it in both.items()}


def _losses(chances: Batch, batch: Batch) -> tuple[Batch, Batch]:
    """Each decision's loss, and whether it is one that the example makes."""
    loss, counts = {}, {}
    for name, logs in chances.items():
        if name in ("thing", "target"):
            # Any of the words that stand for a thing will do.
            counts[name] = batch[name].any(-1)
            loss[name] = -logs.masked_fill(~batch[name], -1e4).logsumexp(-1)
        else:
            counts[name] = batch[name] != IGNORED
            loss[name] = -logs.gather(-1, batch[name].clamp(min=0).long()[..., None])[..., 0]
    return {name: it * counts[name] for name, it in loss.items()}, counts


def _masked(batch: Batch) -> tuple[Batch, Tensor, Tensor]:
    """A copy with some words blanked out, their places, and what they were."""
    padding, features = batch["padding"], batch["features"]
    draws = torch.rand(padding.shape, device=padding.device) + padding
    draws[:, :FIRST] = 1
    draws, places = draws.topk(round(MASKED * padding.shape[1]), largest=False)
    is_masked = draws < 2 * MASKED
    words = features[..., 0].gather(1, places).masked_fill(~is_masked, IGNORED)
    blank = torch.zeros_like(padding).scatter(1, places, is_masked)
    return batch | {"features": features * ~blank[..., None]}, places, words


def loss_of(model: Model, batch: Batch) -> Tensor:
    """Each example passes twice, whole and with gaps. Both are to be right, and to agree (R-Drop).

    The network also guesses the missing words, which teaches it more English than the labels do.
    """
    gapped, places, words = _masked(batch)
    both = {name: torch.cat((it, gapped[name])) for name, it in batch.items()}
    with torch.autocast(places.device.type, torch.bfloat16):
        logits = model(both)
        guesses = model.guess(rows(logits["tokens"][len(places) :], places)) @ model.words.weight.T
    chances = _log_chances(logits)
    loss, counts = _losses(chances, both)
    total = GUESSING * F.cross_entropy(
        guesses.flatten(0, 1).float(), words.flatten(), reduction="sum"
    )
    for name, logs in chances.items():
        one, other = logs.clamp(min=-30).chunk(2)
        apart = ((one.exp() - other.exp()) * (one - other)).sum(-1)
        total += loss[name].sum() + AGREEMENT * (apart * counts[name].chunk(2)[0]).sum()
    return total * 20 / batch["padding"].numel()


@torch.no_grad()
def exact_shares(model: Model, batches: Sequence[Batch]) -> str:
    """For each kind of decision, the share of examples that have all of that kind right."""
    model.eval()
    right: dict[str, list[Tensor]] = defaultdict(list)
    for batch in batches:
        loss, _ = _losses(_log_chances(model(batch)), batch)
        for name, it in loss.items():
            right[name].append(it.flatten(1).amax(1) < math.log(2))
    model.train()
    return "  ".join(f"{name} {torch.cat(it).float().mean():.1%}" for name, it in right.items())
