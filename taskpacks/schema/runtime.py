"""`runtime`: budgets, the two plans, the oracle's lines and changes to what is seen."""

import re
from typing import Any, Literal, Self

from pydantic import NonNegativeInt, PositiveInt, field_validator, model_validator

from taskpacks.commands import Command
from taskpacks.schema.base import Block, Key, Text
from taskpacks.schema.wearer import Wearer
from taskpacks.schema.world import Tint, is_inner_path


class DialogueLine(Block):
    """Something that the oracle Assistant says."""

    say: Text
    id: str = ""
    anchor_beat_id: str | None = None
    before_action_index: NonNegativeInt | None = None
    """In place of an anchor, in `oracle_script_override`."""
    reason: str = ""
    """Egoboard's own: the part that stays true when the instruction must be reworded."""

    @property
    def oracle_index(self) -> int | None:
        """The oracle command that it comes before: 9 for the anchor `o009`."""
        anchor = re.fullmatch(r"[A-Za-z]+(\d{1,9})", self.anchor_beat_id or "")
        return int(anchor[1]) if anchor else self.before_action_index


class VisualStateEvent(Block):
    """Fires after the `occurrence`-th success of `after_command`."""

    type: Literal[
        "label_visibility", "entity_visibility", "surface_effect_visibility", "entity_tint"
    ]
    after_command: Command
    or_after: tuple[Command, ...] = ()
    """Egoboard's own: other commands that count towards the occurrence."""
    occurrence: PositiveInt = 1
    objects: tuple[Key, ...] = ()
    entities: tuple[Key, ...] = ()
    effects: tuple[Key, ...] = ()
    visible: bool | None = None
    initially_visible: bool | None = None
    pose_from: Any = None
    tint: Tint | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        """Keys of things or, for `surface_effect_visibility`, of `Runtime.surface_effects`."""
        return self.effects or self.entities or self.objects

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if not self.targets:
            raise ValueError("names no objects, entities or effects")
        if self.type == "entity_tint" and self.tint is None:
            raise ValueError("entity_tint needs a tint")
        return self


class PlaceSlot(Block):
    child: Key
    parent: Key


class Preparation(Block):
    mode: Literal["prologue", "continuous_watch"] = "prologue"


class HumanStateMachine(Block):
    """InteractiveWorld requires this state machine but never runs it."""

    version: Literal["human-policy/1.0"]


class Runtime(Block):
    contract_version: Literal["compiled-runtime-contract/1.8"]
    tick_budget: PositiveInt
    human_policy: HumanStateMachine
    oracle_commands: tuple[Command, ...] = ()
    default_commands: tuple[Command, ...] = ()
    dialogue: tuple[DialogueLine, ...] = ()
    public_preparation: Preparation = Preparation()
    visual_state_events: tuple[VisualStateEvent, ...] = ()
    surface_effects: dict[Key, dict[str, Any]] = {}
    kinematic_place_slots: tuple[PlaceSlot, ...] = ()
    wearer: Wearer | None = None

    @property
    def textures(self) -> tuple[str, ...]:
        """Its surface effects' pictures, as paths under InteractiveWorld's `assets/labels/`."""
        effects = self.surface_effects.values()
        return tuple(str(effect["texture"]) for effect in effects if effect.get("texture"))

    @field_validator("dialogue", mode="before")
    @classmethod
    def _without_blank_lines(cls, rows: Any) -> Any:
        """InteractiveWorld does not count them, and windows cite lines by number."""
        if not isinstance(rows, tuple):
            return rows
        return tuple(row for row in rows if not isinstance(row, dict) or row.get("say") != "")

    @model_validator(mode="after")
    def _textures_stay_in_their_folder(self) -> Self:
        if outside := [name for name in self.textures if not is_inner_path(name)]:
            raise ValueError(f"texture {outside[0]!r} must be a path inside the labels folder")
        return self
