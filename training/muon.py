"""Muon (Jordan and others, 2024), with the matrices of one shape updated in one batch.

`torch.optim.Muon` takes them one by one, which is many more kernel launches for a small network.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor


class Muon:
    def __init__(self, matrices: Iterable[Tensor], decay: float) -> None:
        self._decay, self._groups = decay, defaultdict[torch.Size, list[Tensor]](list)
        for matrix in matrices:
            self._groups[matrix.shape].append(matrix)
        self._momenta = {
            shape: torch.zeros_like(torch.stack(it)) for shape, it in self._groups.items()
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for shape, matrices in self._groups.items():
            gradient = torch.stack([it.grad for it in matrices])
            update = _orthogonal(gradient.lerp(self._momenta[shape].lerp_(gradient, 0.05), 0.95))
            torch._foreach_mul_(matrices, 1 - rate * self._decay)
            # At this scale an update is as large as AdamW's, so the two share a rate.
            torch._foreach_add_(matrices, update.unbind(), alpha=-rate * 0.2 * max(shape) ** 0.5)


def _orthogonal(batch: Tensor) -> Tensor:
    """By five Newton-Schulz steps."""
    is_tall = batch.shape[1] > batch.shape[2]
    x = (batch.mT if is_tall else batch).bfloat16()
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return (x.mT if is_tall else x).float().contiguous()
