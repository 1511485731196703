import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses EGL")
CHECK = "from egoworld.render.graphics import check_graphics as c; c = c(); print(c.ok, c.fix)"


def check_with(**variables):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL", "PYOPENGL_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    return subprocess.check_output(
        [sys.executable, "-c", CHECK], env=environment | variables, text=True
    ).strip()


@pytest.mark.parametrize(
    "leftover",
    [
        {"MUJOCO_GL": "osmesa", "PYOPENGL_PLATFORM": "osmesa"},
        {"MUJOCO_GL": "glfw"},
        {"PYOPENGL_PLATFORM": "osmesa"},
    ],
    ids=" ".join,
)
def test_a_backend_left_in_the_shell_does_not_stop_the_drawing(leftover):
    assert check_with(**leftover) == "True"


def test_a_chosen_backend_that_fails_is_named():
    assert (
        check_with(MUJOCO_GL="glfw", DISPLAY="no display") == "False unset MUJOCO_GL, which is glfw"
    )
