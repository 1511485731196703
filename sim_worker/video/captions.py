"""WebVTT captions, in which whatever a model said stays text."""

import html
import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

CHARACTERS_PER_SECOND = 22
CUE_CHARACTERS = 120
LONG_WORD = 15
MAX_CUES = 3
"""A longer speech is cut short here. The transcript has all of it."""
SHORTEST_S = 1.0


@dataclass(frozen=True)
class Caption:
    start_s: float
    end_s: float
    speaker: str
    text: str


def reading_time_s(text: str) -> float:
    return max(SHORTEST_S, sum(map(len, _pieces(text))) / CHARACTERS_PER_SECOND)


def spread(speaker: str, text: str, start_s: float, end_s: float) -> list[Caption]:
    """One speech as cues short enough to read, each shown in proportion to its length."""
    pieces = _pieces(text)
    total = sum(map(len, pieces))
    cues: list[Caption] = []
    for piece in pieces:
        began = cues[-1].end_s if cues else start_s
        cues.append(Caption(began, began + (end_s - start_s) * len(piece) / total, speaker, piece))
    return cues


def to_webvtt(cues: Iterable[Caption]) -> str:
    blocks = ["WEBVTT"]
    for cue in sorted(cues, key=lambda cue: cue.start_s):
        # Escaping `>` also disarms a `-->` in the text.
        speaker, text = (html.escape(part, quote=False) for part in (cue.speaker, cue.text))
        blocks.append(
            f"{_clock(cue.start_s)} --> {_clock(cue.end_s)}\n<v {speaker}>{speaker}: {text}"
        )
    return "\n\n".join(blocks) + "\n"


def _pieces(text: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in text)
    line = " ".join(printable.split())
    # Pieces of like length, so that no last word flashes by alone.
    count = max(1, math.ceil(len(line) / CUE_CHARACTERS))
    width = min(CUE_CHARACTERS, len(line) // count + LONG_WORD)
    return textwrap.wrap(line, width, max_lines=MAX_CUES, placeholder=" …")


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
