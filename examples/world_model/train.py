"""Train the example world model on exported trajectories. It takes a minute or two on a GPU.

egoboard data export --format trajectories --suite world-model --count 2400 --out data
python examples/world_model/train.py data weights.pt
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch
from network import SIDE, WorldModel
from PIL import Image
from torch.nn import functional as F

HORIZON, BATCH = 5, 96


def read(folder: Path, count: int | None) -> tuple[torch.Tensor, torch.Tensor]:
    def pixels(row: dict) -> np.ndarray:
        files = (BytesIO(frame["bytes"]) for frame in row["frames"])
        return np.array([Image.open(it).resize((SIDE, SIDE), Image.Resampling.BOX) for it in files])

    table = pq.read_table(sorted(folder.rglob("*.parquet")), columns=["frames", "actions"])
    rows = table.slice(0, count).to_pylist()
    with ThreadPoolExecutor() as pool:
        frames = torch.from_numpy(np.array(list(pool.map(pixels, rows)))).movedim(-1, 2)
    return frames, torch.tensor([row["actions"] for row in rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--trajectories", type=int, help="Use only the first so many.")
    parser.add_argument("--steps", type=int, default=2500)
    args = parser.parse_args()

    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    frames, actions = (each.to(device) for each in read(args.data, args.trajectories))
    model = WorldModel().to(device)
    others = [weights for weights in model.parameters() if weights is not model.moves]
    optimizer = torch.optim.Adam([{"params": others}, {"params": [model.moves]}], betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, [1e-3, 5e-2], total_steps=args.steps, pct_start=0.1, cycle_momentum=False
    )
    # Adam's step would vanish for the many moves whose gradients are tiny.
    optimizer.param_groups[1]["eps"] = 1e-12
    for step in range(args.steps):
        rows = torch.randint(len(frames), (BATCH, 1), device=device)
        starts = torch.randint(actions.shape[1] - HORIZON + 1, (BATCH, 1), device=device)
        times = starts + torch.arange(HORIZON + 1, device=device)
        clips = frames[rows, times] / 255
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            imagined = model(clips[:, 0], actions[rows, times[:, :-1]])
        loss = F.smooth_l1_loss(imagined.float(), clips[:, 1:], beta=0.1)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(others, 0.5)
        optimizer.step()
        schedule.step()
        if step % 500 == 0 or step == args.steps - 1:
            print(f"step {step}: loss {loss.item():.4f}", flush=True)
    torch.save(model.state_dict(), args.weights)


if __name__ == "__main__":
    main()
