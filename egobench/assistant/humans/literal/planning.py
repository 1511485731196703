"""Steps become commands, one at a time, each decided with the room as it then is.

A step that raised a question starts again once it is answered, so each skips what already holds.
"""

from dataclasses import replace

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.agenda import Agenda, Commands
from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.gestures import gesture
from egobench.assistant.humans.literal.handling import TOOLS, Hand
from egobench.assistant.humans.literal.lexicon import AREAS
from egobench.assistant.humans.literal.naming import plain
from egobench.assistant.humans.literal.parser import Act, Description, Step
from taskpacks import Command

_SWITCHES = {
    Act.OPEN: ("Open", roles.TO_OPEN, "is_open", True),
    Act.CLOSE: ("Close", roles.TO_CLOSE, "is_open", False),
    Act.TURN_ON: ("TurnOn", roles.TO_TURN_ON, "running", True),
    Act.TURN_OFF: ("TurnOff", roles.TO_TURN_OFF, "running", False),
}
_USES = {
    Act.SIT: ("Sit", roles.TO_SIT_ON),
    Act.COOK: ("Cook", roles.TO_COOK),
    Act.TYPE: ("UseComputer", roles.tool("computer")),
    Act.ANSWER: ("AnswerPhone", roles.tool("phone")),
    Act.FLIP: ("Flip", roles.TO_PUT),
}


class Planner:
    def __init__(self, agenda: Agenda) -> None:
        self._agenda = agenda
        self._hand = Hand(agenda)
        self._last: Step | None = None

    def commands(self) -> Commands:
        """Works through the agenda. A `Clarification` leaves its step first in line."""
        steps = self._agenda.steps
        while steps:
            try:
                yield from self._carry_out(steps[0])
            except Clarification:
                if not steps[0].optional:
                    raise
            done = steps.popleft()
            self._last = self._last if done.act in (Act.MENTION, Act.REPEAT) else done

    def _carry_out(self, step: Step) -> Commands:
        agenda = self._agenda
        if step.act is Act.MENTION:
            agenda.scene.memory.mention(step)
        elif step.act is Act.REPEAT and self._last:
            agenda.steps[0] = replace(self._last, thing=step.thing)
            yield from self._carry_out(agenda.steps[0])
        elif step.act in (Act.PUT, Act.CARRY, Act.DROP):
            yield from self._hand.put(step)
        elif step.act in (Act.TAKE, Act.CHOOSE):
            yield from self._hand.take(step)
        elif step.act in TOOLS:
            yield from self._hand.use_tool(step)
        elif step.act is Act.GO:
            yield from self._go(step)
        elif step.act in (Act.LOOK, Act.SEARCH, Act.FIND):
            yield from self._inspect(step)
        elif step.act in _SWITCHES:
            verb, role, state, wanted = _SWITCHES[step.act]
            thing = yield from agenda.find("thing", role)
            if getattr(thing, state) is not wanted:
                yield Command(verb, (thing.key,))
        elif step.act in _USES:
            verb, role = _USES[step.act]
            thing = yield from agenda.find("thing", role)
            if step.act in (Act.ANSWER, Act.FLIP):
                yield from self._hand.hold(thing)
            yield Command(verb, (thing.key,))
        elif step.act in (Act.PUSH, Act.PULL):
            thing = yield from agenda.find("thing", roles.TO_PUSH)
            target = yield from agenda.find("target", roles.ANYTHING)
            yield Command(step.act.name, (thing.key, target.key))
        else:
            yield gesture(step)

    def _go(self, step: Step) -> Commands:
        if entrance := self._agenda.entrance(step.thing):
            yield entrance
            return
        if step.how == "back" or (step.word == "return" and self._is_just_a_spot(step.thing)):
            place = self._where_back_is(step)
            if place is None:
                return
            self._agenda.fill("thing", place)
        just_there = bool(step.thing and step.thing.pronoun == "there")
        thing = yield from self._agenda.find("thing", roles.TO_WORK_ON, quietly=just_there)
        walk, last = Command("Walk", (thing.key,)), self._last
        if not (last and last.act is Act.GO and self._agenda.scene.memory.at == thing.key):
            yield walk

    def _is_just_a_spot(self, place: Description | None) -> bool:
        """Such as "your work area", which names no furniture."""
        if place is None or AREAS.isdisjoint(plain(place.words)):
            return False
        return all(it.kind == "object" for it in self._agenda.scene.namer.named(place).fits)

    def _where_back_is(self, step: Step) -> Description | None:
        """The thing just pointed out, or else where the wearer was before."""
        memory = self._agenda.scene.memory
        pointed_out = [it for it in memory.topics if it.firm and it.reply == memory.reply]
        if step.how == "back" and pointed_out and not pointed_out[-1].description.key:
            return pointed_out[-1].description
        place = memory.came_from if step.how == "back" else memory.interrupted_at
        return Description(key=place) if place else None

    def _inspect(self, step: Step) -> Commands:
        if entrance := self._agenda.entrance(step.thing):
            yield from (entrance, Command("LookAround"))
            return
        thing = yield from self._agenda.find("thing", roles.TO_READ)
        if step.act is Act.SEARCH and thing.is_open is False:
            yield Command("Open", (thing.key,))
        yield from self._hand.reveal(thing)
        last = self._last
        if not (
            last and last.word in ("turn", "face") and last.thing and last.thing.key == thing.key
        ):
            yield Command("LookAt", (thing.key,))
