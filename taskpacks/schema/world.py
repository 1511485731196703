"""`executable_spec.world`: rooms, furniture, objects and printed labels."""

import re
from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from taskpacks.commands import normal_key
from taskpacks.schema.base import Block, Key, Text
from taskpacks.schema.figure import Figure

_RELATIONS = {"on": "on", "in": "in", "inside": "in", "floor": "floor"}
_ILLUSTRATED = ("packaging", "printed_page", "pattern")
_SPACE = re.compile(r"(.+)_space[1-9]\d*")

Tint = str | tuple[float, ...]
"""A colour's name, or its channels from 0 to 1."""
Light = Literal["day", "evening", "dim"]
Wear = Literal["chipped", "cracked", "stained", "mouldy", "dented"]
Form = Literal["tall", "squat", "slim", "wide", "small", "large", "square"]
_Share = Annotated[float, Field(ge=0, le=1)]


def _uniform_place(place: str) -> str:
    relation, _, target = place.partition(":")
    if relation not in _RELATIONS or not target.strip():
        raise ValueError(f"should be on:<key>, in:<key> or floor:<room>, not {place!r}")
    return f"{_RELATIONS[relation]}:{normal_key(target)}"


class Pick(Block):
    """Which piece of InteractiveWorld's scene is meant. Things with one `name` are one piece."""

    by: str = ""
    name: str | None = None
    rank: int = 0


class Bind(Block):
    cat: Text
    """Filled in from the original, where `of` names one."""
    of: Key | None = None
    source: str = "scene"
    model: str | None = None
    pick: Pick | None = None


class Furniture(Block):
    bind: Bind
    room: Key | None = None
    tint: Tint | None = None
    label: Any = None
    affordances: tuple[str, ...] = ()
    initially_open: bool = False
    clutter: _Share = 0.0
    """How crowded it is with things that no command can name."""
    clutter_of: tuple[Text, ...] = ()
    """Their categories, in place of those usual for such a piece."""

    @property
    def cat(self) -> str:
        return self.bind.cat


class Fixture(Furniture):
    seatable: bool = False


class Door(Block):
    required: bool = False


class Container(Furniture):
    kind: str = "open_bin"
    """`front_opening` or `open_bin` in InteractiveWorld's packs."""
    door: Door = Door()
    role: str = ""
    alt_cats: tuple[str, ...] = ()


class Item(Block):
    """A movable object."""

    cat: Text
    place: Annotated[Text, AfterValidator(_uniform_place)]
    model: str | None = None
    room: Key | None = None
    spot: tuple[float, ...] | None = None
    initial_space: str | int | None = None
    scored: bool = False
    needs_lookat: bool = False
    decal: str | None = None
    cue: str | None = None
    tint: Tint | None = None
    affordances: tuple[str, ...] = ()
    behind: Key | None = None
    """The object that it starts hidden behind."""
    fill: _Share | None = None
    wear: Wear | None = None
    form: Form | None = None

    @property
    def relation(self) -> str:
        """`on`, `in` or `floor`."""
        return self.place.partition(":")[0]

    @property
    def support(self) -> str:
        """What it starts on or in; on the floor, the room."""
        return self.place.partition(":")[2]


class LabelContent(Block):
    text: str | None = None
    number: int | float | str | None = None
    lines: tuple[str | int | float, ...] = ()
    args: dict[str, Any] = {}
    figure: Figure | None = None


class Mount(Block):
    on: Key
    surface: Literal["item_decal", "container_sign", "wall"]
    face: str | None = None
    side: str = "above"


class Label(Block):
    kind: Text
    content: LabelContent
    mount: Mount
    png: str | None = None

    @model_validator(mode="after")
    def _can_show_its_figure(self) -> Self:
        if self.content.figure and self.renderer not in _ILLUSTRATED:
            raise ValueError(f"a figure needs one of the kinds {', '.join(_ILLUSTRATED)}")
        if self.renderer == "pattern" and (not self.content.figure or self.content.text):
            raise ValueError("a pattern has a figure, and no text")
        return self

    @property
    def renderer(self) -> str:
        return str(self.content.args.get("renderer") or self.kind)

    @property
    def image(self) -> str | None:
        """The picture that it shows, as a path under InteractiveWorld's `assets/labels/`."""
        source = self.content.args.get("source") if self.renderer == "document_scan" else None
        return str(source) if source else None

    @model_validator(mode="after")
    def _image_stays_in_its_folder(self) -> Self:
        if self.image and not is_inner_path(self.image):
            raise ValueError(f"image {self.image!r} must be a path inside the labels folder")
        return self


class Start(Block):
    policy: str = "seeded_grid"
    forbid_rooms: tuple[Key, ...] = ()
    forbid_near: tuple[Any, ...] = ()


class HeadCamera(Block):
    light: Light = "day"


class World(Block):
    scene: Text
    rooms: tuple[Key, ...] = ()
    fixtures: dict[Key, Fixture] = {}
    containers: dict[Key, Container] = {}
    objects: dict[Key, Item] = {}
    labels: dict[str, Label] = {}
    start: Start = Start()
    authoring_seed: int = 0
    initially_open_room_doors: bool = False
    auto_support_labels: bool = True
    head_camera: HeadCamera | None = None
    lived_in: bool = False
    """Muted colours, uneven rows, branded packaging, and things that hide each other."""
    # Advanced features, as written. An engine that lacks one must refuse the pack.
    parts: dict[Key, dict[str, Any]] = {}
    initial_attachments: tuple[Any, ...] = ()
    preload: dict[str, Any] = {}
    permutations: tuple[Any, ...] = ()
    roles: dict[str, Any] = {}
    decor: tuple[Any, ...] = ()
    object_groups: tuple[Any, ...] = ()

    @property
    def entities(self) -> dict[str, Fixture | Container | Item]:
        return {**self.fixtures, **self.containers, **self.objects}

    def declares(self, key: str) -> bool:
        """Whether a key names a thing, a room or one of a thing's interior spaces."""
        owner = space[1] if (space := _SPACE.fullmatch(key)) else key
        blocks = (self.fixtures, self.containers, self.objects, self.parts)
        return key in self.rooms or any(key in block or owner in block for block in blocks)

    @model_validator(mode="before")
    @classmethod
    def _clones_take_their_category(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        blocks = {
            name: value[name]
            for name in ("fixtures", "containers")
            if isinstance(value.get(name), dict)
        }
        binds = {normal_key(k): _bind_of(p) for block in blocks.values() for k, p in block.items()}
        return value | {
            name: {key: _with_category(key, piece, binds) for key, piece in block.items()}
            for name, block in blocks.items()
        }

    @model_validator(mode="before")
    @classmethod
    def _keys_are_distinct(cls, value: Any) -> Any:
        for name in ("fixtures", "containers", "objects") if isinstance(value, dict) else ():
            keys = value.get(name) if isinstance(value.get(name), dict) else ()
            for key, count in Counter(map(normal_key, keys)).items():
                if count > 1:
                    raise ValueError(f"{name} has {count} keys that commands would read as {key!r}")
        return value


def _bind_of(piece: Any) -> dict[str, Any]:
    bind = piece.get("bind") if isinstance(piece, dict) else None
    return bind if isinstance(bind, dict) else {}


def _with_category(key: str, piece: Any, binds: dict[str, dict[str, Any]]) -> Any:
    """A clone names the piece that it copies in place of a category. That may be a clone too."""
    own = original = _bind_of(piece)
    if own.get("cat") or not isinstance(own.get("of"), str):
        return piece
    for _ in binds:
        original = binds.get(normal_key(str(original.get("of"))), {})
        if original.get("cat"):
            return piece | {"bind": own | {"cat": original["cat"], "model": original.get("model")}}
    raise ValueError(f"{key} is a clone of {own['of']!r}, which is no furniture with a category")


def is_inner_path(name: str) -> bool:
    """Whether a relative path stays inside the folder that it starts from, on any system."""
    path = PurePosixPath(name)
    plain = name.isprintable() and "\\" not in name and len(name.encode()) < 255
    return (
        plain and bool(path.parts) and not PureWindowsPath(name).anchor and ".." not in path.parts
    )
