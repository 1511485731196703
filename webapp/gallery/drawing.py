"""Drawing a task's thumbnail. This runs in a child process, which has MuJoCo and no Django."""

import io

from PIL import Image

from egoworld import World
from taskpacks import TaskPack


def draw_thumbnail(pack: TaskPack) -> bytes:
    """A JPEG of the first place that the wearer walks to."""
    with World(pack) as world:
        for command in pack.interaction.actions[:1]:
            world.step(command)
        picture = Image.fromarray(world.still().frame(0))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
