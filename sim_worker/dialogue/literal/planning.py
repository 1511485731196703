"""Steps become commands, one at a time, each decided with the room as it then is."""

import re
from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace

from egoworld import Thing
from sim_worker.dialogue.literal import roles
from sim_worker.dialogue.literal.doubts import Detour, Doubt, Slot
from sim_worker.dialogue.literal.gestures import gesture
from sim_worker.dialogue.literal.hearing import PLACE_LINKS, Act, Description, Step
from sim_worker.dialogue.literal.lexicon import AREAS
from sim_worker.dialogue.literal.naming import plain
from sim_worker.dialogue.literal.narrowing import Scene
from sim_worker.dialogue.literal.positions import parent
from sim_worker.dialogue.literal.references import resolve
from sim_worker.dialogue.literal.roles import Role
from taskpacks import Command

Commands = Iterator[Command]
Finding = Generator[Command, None, Thing]

READING_DISTANCE_M = 1.8
_SWITCHES = {
    Act.OPEN: ("Open", roles.TO_OPEN, "is_open", True),
    Act.CLOSE: ("Close", roles.TO_CLOSE, "is_open", False),
    Act.TURN_ON: ("TurnOn", roles.TO_TURN_ON, "running", True),
    Act.TURN_OFF: ("TurnOff", roles.TO_TURN_OFF, "running", False),
}
_TOOLS = {
    Act.CUT: ("Cut", "blade", roles.TO_CUT),
    Act.STIR: ("Stir", "stirrer", roles.CONTAINER),
    Act.POUR: ("Pour", "pourable", roles.CONTAINER),
    Act.WIPE: ("Wipe", "wiper", roles.TO_WORK_ON),
}
_USES = {
    Act.SIT: ("Sit", roles.TO_SIT_ON),
    Act.COOK: ("Cook", roles.TO_COOK),
    Act.TYPE: ("UseComputer", roles.tool("computer")),
    Act.ANSWER: ("AnswerPhone", roles.tool("phone")),
    Act.FLIP: ("Flip", roles.TO_PUT),
}


class Planner:
    """Every step may be started again after a question: what already holds is skipped."""

    def __init__(self, look: Callable[[], Scene]) -> None:
        self._look = look
        self.steps: deque[Step] = deque()

    def commands(self) -> Commands:
        """A `Doubt` leaves its step first in the queue."""
        while self.steps:
            try:
                yield from self._carry_out(self.steps[0])
            except Doubt:
                if not self.steps[0].optional:
                    raise
            self.steps.popleft()

    def _carry_out(self, step: Step) -> Commands:
        if step.act is Act.MENTION:
            if step.thing:
                self._look().memory.bring_up(step.thing, firm=step.thing.says_where)
        elif step.act in (Act.PUT, Act.CARRY, Act.DROP):
            yield from self._put(self._likeliest_reading(step))
        elif step.act in (Act.TAKE, Act.CHOOSE):
            yield from self._take(step)
        elif step.act is Act.GO:
            yield from self._go(step)
        elif step.act in (Act.LOOK, Act.SEARCH, Act.FIND):
            yield from self._inspect(step)
        elif step.act in _SWITCHES:
            verb, role, state, wanted = _SWITCHES[step.act]
            thing = yield from self._find("thing", role)
            if getattr(thing, state) is not wanted:
                yield Command(verb, (thing.key,))
        elif step.act in _TOOLS:
            yield from self._use_tool(step)
        elif step.act in _USES:
            verb, role = _USES[step.act]
            thing = yield from self._find("thing", role)
            if step.act in (Act.ANSWER, Act.FLIP):
                yield from self._hold(thing)
            yield Command(verb, (thing.key,))
        elif step.act in (Act.PUSH, Act.PULL):
            thing = yield from self._find("thing", roles.TO_PUSH)
            target = yield from self._find("target", roles.ANYTHING)
            yield Command(step.act.name, (thing.key, target.key))
        else:
            yield gesture(step)

    def _find(self, slot: Slot, role: Role, *, quietly: bool = False) -> Finding:
        """Settle one slot of the first step, going to look if need be."""
        step = self.steps[0]
        description = step.thing if slot == "thing" else step.target
        while True:
            scene = self._look()
            try:
                if description is None:
                    raise Doubt("destination" if slot == "target" else "what")
                first, *others = resolve(scene, description, role)
                break
            except Detour as detour:
                yield detour.command
            except Doubt as doubt:
                doubt.slot = slot
                raise
        if others and (slot == "target" or step.act in (Act.TAKE, Act.CHOOSE, Act.GO)):
            several = Doubt("which" if slot == "target" else "one_at_a_time", description)
            several.slot = slot
            raise several
        pinned = replace(description, key=first.key)
        self.steps[0] = (
            replace(step, thing=pinned) if slot == "thing" else replace(step, target=pinned)
        )
        for number, thing in enumerate(others, 1):
            self.steps.insert(number, replace(step, thing=Description(key=thing.key)))
        scene.memory.found.update(thing.key for thing in (first, *others))
        if not quietly:
            if (support := parent(first)) and description.relations:
                scene.memory.bring_up(Description(key=support))
            scene.memory.bring_up(Description(key=first.key))
        return first

    def _now(self, thing: Thing) -> Thing:
        return self._look().percept.things.get(thing.key, thing)

    def _go(self, step: Step) -> Commands:
        scene = self._look()
        wanted = step.thing or Description()
        vague = bool(AREAS & set(plain(wanted.words))) and not scene.namer.named(wanted).fits
        if step.how == "back" or (vague and step.word == "return"):
            # Back to what was just pointed out, or else to where the wearer was before.
            left = [it for it in scene.memory.topics if it.firm and it.reply == scene.memory.reply]
            if left and not vague and not left[-1].description.key:
                self.steps[0] = replace(step, thing=left[-1].description)
            elif place := scene.memory.interrupted_at if vague else scene.memory.came_from:
                self.steps[0] = replace(step, thing=Description(key=place))
            else:
                return
        elif self._walk_into_room(wanted):
            yield Command("Walk", (self._walk_into_room(wanted) or "",))
            return
        place = yield from self._find("thing", roles.TO_WORK_ON)
        yield Command("Walk", (place.key,))

    def _walk_into_room(self, wanted: Description) -> str | None:
        """The nearest furniture of the room that is named, if it is just a room."""
        scene = self._look()
        rooms = frozenset[str]() if wanted.relations else scene.namer.rooms(wanted)
        inside = [it for it in scene.percept.things.values() if it.room in rooms]
        furniture = [thing for thing in inside if thing.kind != "object"]
        return min(furniture, key=lambda it: it.distance).key if furniture else None

    def _inspect(self, step: Step) -> Commands:
        if step.thing and (entrance := self._walk_into_room(step.thing)):
            yield Command("Walk", (entrance,))
            yield Command("LookAround")
            return
        thing = yield from self._find("thing", roles.TO_READ)
        if step.act is Act.SEARCH and thing.is_open is False:
            yield Command("Open", (thing.key,))
        yield from self._reveal(thing)
        if (
            self._now(thing).distance > READING_DISTANCE_M
            and not thing.held
            and step.word != "face"
        ):
            yield Command("Walk", (thing.key,))
        yield Command("LookAt", (thing.key,))

    def _take(self, step: Step) -> Commands:
        scene = self._look()
        held = scene.percept.held
        # With something in hand, "use the green bin" says where that goes.
        choosing = step.act is Act.CHOOSE
        thing = yield from self._find("thing", roles.ANYTHING if choosing else roles.TO_TAKE)
        planned = _planned_with(thing, scene) if choosing or step.instead else None
        if choosing and held and thing.kind != "object":
            yield from self._place(scene.percept.things[held], thing, "to", None)
            return
        if planned is None or planned.keys[0] == thing.key or planned.family in ("cut", "wipe"):
            yield from self._hold(thing, swap=step.instead or choosing)
        if planned and planned.family != "pick":
            yield planned

    def _hold(self, thing: Thing, *, swap: bool = False) -> Commands:
        scene = self._look()
        if scene.percept.held == thing.key:
            return
        if "graspable" not in thing.affordances:
            raise Doubt("unable")
        if scene.percept.held:
            if not swap:
                raise Doubt("hand_full")
            yield from self._put_back(scene.percept.things[scene.percept.held])
        yield from self._reveal(thing)
        yield Command("Grab", (thing.key,))

    def _reveal(self, thing: Thing) -> Commands:
        things = self._look().percept.things
        holder = things.get(self._now(thing).inside or "")
        if holder and holder.is_open is False:
            yield Command("Open", (holder.key,))

    def _likeliest_reading(self, step: Step) -> Step:
        """The first in which the destination is really where the words put it."""
        scene = self._look()

        def makes_sense(reading: Step) -> bool:
            if reading.target is None or reading.target.pronoun:
                return True
            targets = scene.namer.named(reading.target).fits
            places = [
                scene.namer.named(it.anchor).fits
                for it in reading.target.relations
                if it.link in PLACE_LINKS and not scene.namer.rooms(it.anchor)
            ]
            return bool(targets) and all(
                any(scene.within(target, place) for target in targets) for place in places if place
            )

        if step.readings and not (step.thing and step.thing.pronoun):
            step = next(filter(makes_sense, (step, *step.readings)), step)
        self.steps[0] = replace(step, readings=())
        return self.steps[0]

    def _put(self, step: Step) -> Commands:
        held = self._look().percept.held
        if held and step.how in ("back", "down") and step.thing and step.thing.pronoun:
            self.steps[0] = replace(step, thing=Description(key=held))
        thing = yield from self._find("thing", roles.TO_PUT, quietly=True)
        scene = self._look()
        bring_up = scene.memory.bring_up
        if step.act is Act.DROP or step.how in ("back", "down", "floor"):
            bring_up(Description(key=thing.key))
            yield from self._put_down(thing, step)
            return
        if step.target and (entrance := self._walk_into_room(step.target)):
            yield from self._hold(thing, swap=step.instead)
            yield Command("Walk", (entrance,))
            return
        if step.target is None and step.word in ("load", "insert", "add", "pack", "put"):
            self.steps[0] = replace(self.steps[0], target=_planned_destination(scene, step))
        role = {"in": roles.CONTAINER, "on": roles.SURFACE, "near": roles.TO_WORK_ON}.get(step.how)
        role = role or roles.PLACE
        target = yield from self._find(
            "target", replace(role, suits=lambda it: it.key != thing.key and role.suits(it))
        )
        bring_up(Description(key=thing.key))
        if step.how == "near" and target.kind == "object":
            target = scene.percept.things.get(parent(target) or "", target)
        if parent(self._now(thing)) == target.key and _is_inside(target, step.how) == bool(
            thing.inside
        ):
            return
        yield from self._hold(thing, swap=step.instead)
        far = scene.persona.blind and not self._look().is_at_hand(target)
        if step.act is Act.CARRY or step.how == "toward" or far:
            yield Command("Walk", (target.key,))
        if step.how == "near" and target.kind != "object" and not roles.PLACE.suits(target):
            yield Command("PutOnFloor", (thing.key, target.key))
        elif step.how != "toward":
            yield from self._place(
                thing, target, step.how, step.target.level if step.target else None
            )

    def _put_down(self, thing: Thing, step: Step) -> Commands:
        scene = self._look()
        here = scene.percept.things.get(scene.memory.at or "")
        if step.how == "floor":
            anchor = (yield from self._find("target", roles.TO_WORK_ON)) if step.target else here
            yield from self._hold(thing)
            yield Command("PutOnFloor", (thing.key, anchor.key)) if anchor else Command("Drop")
        elif not thing.held:
            if step.how == "back" and thing.key in scene.memory.placed:
                origin = scene.memory.origins.get(thing.key)
                if origin and origin != parent(thing):
                    yield from self._hold(thing)
                    yield from self._place(thing, scene.percept.things[origin], "to", None)
        elif step.how != "back" and here and roles.PLACE.suits(here):
            yield from self._place(thing, here, "on" if here.is_open is False else "to", None)
        else:
            yield from self._put_back(thing)

    def _put_back(self, thing: Thing) -> Commands:
        scene = self._look()
        origin = scene.percept.things.get(scene.memory.origins.get(thing.key) or "")
        if origin is None:
            yield Command("Drop")
        else:
            how = "in" if thing.key in scene.memory.taken_out else "on"
            yield from self._place(thing, origin, how, None)

    def _place(self, thing: Thing, target: Thing, how: str, level: int | None) -> Commands:
        args = (thing.key, target.key)
        if not _is_inside(target, how):
            yield self._look().persona.qualified(Command("PutOn", args))
            return
        if self._now(target).is_open is False:
            yield Command("Open", (target.key,))
        if level is not None and level <= len(target.spaces) > 0:
            yield Command("PutInside", (*args, target.spaces[level - 1]))
        else:
            yield self._look().persona.qualified(Command("PutInside", args))

    def _use_tool(self, step: Step) -> Commands:
        verb, affordance, role = _TOOLS[step.act]
        thing = yield from self._find("thing", role)
        if step.target is None:
            scene = self._look()
            at_hand = [it for it in scene.spoken_of(lately=True) if affordance in it.affordances]
            in_view = [
                it
                for it in scene.percept.things.values()
                if affordance in it.affordances and scene.sees(it) and step.act is not Act.POUR
            ]
            tools = [it for it in at_hand[:1] or in_view if it.key != thing.key]
            if len(tools) != 1:
                missing = Doubt("tool")
                missing.slot = "target"
                raise missing
            self.steps[0] = replace(self.steps[0], target=Description(key=tools[0].key))
        tool = yield from self._find("target", roles.tool(affordance), quietly=True)
        yield from self._hold(tool, swap=step.instead)
        yield Command(verb, (tool.key, thing.key) if verb == "Wipe" else (thing.key, tool.key))


def _is_inside(target: Thing, how: str) -> bool:
    """ "On" and "in" are taken at their word wherever the target allows both."""
    holds, bears = "container" in target.affordances, "surface" in target.affordances
    if holds != bears or not holds:
        return holds
    return how == "in" if how in ("in", "on") else target.kind == "container"


def _planned_destination(scene: Scene, step: Step) -> Description | None:
    """ "Put the tray in first" leans on where the wearer was about to put something."""
    puts = [it for it in scene.percept.intended[:3] if it.family.startswith("place")]
    return Description(key=puts[0].keys[1]) if puts and not re.fullmatch("away", step.how) else None


def _planned_with(thing: Thing, scene: Scene) -> Command | None:
    """The wearer's own next move, with this thing in place of its look-alike."""
    things = scene.percept.things
    for command in scene.percept.intended[:3]:
        if command.family in ("navigate_to", "pick", "wait", "look_at"):
            continue
        for key in command.keys:
            if key != thing.key and key in things and set(things[key].names) & set(thing.names):
                args = tuple(thing.key if arg == key else arg for arg in command.keys)
                return Command(command.verb, args)
        break
    return None
