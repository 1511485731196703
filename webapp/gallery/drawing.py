"""Drawing a task's thumbnail. This runs in a child process, which has MuJoCo and no Django."""

import io
import signal

from PIL import Image

from egoworld import World
from taskpacks import TaskPack

LONGEST_S = 300


def draw_thumbnail(pack: TaskPack) -> bytes:
    """A JPEG of the first place that the wearer walks to."""
    # The alarm ends a child that hangs, which would hold one of the queue's threads for ever.
    signal.alarm(LONGEST_S)
    with World(pack) as world:
        for command in pack.interaction.actions[:1]:
            world.step(command)
        picture = Image.fromarray(world.still().frame(0))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=85)
    return jpeg.getvalue()
