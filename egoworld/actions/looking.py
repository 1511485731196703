"""Looking at things, reading them, looking around and waiting."""

import math
from dataclasses import replace
from random import Random

import numpy as np

from egoworld.actions.framing import ASPECT, framed, middle, points_of_interest, shows_interior
from egoworld.actions.moving import viewing_distance
from egoworld.actions.performer import Performer
from egoworld.actions.reaching import reach_for, set_down, step_back, surveying, uncover
from egoworld.actions.travel import approach, upright
from egoworld.floor import Floor
from egoworld.geometry import Array, Box, Vec, angles, clamp, crossings, rotation, vec, wrap
from egoworld.motion.grips import has_handle, holding_grip
from egoworld.motion.pose import FIELD_OF_VIEW, Hand, Pose, Side
from egoworld.outcomes import Blocked, Reason
from egoworld.placing import find_place, is_vacant
from egoworld.printing.layout import smallest_print
from egoworld.scene.entity import Entity, Mark
from egoworld.scene.marks import is_page, written_corners
from egoworld.sight import mark_corners
from taskpacks import Command

_READING_DISTANCE = 0.44
_NARROWEST, _WIDEST = math.radians(9), math.radians(76)
_TOO_FAR = 3.0
_FONT_SIZES_IN_VIEW = 21
"""How tall the view of real-looking print is, unless there is more of it than that."""
_MOST_FONT_SIZES_IN_VIEW = 26
"""Up to here it stays legible in dim light."""


def look_at(actor: Performer, command: Command) -> None:
    entity = actor.find(command.args[0])
    _read_tags(actor, entity)
    if entity.key == actor.state.held:
        _examine(actor, entity, "right")
        _put_back(actor, entity)
    elif actor.now.enclosures(entity.key) and actor.now.is_hidden(entity.key):
        raise Blocked(Reason.UNREADABLE_LABEL, f"{command.args[0]} is shut away")
    elif actor.state.held and actor.state.rests_on(entity.key, actor.state.held):
        _examine(actor, actor.scene.entities[actor.state.held], "right")
        actor.move(0.4, actor.at_ease(actor.pose))
    elif _is_read_in_the_hand(actor, entity):
        _lift_and_read(actor, entity)
    else:
        _gaze(actor, entity)


def _read_tags(actor: Performer, entity: Entity) -> None:
    """A product's price is read first, if the product is still on that shelf."""
    now, key = actor.now, entity.key
    tags = [tag for tag in now.tags(key) if tag[0] == actor.state.placements[key].parent]
    if not tags or now.is_hidden(key):
        return
    corners = np.vstack([mark_corners(now, *tag) for tag in tags])
    approach(actor, key, middle(corners), 0.6, reach=_TOO_FAR)
    eye = clamp(middle(corners)[2] + 0.3, 0.62, actor.pose.eye if actor.state.seat else 1.6)
    pose = framed(replace(actor.pose, eye=eye, lean=0.0), corners, margin=2.0)
    actor.ease_into(actor.at_ease(pose), 0.3)
    actor.move(0.4, _hands_down(actor, pose))
    actor.hold(0.6)
    actor.highlight(telling=True)
    actor.move(0.3, actor.at_ease(actor.pose))


def _is_read_in_the_hand(actor: Performer, entity: Entity) -> bool:
    marks = actor.now.marks(entity.key)
    designed = any(mark.content.designed for mark in marks)
    # In a crowd, only a thing in the hand is plainly the one meant, and shows its wear.
    is_worth_lifting = bool(marks) or actor.scene.lived_in
    return is_worth_lifting and _can_be_lifted(actor, entity, largest=0.5 if designed else 0.36)


def _can_be_lifted(actor: Performer, entity: Entity, largest: float = 0.36) -> bool:
    now, key = actor.now, entity.key
    small = max(entity.size) < largest or is_page(entity.shape)
    loose = actor.state.placements[key].relation != "attached" and not actor.state.children(key)
    behind_glass = any(map(now.is_shut, now.enclosures(key)))
    return entity.portable and small and loose and not behind_glass


def _is_behind_a_neighbour(actor: Performer, entity: Entity, pose: Pose) -> bool:
    """Whether a close-up would show only what stands before it. What is covered stays so."""
    now, holder = actor.now, actor.state.placements[entity.key].parent
    beside = [key for key in actor.state.children(holder) if key != entity.key] if holder else []
    if not beside or now.is_hidden(entity.key):
        return False
    boxes, box = np.array([now.box(key) for key in beside]), now.box(entity.key)
    top = np.array([(*box.centre[:2], box.z1)])
    return bool(crossings(pose.camera.position, top, boxes[:, :3], boxes[:, 3:]).any())


def _lift_and_read(actor: Performer, entity: Entity) -> None:
    side = actor.free_hand
    reach_for(actor, entity)
    touching, point = actor.pose, actor.now.box(entity.key).centre
    actor.borrowed = {entity.key: side}
    _examine(actor, entity, side)
    actor.move(0.55, touching)
    actor.borrowed = {}
    step_back(actor, point, shelved=bool(actor.now.enclosures(entity.key)))


def _examine(actor: Performer, entity: Entity, side: Side) -> None:
    """Bring a thing before the eyes and zoom in on its print, and turn it over for more."""
    marks = actor.now.marks(entity.key)
    front = tuple(mark for mark in marks if not mark.content.on_back)
    back = tuple(mark for mark in marks if mark.content.on_back)
    flat = entity.size[2] < (0.8 if has_handle(entity) else 0.45) * entity.size[1]
    flat = marks[0].face == "top" if marks else flat
    pose, close = _presenting(actor, entity, side, front, flat=flat)
    whole = 2 * math.atan(max(entity.size) * 0.72 / _reading_distance(entity))
    whole = clamp(whole, close, FIELD_OF_VIEW)
    actor.move(0.6, replace(pose, fov=whole))
    actor.hold(0.25)
    actor.highlight()
    if front or not back:
        actor.move(0.35, replace(pose, fov=close))
        _dwell(actor, front)
    if back:
        actor.highlight(telling=bool(front))
        turned, close = _presenting(actor, entity, side, back, flat=flat)
        actor.move(0.7, replace(turned, fov=whole))
        actor.move(0.35, replace(turned, fov=close))
        _dwell(actor, back)
        actor.move(0.5, replace(pose, fov=whole))


def _reading_distance(entity: Entity) -> float:
    return max(_READING_DISTANCE, max(entity.size) * 1.1)


def _leaning_clear(actor: Performer, entity: Entity) -> Pose:
    """Leaning back as far as it takes to hold a thing up clear of shelves and cupboards."""
    furniture = [key for key, it in actor.scene.entities.items() if it.category.furniture]
    boxes = np.array([actor.now.box(key) for key in furniture if key != entity.key]).reshape(-1, 6)
    half, distance = max(entity.size) / 2, _reading_distance(entity)
    outline = [(x, distance, z) for x in (-half, half) for z in (-half, half)]
    for lean in (0.0, -0.06, -0.12, -0.18):
        pose = replace(actor.pose, lean=lean, pitch=-0.42)
        eye, corners = pose.camera.position, pose.camera.apply(outline)
        if not crossings(eye, corners, boxes[:, :3], boxes[:, 3:]).any():
            break
    return pose


def _presenting(
    actor: Performer, entity: Entity, side: Side, marks: tuple[Mark, ...], *, flat: bool
) -> tuple[Pose, float]:
    """The pose that holds these marks before the eyes, and the field of view that they fill."""
    pose = actor.at_ease(_leaning_clear(actor, entity))
    width, depth, height = entity.size
    loaded = bool(actor.state.children(entity.key)) and not marks
    tilt = 0.0 if loaded else pose.pitch + (math.pi / 2 if flat else 0.0)
    pose = replace(pose, pitch=-0.75) if loaded else pose
    centre, extent = (0.0, 0.0, height / 2), (width, max(depth, height, 0.1))
    margin = 1.06 if is_page(entity.shape) and marks else 1.45
    if marks:
        written = Box.around(np.vstack([m.frame.apply(written_corners(m)) for m in marks]))
        centre, extent = written.centre, (written.size[0], written.size[1 if flat else 2])
    held = rotation(pitch=tilt)
    if any(mark.content.designed for mark in marks):
        # Nobody holds a thing quite square, and what is near the print shows too.
        rng = Random(f"{actor.scene.look_seed}/{entity.key}/{marks[0].content.on_back}")
        yaw, pitch = (rng.choice((-1, 1)) * rng.uniform(0.07, 0.2) for _ in range(2))
        # Tipping a round thing bends its lines, so that is done less.
        askew = rotation(yaw, pitch * (0.2 if marks[0].radius else 1.0), rng.uniform(-0.035, 0.035))
        held = rotation(pitch=pose.pitch) @ askew @ rotation(pitch=tilt - pose.pitch)
        font = min(smallest_print(mark.content, mark.aspect) * mark.height for mark in marks)
        extent, margin = (extent[0], max(extent[1], font * _FONT_SIZES_IN_VIEW / 1.24)), 1.24
        if entity.fill is not None:
            # How full it is shows only beside its whole height.
            tall = clamp(height / 1.1, extent[1], font * _MOST_FONT_SIZES_IN_VIEW / 1.24)
            slack = max(0.0, tall - written.size[2]) / 2
            level = clamp(height * 0.47, centre[2] - slack, centre[2] + slack)
            centre, extent = (*centre[:2], level), (extent[0], max(extent[1], tall))
    elif actor.scene.camera:
        margin = max(margin, 1.18)
    twist: Vec = (0.0, 0.0, 0.0)
    if marks and marks[0].content.on_back:
        twist = (0.0, 0.0, math.pi) if flat else (math.pi, 0.0, 0.0)
    offset = held @ rotation(*twist) @ (centre[0], centre[1], centre[2] - height / 2)
    distance = _reading_distance(entity)
    position = vec(pose.head.apply((0.0, distance, 0.0)) - offset)
    grip = holding_grip(entity, twist, cut=entity.key in actor.state.cut)
    hand = Hand(position, angles(held), grip, twist)
    half = max(extent[0] / ASPECT, extent[1]) / 2 / distance
    return pose.with_hand(side, hand), max(_NARROWEST, 2 * math.atan(half * margin))


def _dwell(actor: Performer, marks: tuple[Mark, ...]) -> None:
    lines = sum(len(mark.content.rows) + 4 * bool(mark.content.image) for mark in marks)
    actor.hold(min(0.6 + 0.15 * lines, 1.6))
    actor.recording.climax = len(actor.recording) - 1


def _put_back(actor: Performer, entity: Entity) -> None:
    """InteractiveWorld's LookAt leaves the hand empty, and its oracles count on that."""
    actor.move(0.4, actor.at_ease(actor.pose))
    source = actor.state.taken_from
    assert source is not None
    if source.parent and source.relation != "attached" and not actor.state.is_absent(source.parent):
        holder = [source.parent] if actor.now.is_enclosed(source) else []
        uncover(actor, [*actor.now.enclosures(source.parent), *holder])
        if not is_vacant(actor.scene.entities, actor.state, entity.key, source):
            source = find_place(
                actor.scene.entities, actor.state, entity.key, source.parent, source.relation
            )
    else:
        centre = actor.now.centre_frame(entity.key, source)
        here = entity.box.moved(centre)
        spot = here.centre[:2]
        source = Floor(actor.now).resting_place(entity.size, here, spot, centre.yaw, gap=1.5)
    set_down(actor, source)


def _gaze(actor: Performer, entity: Entity) -> None:
    points = points_of_interest(actor.now, entity)
    marks = actor.now.marks(entity.key)
    if not _can_take_in(actor, entity):
        distance = max(viewing_distance(actor, entity), entity.size[0] * 0.5)
        approach(actor, entity.key, middle(points), distance, reach=_TOO_FAR)
    pose = surveying(actor, entity)
    if containers := actor.now.enclosures(entity.key):
        outer = surveying(actor, actor.scene.entities[containers[0]])
        pose = framed(replace(pose, eye=outer.eye), points)
    if _can_be_lifted(actor, entity) and _is_behind_a_neighbour(actor, entity, pose):
        _lift_and_read(actor, entity)
        return
    if not entity.category.furniture:
        # A close-up keeps enough of the surroundings to show where the thing is.
        distance = math.dist(pose.camera.position, middle(points))
        pose = replace(pose, fov=max(pose.fov * 1.35, 2 * math.atan(0.15 / distance)))
    if actor.scene.camera:
        pose = replace(pose, fov=pose.fov * 1.12)
    actor.ease_into(actor.at_ease(pose), 0.3)
    actor.highlight()
    actor.move(0.4, _hands_down(actor, pose))
    if any(not mark.sign or mark.content.rows or mark.content.image for mark in marks):
        actor.hold(0.5)
        actor.highlight()
        corners = mark_corners(actor.now, entity.key, marks[0])
        eye = clamp(middle(corners)[2] + 0.3, 0.7, 1.6) if marks[0].face == "front" else 1.6
        level = replace(actor.pose, eye=min(eye, actor.pose.eye) if actor.state.seat else eye)
        every = _points_of_print(actor, entity)
        actor.ease_into(_hands_down(actor, framed(level, every, margin=1.25)), 0.4)
        pose = replace(actor.pose, fov=FIELD_OF_VIEW)
    _dwell(actor, marks)
    actor.move(0.35, actor.at_ease(replace(pose, yaw=actor.pose.yaw)))


def _points_of_print(actor: Performer, entity: Entity) -> Array:
    return np.vstack(
        [mark_corners(actor.now, entity.key, mark) for mark in actor.now.marks(entity.key)]
    )


def _hands_down(actor: Performer, pose: Pose) -> Pose:
    """Zoomed as far as makes sense, with whatever is held lowered out of the way."""
    carried = actor.at_ease(pose).right
    lowered = carried.shifted(0.12, -0.14, -0.16) if carried else None
    yaw = actor.pose.yaw + wrap(pose.yaw - actor.pose.yaw)
    return replace(
        pose, yaw=yaw, fov=clamp(pose.fov, _NARROWEST, _WIDEST), right=lowered, left=None
    )


def _can_take_in(actor: Performer, entity: Entity) -> bool:
    """Whether a thing can be seen well from here, without walking."""
    now, key = actor.now, entity.key
    centre = middle(points_of_interest(now, entity))
    if math.dist(actor.pose.point, centre[:2]) > _TOO_FAR or surveying(actor, entity).fov > _WIDEST:
        return False
    if now.room_of(key) != actor.scene.plan.room_at(*actor.pose.point):
        return False
    root = actor.scene.entities[actor.state.root(key)]
    x, y, _ = vec(now.frame(root.key).inverse().apply((*actor.pose.point, 0.0)))
    before = -y - root.size[1] / 2
    if now.enclosures(key) or shows_interior(now, entity):
        return abs(x) < max(0.15, root.size[0] / 2 - 0.2) and 0.3 < before < 1.2
    # From the side, the things on a crowded top hide each other.
    is_crowded = actor.scene.lived_in and bool(actor.state.children(key))
    if root.size[2] > 1.2 or now.marks(key) or is_crowded:
        return abs(x) - root.size[0] / 2 < before * 0.5 and before < 1.6
    return True


def look_around(actor: Performer, command: Command) -> None:
    pitch = -0.55 if command.family == "look_scan" else -0.24
    pose = actor.pose if actor.state.seat else upright(actor.pose)
    actor.ease_into(actor.at_ease(replace(pose, pitch=pitch)))
    # Summed up in four frames, the turn shows all four sides: the last is where it began.
    for _ in range(4):
        actor.move(0.9, replace(actor.pose, yaw=actor.pose.yaw + math.pi / 2), eased=False)
        actor.highlight()


def wait(actor: Performer, command: Command) -> None:
    actor.hold(command.amount)


def confirm(actor: Performer, command: Command) -> None:
    """Nothing moves: it only enters the history."""
