"""A whole scene and its first state, from a pack or from a list of rooms."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

from egoworld.catalogue import SCENES, lookup, room_type
from egoworld.catalogue.colours import from_hex
from egoworld.geometry import Box
from egoworld.head_camera import HeadCamera
from egoworld.motion.pose import Pose
from egoworld.outcomes import Blocked
from egoworld.placing import find_place, regions_for
from egoworld.printing.content import Print
from egoworld.scene.cast import cast, printed_on, scenery
from egoworld.scene.crowding import Clutterer, Slot, uneven_row, usual_clutter
from egoworld.scene.declarations import Declaration, Declarations, read_declarations
from egoworld.scene.entity import Entity, Mark, ShelfTag
from egoworld.scene.floorplan import Floorplan, plan_floor
from egoworld.scene.furnish import Furnisher, Props, noun
from egoworld.scene.marks import TAG_SIZE
from egoworld.scene.siting import RoomSiting, swing_depth
from egoworld.state import Placement, Relation, State
from taskpacks import InputError, TaskPack

_ATTEMPTS = 14
_UNIT_COLOURS = ("#7f9c88", "#4f6d8c", "#c9a070", "#6f9aa0", "#efebe0")
_BEHAVIOR_NAME = re.compile(r"(.+)_[a-z]{6}_(\d+)")
# So that a scene without a task has things to pick up.
_EVERYDAY = ("can_of_soda", "mug", "apple", "cell_phone", "sponge", "knife")


@dataclass(frozen=True)
class Scene:
    name: str
    look_seed: str
    plan: Floorplan
    entities: dict[str, Entity]
    names: dict[str, str]
    """Each key that a command may use, with the entity that it means."""
    things: tuple[str, ...]
    """The keys of the task's own things; without a task, of everything."""
    room_doors: frozenset[str]
    camera: HeadCamera | None = None
    lived_in: bool = False

    @cached_property
    def bounds(self) -> Box:
        boxes = [room.box for room in self.plan.rooms.values()]
        return Box(0, 0, 0, max(box.x1 for box in boxes), max(box.y1 for box in boxes), boxes[0].z1)

    @cached_property
    def shelf_tags(self) -> dict[str, list[tuple[str, Mark]]]:
        tags: dict[str, list[tuple[str, Mark]]] = {}
        for piece in self.entities.values():
            for tag in piece.tags:
                tags.setdefault(tag.product, []).append((piece.key, tag.mark))
        return tags

    def name_of(self, entity: str) -> str:
        return next((name for name, key in self.names.items() if key == entity), entity)

    def resolve(self, key: str) -> str | None:
        """InteractiveWorld names furniture as in `sofa_mnfbbh_0`; that is our `sofa_0`."""
        plain = "_".join(found.groups()) if (found := _BEHAVIOR_NAME.fullmatch(key)) else key
        return self.names.get(key) or self.names.get(plain) or self.names.get(f"{key}_0")


@dataclass(frozen=True)
class Setting:
    scene: Scene
    state: State
    """Before the person is placed, and before visual state events hide anything."""


def build_task(pack: TaskPack, seed: int, labels_dir: Path | None) -> Setting:
    declared = read_declarations(pack)
    world, look_seed = pack.world, f"{pack.world.scene}/{pack.world.authoring_seed}/{seed}"
    builder = _Builder(world.scene, look_seed, declared, cast(pack, declared, labels_dir))
    try:
        setting = builder.build(doors_open=world.initially_open_room_doors)
        setting = tagged(setting, printed_on(pack, declared, labels_dir))
    except InputError as error:
        raise InputError(f"{pack.task_id}: {error}") from error
    camera = HeadCamera.seeded(world.head_camera.light, look_seed) if world.head_camera else None
    scene = replace(setting.scene, camera=camera, lived_in=declared.lived_in)
    return replace(setting, scene=scene)


def tagged(setting: Setting, prints: Mapping[str, list[Print]]) -> Setting:
    """With each shelf tag fixed to the edge of the shelf, below its product."""
    entities = dict(setting.scene.entities)
    for key, contents in prints.items():
        for content in (content for content in contents if content.is_tag):
            place = setting.state.placements[key]
            if not (place.parent and place.region and entities[place.parent].category.furniture):
                raise InputError(
                    f"executable_spec.world.labels.{content.key}: "
                    "a shelf tag's product must start on a shelf or a top"
                )
            piece, (x, _, z) = entities[place.parent], place.position
            within = place.region.encloses and piece.fittings.leaves
            y = (place.region.box.y0 if within else -piece.size[1] / 2) - 0.004
            z -= TAG_SIZE[1] / 2
            for other in piece.tags:
                if (
                    abs(other.mark.centre[0] - x) < TAG_SIZE[0]
                    and abs(other.mark.centre[2] - z) < 0.01
                ):
                    z -= TAG_SIZE[1] + 0.002
            tag = ShelfTag(key, Mark(content, (x, y, z), *TAG_SIZE, "front"))
            entities[piece.key] = replace(piece, tags=(*piece.tags, tag))
    return replace(setting, scene=replace(setting.scene, entities=entities))


def build_bare(name: str, seed: int) -> Setting:
    if name not in SCENES:
        raise InputError(f"there is no scene {name!r}: `egoboard sim worlds` lists them")
    nothing = Declarations({}, {}, SCENES[name])
    return _Builder(name, f"{name}/{seed}", nothing, {}).build(doors_open=False)


class _Builder:
    def __init__(
        self,
        name: str,
        seed: str,
        declared: Declarations,
        entities: dict[str, Entity],
    ) -> None:
        self._name, self._seed, self._declared = name, seed, declared
        self._bare = not declared.things
        self._entities, self._props = dict(entities), Props()
        self._state = State({}, Pose(0.0, 0.0, 0.0))
        self._rng = Random(seed)
        self._things = dict(declared.things)
        self._nouns = {room: set[str]() for room in declared.rooms}
        for key, thing in declared.things.items():
            self._nouns[thing.room].add(noun(entities[key].category))
            self._give_a_stand(key, thing)

    def _give_a_stand(self, key: str, thing: Declaration) -> None:
        """A kettle or a tray that a pack calls a fixture doesn't belong on the floor."""
        entity = self._entities[key]
        low = entity.size[2] < 0.3 or entity.category.group != "holder"
        if thing.kind in ("fixture", "container") and not entity.category.furniture and low:
            width, depth, _ = entity.size
            size = (max(0.6, width + 0.15), max(0.45, depth + 0.12), 0.8)
            stand = replace(self._props.make(replace(lookup("stand"), size=size)), kind="fixture")
            self._entities[stand.key] = stand
            self._things[stand.key] = Declaration(thing.field, "fixture", "stand", thing.room)
            self._things[key] = replace(thing, relation="on", support=stand.key, spot=(0.0, 0.5))

    def build(self, *, doors_open: bool) -> Setting:
        plan = self._lay_out()
        if self._declared.lived_in:
            self._set_out_rows()
        for key in self._things:
            self._place(key)
        self._add_clutter(plan)
        self._paint_units()
        doors = self._hang_doors(plan)
        opened = [key for key in self._things if self._entities[key].starts_open]
        openness = dict.fromkeys([*opened, *(doors if doors_open else ())], 1.0)
        things = [key for key, thing in self._declared.things.items() if thing.kind != "scenery"]
        names = {key: key for key in things} | self._declared.aliases
        things += self._declared.aliases
        public = self._public_names(self._entities if self._bare else doors)
        names = public | names
        scene = Scene(
            self._name,
            self._seed,
            plan,
            self._entities,
            names,
            tuple(public if self._bare else things),
            frozenset(doors),
        )
        return Setting(scene, replace(self._state, openness=openness))

    def _public_names(self, keys: Iterable[str]) -> dict[str, str]:
        counts: Counter[str] = Counter()
        names = {}
        for key in keys:
            category = self._entities[key].category
            plain = not category.furniture and not counts[category.key]
            names[category.key if plain else f"{category.key}_{counts[category.key]}"] = key
            counts[category.key] += 1
        return names

    def _lay_out(self) -> Floorplan:
        types = {room: room_type(room, self._name) for room in self._declared.rooms}
        pieces = {
            room: [
                self._entities[key]
                for key, thing in self._things.items()
                if thing.room == room and thing.support is None
            ]
            for room in types
        }
        sizes = {room: _first_size(types[room].size, pieces[room], self._rng) for room in types}
        failures: Counter[str] = Counter()
        while max(failures.values(), default=0) < _ATTEMPTS:
            plan = plan_floor(types, sizes, Random(self._seed))
            furnished = {}
            for key, room in plan.rooms.items():
                rng = Random(f"{self._seed}/{key}/{failures[key]}")
                siting = RoomSiting(plan, room, rng, all_in_use=self._bare)
                furnisher = Furnisher(siting, pieces[key], self._nouns[key], self._props)
                if furnisher.furnish(scenery_share=max(0.0, 1 - failures[key] / 8)):
                    furnished[siting] = furnisher
                else:
                    failures[key] += 1
                    sizes[key] = (sizes[key][0] * 1.08, sizes[key][1] * 1.08)
            if len(furnished) == len(types):
                self._move_in(furnished)
                return plan
        raise InputError(
            f"executable_spec.world: too much furniture for {failures.most_common(1)[0][0]}"
        )

    def _move_in(self, furnished: Mapping[RoomSiting, Furnisher]) -> None:
        placements = {}
        for siting in furnished:
            self._entities |= {key: self._stocked(piece) for key, piece in siting.entities.items()}
            for key, site in siting.sites.items():
                placements[key] = Placement("floor", None, (site.x, site.y, site.z), site.yaw)
        self._state = replace(self._state, placements=placements)
        for index, (siting, furnisher) in enumerate(furnished.items()):
            for prop, host in furnisher.on_top:
                self._set_down(prop, host, (0.0, 0.6))
            self._scatter_clutter(siting, _EVERYDAY if self._bare and not index else ())

    def _paint_units(self) -> None:
        """Fitted units share a seeded colour, unless the task tells furniture apart by colour."""
        if any(entity.tint and entity.category.furniture for entity in self._entities.values()):
            return
        rgb = from_hex(self._rng.choice(_UNIT_COLOURS))
        for key, entity in self._entities.items():
            if entity.category.key in ("countertop", "sink", "furniture_sink", "top_cabinet"):
                self._entities[key] = replace(entity, rgb=rgb)

    def _stocked(self, piece: Entity) -> Entity:
        """A shop's scenery is full to the last shelf, unless commands can put things there."""
        if (
            self._bare
            or piece.kind != "scenery"
            or piece.shape not in ("store_shelf", "glass_cabinet")
        ):
            return piece
        return replace(piece, stocked=True, fittings=replace(piece.fittings, top=None))

    def _scatter_clutter(self, siting: RoomSiting, first: tuple[str, ...]) -> None:
        """Only on scenery, and nothing that could be taken for one of the task's things."""
        named = [self._entities[key] for key in self._declared.things]
        used = {entity.shape for entity in named} | {noun(entity.category) for entity in named}
        usual = siting.room.type.clutter
        clutter = [lookup(key) for key in (*first, *self._rng.sample(usual, len(usual)))]
        clutter = [kind for kind in clutter if not {kind.shape, noun(kind)} & used]
        hosts = [
            entity
            for entity in map(self._entities.__getitem__, siting.entities)
            if entity.kind == "scenery"
            and entity.fittings.top
            and not entity.affordances & {"seat", "heater"}
        ]
        for across in (0.75, -0.75, 0.1):
            for host in hosts:
                if clutter and (host.size[0] > 0.8 or across == 0.75):
                    spot = (across + self._rng.uniform(-0.2, 0.2), self._rng.uniform(0.55, 0.95))
                    self._set_down(self._props.make(clutter.pop(0)), host.key, spot)

    def _set_down(self, prop: Entity, host: str, spot: tuple[float, float]) -> None:
        entities = {**self._entities, prop.key: prop}
        try:
            placement = find_place(entities, self._state, prop.key, host, "on", spot=spot)
        except Blocked:
            return  # Scenery that doesn't fit is left out.
        self._entities, self._state = entities, self._state.with_placement(prop.key, placement)

    def _set_out_rows(self) -> None:
        """What starts on furniture stands unevenly, and some of it behind the rest."""
        hidden = {thing.behind: key for key, thing in self._things.items() if thing.behind}
        rows: dict[tuple[str, Relation, int | None], list[Slot]] = defaultdict(list)
        for key, thing in self._things.items():
            if thing.support and thing.relation != "attached" and not thing.behind:
                row = rows[thing.support, "on" if thing.relation == "on" else "in", thing.space]
                spot = thing.spot or self._spread(key) or (0.0, 0.25)
                file = [self._entities[each] for each in (key, hidden.get(key)) if each]
                row.append(Slot(tuple(file), spot))
        for (holder, relation, space), slots in rows.items():
            piece, hiding = self._entities[holder], [s for s in slots if len(s.things) > 1]
            if not (hiding or piece.category.furniture):
                continue
            used = {self._state.placements[k].region for k in self._state.children(holder)}
            levels = {region.box.z0 for region in used if region}
            regions = regions_for(piece, slots[0].things[0], relation, space)[
                : 1 if space else None
            ]
            regions = [r for r in regions if r.kind != "well" and r.box.z0 not in levels]
            rng = Random(f"{self._seed}/{holder}/{relation}/{space}")
            placed = uneven_row(slots, holder, relation, regions, rng)
            placed = placed or uneven_row(hiding, holder, relation, regions, rng)
            if hiding and not placed:
                field = self._things[hiding[0].things[1].key].field
                raise InputError(f"{field}.behind: {holder} has no room for one behind the other")
            self._state = replace(self._state, placements={**self._state.placements, **placed})

    def _add_clutter(self, plan: Floorplan) -> None:
        named = [self._entities[key] for key in self._declared.things]
        for key, thing in self._things.items():
            piece, here = self._entities[key], self._state.children(key)
            if not thing.clutter:
                continue
            standing = [(self._entities[k], self._state.placements[k]) for k in here]
            kinds = [lookup(kind) for kind in thing.clutter_of]
            kinds = kinds or usual_clutter(piece, plan.rooms[thing.room].type.key, named)
            later = [self._entities[k].size for k in sorted(piece.takes) if k not in here]
            clutterer = Clutterer(piece, standing, Random(f"{self._seed}/{key}"), self._props)
            clutterer.fill(kinds, thing.clutter, later)
            self._entities |= {filler.key: filler for filler, _ in clutterer.added}
            added = {filler.key: place for filler, place in clutterer.added}
            self._state = replace(self._state, placements={**self._state.placements, **added})

    def _place(self, key: str) -> None:
        thing = self._things[key]
        if key in self._state.placements or thing.support is None:
            return
        self._place(thing.support)
        if thing.relation == "attached":
            placement = mated(self._entities, self._state, key, thing.support)
        else:
            try:
                placement = find_place(
                    self._entities,
                    self._state,
                    key,
                    thing.support,
                    "on" if thing.relation == "on" else "in",
                    space=thing.space,
                    spot=thing.spot or self._spread(key),
                )
            except Blocked as refusal:
                raise InputError(f"{thing.field}.place: {refusal.detail}") from refusal
        self._state = self._state.with_placement(key, placement)

    def _spread(self, key: str) -> tuple[float, float] | None:
        """Things with no spot stand in a row, in an order that the seed picks."""
        place = self._things[key].support, self._things[key].relation, self._things[key].space
        row = [k for k, t in self._things.items() if (t.support, t.relation, t.space) == place]
        holder = self._entities[place[0] or key]
        if len(row) == 1:
            return _clear_of(holder.named_spots)
        Random(f"{self._seed}/{place}").shuffle(row)
        reach = 1.0 if holder.portable or len(row) > 3 else 0.6
        return (reach * (2 * row.index(key) / (len(row) - 1) - 1), 0.25)

    def _hang_doors(self, plan: Floorplan) -> list[str]:
        doors = []
        for index, doorway in enumerate(way for way in plan.doorways if way.has_door):
            door = scenery(f"room door {index}", lookup("door"))
            x, y, _ = doorway.box.centre
            yaw = 0.0 if doorway.runs_east_west else math.pi / 2
            self._entities[door.key] = door
            self._state = self._state.with_placement(
                door.key, Placement("floor", None, (x, y, 0.0), yaw)
            )
            doors.append(door.key)
        return doors


def mated(entities: Mapping[str, Entity], state: State, child: str, parent: str) -> Placement:
    """Packs give no connector geometry, so parts are joined one above another on the parent."""
    tops = [
        state.placements[other].position[2] + entities[other].size[2]
        for other in state.children(parent)
        if other != child
    ]
    return Placement("attached", parent, (0.0, 0.0, max([entities[parent].size[2], *tops])))


def _clear_of(spots: frozenset[float]) -> tuple[float, float] | None:
    """A place out of the way of the spots where the pack's commands will put things."""
    if not spots:
        return None
    across = max((0.0, 0.4, -0.4, 0.8, -0.8), key=lambda x: min(abs(x - spot) for spot in spots))
    return (across, 0.25)


def _first_size(
    usual: tuple[float, float], pieces: list[Entity], rng: Random
) -> tuple[float, float]:
    width, depth = (side * rng.uniform(0.97, 1.08) for side in usual)
    needed = sum(
        (piece.size[0] + 0.5) * (piece.size[1] + swing_depth(piece) + 1.2) for piece in pieces
    )
    growth = max(1.0, math.sqrt((needed + 6) / (width * depth)))
    longest = max((piece.size[0] for piece in pieces), default=0.0)
    return (max(width * growth, longest + 1.8), depth * growth)
