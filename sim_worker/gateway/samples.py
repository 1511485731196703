"""Requests as large as an episode's largest, made of nothing that a task contains."""

import functools
import io
import random
from dataclasses import dataclass

from PIL import Image, ImageChops

from egobench.assistant import prompts
from egobench.assistant.frame_store import JPEG_QUALITY
from egobench.assistant.humans.model import prompt as human_prompt
from egobench.chat import ChatMessage, ChatRequest
from sim_worker.messages import Engine, EpisodeSettings

CAMERA = (960, 760)
HUMAN_FRAMES = 8
LONG_EPISODE_TICKS = 40

# Grain decides a file's size: ray-traced frames have much of it.
_GRAIN_LEVELS: dict[Engine, int] = {"builtin": 12, "isaac": 8}
_PADDING = "This sentence stands in for the instructions of a real episode. "
_QUESTION = "This is a test of the connection. Answer with the one word: ready."


@dataclass(frozen=True)
class Camera:
    """Makes images of the size and format that the run will send."""

    size: tuple[int, int]
    engine: Engine

    def plain(self, colour: str) -> bytes:
        return self.encode(Image.new("RGB", self.size, colour))

    def encode(self, image: Image.Image) -> bytes:
        file = io.BytesIO()
        if self.engine == "isaac":
            image.save(file, "PNG", compress_level=1)
        else:
            image.save(file, "JPEG", quality=JPEG_QUALITY)
        return file.getvalue()


def assistant_camera(settings: EpisodeSettings, engine: Engine) -> Camera:
    scale = settings.frame_max_side / max(CAMERA)
    if engine == "isaac":  # its camera is fixed, where ours draws at any size
        scale = min(1, scale)
    return Camera((round(CAMERA[0] * scale), round(CAMERA[1] * scale)), engine)


def human_camera(settings: EpisodeSettings, engine: Engine) -> Camera:
    return Camera(CAMERA, engine) if engine == "isaac" else assistant_camera(settings, engine)


def largest_assistant_request(settings: EpisodeSettings, engine: Engine) -> ChatRequest:
    frames = _frames(settings.frame_cap, assistant_camera(settings, engine))
    turns = min(settings.max_ticks or LONG_EPISODE_TICKS, LONG_EPISODE_TICKS)
    messages: list[ChatMessage] = []
    for turn in range(turns - 1):
        # As in an episode, the opening holds most of the frames, and is the first thing cut.
        shown = () if turn else frames[:-1]
        messages.append(ChatMessage("user", "Here is what I see. What should I do next?", shown))
        messages.append(ChatMessage("assistant", "Carry on, and tell me when you have finished."))
    messages.append(ChatMessage("user", _QUESTION, frames[-1:] if messages else frames))
    return ChatRequest(_every_instruction(settings.frame_cap), tuple(messages), cache=True)


def largest_human_request(
    settings: EpisodeSettings, engine: Engine, cap: int | None
) -> ChatRequest:
    count = HUMAN_FRAMES if cap is None else min(cap, HUMAN_FRAMES)
    frames = _frames(count, human_camera(settings, engine))
    message = ChatMessage("user", _PADDING * 50 + _QUESTION, frames)
    return ChatRequest(human_prompt.SYSTEM, (message,))


def _every_instruction(frame_cap: int) -> str:
    """The parts of all tasks' system prompts, so that a content filter meets each of them."""
    role = (prompts.ROLE, prompts.MEMORY.format(cap=frame_cap), prompts.FALLIBLE)
    listening = (prompts.LISTENING, prompts.LISTENING_BLIND)
    return "\n\n".join([*role, *prompts.BRIEFS.values(), *listening])


def neutral_text(like: str) -> str:
    """As many words, which no filter minds and which ask nothing of a model."""
    return (_PADDING * (len(like.split()) // len(_PADDING.split()))).strip()


@functools.lru_cache(maxsize=2)
def _frames(count: int, camera: Camera) -> tuple[bytes, ...]:
    """All different, so that no server's cache of images makes the request a smaller one."""
    chance = random.Random(0)
    levels, size = _GRAIN_LEVELS[camera.engine], camera.size
    noise = Image.frombytes("RGB", size, chance.randbytes(3 * size[0] * size[1]))
    grain = noise.point(lambda value: value % levels)
    washes = (tuple(chance.randrange(200) for _ in range(3)) for _ in range(count))
    return tuple(
        camera.encode(ImageChops.add(Image.new("RGB", size, wash), grain)) for wash in washes
    )
