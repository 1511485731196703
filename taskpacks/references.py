"""Checks across a pack's blocks: every key names something, and every index is in range.

An error is a fault that would stop the task from being played or passed. A warning is one that
InteractiveWorld's runner lets pass, so a published pack may hold it.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches

from pydantic import BaseModel

from taskpacks.commands import Command, normal_key
from taskpacks.schema.contract import AnyStatePoint, CommandPoint, InterventionPoint
from taskpacks.schema.goal import PERSON_KEYS, Goal
from taskpacks.schema.interaction import Interaction
from taskpacks.schema.runtime import Runtime
from taskpacks.schema.story import Story
from taskpacks.schema.world import World

# The fields of goal rows and verification points that hold keys.
_KEY_FIELDS = (
    *("subject", "target", "objs", "containers", "candidates", "units", "group_of", "cap"),
    *("ordered_waypoints", "child", "parent"),
)
# Doors between rooms belong to the scene, so no pack declares them.
_DOOR_FAMILIES = ("open_door", "close_door")


@dataclass
class ReferenceProblems:
    world: World
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, at: str, cause: str, *, fatal: bool = True) -> None:
        (self.errors if fatal else self.warnings).append(f"{at}: {cause}")

    def keys(self, at: str, keys: Iterable[str], *, fatal: bool = True) -> None:
        for key in keys:
            if key not in PERSON_KEYS and not self.world.declares(key):
                # A hint costs a pass over all keys, so only the first few errors get one.
                few = len(self.errors) + len(self.warnings) < 10
                near = get_close_matches(key, self.world.entities, n=1) if few else []
                hint = f" (did you mean {near[0]!r}?)" if near else ""
                self.add(at, f"the world has no {key!r}{hint}", fatal=fatal)

    def command(self, at: str, command: Command, *, fatal: bool = True) -> None:
        if command.family not in _DOOR_FAMILIES:
            self.keys(at, command.keys, fatal=fatal)

    def commands(self, at: str, commands: Sequence[Command], *, fatal: bool = True) -> None:
        for index, command in enumerate(commands):
            self.command(f"{at}[{index}]", command, fatal=fatal)

    def row(self, at: str, row: BaseModel, *, fatal: bool = True) -> None:
        for name in _KEY_FIELDS:
            if name in type(row).model_fields and (value := getattr(row, name)):
                self.keys(f"{at}.{name}", [value] if isinstance(value, str) else value, fatal=fatal)

    def rows(self, at: str, rows: Sequence[BaseModel], *, fatal: bool = True) -> None:
        for index, row in enumerate(rows):
            self.row(f"{at}[{index}]", row, fatal=fatal)

    def distinct(self, at: str, ids: Iterable[str]) -> None:
        for name, count in Counter(ids).items():
            if count > 1:
                self.add(at, f"the id {name!r} is used {count} times")


def check_references(
    world: World,
    goal: Goal,
    program: Sequence[Command],
    story: Story,
    runtime: Runtime,
    interaction: Interaction | None,
    *,
    interaction_field: str,
) -> ReferenceProblems:
    found = ReferenceProblems(world)
    _check_world(found, world)
    for name in ("goals", "negatives", "aggregate_goals", "trace_outcomes"):
        found.rows(f"executable_spec.goal.{name}", getattr(goal, name))
    found.rows("executable_spec.goal.answer_key", goal.answer_key, fatal=False)
    found.commands("executable_spec.program.commands", program)
    found.commands("story.prologue.actions", story.prologue.actions)
    _check_runtime(found, runtime, plays_default=story.source_contract.family == "WATCH")
    if interaction is not None:
        if interaction.actions != story.prologue.actions:
            found.commands(f"{interaction_field}.actions", interaction.actions)
        _check_speech(found, interaction, interaction_field)
        _check_windows(found, interaction, interaction_field)
        _check_contract(found, interaction, f"{interaction_field}.completion_contract")
    return found


def _check_world(found: ReferenceProblems, world: World) -> None:
    at = "executable_spec.world"
    for key, count in Counter([*world.fixtures, *world.containers, *world.objects]).items():
        if count > 1:
            found.add(at, f"{key!r} is declared {count} times", fatal=key in world.objects)
    for name in ("fixtures", "containers", "objects"):
        for key, thing in getattr(world, name).items():
            if thing.room and thing.room not in world.rooms:
                cause = f"{thing.room!r} is not in world.rooms"
                found.add(f"{at}.{name}.{key}.room", cause, fatal=False)
    for key, item in world.objects.items():
        found.keys(f"{at}.objects.{key}.place", [item.support], fatal=item.relation != "floor")
        if _rests_on_itself(key, world):
            found.add(f"{at}.objects.{key}.place", "leads back to the object itself")
    for key, label in world.labels.items():
        found.keys(f"{at}.labels.{key}.mount.on", [label.mount.on])


def _rests_on_itself(key: str, world: World) -> bool:
    below: set[str] = set()
    support = world.objects[key].support
    while support in world.objects and support not in below:
        below.add(support)
        support = world.objects[support].support
    return key in below


def _check_runtime(found: ReferenceProblems, runtime: Runtime, *, plays_default: bool) -> None:
    found.commands("runtime.oracle_commands", runtime.oracle_commands)
    found.commands("runtime.default_commands", runtime.default_commands, fatal=plays_default)
    found.rows("runtime.kinematic_place_slots", runtime.kinematic_place_slots)
    if wearer := runtime.wearer:
        for index, slip in enumerate(wearer.slips):
            found.command(f"runtime.wearer.slips[{index}].meant", slip.meant)
            found.command(f"runtime.wearer.slips[{index}].does", slip.does)
        for index, interjection in enumerate(wearer.interjections):
            found.commands(f"runtime.wearer.interjections[{index}].after", interjection.after)
        if wearer.budget:
            found.commands("runtime.wearer.budget.commands", wearer.budget.commands)
    for name, drawn in runtime.surface_effects.items():
        if surface := drawn.get("surface"):
            found.keys(f"runtime.surface_effects.{name}.surface", [normal_key(str(surface))])
    for index, event in enumerate(runtime.visual_state_events):
        at = f"runtime.visual_state_events[{index}]"
        found.command(f"{at}.after_command", event.after_command, fatal=False)
        found.commands(f"{at}.or_after", event.or_after)
        if isinstance(event.pose_from, tuple):
            found.keys(f"{at}.pose_from", (normal_key(str(key)) for key in event.pose_from))
        if event.type != "surface_effect_visibility":
            found.keys(at, event.targets)
            continue
        for effect in event.targets:
            if effect not in runtime.surface_effects:
                found.add(f"{at}.effects", f"runtime.surface_effects has no {effect!r}")


def _check_speech(found: ReferenceProblems, interaction: Interaction, at: str) -> None:
    found.keys(f"{at}.motor_aliases", interaction.motor_aliases, fatal=False)
    plans = {"utterances": interaction.actions, "watch_utterances": interaction.default_commands}
    for name, plan in plans.items():
        for index, line in enumerate(getattr(interaction, name)):
            if line.before_action_index > len(plan):
                cause = f"is past the end of the {len(plan)} actions"
                found.add(f"{at}.{name}[{index}].before_action_index", cause)
    lines = (*interaction.opening_speech, *(line.say for line in interaction.watch_utterances))
    if not lines:
        found.add(at, "the person must say something: set prelude_say, utterances or handoff_say")
    speech = _words(" ".join(lines))
    for index, cue in enumerate(interaction.information_contract.spoken_cues):
        for phrase in cue.required_phrases:
            if _words(phrase) not in speech:
                cause = f"the person never says {phrase!r}"
                found.add(f"{at}.information_contract.spoken_cues[{index}]", cause)


def _words(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _check_windows(found: ReferenceProblems, interaction: Interaction, at: str) -> None:
    windows = interaction.watch_interventions
    found.distinct(f"{at}.watch_interventions", (window.id for window in windows))
    plan, opening = len(interaction.default_commands), len(interaction.actions)
    previous = -1
    for index, window in enumerate(windows):
        row = f"{at}.watch_interventions[{index}]"
        ranges = {
            "before_action_index": (previous + 1, plan - 1),
            "resume_action_index": (window.before_action_index + 1, plan),
            "resume_opening_action_index": (0, opening),
            "earliest_opening_action_index": (0, opening),
        }
        for name, (low, high) in ranges.items():
            if (value := getattr(window, name)) is not None and not low <= value <= high:
                found.add(f"{row}.{name}", f"should be from {low} to {high}, not {value}")
        found.commands(f"{row}.recovery_commands", window.recovery_commands)
        previous = window.before_action_index


def _check_contract(found: ReferenceProblems, interaction: Interaction, at: str) -> None:
    contract = interaction.completion_contract
    found.commands(f"{at}.required_successful_commands", contract.required_successful_commands)
    for index, sequence in enumerate(contract.required_command_sequences):
        found.commands(f"{at}.required_command_sequences[{index}]", sequence)
    forbidden = contract.forbidden_successful_commands
    found.commands(f"{at}.forbidden_successful_commands", forbidden, fatal=False)
    for index, rule in enumerate(contract.forbidden_before):
        for command in (rule.command, rule.prerequisite):
            found.command(f"{at}.forbidden_before[{index}]", command, fatal=False)

    points = contract.verification_points
    found.distinct(f"{at}.verification_points", (point.id for point in points))
    windows = {window.id for window in interaction.watch_interventions}
    for index, point in enumerate(points):
        row = f"{at}.verification_points[{index}]"
        found.row(row, point, fatal=point.kind != "world_state_not")
        if isinstance(point, AnyStatePoint):
            found.rows(f"{row}.alternatives", point.alternatives, fatal=False)
        elif isinstance(point, CommandPoint):
            found.command(f"{row}.command", point.command)
        elif isinstance(point, InterventionPoint) and point.intervention_id not in windows:
            found.add(f"{row}.intervention_id", f"no window has the id {point.intervention_id!r}")
