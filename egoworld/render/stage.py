"""Turning models into a MuJoCo model, with as few geoms as can be.

MuJoCo's meshes have no vertex colours, so every plain colour is a cell of one palette texture, dark
at one end. A vertex's texture coordinates then choose both its colour and its shade, and a whole
piece of furniture is drawn in one or two calls.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from PIL import Image

from egoworld.catalogue import RGB
from egoworld.geometry import Array
from egoworld.render.mesh import Piece
from egoworld.render.textures import GRAINS, Pictures

_CELL = 4
_CELLS = 1024
_DARKEST = 0.3
# Emission, specular and shininess, by a finish's first word.
_LIGHTING = {
    "matte": (0.0, 0.0, 0.1),
    "gloss": (0.0, 0.3, 0.5),
    "glass": (0.15, 0.9, 0.6),
    "clear": (0.1, 0.9, 0.6),
    "pane": (0.4, 0.0, 0.1),
    "glow": (1.0, 0.0, 0.1),
    "baked": (1.0, 0.0, 0.1),
    "view": (1.0, 0.0, 0.1),
    "print": (0.3, 0.0, 0.1),
    "artwork": (0.1, 0.0, 0.1),
}
_PLAIN = ("matte", "gloss", "glass", "clear", "pane", "glow")
_OPACITY = {"glass": 0.5, "clear": 0.33, "pane": 0.18, "shadow": 0.99, "decal": 0.99}


class Stage:
    def __init__(self, frame_size: tuple[int, int]) -> None:
        self.pictures = Pictures()
        self.spec = spec = mujoco.MjSpec()
        self._colours: dict[RGB, int] = {}
        self._materials: set[str] = set()
        self._meshes = 0
        spec.compiler.degree = False
        spec.compiler.boundmass = spec.compiler.boundinertia = 0.01
        spec.compiler.inertiafromgeom = mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_FALSE
        spec.stat.extent = 10.0
        visual = spec.visual
        visual.global_.offwidth, visual.global_.offheight = frame_size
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

    def attach(self, body: Any, pieces: Sequence[Piece]) -> list[tuple[Any, str]]:
        """Add pieces to a body. Returns each geom with the condition on which it shows."""
        batches: dict[tuple[str, RGB, str], list[Piece]] = defaultdict(list)
        for piece in pieces:
            rgb, finish, when = piece.paint
            finish = "gloss" if finish == "metal" else finish
            batches[finish, (1.0, 1.0, 1.0) if finish in _PLAIN else rgb, when].append(piece)
        return [
            (self._geom(body, batch, finish, rgb), when)
            for (finish, rgb, when), batch in batches.items()
        ]

    def _geom(self, body: Any, batch: list[Piece], finish: str, rgb: RGB) -> Any:
        normals = [piece.normals() for piece in batch]
        offsets = np.cumsum([0, *(len(piece.vertices) for piece in batch)])
        vertices = np.concatenate([piece.vertices for piece in batch])
        faces = np.concatenate([p.faces + at for p, at in zip(batch, offsets, strict=False)])
        a, b, c = (vertices[faces[:, corner]] for corner in range(3))
        faces = faces[np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-12]
        self._meshes += 1
        name = f"mesh {self._meshes}"
        self.spec.add_mesh(
            name=name,
            uservert=vertices.ravel().tolist(),
            usernormal=np.concatenate(normals).ravel().tolist(),
            usertexcoord=np.concatenate(list(map(self._uv, batch, normals))).ravel().tolist(),
            userface=faces.ravel().tolist(),
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
        self._materials.add(finish)
        return body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=name,
            material=finish,
            rgba=(*rgb, _OPACITY.get(finish.split()[0], 1.0)),
            contype=0,
            conaffinity=0,
        )

    def _uv(self, piece: Piece, normals: Array) -> Array:
        rgb, finish, _ = piece.paint
        if finish in GRAINS:
            facing = np.abs(normals).argmax(axis=1)[:, None]
            x, y, z = piece.vertices.T[..., None]
            # Grain runs along a top, and up a side.
            planar = [np.where(facing == 2, x, z), np.where(facing == 2, y, x + y)]
            return np.asarray(np.hstack(planar) / GRAINS[finish])
        if finish not in (*_PLAIN, "metal"):
            assert piece.uv is not None
            return piece.uv
        shade = np.broadcast_to(piece.shade, len(normals))
        if finish == "metal":
            # Bands of light and dark that follow the surface's turn read as reflections.
            shade = shade * (0.86 + 0.14 * np.cos(normals[:, 0] * 5 + normals[:, 1] * 2))
        level = np.clip((shade - _DARKEST) / (1 - _DARKEST), 0, 1)
        return np.column_stack(
            [np.full(len(level), (self._cell(rgb) + 0.5) / _CELLS), (1.5 + level) / _CELL]
        )

    def _cell(self, rgb: RGB) -> int:
        if rgb not in self._colours and len(self._colours) == _CELLS:
            return self._colours[
                min(self._colours, key=lambda known: float(np.abs(np.subtract(known, rgb)).sum()))
            ]
        return self._colours.setdefault(rgb, len(self._colours))

    def _palette(self) -> Image.Image:
        cells = np.zeros((_CELLS, 3))
        cells[: len(self._colours)] = list(self._colours)
        rows = np.repeat(cells, _CELL, axis=0) * np.array([_DARKEST, _DARKEST, 1, 1])[:, None, None]
        return Image.fromarray((rows * 255).round().astype(np.uint8))

    def _texture(self, name: str, picture: Image.Image) -> None:
        # OpenGL reads rows in multiples of four bytes.
        if picture.width % 4:
            picture = picture.resize((picture.width // 4 * 4 + 4, picture.height))
        texture = self.spec.add_texture(
            name=name,
            type=mujoco.mjtTexture.mjTEXTURE_2D,
            width=picture.width,
            height=picture.height,
            nchannel=len(picture.getbands()),
        )
        texture.data = picture.tobytes()

    def compile(self) -> Any:
        self._texture("palette", self._palette())
        for finish in sorted(self._materials):
            emission, specular, shininess = _LIGHTING.get(finish.split()[0], (0.04, 0.0, 0.1))
            material = self.spec.add_material(
                name=finish, emission=emission, specular=specular, shininess=shininess
            )
            material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = (
                "palette" if finish in _PLAIN else finish
            )
            if finish not in _PLAIN:
                self._texture(finish, self.pictures[finish])
        return self.spec.compile()
