"""Finding OpenGL: EGL on Linux, which picks an NVIDIA GPU before Mesa, else the platform's own."""

import ctypes.util
import os
import platform
import sys
from dataclasses import dataclass
from functools import cache
from typing import Protocol

_INSTALL = {
    "debian": "sudo apt-get install -y libegl1 libgl1 libgl1-mesa-dri",
    "fedora": "sudo dnf install -y mesa-libEGL mesa-libGL mesa-dri-drivers",
    "rhel": "sudo dnf install -y mesa-libEGL mesa-libGL mesa-dri-drivers",
    "suse": "sudo zypper install -y Mesa-libEGL1 Mesa-libGL1 Mesa-dri",
    "arch": "sudo pacman -S mesa libglvnd",
    "alpine": "sudo apk add mesa-egl mesa-gl mesa-dri-gallium",
}


class GraphicsError(RuntimeError):
    """Frames cannot be drawn on this machine. The text says how to mend that."""


class Context(Protocol):
    def make_current(self) -> None: ...

    def free(self) -> None: ...


@dataclass(frozen=True)
class GraphicsCheck:
    ok: bool
    renderer: str = ""
    detail: str = ""
    fix: str = ""


def install_command() -> str:
    if platform.system() != "Linux":
        return "update the graphics driver, and run from a desktop session"
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    kinds = f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return next((_INSTALL[kind] for kind in kinds if kind in _INSTALL), _INSTALL["debian"])


def _settle_backend() -> None:
    """Replace a choice that can't work here, such as one left in the shell by another project."""
    if platform.system() != "Linux":
        if os.environ.get("MUJOCO_GL", "").lower() in ("egl", "osmesa", "glx"):
            del os.environ["MUJOCO_GL"]
        if os.environ.get("PYOPENGL_PLATFORM", "").lower() in ("egl", "osmesa", "glx"):
            del os.environ["PYOPENGL_PLATFORM"]
        return
    wanted = os.environ.get("MUJOCO_GL", "").strip().lower()
    if wanted == "osmesa" and ctypes.util.find_library("OSMesa"):
        os.environ["PYOPENGL_PLATFORM"] = "osmesa"
    elif wanted in ("glfw", "glx") and os.environ.get("DISPLAY"):
        os.environ.pop("PYOPENGL_PLATFORM", None)
    else:
        os.environ["MUJOCO_GL"] = os.environ["PYOPENGL_PLATFORM"] = "egl"


def _fix() -> str:
    if platform.system() == "Linux" and (backend := os.environ["MUJOCO_GL"]) != "egl":
        return f"unset MUJOCO_GL, which is {backend}"
    loaded = type(getattr(sys.modules.get("OpenGL.platform"), "PLATFORM", None)).__name__
    if platform.system() == "Linux" and loaded in ("GLXPlatform", "OSMesaPlatform"):
        return "set PYOPENGL_PLATFORM=egl, since this program loads PyOpenGL before Egoboard does"
    return install_command()


def open_context(width: int, height: int) -> Context:
    """Call this before importing MuJoCo, which reads `MUJOCO_GL` once."""
    _settle_backend()
    # Else NVIDIA's driver spins on a core while other processes have their turn on the card.
    os.environ.setdefault("__GL_YIELD", "USLEEP")
    try:
        import mujoco

        # If the program imported MuJoCo first, its default context needs a display.
        if os.environ.get("MUJOCO_GL") == "egl":
            from mujoco.egl import GLContext

            context: Context = GLContext(width, height)
        else:
            context = mujoco.GLContext(width, height)
        context.make_current()
        from OpenGL import GL

        if not GL.glGetString(GL.GL_VERSION):  # GLFW only warns when it has no window
            raise RuntimeError("no context could be made")
    # A missing library shows up as anything from an ImportError to an AttributeError.
    except Exception as error:
        raise GraphicsError(
            f"cannot draw frames, because OpenGL is not available ({error}). To mend this: {_fix()}"
        ) from error
    return context


@cache
def require_graphics() -> None:
    """Raises `GraphicsError` unless MuJoCo and PyOpenGL can now be imported and used."""
    open_context(16, 16).free()


def release_context() -> None:
    """Let go of the current context. EGL allows no other thread to use it until then."""
    if os.environ.get("MUJOCO_GL") == "egl":
        from mujoco.egl import EGL

        if display := EGL.eglGetCurrentDisplay():
            EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, EGL.EGL_NO_CONTEXT)


def check_graphics() -> GraphicsCheck:
    """Whether frames can be drawn, and by what."""
    try:
        context = open_context(16, 16)
    except GraphicsError as error:
        return GraphicsCheck(False, detail=str(error.__cause__), fix=_fix())
    from OpenGL import GL

    name, version = (GL.glGetString(what).decode() for what in (GL.GL_RENDERER, GL.GL_VERSION))
    context.free()
    return GraphicsCheck(True, name, f"OpenGL {version}")
