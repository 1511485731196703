"""What a pack's own commands and goals ask of its things.

A pack names BEHAVIOR models whose sizes and affordances it doesn't state, but its programs ran on
them. So whatever those programs open must open, and whatever they put somewhere must fit there.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from taskpacks import Command, TaskPack

# For each family, the affordance that each of its things needs.
_NEEDED = {
    "pick": ("graspable",),
    "place": ("graspable",),
    "place_inside": ("graspable", "container"),
    "flip": ("graspable",),
    "place_on_floor": ("graspable",),
    "fall_to_floor": ("graspable",),
    "push": ("pushable",),
    "pull": ("pushable",),
    "sit": ("seat",),
    "open": ("openable",),
    "close": ("openable",),
    "open_door": ("openable",),
    "close_door": ("openable",),
    "turn_on": ("toggleable",),
    "turn_off": ("toggleable",),
    "cut": ("cuttable", "blade"),
    "stir": ("stirrable", "stirrer"),
    "pour": ("", "pourable"),
    "cook": ("cookable",),
    "use_computer": ("computer",),
    "answer_phone": ("phone",),
    "attach": ("assembly_part", "assembly_part"),
    "detach": ("assembly_part", "assembly_part"),
    "raise": ("assembly_part",),
}
_NEEDED_BY_FACT = {
    "open": "openable",
    "closed": "openable",
    "running": "toggleable",
    "off": "toggleable",
    "cut": "cuttable",
    "cooked": "cookable",
    "sitting": "seat",
}


@dataclass
class Demand:
    affordances: set[str] = field(default_factory=set)
    on: list[str] = field(default_factory=list)
    """Things that come to be on it, in the order first met."""
    inside: list[str] = field(default_factory=list)
    spaces: int = 0
    spots: set[float] = field(default_factory=set)
    """How far across it lie the spots that commands name."""
    wants_on: bool = False
    """A goal or a starting place says "on", which a plain Put must then achieve."""
    wants_inside: bool = False


def space_number(space: str | int | None) -> int | None:
    """2 for `fridge_space2`, `space2` and 2."""
    found = re.search(r"(\d{1,3})$", str(space or ""))
    return int(found[1]) if found else None


def authored_commands(pack: TaskPack) -> list[Command]:
    interaction = pack.interaction
    recoveries = [c for window in interaction.watch_interventions for c in window.recovery_commands]
    return [
        *interaction.actions,
        *interaction.oracle_commands,
        *interaction.default_commands,
        *recoveries,
        *pack.program,
        *pack.runtime.oracle_commands,
        *pack.runtime.default_commands,
    ]


def read_demands(pack: TaskPack, aliases: Mapping[str, str]) -> dict[str, Demand]:
    demands: dict[str, Demand] = defaultdict(Demand)

    def of(key: str) -> Demand:
        return demands[aliases.get(key, key)]

    def rests(key: str, relation: str, holder: str, space: str | int | None = None) -> None:
        load = of(holder).on if relation == "on" else of(holder).inside
        if key not in load:
            load.append(key)
        of(holder).spaces = max(of(holder).spaces, min(space_number(space) or 0, 12))

    for key, item in pack.world.objects.items():
        if item.relation != "floor":
            holder, space = split_space(item.support, pack.world.entities)
            rests(key, item.relation, holder, item.initial_space or space)
            of(holder).wants_on |= item.relation == "on"
    for command in authored_commands(pack):
        for key, affordance in zip(command.keys, _NEEDED.get(command.family, ()), strict=False):
            of(key).affordances |= {affordance} - {""}
        if command.family in ("place", "place_inside"):
            holder, space = split_space(command.args[1], pack.world.entities)
            relation = "on" if command.family == "place" and not space else "in"
            rests(command.args[0], relation, holder, command.space or space)
            of(holder).spots.update((command.place_spot or ())[:1])
        elif command.family == "wipe":
            of(_wiping_tool(command, pack)).affordances |= {"wiper", "graspable"}
    for fact in pack.goal.goals:
        if fact.pred in _NEEDED_BY_FACT:
            of(fact.subject).affordances.add(_NEEDED_BY_FACT[fact.pred])
        elif fact.target and fact.pred == "on":
            rests(fact.subject, "on", fact.target)
            of(fact.target).wants_on = True
        elif fact.target and fact.pred == "inside":
            of(fact.target).wants_inside = True
    for count in pack.goal.aggregate_goals:
        of(count.target).wants_inside = True
    return demands


def split_space(key: str, known: Iterable[str]) -> tuple[str, int | None]:
    """`fridge_space2` is the fridge's second space, unless a thing has that very key."""
    found = re.fullmatch(r"(.+)_space(\d{1,3})", key)
    return (found[1], int(found[2])) if found and key not in known else (key, None)


def _wiping_tool(command: Command, pack: TaskPack) -> str:
    """Packs give Wipe's arguments in either order."""
    first, second = command.keys
    if first not in pack.world.objects:
        return second
    if second not in pack.world.objects:
        return first
    commands = authored_commands(pack)
    earlier = commands[: commands.index(command)]
    grabbed = [c.args[0] for c in earlier if c.family == "pick"]
    return second if grabbed[-1:] == [second] else first
