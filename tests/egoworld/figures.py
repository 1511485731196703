"""Whether a frame, as a model is sent it, holds all of a figure: what OCR checks of print."""

import io
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from egoworld.printing.figures import figure_picture
from egoworld.printing.layout import lay_out
from egoworld.sight import mark_frame
from taskpacks.schema.figure import BOUNDS
from tests.egoworld.ocr import find_label

SIDE, BLOCK = 288, 36


def flat(figure):
    picture = figure_picture(figure, SIDE)
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("L")


def squared_up(clip, index, label, frame=None, quality=80):
    """The figure's part of a frame that has been through JPEG, and what it should show."""
    now, file = clip.arrangement(index), io.BytesIO()
    frame = clip.frame(index) if frame is None else frame
    Image.fromarray(frame).save(file, "JPEG", quality=quality)
    owner, mark = find_label(now, label)
    left, top, right, bottom = np.multiply(lay_out(mark.content, mark.aspect).figure, mark.height)
    corners = [
        (x - mark.width / 2, 0, mark.height / 2 - z) for z in (top, bottom) for x in (left, right)
    ]
    x, y, z = now.camera.inverse().apply(mark_frame(now, owner, mark).apply(np.array(corners))).T
    focal = frame.shape[0] / 2 / np.tan(now.pose.fov / 2)
    seen = np.column_stack([x, -z]) / y[:, None] * focal + np.divide(frame.shape[1::-1], 2)
    rows = []
    for (u, v), (a, b) in zip(((0, 0), (SIDE, 0), (0, SIDE), (SIDE, SIDE)), seen, strict=True):
        rows += [(u, v, 1, 0, 0, 0, -a * u, -a * v), (0, 0, 0, u, v, 1, -b * u, -b * v)]
    homography = np.linalg.solve(rows, seen.ravel())
    page = Image.open(file).convert("L")
    page = page.transform(
        (SIDE, SIDE), Image.Transform.PERSPECTIVE, homography, Image.Resampling.BICUBIC
    )
    return page, mark.content.figure


def unclear(page, figure, rivals=6):
    """What keeps a figure from being made out: a part lost, or a least change that fits as well."""
    seen, own = _soft(page), _soft(flat(figure))
    for top in range(0, SIDE, BLOCK):
        for left in range(0, SIDE, BLOCK):
            block = np.s_[top + 2 : top + BLOCK - 2, left + 2 : left + BLOCK - 2]
            if own[block].std() > 25 and _likeness(seen[block], own[block]) < 0.6:
                yield f"the part at {left}, {top} doesn't show"
    rng, gain = Random(str(figure)), _slope(own.ravel(), seen.ravel())
    for _ in range(rivals):
        values, place = list(figure.values), rng.randrange(len(figure.values))
        steps = [it for it in (-1, 1) if 0 <= values[place] + it <= BOUNDS[figure.form].largest]
        values[place] += rng.choice(steps)
        rival = _soft(flat(figure.model_copy(update={"values": tuple(values)})))
        differs = Image.fromarray((abs(own - rival) > 20).astype(np.uint8) * 255)
        around = np.asarray(differs.filter(ImageFilter.MaxFilter(7))) > 0
        # How far the frame has gone from the figure toward its rival, from 0 to 1.
        if not _slope((rival - own)[around], (seen / gain - own)[around]) < 0.5:
            yield f"it could as well be {values}"


def _soft(picture):
    return np.asarray(picture.filter(ImageFilter.GaussianBlur(0.8)), dtype=float)


def _slope(x, y):
    return np.polyfit(x, y, 1)[0]


def _likeness(one, other):
    one, other = one - one.mean(), other - other.mean()
    return (one * other).sum() / (np.sqrt((one**2).sum() * (other**2).sum()) + 1e-9)
