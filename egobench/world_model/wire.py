"""What a world model's endpoint is sent and must return, as JSON."""

import binascii
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Self

import numpy as np
from PIL import Image
from pydantic import Field, ValidationError

from egobench.chat import ChatMessage, ChatRequest
from egobench.message import Message
from egobench.world_model.actions import Plan, Viewpoint, as_text, as_viewpoints
from egobench.world_model.images import Pixels, to_jpeg, to_png

MAX_REPLY_BYTES = 32 << 20
_MAX_SHEET_BYTES = 140_000
_EVER_SMALLER = ((92, 1), (80, 1), (60, 1), (40, 1), (20, 1), (20, 4), (20, 8), (5, 16))
"""A JPEG's quality, and the side of the squares that are averaged first."""
_BAD = "Bad reply: "


class BadReply(Exception):
    """The endpoint answered, but not with what was asked for. The text never quotes it."""


class WirePlan(Message):
    text: str
    viewpoints: tuple[Viewpoint, ...]
    actions: Plan = Field(min_length=1)


class Query(Message):
    """Asks for one frame after each action of each plan. Every plan starts from `image`."""

    model: str = ""
    image: str
    """A PNG file in base64."""
    width: int
    height: int
    plans: tuple[WirePlan, ...] = Field(min_length=1)

    @classmethod
    def of(cls, view: Pixels, plans: Iterable[Plan]) -> Self:
        return cls(
            image=encode(view),
            width=view.shape[1],
            height=view.shape[0],
            plans=tuple(
                WirePlan(text=as_text(plan), viewpoints=as_viewpoints(plan), actions=plan)
                for plan in plans
            ),
        )

    @property
    def pixels(self) -> Pixels:
        return self.decode(self.image, "The image")

    def decode(self, text: str, name: str) -> Pixels:
        """One image of this query's size. The size is checked before anything is unpacked."""
        try:
            data = b64decode(text.rpartition("base64,")[2])
            with Image.open(BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
                if image.size != (self.width, self.height):
                    raise BadReply(
                        f"{name} is {image.width}×{image.height} pixels, "
                        f"where {self.width}×{self.height} were asked for."
                    )
                return np.asarray(image.convert("RGB"))
        except (binascii.Error, ValueError, OSError, SyntaxError, Image.DecompressionBombError):
            raise BadReply(f"{name} is not a whole PNG, JPEG or WebP file in base64.") from None

    def read_reply(self, body: bytes) -> Pixels:
        """The imagined frames, by plan and step. Raises `BadReply`."""
        try:
            frames = Reply.model_validate_json(body).frames
        except ValidationError:
            raise BadReply(
                'It must be {"frames": [[image, …], …]}, with base64 images for each plan.'
            ) from None
        if len(frames) != len(self.plans):
            raise BadReply(
                f"It has frames for {len(frames)} plans, but {len(self.plans)} were sent."
            )
        rows = []
        for number, (plan, row) in enumerate(zip(self.plans, frames, strict=True), 1):
            if len(row) != len(plan.actions):
                raise BadReply(
                    f"Plan {number} has {len(plan.actions)} actions, but got {len(row)} frames. "
                    "Return one after each action, without the image that was sent."
                )
            rows.append(
                [self.decode(text, f"Frame {n} of plan {number}") for n, text in enumerate(row, 1)]
            )
        return np.array(rows)

    # The gateway, its relay and its replay carry an image and text one way, and text back.

    def as_chat(self) -> ChatRequest:
        text = self.model_copy(update={"image": ""}).model_dump_json()
        return ChatRequest("", (ChatMessage("user", text, (b64decode(self.image),)),))

    @classmethod
    def from_chat(cls, request: ChatRequest, model: str) -> Self:
        (message,) = request.messages
        image = b64encode(message.images[0]).decode()
        return cls.model_validate_json(message.text).model_copy(
            update={"image": image, "model": model}
        )


class Reply(Message):
    frames: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, frames: Iterable[Sequence[Pixels]]) -> Self:
        return cls(frames=tuple(tuple(map(encode, row)) for row in frames))


def encode(pixels: Pixels) -> str:
    return b64encode(to_png(pixels)).decode()


def to_text(answer: Pixels | BadReply) -> str:
    """A reply as it is recorded and replayed: all its frames on one JPEG sheet of bounded size."""
    if isinstance(answer, BadReply):
        return f"{_BAD}{answer}"
    # JPEG blends a little across a sheet's rows, which would tell equal plans apart.
    answer = answer[:1] if (answer == answer[0]).all() else answer
    sheet = Image.fromarray(np.vstack([np.hstack(list(row)) for row in answer]))
    for quality, coarseness in _EVER_SMALLER:
        pixels = np.asarray(sheet.reduce(coarseness).resize(sheet.size, Image.Resampling.BOX))
        if len(file := to_jpeg(pixels, quality)) <= _MAX_SHEET_BYTES:
            break
    return b64encode(file).decode()


def from_text(text: str, side: int, plans: int) -> Pixels | BadReply:
    if text.startswith(_BAD):
        return BadReply(text.removeprefix(_BAD))
    with Image.open(BytesIO(b64decode(text))) as image:
        sheet = np.asarray(image)
    rows = sheet.reshape(-1, side, image.width // side, side, 3).swapaxes(1, 2)
    return np.broadcast_to(rows, (plans, *rows.shape[1:]))
