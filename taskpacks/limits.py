"""How large a pack's numbers and plans may be, so that none can hold a worker for ever."""

from collections.abc import Iterator, Sequence, Sized
from typing import TYPE_CHECKING

from pydantic import BaseModel

from taskpacks.commands import Command
from taskpacks.json_files import FieldPath, field_name

if TYPE_CHECKING:
    from taskpacks.pack import TaskPack

MAX_TICK_BUDGET = 1000
MAX_PLAN_ACTIONS = 500
MAX_PLAN_WAIT_S = 1800
MAX_ROOMS = 30
MAX_THINGS = 500
MAX_ROWS = 2000
MAX_NUMBER = 10**6

# Seeds and printed numbers are only ever used as text.
_ANY_SIZE = ("authoring_seed", "content")


def past_limits(pack: "TaskPack") -> list[str]:
    """A line for each limit that the pack passes, starting with the field."""
    world, interaction = pack.world, pack.interaction
    problems = []
    if pack.runtime.tick_budget > MAX_TICK_BUDGET:
        problems.append(f"runtime.tick_budget: is over the limit of {MAX_TICK_BUDGET:,}")
    own = interaction.actions == pack.story.prologue.actions
    plans: dict[str, Sequence[Command]] = {
        "story.prologue.actions": pack.story.prologue.actions,
        "story.interaction.opening.actions": () if own else interaction.actions,
        "runtime.oracle_commands": interaction.oracle_commands,
        "runtime.default_commands": interaction.default_commands,
    }
    sizes: dict[str, tuple[Sized, int, str]] = {
        **{field: (plan, MAX_PLAN_ACTIONS, "actions") for field, plan in plans.items()},
        "executable_spec.world.rooms": (world.rooms, MAX_ROOMS, "rooms"),
        "executable_spec.world": (world.entities, MAX_THINGS, "things"),
        "executable_spec.world.labels": (world.labels, MAX_THINGS, "labels"),
    }
    for field, (items, limit, unit) in sizes.items():
        if len(items) > limit:
            problems.append(f"{field}: has {len(items):,} {unit}, over the limit of {limit:,}")
    for field, plan in plans.items():
        if sum(each.amount for each in plan if each.family == "wait") > MAX_PLAN_WAIT_S:
            problems.append(f"{field}: waits for longer than the limit of {MAX_PLAN_WAIT_S:,} s")
    blocks: dict[FieldPath, object] = {
        ("executable_spec", "world"): world,
        ("executable_spec", "goal"): pack.goal,
        ("executable_spec", "program", "commands"): pack.program,
        ("story",): pack.story,
        ("runtime",): pack.runtime,
        ("story", "interaction"): interaction,
    }
    return problems or [line for at, block in blocks.items() for line in _oversized(block, at)]


def _oversized(value: object, at: FieldPath) -> Iterator[str]:
    """Every other list and number among the fields that are read."""
    if isinstance(value, BaseModel):
        for name in type(value).model_fields:
            if name not in _ANY_SIZE:
                yield from _oversized(getattr(value, name), (*at, name))
    elif isinstance(value, dict | tuple) and len(value) > MAX_ROWS:
        yield f"{field_name(at)}: has {len(value):,} rows, over the limit of {MAX_ROWS:,}"
    elif isinstance(value, dict | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            # Free-form rows are kept as written, and may hold ids or times of any size.
            if not isinstance(item, dict):
                yield from _oversized(item, (*at, key))
    elif isinstance(value, int | float) and abs(value) > MAX_NUMBER:
        yield f"{field_name(at)}: is beyond the limit of {MAX_NUMBER:,}"
