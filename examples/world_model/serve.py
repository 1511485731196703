"""Serve the example world model as an endpoint. To serve another, replace `imagine`.

python examples/world_model/serve.py weights.pt --port 8002
egoboard evaluate --suite world-model --world-model http://127.0.0.1:8002/ --output-dir learned
"""

import argparse
import json
from base64 import b64decode, b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import numpy as np
import torch
from network import SIDE, WorldModel
from PIL import Image

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MODEL = WorldModel().to(DEVICE)


@torch.inference_mode()
def imagine(image: Image.Image, plans: list[dict]) -> list[list[Image.Image]]:
    """For each plan, the frame after each of its actions."""
    small = np.array(image.resize((SIDE, SIDE), Image.Resampling.BOX))
    frame = torch.from_numpy(small).to(DEVICE).movedim(-1, 0) / 255
    actions = torch.tensor([plan["actions"] for plan in plans], device=DEVICE)
    frames = MODEL(frame.expand(len(plans), -1, -1, -1), actions).clamp(0, 1).movedim(2, -1)
    pixels = (frames * 255).round().byte().cpu().numpy()
    return [[Image.fromarray(each).resize(image.size) for each in row] for row in pixels]


def encoded(image: Image.Image) -> str:
    image.save(file := BytesIO(), "JPEG", quality=92)
    return b64encode(file.getvalue()).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        frames = imagine(Image.open(BytesIO(b64decode(query["image"]))), query["plans"])
        body = json.dumps({"frames": [list(map(encoded, row)) for row in frames]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weights")
    parser.add_argument("--port", type=int, default=8002)
    args = parser.parse_args()
    MODEL.load_state_dict(torch.load(args.weights, map_location=DEVICE))
    ThreadingHTTPServer(("127.0.0.1", args.port), Handler).serve_forever()
