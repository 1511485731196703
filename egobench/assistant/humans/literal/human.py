"""The literal Human's turn-taking: listen, then do one thing or ask one question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from egobench.assistant.humans.base import ActionResult, Observation, Persona, Turn
from egobench.assistant.humans.literal import intentions, wording
from egobench.assistant.humans.literal.agenda import Agenda
from egobench.assistant.humans.literal.answers import answered
from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.memory import Memory
from egobench.assistant.humans.literal.naming import Namer
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import Act, Description, Meaning, Step, understand
from egobench.assistant.humans.literal.planning import Planner
from egobench.assistant.humans.literal.user_goal import UserGoal, read_errand
from egoworld import Thing
from taskpacks import Command

_HANDLING = (Act.PUT, Act.TAKE, Act.CARRY, Act.OPEN, Act.CLOSE)
_PUZZLED = (wording.NOT_UNDERSTOOD, wording.UNDECIDED, wording.ONLY_ONE, wording.TOO_LONG)
_Call = tuple[str, *tuple[object, ...]]


class LiteralHuman:
    def __init__(self, persona: Persona) -> None:
        self._persona = persona
        self._memory = Memory()
        self._agenda = Agenda(lambda: self._scene)
        self._planner = Planner(self._agenda)
        self._scene: Scene
        self._commands: Iterator[Command] = iter(())
        self._next: Command | None = None
        self._doubt: Clarification | None = None
        self._paused: list[Step] = []
        """What a "stop" cut short, for a "carry on" to take up."""
        self._to_say = ""
        self._has_asked = False
        self._offered_delivery = False
        self._calls: list[_Call] = []
        self.puzzled = False

    @property
    def busy(self) -> bool:
        return self._next is not None

    def __getstate__(self) -> tuple[Persona, list[_Call]]:
        # A job under way is a generator, which cannot be copied. The same calls make it again.
        return self._persona, self._calls

    def __setstate__(self, state: tuple[Persona, list[_Call]]) -> None:
        LiteralHuman.__init__(self, state[0])
        for name, *arguments in state[1]:
            getattr(self, name)(*arguments)

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        self._calls.append(("witness", deed, observation))
        self._memory.record(deed, observation, instructed=False)
        if self._persona.self_directed and deed.ok and deed.command.family != "navigate_to":
            for key in reversed(deed.command.keys):
                self._memory.bring_up(Description(key=key))
        # The plan has gone on, so a question about the moment before is stale.
        self._halt("")

    def hear(self, speech: str, observation: Observation) -> None:
        self._calls.append(("hear", speech, observation))
        self._take_in(observation)
        self._memory.seen |= self._errand.places
        meaning = intentions.in_context(understand(speech, self._names), self._scene)
        self._remember(meaning, speech)
        if meaning.too_much:
            self._halt(wording.TOO_LONG)
        elif self._is_a_command(meaning):
            self._obey(meaning)
        elif meaning.undecided and not self.busy:
            self._to_say = wording.UNDECIDED
        elif not self._take_as_answer(meaning):
            self._take_as_remark(meaning)

    def act(self, observation: Observation) -> Turn:
        self._calls.append(("act", observation))
        say, self._to_say = self._to_say, ""
        self.puzzled = bool(say) and (self._doubt is not None or say in _PUZZLED)
        if not (say or self.busy or self._has_asked or self._persona.self_directed):
            say = wording.PROMPT
        self._has_asked |= bool(say)
        return Turn(self._next, "" if self._next else say)

    def react(self, deed: ActionResult, observation: Observation) -> str:
        self._calls.append(("react", deed, observation))
        self._memory.record(deed, observation, instructed=True)
        self._take_in(observation)
        if deed.meant and deed.meant.family == "pick":
            self._go_on_with(deed.meant.keys[0], deed.command.keys[0])
        if deed.ok:
            self._advance()
        else:
            self._halt("")
        say, self._to_say = self._to_say, ""
        self.puzzled = bool(say) and (self._doubt is not None or say in _PUZZLED)
        if say or self.busy:
            return say
        self._has_asked = True
        if deed.command.family == "pick" and self._errand.delivery and self._errand.awaits_answer:
            self._offered_delivery = deed.ok
        if self._offered_delivery:
            return wording.OFFER_DELIVERY
        return self._closing(wording.report(replace(deed, command=deed.meant or deed.command)))

    @cached_property
    def _names(self) -> list[str]:
        """Phrases that must not be taken apart as grammar."""
        things = self._scene.observation.things.values()
        aliases = [alias for phrases in self._persona.aliases.values() for alias in phrases]
        return [
            *(name for thing in things for name in thing.print),
            *(name for thing in things for name in thing.names if _is_easily_misheard(name, thing)),
            *(alias for alias in aliases if re.fullmatch(r"\w+ and \w+( \w+){0,2}", alias, re.I)),
        ]

    @cached_property
    def _errand(self) -> UserGoal:
        if self._persona.self_directed:
            return UserGoal()
        return read_errand(self._persona.opening_words, self._names, self._scene.namer)

    def _take_in(self, observation: Observation) -> None:
        self._memory.notice(observation)
        self._memory.found |= observation.in_view
        namer = Namer(self._persona, observation.things)
        self._scene = Scene(self._persona, observation, self._memory, namer)

    def _remember(self, meaning: Meaning, speech: str) -> None:
        memory = self._memory
        if self._doubt and self._doubt.about.words:
            memory.bring_up(self._doubt.about, firm=False)
        memory.reply += 1
        memory.told += [it for it in meaning.whereabouts if it.says_where and not it.pronoun]
        memory.sides_were_named = bool(re.search(r"\bleft\b", speech, re.I)) or not (
            meaning.asks_for_action or self._doubt is None
        )
        # "Don't throw it out" forbids a move, and leaves the thing itself in play.
        banned = [
            ban.target if ban.act is Act.PUT else ban.target or ban.thing for ban in meaning.bans
        ]
        memory.ruled_out = [thing for thing in banned if thing]
        if not self.busy:
            memory.interrupted_at = memory.at

    def _is_a_command(self, meaning: Meaning) -> bool:
        """Words that only might be one, such as "close call", count if they name something."""
        named = self._scene.namer.named

        def makes_sense(step: Step) -> bool:
            slots = [step.thing] if step.act is Act.REPEAT else [step.thing, step.target]
            return all(it and named(it).fits for it in slots)

        return any(
            not step.optional or makes_sense(step)
            for step in meaning.steps
            if step.act is not Act.MENTION and not step.afterthought
        )

    def _obey(self, meaning: Meaning) -> None:
        scene, errand = self._scene, self._errand
        steps = intentions.as_errand(meaning, scene, errand)
        if intentions.overreaches(steps if errand.wants_several else meaning.steps, scene):
            self._halt(wording.question(Clarification("one_at_a_time"), blind=self._persona.blind))
            return
        if intentions.delivers_several(steps, scene, errand):
            self._halt(wording.ONLY_ONE)
            return
        corrects = meaning.objects or any(step.instead for step in meaning.steps)
        if corrects and scene.held:
            # "Wrong one, take the blue one" does not ask to hold both.
            steps = [replace(it, instead=True) if it.act is Act.TAKE else it for it in steps]
        # As in InteractiveWorld, a watched wearer adds new advice to the old.
        appends = self._persona.self_directed and self.busy and not corrects
        self._start([*self._agenda.steps, *steps] if appends else steps)

    def _take_as_answer(self, meaning: Meaning) -> bool:
        scene, errand, waiting = self._scene, self._errand, list(self._agenda.steps)
        if self._doubt and (steps := answered(waiting[0], self._doubt, meaning, scene)):
            self._start([*steps, *waiting[1:]])
            return True
        if self._offered_delivery and meaning.agrees and not meaning.objects:
            self._start(intentions.fetching([Description(marks=("held",))], scene, errand))
            return True
        if self._paused and meaning.urges_on:
            self._start(self._paused)
            return True
        # Whoever is watched hears a recommendation as a correction.
        corrects = (
            meaning.objects or meaning.bans or (self._persona.self_directed and meaning.choices)
        )
        if not (corrects or (errand.awaits_answer and not self.busy)):
            return False
        answers = intentions.answers_in(meaning, scene, errand)
        if intentions.is_too_many(answers, errand):
            self._halt(wording.ONLY_ONE)
        elif answers and errand.awaits_answer:
            self._start(intentions.fetching(answers, scene, errand))
        elif answers:
            rest = [step for step in waiting if step.act is not Act.TAKE]
            fits = scene.namer.named(answers[0]).fits
            goes_on = any(thing.kind == "object" for thing in fits) and all(
                not (step.thing and step.thing.key) for step in rest
            )
            self._start([Step(Act.CHOOSE, answers[0], instead=True), *(rest if goes_on else ())])
        return bool(answers)

    def _take_as_remark(self, meaning: Meaning) -> None:
        if meaning.objects or self._forbids_the_next_move(meaning):
            paused = list(self._agenda.steps) or self._paused
            self._halt(wording.STOPPED)
            self._paused = paused
        if self.busy:
            return
        for step in meaning.steps:
            self._memory.mention(step)
        if self._to_say:
            return
        if self._doubt:
            self._to_say = wording.question(self._doubt, blind=self._persona.blind)
        elif re.search(r"\b(?:hold|holding|held)\b", meaning.question):
            self._to_say = self._closing(wording.holding(self._scene.held))
        elif meaning.question:
            self._to_say = wording.CANNOT_SAY
        elif not self._persona.self_directed:
            self._to_say = wording.NOT_UNDERSTOOD

    def _forbids_the_next_move(self, meaning: Meaning) -> bool:
        upcoming = [self._next] if self._next else self._scene.observation.intended[:1]
        keys = {key for command in upcoming for key in command.keys}
        for ban in meaning.bans:
            named = ban.target or ban.thing
            if ban.act is Act.MENTION or named is None:
                continue
            about_it = named.pronoun and ban.act in _HANDLING
            fits = () if named.pronoun else self._scene.namer.named(named).fits
            # "Don't drop it" asks for care, and not for a halt.
            if keys and ban.word != "drop" and (about_it or keys & {it.key for it in fits}):
                return True
        return False

    def _start(self, steps: Sequence[Step]) -> None:
        self._halt("")
        self._agenda.steps.extend(steps)
        self._commands = self._planner.commands()
        self._advance()
        if not (self.busy or self._to_say):
            meant = any(step.act is not Act.MENTION and not step.optional for step in steps)
            self._to_say = self._closing(wording.ALREADY_DONE) if meant else wording.NOT_UNDERSTOOD

    def _go_on_with(self, meant: str, taken: str) -> None:
        for slot in ("thing", "target"):
            if (named := getattr(self._agenda.steps[0], slot)) and named.key == meant:
                self._agenda.fill(slot, Description(key=taken))
        self._memory.bring_up(Description(key=taken))
        self._commands = self._planner.commands()

    def _advance(self) -> None:
        """Work out the next command now, so that the last one can be reported as the last."""
        try:
            self._next = next(self._commands, None)
        except Clarification as doubt:
            self._next, self._doubt = None, doubt
            self._to_say = wording.question(doubt, blind=self._persona.blind)

    def _halt(self, say: str) -> None:
        self._agenda.steps.clear()
        self._paused = []
        self._next = self._doubt = None
        self._offered_delivery = False
        self._to_say = say

    def _closing(self, say: str) -> str:
        return say if self._persona.self_directed else f"{say} {wording.WHAT_NEXT}"


def _is_easily_misheard(name: str, thing: Thing) -> bool:
    """ "Salt and pepper" is not two things, and "water bottle" is no order to water one."""
    return " and " in name or (thing.kind == "object" and len(name.split()) == 2)
