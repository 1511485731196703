"""Requests as large as an episode's largest, made of nothing that a task contains."""

import functools
import io
import random

from PIL import Image, ImageChops

from egobench.chat import ChatMessage, ChatRequest
from sim_worker.messages import Engine, EpisodeSettings

CAMERA = (960, 760)
HUMAN_FRAMES = 8
HUMAN_MAX_TOKENS = 320
LONG_EPISODE_TICKS = 40

# Grain decides a PNG's size: ray-traced frames have much of it, the built-in engine's little.
_GRAIN_LEVELS: dict[Engine, int] = {"builtin": 2, "isaac": 8}
_PADDING = "This sentence stands in for the instructions of a real episode. "
_SYSTEM = f"This is a test of the connection. {_PADDING * 50}"
_QUESTION = "Answer with the one word: ready."


def largest_assistant_request(settings: EpisodeSettings, engine: Engine) -> ChatRequest:
    frames = _frames(settings.frame_cap, _sent_size(settings, engine), engine)
    turns = min(settings.max_ticks or LONG_EPISODE_TICKS, LONG_EPISODE_TICKS)
    messages: list[ChatMessage] = []
    for _ in range(turns - 1):
        messages.append(ChatMessage("user", "Here is what I see now. What should I do next?"))
        messages.append(ChatMessage("assistant", "Carry on, and tell me when you have finished."))
    # An opening may fill the whole cap by itself, so one message must be able to hold it.
    messages.append(ChatMessage("user", _QUESTION, frames))
    return ChatRequest(_SYSTEM, tuple(messages))


def largest_human_request(
    settings: EpisodeSettings, engine: Engine, cap: int | None
) -> ChatRequest:
    size = CAMERA if engine == "isaac" else _sent_size(settings, engine)
    count = HUMAN_FRAMES if cap is None else min(cap, HUMAN_FRAMES)
    message = ChatMessage("user", _PADDING * 50 + _QUESTION, _frames(count, size, engine))
    return ChatRequest(_SYSTEM, (message,), HUMAN_MAX_TOKENS)


def _sent_size(settings: EpisodeSettings, engine: Engine) -> tuple[int, int]:
    scale = settings.frame_max_side / max(CAMERA)
    if engine == "isaac":  # its camera is fixed, where ours draws at any size
        scale = min(1, scale)
    return round(CAMERA[0] * scale), round(CAMERA[1] * scale)


@functools.lru_cache(maxsize=2)
def _frames(count: int, size: tuple[int, int], engine: Engine) -> tuple[bytes, ...]:
    """All different, so that no server's cache of images makes the request a smaller one."""
    chance = random.Random(0)
    levels = _GRAIN_LEVELS[engine]
    noise = Image.frombytes("RGB", size, chance.randbytes(3 * size[0] * size[1]))
    grain = noise.point(lambda value: value % levels)
    frames = []
    for _ in range(count):
        wash = Image.new("RGB", size, tuple(chance.randrange(200) for _ in range(3)))
        file = io.BytesIO()
        ImageChops.add(wash, grain).save(file, "PNG", compress_level=1)
        frames.append(file.getvalue())
    return tuple(frames)
