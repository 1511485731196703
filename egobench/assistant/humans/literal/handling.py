"""Steps that use the hand: taking, putting, and working with a tool."""

from dataclasses import replace

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.agenda import Agenda, Commands
from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import PLACE_LINKS, Act, Description, Step
from egobench.assistant.humans.literal.positions import holders, parent
from egoworld import Thing
from taskpacks import Command

TOOLS = {
    Act.CUT: ("Cut", "blade", roles.TO_CUT),
    Act.STIR: ("Stir", "stirrer", roles.CONTAINER),
    Act.POUR: ("Pour", "pourable", roles.CONTAINER),
    Act.WIPE: ("Wipe", "wiper", roles.TO_WORK_ON),
}
_DESTINATIONS = {"in": roles.CONTAINER, "on": roles.SURFACE, "near": roles.NEIGHBOUR}
_LOADING_VERBS = ("load", "insert", "add", "pack", "bring", "put")
_PASSING = ("navigate_to", "pick", "wait", "look_at")


class Hand:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._used_tool: str | None = None
        """A tool that has done its job is put back when the hand is needed."""

    def take(self, step: Step) -> Commands:
        scene, choosing = self._agenda.scene, step.act is Act.CHOOSE
        thing = yield from self._agenda.find("thing", roles.ANYTHING if choosing else roles.TO_TAKE)
        if choosing and thing.kind != "object":
            # "Use the green bin" says where the thing in hand goes.
            if scene.held is None:
                raise Clarification("empty_hand")
            yield from self._place(scene.held, thing, "to")
            return
        planned = _planned_with(thing, scene) if choosing else None
        if planned is None or planned.keys[0] == thing.key or planned.family in ("cut", "wipe"):
            yield from self.hold(thing, swap=step.instead or choosing)
        if planned:
            yield planned

    def put(self, step: Step) -> Commands:
        agenda = self._agenda
        step = agenda.steps[0] = _likeliest_reading(agenda.scene, step)
        if agenda.scene.held and step.how in ("back", "down") and step.thing and step.thing.pronoun:
            agenda.fill("thing", Description(key=agenda.scene.held.key))
        thing = yield from agenda.find("thing", roles.TO_PUT, quietly=True)
        if step.act is Act.DROP or step.how in ("back", "down", "floor"):
            yield from self._put_down(thing, step)
        elif entrance := agenda.entrance(step.target):
            yield from self.hold(thing, swap=step.instead)
            yield entrance
        else:
            yield from self._deliver(thing, step)
        agenda.scene.memory.bring_up(Description(key=thing.key))

    def use_tool(self, step: Step) -> Commands:
        agenda = self._agenda
        verb, affordance, role = TOOLS[step.act]
        thing = yield from agenda.find("thing", role)
        wanted = roles.tool(affordance).but(thing)
        if step.target is None:
            scene = agenda.scene
            tools = [it for it in scene.spoken_of(lately=True) if wanted.suits(it)][:1]
            if not tools and step.act is not Act.POUR:
                tools = [it for it in scene.observation.things.values() if scene.sees(it)]
                tools = list(filter(wanted.suits, tools))
            if len(tools) != 1:
                raise Clarification("tool", slot="target")
            agenda.fill("target", Description(key=tools[0].key))
        tool = yield from agenda.find("target", wanted, quietly=True)
        agenda.scene.memory.bring_up(Description(key=thing.key))
        yield from self.hold(tool, swap=step.instead)
        yield Command(verb, (tool.key, thing.key) if verb == "Wipe" else (thing.key, tool.key))
        self._used_tool = tool.key

    def hold(self, thing: Thing, *, swap: bool = False) -> Commands:
        held = self._agenda.scene.held
        if held and held.key == thing.key:
            return
        if "graspable" not in thing.affordances:
            raise Clarification("unable")
        if held and not (swap or held.key == self._used_tool):
            raise Clarification("hand_full")
        if held:
            yield from self._put_back(held)
        self._used_tool = None
        scene = self._agenda.scene
        furniture = holders(self._agenda.now(thing), scene.observation.things)[-1:]
        if scene.persona.blind and furniture and furniture != [scene.memory.at]:
            yield Command("Walk", tuple(furniture))
        yield from self.reveal(thing)
        yield Command("Grab", (thing.key,))

    def reveal(self, thing: Thing) -> Commands:
        holder = self._agenda.scene.observation.things.get(self._agenda.now(thing).inside or "")
        if holder and holder.is_open is False:
            yield Command("Open", (holder.key,))

    def _deliver(self, thing: Thing, step: Step) -> Commands:
        agenda, scene = self._agenda, self._agenda.scene
        planned = [it for it in scene.observation.intended[:3] if it.family.startswith("place")]
        if not step.target and step.word in _LOADING_VERBS and step.how != "away":
            # "Pack the mug" leans on where the wearer was about to put something, or just did.
            usual = scene.memory.last_destination if step.word != "put" else None
            if key := planned[0].keys[1] if planned else usual:
                agenda.fill("target", Description(key=key))
        role = _DESTINATIONS.get(step.how, roles.PLACE).but(thing)
        if step.target and step.target.pronoun == "there":
            role = role.unlike(thing)
        source = scene.observation.things.get(
            parent(thing) or scene.memory.origins.get(thing.key) or ""
        )
        if source and step.target and step.target.pronoun and thing.key not in scene.memory.placed:
            role = role.but(source)
        target = yield from agenda.find("target", role)
        if target.key == thing.key:
            raise Clarification("destination", slot="target")
        how = step.how
        if how == "near" and (support := scene.observation.things.get(parent(target) or "")):
            target, how = support, "in" if target.inside else "on"
        thing = agenda.now(thing)
        if parent(thing) == target.key and _goes_inside(target, how) == bool(thing.inside):
            return
        yield from self.hold(thing, swap=step.instead)
        feels_the_way = scene.persona.blind and not agenda.scene.is_at_hand(target)
        if step.act is Act.CARRY or how == "toward" or feels_the_way:
            yield Command("Walk", (target.key,))
        if how == "near":
            yield Command("PutOnFloor", (thing.key, target.key))
        elif how != "toward":
            yield from self._place(thing, target, how, step.target.level if step.target else None)

    def _put_down(self, thing: Thing, step: Step) -> Commands:
        scene = self._agenda.scene
        here, origin = scene.here, scene.memory.origins.get(thing.key)
        faced = scene.observation.things.get(scene.memory.walked_to or "")
        if faced and roles.CONTAINER.suits(faced):
            here = faced
        if step.how == "floor":
            if step.target:
                here = yield from self._agenda.find("target", roles.NEIGHBOUR)
            yield from self.hold(thing)
            yield Command("PutOnFloor", (thing.key, here.key)) if here else Command("Drop")
        elif thing.held and step.how != "back" and here and roles.PLACE.suits(here):
            yield from self._place(thing, here, "on" if here.is_open is False else "to")
        elif thing.held or (step.how == "back" and origin not in (None, parent(thing))):
            yield from self._put_back(thing)

    def _put_back(self, thing: Thing) -> Commands:
        """Picks it up again first, if it has since been put somewhere else."""
        memory, things = self._agenda.scene.memory, self._agenda.scene.observation.things
        origin = things.get(memory.origins.get(thing.key) or "")
        how = "in" if thing.key in memory.taken_out else "on"
        yield from self.hold(thing)
        yield from self._place(thing, origin, how) if origin else [Command("Drop")]

    def _place(self, thing: Thing, target: Thing, how: str, level: int | None = None) -> Commands:
        args, persona = (thing.key, target.key), self._agenda.scene.persona
        if not _goes_inside(target, how):
            yield persona.qualified(Command("PutOn", args))
            return
        if self._agenda.now(target).is_open is False:
            yield Command("Open", (target.key,))
        if level is not None and level <= len(target.spaces) > 0:
            yield Command("PutInside", (*args, target.spaces[level - 1]))
        else:
            yield persona.qualified(Command("PutInside", args))


def _goes_inside(target: Thing, how: str) -> bool:
    """Where the target allows both, "on" and "in" are taken at their word."""
    holds, bears = "container" in target.affordances, "surface" in target.affordances
    if not (holds and bears):
        return holds
    return how == "in" if how in ("in", "on") else target.kind == "container"


def _likeliest_reading(scene: Scene, step: Step) -> Step:
    """The first in which the destination really is where the words put it."""

    def makes_sense(reading: Step) -> bool:
        if reading.target is None or reading.target.pronoun:
            return True
        targets = scene.namer.named(reading.target).fits
        places = [
            scene.namer.named(relation.anchor).fits
            for relation in reading.target.relations
            if relation.link in PLACE_LINKS and not scene.namer.rooms(relation.anchor)
        ]
        return bool(targets) and all(
            any(scene.within(target, place) for target in targets) for place in places if place
        )

    if step.readings and not (step.thing and step.thing.pronoun):
        chosen = next(filter(makes_sense, (step, *step.readings)), step)
        step = replace(step, thing=chosen.thing, target=chosen.target, how=chosen.how)
    return replace(step, readings=())


def _planned_with(thing: Thing, scene: Scene) -> Command | None:
    """The wearer's own next move, with this thing in place of its look-alike."""
    move = next((it for it in scene.observation.intended[:3] if it.family not in _PASSING), None)
    for other in scene.planned(3) if move else ():
        alike = other.key != thing.key and set(other.names) & set(thing.names)
        if move and alike and other.key in move.keys:
            return Command(move.verb, tuple(thing.key if k == other.key else k for k in move.keys))
    return None
