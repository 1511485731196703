"""Works out the commands that a step still needs, from the room as it is now.

Nothing is kept from one command to the next, so a step that raised a question simply starts again.
"""

from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.choosing import Choice, Detour
from egobench.assistant.humans.literal.meaning import Clarification, Referent, Step
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.roles import Role
from egoworld import Thing
from taskpacks import Command, CommandError

_SWITCHES = {
    "open": ("Open", "is_open", True),
    "close": ("Close", "is_open", False),
    "on": ("TurnOn", "running", True),
    "off": ("TurnOff", "running", False),
}
_USES = {"sit": "Sit", "cook": "Cook", "type": "UseComputer", "phone": "AnswerPhone"}
_PASSING = ("navigate_to", "pick", "wait", "look_at")


class Planner:
    """Plans the first of some steps. Raises `Clarification` or `Detour` if it cannot."""

    def __init__(self, scene: Scene, steps: list[Step]) -> None:
        self._scene, self._memory, self._steps, self._step = scene, scene.memory, steps, steps[0]

    def commands(self) -> list[Command]:
        step, act, held = self._step, self._step.act, self._scene.held
        if step.how == "StandUp" and self._steps[1:] and not self._memory.is_low:
            return []
        if act == "gesture":
            try:
                return [Command(step.how, scalar=step.amount)]
            except CommandError:
                raise Clarification("unable") from None
        if act in ("unable", "unclear"):
            raise Clarification("unable" if act == "unable" else "unclear")
        if act == "go":
            return self._go()
        if act in ("look", "search") and (room := self._entrance(step.thing)):
            return [*self._walk(room), Command("LookAround")]
        if held and act == "take" and step.swaps and step.thing and _rank(step.thing):
            # Ranks are counted with the wrong thing back in its place.
            raise Detour(self._put_back(held)[0])
        thing = self._find(step.thing, roles.THINGS.get(act, roles.ANY))
        if act in _SWITCHES:
            verb, state, wanted = _SWITCHES[act]
            return [Command(verb, (thing.key,))] if getattr(thing, state) is not wanted else []
        if act in _USES:
            lifting = self._hold(thing) if act == "phone" else []
            return [*lifting, Command(_USES[act], (thing.key,))]
        if act in ("push", "pull"):
            target = self._find(step.target, roles.NEIGHBOUR, thing)
            return [Command(act, (thing.key, target.key))]
        if act in roles.TOOLS:
            return self._use_tool(thing)
        plans = {"take": self._hold, "use": self._choose, "put": self._put, "flip": self._flip}
        return plans.get(act, self._look)(thing)

    def _find(self, referent: Referent | None, role: Role, besides: Thing | None = None) -> Thing:
        if referent is None:
            raise Clarification("destination" if role.is_place else "what")
        first, *others = Choice(self._scene, referent, role).things(besides)
        if others and referent is not self._step.thing:
            raise Clarification("which", referent)
        if others and self._step.act in ("take", "use", "go"):
            raise Clarification("one_at_a_time", referent)
        self._steps[1:1] = [replace(self._step, thing=Referent(key=it.key)) for it in others]
        if referent.key is None and referent is self._step.thing and not self._scene.held:
            self._memory.taken_by_rank = _rank(referent)
        referent.key = first.key
        for listed in takewhile(lambda it: it.is_listed, self._steps[1:]):
            if listed.thing and _rank(listed.thing) and referent is self._step.thing:
                with suppress(Clarification, Detour):
                    one, *more = Choice(self._scene, listed.thing, role).things(None)
                    listed.thing.key = None if more else one.key
        self._memory.found.update(it.key for it in (first, *others))
        return first

    def _entrance(self, place: Referent | None) -> Thing | None:
        """The nearest furniture of a room, if the place is no more than a room."""
        if place is None or place.key:
            return None
        scene = self._scene
        rooms = scene.namer.rooms(place.description)
        furniture = (it for it in scene.observation.things.values() if it.kind != "object")
        inside = [it for it in furniture if it.room in rooms]
        return min(inside, key=lambda it: round(it.distance, 3), default=None)

    def _walk(self, place: Thing) -> list[Command]:
        return [] if self._memory.walked_to == place.key else [Command("Walk", (place.key,))]

    def _go(self) -> list[Command]:
        step = self._step
        if step.thing is None:
            return [Command("Walk", (self._memory.came_from,))] if self._memory.came_from else []
        place = self._entrance(step.thing) or self._find(step.thing, roles.THINGS["go"])
        return [Command("Walk", (place.key,))]

    def _look(self, thing: Thing) -> list[Command]:
        opens = self._step.act == "search"
        door = [Command("Open", (thing.key,))] if opens and thing.is_open is False else []
        return [*self._reveal(thing), *door, Command("LookAt", (thing.key,))]

    def _flip(self, thing: Thing) -> list[Command]:
        return [*self._hold(thing), Command("Flip", (thing.key,))]

    def _choose(self, thing: Thing) -> list[Command]:
        held = self._scene.held
        if thing.kind != "object":
            # "Use the green bin" says where the thing in hand goes.
            if "computer" in thing.affordances:
                return [Command("UseComputer", (thing.key,))]
            if held is None:
                raise Clarification("empty_hand")
            return self._place(held, thing, "to")
        self._step.swaps = True
        planned = self._planned_with(thing)
        if planned is None:
            return self._hold(thing)
        in_hand = planned.keys[0] == thing.key or planned.family in ("cut", "wipe")
        return [*(self._hold(thing) if in_hand else ()), planned]

    def _planned_with(self, thing: Thing) -> Command | None:
        """The wearer's own next move, with this thing in place of its look-alike."""
        moves = [it for it in self._scene.observation.intended[:3] if it.family not in _PASSING]
        for other in map(self._scene.things.get, moves[0].keys if moves else ()):
            if other and other is not thing and {*other.names} & {*thing.names}:
                keys = (thing.key if it == other.key else it for it in moves[0].keys)
                return Command(moves[0].verb, tuple(keys))
        return None

    def _use_tool(self, thing: Thing) -> list[Command]:
        step, scene = self._step, self._scene
        role = roles.TOOLS[step.act]
        if step.target is None:
            apt = [it for it in scene.observation.things.values() if role.suits(it) and it != thing]
            seen = [it for it in apt if scene.sees(it) and step.act != "fill"]
            tools = [it for it in apt if it.held] or seen
            if len(tools) != 1:
                raise Clarification("tool")
            step.target = Referent(key=tools[0].key)
        tool = self._find(step.target, role, thing)
        keys = (tool.key, thing.key) if step.act == "wipe" else (thing.key, tool.key)
        return [*self._hold(tool), Command(step.act.replace("fill", "pour"), keys)]

    def _hold(self, thing: Thing) -> list[Command]:
        scene, held = self._scene, self._scene.held
        if thing.held:
            return []
        if "graspable" not in thing.affordances:
            raise Clarification("unable")
        if held and not (self._step.swaps or held.key == self._memory.used_tool):
            raise Clarification("hand_full")
        furniture = scene.holders(thing)[-1:]
        gropes = scene.persona.blind and furniture and furniture != [self._memory.at]
        return [
            *(self._put_back(held) if held else ()),
            *([Command("Walk", tuple(furniture))] if gropes else ()),
            *self._reveal(thing),
            Command("Grab", (thing.key,)),
        ]

    def _reveal(self, thing: Thing) -> list[Command]:
        holder = self._scene.things.get(thing.inside or "")
        return [Command("Open", (holder.key,))] if holder and holder.is_open is False else []

    def _put(self, thing: Thing) -> list[Command]:
        step, scene = self._step, self._scene
        if step.how in ("back", "down", "floor"):
            return self._put_down(thing)
        if room := self._entrance(step.target):
            return [*self._hold(thing), Command("Walk", (room.key,))]
        if step.target is None and step.how in ("usual", ""):
            # "Pack the mug" leans on where the wearer was about to put something, or just did.
            planned = (it for it in scene.observation.intended[:3] if it.family.startswith("place"))
            key = (
                next((it.keys[1] for it in planned), self._memory.last_destination)
                if step.how
                else None
            )
            step.target = Referent(key=key) if key else None
        role, source, how = roles.destination(step.how), parent(scene.resting(thing)), step.how

        def favours(it: Thing) -> bool:
            return it.key == source if step.is_back else role.favours(it) and it.key != source

        try:
            target = self._find(step.target, replace(role, favours=favours), thing)
        except Detour as detour:
            # Whoever goes to look for the place takes the thing along.
            raise Detour([*self._hold(thing), detour.command][0]) from None
        if how == "for" and (target.key in self._memory.placed or target.held):
            target = self._memory.origins.get(target.key, target)
        if how in ("near", "for"):
            if not (support := scene.observation.things.get(parent(target) or "")):
                raise Clarification("destination")
            target, how = support, "in" if target.inside else "on"
        if target.key == thing.key:
            raise Clarification("destination")
        if parent(thing) == target.key and goes_inside(target, how) == bool(thing.inside):
            return []
        gropes = scene.persona.blind and not scene.is_at_hand(target)
        is_there = target.is_open and self._memory.at == target.key
        way = self._walk(target) if gropes and not is_there else []
        return [*self._hold(thing), *way, *self._place(thing, target, how)]

    def _put_down(self, thing: Thing) -> list[Command]:
        step, scene = self._step, self._scene
        here, faced = scene.here, scene.things.get(self._memory.walked_to or "")
        here = faced if faced and roles.PLACE.suits(faced) else here
        if step.how == "floor":
            here = self._find(step.target, roles.NEIGHBOUR) if step.target else here
            last = Command("PutOnFloor", (thing.key, here.key)) if here else Command("Drop")
            return [*self._hold(thing), last]
        if thing.held and step.how == "down" and here and roles.PLACE.suits(here):
            return self._place(thing, here, "on" if here.is_open is False else "to")
        lay = self._memory.origins.get(thing.key, thing)
        if step.how == "back" and not thing.held and parent(lay) not in (None, parent(thing)):
            # It is picked up again first, which makes the place where it now is its origin.
            step.how, step.target = "in" if lay.inside else "on", Referent(key=parent(lay))
            return self._put(thing)
        return self._put_back(thing) if thing.held else []

    def _put_back(self, thing: Thing) -> list[Command]:
        lay = self._memory.origins.get(thing.key)
        origin = self._scene.observation.things.get((parent(lay) if lay else None) or "")
        if lay and lay.on_floor:
            return [Command("Drop")]
        if not (lay and origin):
            raise Clarification("hand_full" if self._step.act != "put" else "destination")
        return self._place(thing, origin, "in" if lay.inside else "on")

    def _place(self, thing: Thing, target: Thing, how: str) -> list[Command]:
        keys, persona = (thing.key, target.key), self._scene.persona
        if not goes_inside(target, how):
            return [persona.qualified(Command("PutOn", keys))]
        door = [Command("Open", (target.key,))] if target.is_open is False else []
        level = self._step.amount or ""
        spaces = dict(zip(map(str, range(1, 9)), target.spaces, strict=False))
        if target.spaces:
            spaces |= {"top": target.spaces[0], "bottom": target.spaces[-1]}
            spaces["middle"] = target.spaces[len(target.spaces) // 2]
        if level in spaces:
            return [*door, Command("PutInside", (*keys, spaces[level]))]
        return [*door, persona.qualified(Command("PutInside", keys))]


def _rank(referent: Referent) -> int:
    return 0 if referent.key else referent.description.rank


def goes_inside(target: Thing, how: str) -> bool:
    """Where the target allows both, "on" and "in" are taken at their word."""
    holds, bears = "container" in target.affordances, "surface" in target.affordances
    if not (holds and bears):
        return holds
    return how == "in" if how in ("in", "on") else target.kind == "container"
