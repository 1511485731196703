"""A small action-conditioned world model: encode a frame, step its features, decode each step."""

import torch
from torch import nn
from torch.nn import functional as F

SIDE, GRID, WIDTH, ACTIONS = 64, 16, 96, 20
PATCH = SIDE // GRID


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first, self.second = (nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(2))
        self.action = nn.Embedding(ACTIONS, WIDTH)
        for weights in (self.second.weight, self.second.bias, self.action.weight):
            nn.init.zeros_(weights)

    def forward(self, features: torch.Tensor, action: torch.Tensor) -> torch.Tensor:
        scale = 1 + self.action(action)[..., None, None]
        return features + self.second(F.silu(self.first(features) * scale))


class WorldModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Conv2d(3, WIDTH, PATCH, stride=PATCH)
        # A turn or a swap moves things right across the frame, farther than a convolution sees.
        # So each action also learns, for every cell of the grid, which cells to read from.
        self.moves = nn.Parameter(6 * torch.eye(GRID**2).repeat(ACTIONS, 1, 1))
        self.blocks = nn.ModuleList(Block() for _ in range(3))
        self.decode = nn.Sequential(
            nn.Conv2d(WIDTH, 3 * PATCH**2, 3, padding=1), nn.PixelShuffle(PATCH)
        )

    def forward(self, frame: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
        """From (batch, 3, SIDE, SIDE) in 0 to 1 and (batch, steps) ids, a frame for each step."""
        features, moves, frames = self.encode(4 * (frame - 0.5)), self.moves.softmax(-1), []
        for action in actions.T:
            chosen = F.embedding(action, moves.flatten(1)).unflatten(1, moves.shape[1:])
            features = (features.flatten(2) @ chosen.mT).view_as(features)
            for block in self.blocks:
                features = block(features, action)
            frames.append(self.decode(features) / 4 + 0.5)
        return torch.stack(frames, 1)
