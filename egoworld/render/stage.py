"""The one MuJoCo model and OpenGL context with which a process draws all of its worlds.

Compiling a model for each world would cost as much as fifty frames. This model is only empty slots.
Meshes and pictures are uploaded into them when a frame first needs them, and those unused for
longest give way, so worlds share what they have in common and hold no graphics of their own.
"""

import atexit
import math
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from OpenGL import GL
from PIL import Image

from egoworld.catalogue import RGB
from egoworld.clip import Pixels
from egoworld.geometry import Array, Frame
from egoworld.render import hand
from egoworld.render.batches import MOST_VERTICES, PLAIN, Mesh, palette
from egoworld.render.graphics import open_context, release_context
from egoworld.render.textures import Picture

MESH_SLOTS = 1536
PICTURE_SLOTS = 640
_PICTURE_PIXELS = 10_000_000
_SHOWN, _HIDDEN = 0, 5
# Emission, specular and shininess, by finish.
_LIGHTING = {
    "matte": (0.0, 0.0, 0.1),
    "gloss": (0.0, 0.3, 0.5),
    "glass": (0.15, 0.9, 0.6),
    "clear": (0.1, 0.9, 0.6),
    "pane": (0.4, 0.0, 0.1),
    "glow": (1.0, 0.0, 0.1),
    "skin": (0.0, 0.1, 0.12),
    "baked": (1.0, 0.0, 0.1),
    "view": (1.0, 0.0, 0.1),
    "print": (0.3, 0.0, 0.1),
    "artwork": (0.14, 0.0, 0.1),
}
_TEXTURED = (0.04, 0.0, 0.1)


@dataclass(frozen=True)
class View:
    """All that one frame shows."""

    size: tuple[int, int]
    camera: Frame
    fov: float
    meshes: Sequence[Mesh]
    positions: Array
    """Of each mesh's centre."""
    rotations: Array
    hands: Sequence[Sequence[Frame] | None]
    """The bones of the right and the left, if they show."""
    skin: RGB
    outdoors: RGB
    """What tints the view from a window."""


class Stage:
    def __init__(self) -> None:
        self._context = open_context(16, 16)
        self._model = model = _empty_model()
        self._data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, self._data)
        mujoco.mj_camlight(model, self._data)
        self._gl = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
        self._size = (0, 0)
        self._scene = mujoco.MjvScene(model, maxgeom=MESH_SLOTS + 8)
        self._scene.flags[:] = 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        self._option, self._camera = mujoco.MjvOption(), mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        # Every mesh is uploaded from the first one's arrays.
        for part in ("vert", "normal", "texcoord", "face"):
            getattr(model, f"mesh_{part}adr")[:] = 0
        self._meshes: OrderedDict[Mesh, int] = OrderedDict()
        self._pictures: OrderedDict[Picture, tuple[int, int]] = OrderedDict()
        """Each one's slot, and its pixels."""
        self._free_slots, self._pixels = list(range(PICTURE_SLOTS)), 0
        self._plain = {finish: model.material(finish).id for finish in PLAIN}
        # Mipmaps would only blend the palette's colours, and cost a sixth of a frame on a CPU.
        self._upload_image(model.texture("palette").id, palette(), mipmaps=False)
        self._upload_image(model.texture("skin").id, hand.complexion(), mipmaps=False)

    def close(self) -> None:
        self._context.make_current()
        self._gl.free()
        self._context.free()

    def draw(self, view: View) -> Pixels:
        self._context.make_current()
        try:
            self.load(view)
            self._arrange(view)
            return self.render(view.size)
        finally:
            release_context()

    def render(self, size: tuple[int, int]) -> Pixels:
        """MuJoCo's own share of a frame: drawing the arranged view and reading it back."""
        if size != self._size:
            self._size = size
            mujoco.mjr_resizeOffscreen(*size, self._gl)
            mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._gl)
        viewport, pixels = mujoco.MjrRect(0, 0, *size), np.empty((*size[::-1], 3), dtype=np.uint8)
        mujoco.mjr_render(viewport, self._scene, self._gl)
        mujoco.mjr_readPixels(pixels, None, viewport, self._gl)
        return pixels[::-1]

    def load(self, view: View) -> None:
        """Upload what the view needs and the stage lacks."""
        pictures = {mesh.picture: mesh.finish for mesh in view.meshes if mesh.picture}
        for picture in pictures.keys() & self._pictures.keys():
            self._pictures.move_to_end(picture)
        for mesh in self._meshes.keys() & view.meshes:
            self._meshes.move_to_end(mesh)
        for picture, finish in pictures.items():
            if picture not in self._pictures:
                self._upload_picture(picture, finish, pictures)
        for mesh in view.meshes:
            if mesh not in self._meshes:
                self._upload_mesh(mesh)

    def _arrange(self, view: View) -> None:
        model, data, meshes, count = self._model, self._data, view.meshes, len(view.meshes)
        model.geom_group[:count], model.geom_group[count:] = _SHOWN, _HIDDEN
        if meshes:
            model.geom_dataid[:count] = [self._meshes[mesh] for mesh in meshes]
            model.geom_matid[:count] = [
                self._pictures[mesh.picture][0] if mesh.picture else self._plain[mesh.finish]
                for mesh in meshes
            ]
            outdoors = (*view.outdoors, 1.0)
            model.geom_rgba[:count] = [outdoors if m.finish == "view" else m.rgba for m in meshes]
            model.geom_rbound[:count] = [mesh.radius for mesh in meshes]
            data.geom_xpos[:count] = view.positions
            data.geom_xmat[:count] = view.rotations.reshape(-1, 9)
        model.skin_rgba[:, :3] = view.skin
        for side, bones in enumerate(view.hands):
            model.skin_group[side] = _SHOWN if bones else _HIDDEN
            for body, bone in enumerate(bones or (), start=1 + side * hand.BONES):
                data.xpos[body] = bone.position
                mujoco.mju_mat2Quat(data.xquat[body], bone.rotation.ravel())
        # MuJoCo's camera looks along its -z, and ours along y.
        data.cam_xpos[0] = view.camera.position
        data.cam_xmat[0] = (view.camera.rotation[:, [0, 2, 1]] * (1, 1, -1)).ravel()
        model.cam_fovy[0] = math.degrees(view.fov)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(
            model, data, self._option, None, self._camera, everything, self._scene
        )

    def _upload_mesh(self, mesh: Mesh) -> None:
        model, full = self._model, len(self._meshes) == MESH_SLOTS
        slot = self._meshes.popitem(last=False)[1] if full else len(self._meshes)
        vertices, faces = len(mesh.vertices), len(mesh.faces)
        model.mesh_vert[:vertices], model.mesh_normal[:vertices] = mesh.vertices, mesh.normals
        model.mesh_texcoord[:vertices] = mesh.uv
        for indices in (model.mesh_face, model.mesh_facenormal, model.mesh_facetexcoord):
            indices[:faces] = mesh.faces
        model.mesh_facenum[slot] = faces
        mujoco.mjr_uploadMesh(model, self._gl, slot)
        self._meshes[mesh] = slot

    def _upload_picture(self, picture: Picture, finish: str, in_use: dict[Picture, str]) -> None:
        while not self._free_slots or self._pixels > _PICTURE_PIXELS:
            if (oldest := next(iter(self._pictures))) in in_use:
                break
            slot, pixels = self._pictures.pop(oldest)
            GL.glDeleteTextures([self._gl.texture[slot]])  # a smaller image would keep its mipmaps
            self._free_slots.append(slot)
            self._pixels -= pixels
        image, slot, model = picture.make(), self._free_slots.pop(), self._model
        self._upload_image(slot, image)
        lighting = _LIGHTING.get(finish, _TEXTURED)
        model.mat_emission[slot], model.mat_specular[slot], model.mat_shininess[slot] = lighting
        self._pictures[picture] = (slot, image.width * image.height)
        self._pixels += image.width * image.height

    def _upload_image(self, slot: int, image: Image.Image, *, mipmaps: bool = True) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(flat := GL.GL_TEXTURE_2D, int(self._gl.texture[slot]))
        shrinking = GL.GL_LINEAR_MIPMAP_LINEAR if mipmaps else GL.GL_LINEAR
        GL.glTexParameteri(flat, GL.GL_TEXTURE_MIN_FILTER, shrinking)
        bands = GL.GL_RGBA if image.mode == "RGBA" else GL.GL_RGB
        GL.glTexImage2D(flat, 0, bands, *image.size, 0, bands, GL.GL_UNSIGNED_BYTE, image.tobytes())
        if mipmaps:
            GL.glGenerateMipmap(flat)


def _empty_model() -> Any:
    spec = mujoco.MjSpec()
    spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
    spec.compiler.usethread = False
    spec.stat.extent = 10.0
    visual = spec.visual
    visual.global_.offwidth = visual.global_.offheight = 16
    visual.map.znear, visual.map.zfar = 0.005, 4.0
    visual.quality.offsamples, visual.quality.shadowsize = 4, 0
    visual.quality.numslices, visual.quality.numstacks, visual.quality.numquads = 8, 4, 1
    visual.headlight.ambient = (0.64, 0.63, 0.61)
    visual.headlight.diffuse = (0.28, 0.28, 0.275)
    visual.headlight.specular = (0.1, 0.1, 0.1)
    for direction, diffuse, specular in (
        ((0.38, 0.5, -0.78), (0.23, 0.22, 0.2), 0.6),
        ((-0.62, -0.45, -0.64), (0.1, 0.11, 0.125), 0.35),
    ):
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=diffuse,
            specular=[specular] * 3,
            castshadow=False,
        )
    spec.worldbody.add_camera()
    _add_material_slots(spec)
    _add_mesh_slots(spec)
    for side in (1.0, -1.0):
        _add_hand(spec, side)
    return spec.compile()


def _add_material_slots(spec: Any) -> None:
    """A picture's slot is the number of both its texture and its material."""
    slots = [str(slot) for slot in range(PICTURE_SLOTS)]
    for name in (*slots, "palette", "skin"):
        flat = mujoco.mjtTexture.mjTEXTURE_2D
        spec.add_texture(name=name, type=flat, width=1, height=1, nchannel=3).data = bytes(3)
    for name in (*slots, *PLAIN, "skin"):
        emission, specular, shininess = _LIGHTING.get(name, _TEXTURED)
        material = spec.add_material(
            name=name, emission=emission, specular=specular, shininess=shininess
        )
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = (
            "palette" if name in PLAIN else name
        )


def _add_mesh_slots(spec: Any) -> None:
    """The slots' own triangles, laid end to end, are the room for the largest mesh."""
    assert MOST_VERTICES <= 4 * MESH_SLOTS
    corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]
    for slot in map(str, range(MESH_SLOTS)):
        spec.add_mesh(
            name=slot,
            uservert=corners,
            usertexcoord=corners[:8],
            userface=[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3],
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH, meshname=slot, contype=0, conaffinity=0
        )


def _add_hand(spec: Any, side: float) -> None:
    skin, bones = hand.skin(), [hand.mirrored(bone, side) for bone in hand.bind_pose()]
    names = [spec.worldbody.add_body(name=f"{side} {n}").name for n in range(hand.BONES)]
    turns = np.zeros((hand.BONES, 4))
    for turn, bone in zip(turns, bones, strict=True):
        mujoco.mju_mat2Quat(turn, bone.rotation.ravel())
    spec.add_skin(
        name=str(side),
        material="skin",
        vert=(skin.vertices * (side, 1, 1)).ravel().tolist(),
        texcoord=skin.uv.ravel().tolist(),
        face=skin.faces[:, :: int(side)].ravel().tolist(),
        bodyname=names,
        bindpos=np.ravel([bone.position for bone in bones]).tolist(),
        bindquat=turns.ravel().tolist(),
        vertid=[np.flatnonzero(weights).tolist() for weights in skin.weights],
        vertweight=[weights[weights > 0].tolist() for weights in skin.weights],
    )


_stages: dict[int, Stage] = {}
"""By process, since a context does not survive a fork."""
_turn = threading.Lock()


@contextmanager
def shared_stage() -> Iterator[Stage]:
    """This process's stage, for one thread at a time."""
    with _turn:
        if os.getpid() not in _stages:
            _stages[os.getpid()] = Stage()
            release_context()
            atexit.register(_close)
        yield _stages[os.getpid()]


def _close() -> None:
    with _turn:
        if stage := _stages.pop(os.getpid(), None):
            stage.close()
