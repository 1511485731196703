"""Our world-model format in front of a World-in-World manager.

The manager speaks pickle, so this runs on the submitter's machine and never on a server. Even
here it unpickles nothing but NumPy's arrays and plain containers.
"""

import hmac
import io
import logging
import pickle
import socket
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from uuid import uuid4

import numpy as np
from PIL import Image
from pydantic import ValidationError
from pydantic_core import to_json

from egobench.world_model.actions import FORWARD, SWAPS
from egobench.world_model.images import Pixels
from egobench.world_model.wire import BadReply, Query, Reply, WirePlan

logger = logging.getLogger(__name__)

_STOP, _FRAMES, _SIDE = 4, 14, 480
_MAX_REQUEST_BYTES = 8 << 20
_ARRAY_PARTS = {"_frombuffer", "_reconstruct", "ndarray", "dtype"}
_BATCH_ADVICE = (
    "See its log. It sends no errors, and cuts the model's name to its --batch_size, so start it "
    "with --batch_size 32"
)


class ManagerFailed(Exception):
    pass


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.partition(".")[0] == "numpy" and name in _ARRAY_PARTS:
            return super().find_class(module.replace("numpy.core", "numpy._core"), name)
        raise ManagerFailed(f"The manager's reply holds {module}.{name}, which is not an array")


@dataclass(frozen=True)
class Manager:
    host: str
    port: int
    freetext: bool = False
    """It was started with `--task_type=freetext`, and takes plans as text."""
    timeout_s: float = 1800.0

    def imagine(self, query: Query) -> list[list[Pixels]]:
        """A plan that its action ids can't express gets the present frame, and so gains nothing."""
        view = query.pixels
        asked = [plan for plan in query.plans if self.freetext or plan.actions[0] not in SWAPS]
        image = _resized(view, _SIDE, _SIDE).transpose(2, 0, 1)[None]
        videos = iter(self._exchange([self._request(plan, image, query.model) for plan in asked]))
        return [
            [
                _resized(frame, query.width, query.height)
                for frame in self._steps(next(videos), plan)
            ]
            if plan in asked
            else [view] * len(plan.actions)
            for plan in query.plans
        ]

    def _request(self, plan: WirePlan, image: Pixels, model: str) -> dict[str, Any]:
        ids = [_STOP, *plan.actions, *[FORWARD] * _FRAMES][:_FRAMES]
        return {
            # First, as the manager takes a batch's length from there.
            "b_action": [plan.text] if self.freetext else np.array([ids], dtype=np.int64),
            "save_dirs": [f"{tempfile.gettempdir()}/egoboard-bridge/{uuid4().hex}"],
            "request_model_name": model,
            "b_image": np.ascontiguousarray(image),
            "return_objects": [True],
        }

    def _steps(self, video: Pixels, plan: WirePlan) -> Pixels:
        """Frame 0 is the present. Text has no pace, so its video is shared among the actions."""
        count = len(plan.actions)
        if len(video) <= count:
            raise ManagerFailed(f"The model gave {len(video)} frames for {count} actions")
        pace = (len(video) - 1) / count if self.freetext else 1
        return video[[round(step * pace) for step in range(1, count + 1)]].transpose(0, 2, 3, 1)

    def _exchange(self, requests: list[dict[str, Any]]) -> list[Pixels]:
        """One plan a message, which keeps all its workers busy and the model's name whole."""
        if not requests:
            return []
        where = f"The manager at {self.host}:{self.port}"
        try:
            with (
                socket.create_connection((self.host, self.port), self.timeout_s) as connection,
                connection.makefile("rb") as replies,
            ):
                connection.sendall(b"".join(map(_framed, requests)))
                videos = [_video_in(_read(replies)) for _ in requests]
                with suppress(OSError):
                    connection.sendall(_framed("DONE"))
                return videos
        except TimeoutError:
            raise ManagerFailed(
                f"{where} was silent for {self.timeout_s:g} s. {_BATCH_ADVICE}"
            ) from None
        except (EOFError, ConnectionResetError, BrokenPipeError):
            raise ManagerFailed(f"{where} hung up. {_BATCH_ADVICE}") from None
        except OSError as error:
            raise ManagerFailed(f"{where} can't be reached: {error.strerror}") from None
        except pickle.UnpicklingError:
            raise ManagerFailed(f"{where} does not speak World-in-World's protocol") from None


def _framed(message: object) -> bytes:
    data = pickle.dumps(message, protocol=5)
    return len(data).to_bytes(4) + data


def _read(stream: io.BufferedReader) -> object:
    size = int.from_bytes(stream.read(4))
    if len(data := stream.read(size)) < size:
        raise EOFError
    return _ArraysOnly(io.BytesIO(data)).load()


def _video_in(reply: object) -> Pixels:
    frames = np.asarray(reply.get("pred_frames", ()) if isinstance(reply, dict) else ())
    if frames.dtype != np.uint8 or frames.ndim != 5 or frames.shape[0] != 1 or frames.shape[2] != 3:
        raise ManagerFailed(
            "The model's `pred_frames` should be uint8, as 1 × frames × 3 × height × width, and is "
            f"{frames.dtype}, as {frames.shape}"
        )
    return np.asarray(frames[0])


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    return np.asarray(Image.fromarray(pixels).resize((width, height)))


class Bridge(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True

    def __init__(self, host: str, port: int, manager: Manager, key: str = "") -> None:
        super().__init__((host, port), _Handler)
        self.manager, self.key = manager, key


class _Handler(BaseHTTPRequestHandler):
    server: Bridge
    timeout = 60

    def do_POST(self) -> None:
        status, reply = self._answer()
        body = to_json({"error": reply} if isinstance(reply, str) else reply)
        if isinstance(reply, str):
            logger.warning("%s", reply)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def _answer(self) -> tuple[HTTPStatus, Reply | str]:
        length, key = self.headers.get("Content-Length", ""), self.server.key
        if not length.isdecimal() or int(length) > _MAX_REQUEST_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "A request needs a length of up to 8 MiB"
        body, given = self.rfile.read(int(length)), self.headers.get("Authorization", "")
        if key and not hmac.compare_digest(given.encode(), f"Bearer {key}".encode()):
            return HTTPStatus.UNAUTHORIZED, "Wrong key"
        try:
            return HTTPStatus.OK, Reply.of(
                self.server.manager.imagine(Query.model_validate_json(body))
            )
        except (ValidationError, BadReply):
            return HTTPStatus.BAD_REQUEST, "That is no request for a world model"
        except ManagerFailed as error:
            return HTTPStatus.BAD_GATEWAY, str(error)

    def log_message(self, format: str, *args: object) -> None:
        logger.debug(format, *args)
