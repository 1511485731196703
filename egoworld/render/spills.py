"""A pack's surface effects, such as spilt water."""

import math
from random import Random

from PIL import Image, ImageDraw, ImageFilter

from egoworld.geometry import clamp
from egoworld.render.mesh import WHITE, Model, Paint
from egoworld.render.textures import Picture
from egoworld.scene.declarations import Spill
from egoworld.scene.entity import Entity


def model_of_spill(spill: Spill, host: Entity) -> Model:
    area = host.regions[0].box if host.regions else host.box._replace(z0=host.size[2])
    width, depth = (min(side, room) for side, room in zip(spill.size, area.size, strict=False))
    x = area.centre[0] + clamp(spill.spot[0], -1, 1) * (area.size[0] - width) / 2
    y = area.centre[1] + (2 * clamp(spill.spot[1], 0, 1) - 1) * (area.size[1] - depth) / 2
    corners = [
        (x + i * width / 2, y + j * depth / 2, area.z0 + 0.0012)
        for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    model = Model()
    model.quad(corners, Paint(WHITE, "decal", picture=Picture(spill, lambda: _puddle(spill))))
    return model


def _puddle(spill: Spill) -> Image.Image:
    rng = Random(spill.seed)
    waves = [(lobes, rng.uniform(0, math.tau), rng.uniform(0.03, 0.09)) for lobes in (2, 3, 5)]
    turns = [step * math.tau / 72 for step in range(72)]
    radii = [
        92 * (1 + sum(size * math.sin(n * turn + at) for n, at, size in waves)) for turn in turns
    ]
    edge = [
        (128 + r * math.cos(turn), 128 + r * math.sin(turn))
        for r, turn in zip(radii, turns, strict=True)
    ]
    # Clear water shows by its reflections, which this renderer lacks, so it is drawn blue.
    rgb = (0.42, 0.66, 0.88) if min(spill.color) > 0.75 else spill.color
    red, green, blue = (round(clamp(channel, 0, 1) * 255) for channel in rgb)
    picture = Image.new("RGBA", (256, 256), (red, green, blue, 0))
    draw = ImageDraw.Draw(picture)
    draw.polygon(edge, (red, green, blue, 170), (red // 2, green // 2, blue * 2 // 3, 220), 4)
    draw.arc((70, 66, 180, 170), 200, 265, (255, 255, 255, 235), 7)
    for spot in ((232, 60), (30, 214), (222, 226)):
        draw.circle(spot, rng.uniform(6, 11), (red, green, blue, 200))
    return picture.filter(ImageFilter.GaussianBlur(1))
