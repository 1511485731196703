"""Fill in an interaction block's defaults from the rest of its pack."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import NonNegativeInt

from taskpacks.commands import Command
from taskpacks.errors import InputError
from taskpacks.json_files import FieldPath, field_name, validate
from taskpacks.schema.base import Block, Text
from taskpacks.schema.interaction import Interaction, WatchWindow
from taskpacks.schema.runtime import DialogueLine, Runtime
from taskpacks.schema.story import Story


class _AuthoredWindow(Block):
    id: Text
    before_action_index: NonNegativeInt
    dialogue_index: NonNegativeInt | None = None
    assistant_say: Text | None = None
    recovery_commands: tuple[Command, ...] = ()
    resume_action_index: NonNegativeInt | None = None
    resume_opening_action_index: NonNegativeInt | None = None
    earliest_opening_action_index: NonNegativeInt | None = None


class _ScriptOverride(Block):
    commands: tuple[Command, ...]
    dialogue: tuple[DialogueLine, ...]


class _Overrides(Block):
    actions: tuple[Command, ...] | None = None
    oracle_script_override: _ScriptOverride | None = None
    watch_interventions: tuple[_AuthoredWindow, ...] | None = None


def resolve_interaction(
    authored: Mapping[str, Any], story: Story, runtime: Runtime, *, source: str, at: FieldPath
) -> Interaction:
    overrides = validate(_Overrides, dict(authored), source=source, at=at)
    actions = story.prologue.actions if overrides.actions is None else overrides.actions
    default, oracle = runtime.default_commands, runtime.oracle_commands
    dialogue = list(runtime.dialogue)
    if script := overrides.oracle_script_override:
        oracle, dialogue = script.commands, list(script.dialogue)

    windows: list[WatchWindow] = []
    if story.source_contract.family == "WATCH":
        if _share_redundant_walk(actions, default, oracle):
            default, oracle = default[1:], oracle[1:]
        rows = overrides.watch_interventions
        if rows is None:
            rows = _window_at_first_difference(default, oracle) if dialogue else ()
        for index, row in enumerate(rows):
            line = index if row.dialogue_index is None else row.dialogue_index
            if line >= len(dialogue):
                field = field_name((*at, "watch_interventions", index, "dialogue_index"))
                raise InputError(f"{source}: {field}: runtime.dialogue has no line {line}")
            say = row.assistant_say or dialogue[line].say
            dialogue[line] = dialogue[line].model_copy(update={"say": say})
            defaults = {
                "dialogue_index": line,
                "assistant_say": say,
                "resume_action_index": len(default),
                "resume_opening_action_index": len(actions),
            }
            written = {name: value for name, value in row if value is not None}
            recovery = {"recovery_commands": row.recovery_commands or oracle}
            windows.append(WatchWindow.model_validate(defaults | written | recovery))

    briefs = ("public_task_context", "handoff_say", "prelude_say")
    public = next(filter(None, map(authored.get, briefs)), "")
    resolved = {
        "public_task_context": public,
        "human_task_context": authored.get("human_task_context") or public,
        "actions": actions,
        "oracle_commands": oracle,
        "default_commands": default,
        "dialogue": tuple(dialogue),
        "watch_interventions": tuple(windows),
    }
    return validate(Interaction, {**authored, **resolved}, source=source, at=at)


def _share_redundant_walk(
    opening: Sequence[Command], default: Sequence[Command], oracle: Sequence[Command]
) -> bool:
    """Whether both plans start by walking to where the opening has left the person."""
    if not (opening and opening[-1].args and default and oracle):
        return False
    return default[0] == oracle[0] == Command("Walk", opening[-1].args[-1:])


def _window_at_first_difference(
    default: Sequence[Command], oracle: Sequence[Command]
) -> tuple[_AuthoredWindow, ...]:
    for index, command in enumerate(default):
        if index >= len(oracle) or command != oracle[index]:
            return (_AuthoredWindow(id="watch_intervention_0", before_action_index=index),)
    return ()
