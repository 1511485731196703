"""A decision as one picture: each plan's imagined frames, and the true ones under the chosen."""

import numpy as np
from PIL import Image, ImageDraw

from egobench.world_model.episode import Episode, Moment
from egobench.world_model.images import Pixels
from egoworld.printing.fonts import font

_TILE, _GAP, _CAPTION = 128, 8, 22
_LARGE = 2 * _TILE + _GAP
_ROW = _CAPTION + _TILE + _GAP
_MOST_PLANS = 4
_PAPER, _INK, _FAINT, _CHOSEN = "#14161a", "#e8eaed", "#9aa0a6", "#ffc53d"


def draw(episode: Episode, moment: Moment) -> Pixels:
    world, decision, state = episode.environment, moment.decision, moment.state
    chosen = decision.chosen
    left = _LARGE + 3 * _GAP
    width = left + 5 * (_TILE + _GAP) + _GAP
    board = Image.new("RGB", (width, (_MOST_PLANS + 1) * _ROW + _GAP), _PAPER)
    pen = ImageDraw.Draw(board)

    def caption(text: str, x: int, y: int, colour: str = _INK) -> None:
        pen.text((x, y + 3), text, fill=colour, font=font("Semibold", 13))

    def paste(pixels: Pixels, x: int, y: int, side: int = _TILE) -> None:
        board.paste(Image.fromarray(pixels).resize((side, side)), (x, y + _CAPTION))

    def row(text: str, frames: list[Pixels], y: int, colour: str) -> int:
        caption(text, left, y, colour)
        for column, pixels in enumerate(frames):
            paste(pixels, left + column * (_TILE + _GAP), y)
        return y + _CAPTION + (_TILE + _GAP if frames else 0)

    caption(f"Now: decision {decision.step + 1}", _GAP, _GAP)
    paste(world.frame(state), _GAP, _GAP, _LARGE)
    caption("At the start" if world.question else "Goal", _GAP, _LARGE + _CAPTION + 2 * _GAP)
    paste(world.cue(), _GAP, _LARGE + _CAPTION + 2 * _GAP, _LARGE)
    y, shown = _GAP, range(len(moment.plans))
    for index in sorted(sorted(shown, key=lambda index: index != chosen)[:_MOST_PLANS]):
        top, text = y, f"Plan {index + 1}: {decision.plans[index]}"
        frames = [] if moment.imagined is None else list(moment.imagined[index])
        y = row(text, frames, y, _CHOSEN if index == chosen else _FAINT)
        if index == chosen:
            y = row(
                "Chosen. What really follows:",
                world.rollout(state, moment.plans[index]),
                y,
                _CHOSEN,
            )
            pen.rounded_rectangle(
                (left - 6, top - 1, width - 8, y - 3), 4, outline=_CHOSEN, width=2
            )

    return np.asarray(board)
