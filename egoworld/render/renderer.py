"""Drawing an arrangement from the wearer's eyes."""

import math
from dataclasses import dataclass, field, replace
from itertools import product
from random import Random
from typing import Any

import mujoco
import numpy as np
from OpenGL import GL

from egoworld.arrangement import Arrangement
from egoworld.clip import Pixels
from egoworld.geometry import Array, Box, Frame
from egoworld.render.arms import SKINS, SLEEVES, add_arm
from egoworld.render.graphics import Context
from egoworld.render.looks import Look, model_of
from egoworld.render.mesh import WHITE, Model, Paint
from egoworld.render.rooms import RoomModel
from egoworld.render.sensor import OUTDOORS, develop
from egoworld.render.spills import model_of_spill
from egoworld.render.stage import Stage
from egoworld.scene.cast import tint_rgb
from egoworld.scene.declarations import read_spills
from egoworld.scene.entity import Entity
from taskpacks import TaskPack

_SHOWN, _HIDDEN = 0, 5


@dataclass
class _Prop:
    """One thing's body, with its joints, and its geoms by look and by condition."""

    entity: Entity
    body: Any
    joints: list[Any] = field(default_factory=list)
    geoms: list[tuple[Any, Look | None, str]] = field(default_factory=list)


class Renderer:
    def __init__(
        self,
        context: Context,
        first: Arrangement,
        pack: TaskPack | None,
        frame_size: tuple[int, int],
    ) -> None:
        self._context, self._scene, self._size = context, first.scene, frame_size
        stage, scene = Stage(frame_size), first.scene
        rng = Random(f"{scene.look_seed}/wearer")
        skin, sleeve = rng.choice(SKINS), rng.choice(SLEEVES)
        # Near things come first and walls last, so that the depth test spares the most shading.
        self._arms = [add_arm(stage, side, skin, sleeve) for side in (1.0, -1.0)]
        entities = sorted(scene.entities.values(), key=lambda entity: math.prod(entity.size))
        self._props = {entity.key: self._add_prop(stage, entity, pack) for entity in entities}
        for name, spill in (read_spills(pack)[0] if pack else {}).items():
            host = self._props[scene.names[spill.surface]]
            pieces = model_of_spill(spill, host.entity, stage.pictures).pieces[None]
            host.geoms += [
                (geom, None, f"spill {name}") for geom, _ in stage.attach(host.body, pieces)
            ]
        self._stream = stage.spec.worldbody.add_body(mocap=True)
        self._stream_geom = self._stream.add_geom(
            type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=(0.004, 0.1, 0), contype=0, conaffinity=0
        )
        shell = stage.spec.worldbody.add_body()
        surfaces = [
            (geom, key)
            for key, room in scene.plan.rooms.items()
            for surface in RoomModel(first, room, stage.pictures).surfaces()
            for geom, _ in stage.attach(shell, surface.pieces[None])
        ]
        self._head = stage.spec.worldbody.add_body(mocap=True)
        self._head.add_camera(xyaxes=(1, 0, 0, 0, 0, 1))
        self._spec = stage.spec
        self.model = stage.compile()
        self.data = mujoco.MjData(self.model)
        if scene.camera:
            for material in range(self.model.nmat):
                if self.model.material(material).name.startswith("view"):
                    outdoors = self.model.geom_matid == material
                    self.model.geom_rgba[outdoors, :3] = OUTDOORS[scene.camera.light]
        self._rooms = list(scene.plan.rooms)
        self._shown = np.ones(self.model.ngeom, dtype=bool)
        self._room_of = np.full(self.model.ngeom, -1)
        for geom, room in surfaces:
            self._room_of[geom.id] = self._rooms.index(room)
        self._last: Arrangement | None = None
        self.view = mujoco.MjvScene(self.model, maxgeom=self.model.ngeom + 8)
        self.view.flags[:] = 0
        self.view.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = 1
        self._option, self._camera = mujoco.MjvOption(), mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._viewport = mujoco.MjrRect(0, 0, *frame_size)
        context.make_current()
        self._gl = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._gl)
        # Mipmaps would only blend the palette's colours, and cost a sixth of a frame on a CPU.
        GL.glBindTexture(GL.GL_TEXTURE_2D, int(self._gl.texture[self.model.texture("palette").id]))
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)

    def _add_prop(self, stage: Stage, entity: Entity, pack: TaskPack | None) -> _Prop:
        prop = _Prop(entity, stage.spec.worldbody.add_body(mocap=True))
        bodies: dict[int | None, Any] = {None: prop.body}
        for index, leaf in enumerate(entity.fittings.leaves):
            bodies[index] = prop.body.add_body()
            kind = (
                mujoco.mjtJoint.mjJNT_HINGE
                if leaf.joint == "hinge"
                else mujoco.mjtJoint.mjJNT_SLIDE
            )
            prop.joints.append(bodies[index].add_joint(type=kind, pos=leaf.anchor, axis=leaf.axis))
        for look in self._looks(entity, pack):
            for part, pieces in model_of(
                entity, look, stage.pictures, self._scene.lived_in
            ).pieces.items():
                prop.geoms += [
                    (geom, look, when) for geom, when in stage.attach(bodies[part], pieces)
                ]
        if not entity.category.furniture or "pushable" in entity.affordances:
            pieces = _contact_shadow(entity).pieces[None]
            prop.geoms += [(geom, None, "resting") for geom, _ in stage.attach(prop.body, pieces)]
        return prop

    def _looks(self, entity: Entity, pack: TaskPack | None) -> list[Look]:
        """Every look that the thing could come to have."""
        names = self._scene.names
        if entity.key not in names.values():
            return [Look(entity.rgb)]
        events = pack.runtime.visual_state_events if pack else ()
        tints = [tint_rgb(e.tint) for e in events if entity.key in map(names.get, e.targets)]
        colours = dict.fromkeys([entity.rgb, *filter(None, tints)])
        cuts, cooks = (
            (False, True)[: 1 + (can in entity.affordances)] for can in ("cuttable", "cookable")
        )
        return [Look(*look) for look in product(colours, cuts, cooks)]

    def close(self) -> None:
        self._context.make_current()
        self._gl.free()
        self._context.free()

    def draw(self, now: Arrangement) -> Pixels:
        self.prepare(now)
        camera, pixels = self._scene.camera, self.render()
        return develop(pixels, camera, now.before, now.pose) if camera else pixels

    def render(self) -> Pixels:
        """MuJoCo's own share of a frame: drawing the prepared view and reading it back."""
        self._context.make_current()
        pixels = np.empty((self._size[1], self._size[0], 3), dtype=np.uint8)
        mujoco.mjr_render(self._viewport, self.view, self._gl)
        mujoco.mjr_readPixels(pixels, None, self._viewport, self._gl)
        return np.ascontiguousarray(pixels[::-1])

    def prepare(self, now: Arrangement) -> None:
        for key in self._changed(now):
            self._stage_prop(now, self._props[key])
        self._last = now
        for arm, hand in zip(self._arms, (now.pose.right, now.pose.left), strict=True):
            self._shown[[geom.id for geom in arm.geoms]] = hand is not None
            if hand is not None:
                for body, frame in zip(arm.bodies, arm.frames(now.pose, hand), strict=True):
                    self._move(body, frame)
                self.data.qpos[[joint.id for joint in arm.joints]] = arm.angles(hand.grip)
        self._stage_stream(now)
        camera = now.camera
        self._move(self._head, camera)
        self.model.cam_fovy[0] = math.degrees(now.pose.fov)
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        in_view = self._in_view(camera, now.pose.fov, self.data.geom_xpos, self.model.geom_rbound)
        drawn = self._shown & in_view & self._rooms_in_view(now, camera)[self._room_of]
        self.model.geom_group[:] = np.where(drawn, _SHOWN, _HIDDEN)
        mujoco.mjv_updateScene(
            self.model,
            self.data,
            self._option,
            None,
            self._camera,
            mujoco.mjtCatBit.mjCAT_ALL,
            self.view,
        )

    def _changed(self, now: Arrangement) -> list[str]:
        """The things that may differ from the last frame drawn."""
        last = self._last
        if last is None:
            return list(self._props)
        keys = list(dict.fromkeys([*self._scene.names.values(), *self._scene.room_doors]))
        if replace(last.state, pose=now.state.pose) != now.state:
            return [
                key
                for key in self._props
                if any(link in keys for link, _ in now.state.lineage(key))
            ]
        moving = {*now.in_hand, *now.swinging, *last.in_hand, *last.swinging}
        return (
            [key for key in keys if any(link in moving for link, _ in now.state.lineage(key))]
            if moving
            else []
        )

    def _stage_prop(self, now: Arrangement, prop: _Prop) -> None:
        key, state, frame = prop.entity.key, now.state, now.frame(prop.entity.key)
        self._move(prop.body, frame)
        for joint, leaf in zip(prop.joints, prop.entity.fittings.leaves, strict=True):
            self.data.qpos[joint.id] = leaf.travel * now.openness(key)
        look = Look(
            tint_rgb(state.tints.get(key)) or prop.entity.rgb, key in state.cut, key in state.cooked
        )
        unmet = {
            "off" if key in state.running else "on",
            "shut" if now.openness(key) else "open",
            *(f"spill {name}" for name in state.hidden_effects),
            "bare" if now.marks(key) else "printed",
            *(["resting"] if key in now.in_hand or frame.rotation[2, 2] < 0.99 else []),
        }
        present = not state.is_absent(key)
        anywhere = key in self._scene.room_doors or state.root(key) in now.in_hand
        room = -1 if anywhere else self._rooms.index(self._scene.plan.room_at(*frame.position[:2]))
        for geom, own_look, when in prop.geoms:
            self._shown[geom.id] = present and own_look in (None, look) and when not in unmet
            self._room_of[geom.id] = room

    def _stage_stream(self, now: Arrangement) -> None:
        geom, source = self._stream_geom.id, now.state.held
        self._shown[geom] = now.pouring is not None
        if now.pouring is not None and source:
            entity = self._scene.entities[source]
            x, y, z = now.frame(source).apply((0.0, 0.0, entity.size[2]))
            self._move(self._stream, Frame.at((x, y, (z + now.pouring) / 2)))
            self.model.geom_size[geom, 1] = abs(z - now.pouring) / 2
            self.model.geom_rgba[geom] = (
                *(entity.category.rgb if entity.category.product else (0.6, 0.8, 0.93)),
                1,
            )

    def _move(self, body: Any, frame: Frame) -> None:
        index = self.model.body_mocapid[body.id]
        self.data.mocap_pos[index] = frame.position
        mujoco.mju_mat2Quat(self.data.mocap_quat[index], frame.rotation.ravel())

    def _in_view(self, camera: Frame, fov: float, centres: Array, radii: Array | float) -> Any:
        """Which of some spheres reach into the camera's view. MuJoCo would draw them all."""
        x, y, z = ((centres - camera.position) @ camera.rotation).T
        up = math.tan(fov / 2)
        across = up * self._size[0] / self._size[1]
        return (np.abs(x) - y * across < radii * math.hypot(1, across)) & (
            np.abs(z) - y * up < radii * math.hypot(1, up)
        )

    def _rooms_in_view(self, now: Arrangement, camera: Frame) -> Any:
        """By index; the last entry is for things that belong to no room."""
        plan = self._scene.plan
        seen = {plan.room_at(*camera.position[:2])}
        shut = [
            self.data.mocap_pos[self.model.body_mocapid[self._props[door].body.id]][:2]
            for door in self._scene.room_doors
            if not now.openness(door)
        ]
        ways = [
            way.rooms
            for way in plan.doorways
            if not any(way.box.covers(*door) for door in shut)
            and self._in_view(
                camera, now.pose.fov, np.add(way.box.centre, [(0, 0, -0.5), (0, 0, 0.5)]), 0.9
            ).any()
        ]
        for _ in ways:
            seen.update(*(rooms for rooms in ways if seen & set(rooms)))
        return np.array([*(room in seen for room in self._rooms), True])


def _contact_shadow(entity: Entity) -> Model:
    width, depth, height = entity.size
    margin = min(0.012 + height * 0.14, 0.05) + 0.1 * min(width, depth)
    area = Box.standing((width, depth, 0.0)).grown(margin)
    boxy = height < 0.04 < min(width, depth) / 2 or entity.shape in (
        "box",
        "carton",
        "crate",
        "gift",
        "case",
    )
    round_ = not boxy or entity.shape in ("plate", "pizza", "steak")
    corners = [(area.x0, area.y0), (area.x1, area.y0), (area.x1, area.y1), (area.x0, area.y1)]
    model = Model()
    model.quad(
        [(x, y, min(0.0006, height / 3)) for x, y in corners],
        Paint(WHITE, f"shadow {'faint' if height < 0.025 else 'round' if round_ else 'square'}"),
    )
    return model
