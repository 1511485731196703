"""The literal Human's turn-taking: listen, then do one thing or ask one question."""

from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.base import ActionResult, Observation, Persona, Turn
from egobench.assistant.humans.literal import wording
from egobench.assistant.humans.literal.answers import amend, answer
from egobench.assistant.humans.literal.choosing import Detour
from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.listening import listen
from egobench.assistant.humans.literal.meaning import Clarification, Description, Referent, Step
from egobench.assistant.humans.literal.memory import Memory, Scene
from egobench.assistant.humans.literal.planning import Planner
from egobench.assistant.humans.literal.reading import Reading
from egobench.assistant.humans.literal.user_goal import UserGoal, read_errand
from taskpacks import Command

MOST_COMMANDS_A_STEP = 10
_PUZZLED = {wording.NOT_UNDERSTOOD, wording.ONLY_ONE, wording.ONE_AT_A_TIME, wording.TOO_LONG}


class LiteralHuman:
    def __init__(self, persona: Persona) -> None:
        self._persona = persona
        self._memory = Memory()
        self._errand = UserGoal()
        self._steps: list[Step] = []
        self._paused: list[Step] = []
        """What a "stop" cut short, for a "carry on" to take up."""
        self._next: Command | None = None
        self._ends_step = False
        self._doubt: Clarification | None = None
        self._to_say = ""
        self._has_heard = self._has_asked = self._was_ordered = self._offered_delivery = False
        self.puzzled = False

    @property
    def busy(self) -> bool:
        return self._next is not None

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        self._memory.record(deed, observation, instructed=False)
        if not (self._has_heard or self._persona.self_directed):
            self._memory.recent.clear()
        elif deed.ok and deed.command.family != "navigate_to":
            for key in reversed(deed.command.keys):
                self._memory.bring_up(Referent(key=key))
        # The plan has gone on, so a question about the moment before is stale.
        self._halt("")

    def hear(self, speech: str, observation: Observation) -> None:
        scene, doubt = self._take_in(observation), self._doubt
        self._memory.take_bearings(observation)
        if not self._has_heard:
            self._recall(scene)
        self._memory.taken_by_rank *= self.busy
        awaits = self._errand.awaits_answer and not self.busy
        reading = listen(speech, scene, is_answer=doubt is not None, awaits_answer=awaits)
        if "too_long" in reading.cues:
            self._halt(wording.TOO_LONG)
        elif "unsure" in reading.cues and (reading.steps or reading.offers):
            self._doubt_the_words(scene)
        elif doubt and answer(self._steps, doubt, reading, scene):
            self._start(self._steps, scene)
        elif reading.steps:
            self._obey(reading, scene)
        elif not self._take_as_answer(reading, scene):
            self._take_as_remark(reading, scene)
        self._memory.heard_sides |= bool(reading.words & {"left", "leftmost"})

    def _doubt_the_words(self, scene: Scene) -> None:
        if self._doubt:
            self._to_say = wording.question(self._doubt, scene)
        else:
            self._halt(wording.NOT_UNDERSTOOD)

    def act(self, observation: Observation) -> Turn:
        say = self._speak()
        if not (say or self.busy or self._has_asked or self._persona.self_directed):
            say = wording.PROMPT
        self._has_asked |= bool(say)
        return Turn(self._next, "" if self._next else say)

    def react(self, deed: ActionResult, observation: Observation) -> str:
        self._memory.record(deed, observation, instructed=True)
        scene, family = self._take_in(observation), deed.command.family
        if deed.meant and deed.meant.family == "pick":
            self._go_on_with(deed.meant.keys[0], deed.command.keys[0])
        if family in ("pick", "cut", "stir", "pour", "wipe"):
            self._memory.used_tool = observation.held if family != "pick" else None
        if deed.ok:
            if self._steps and self._steps[0].act in ("go", "gesture"):
                self._memory.take_bearings(observation)
            del self._steps[: self._ends_step]
            self._advance(scene)
        else:
            self._halt("")
        if (say := self._speak()) or self.busy:
            return say
        self._has_asked = True
        self._offered_delivery = deed.ok and family == "pick" and bool(self._errand.destination)
        if self._offered_delivery:
            return wording.OFFER_DELIVERY
        return self._closing(wording.report(replace(deed, command=deed.meant or deed.command)))

    def _speak(self) -> str:
        say, self._to_say = self._to_say, ""
        self.puzzled = bool(say) and (self._doubt is not None or say in _PUZZLED)
        return say

    def _take_in(self, observation: Observation) -> Scene:
        self._memory.notice(observation)
        self._memory.found |= observation.in_view
        return Scene(self._persona, observation, self._memory)

    def _recall(self, scene: Scene) -> None:
        """What the wearer still has in mind from the opening, when first spoken to."""
        self._has_heard = True
        errand = self._errand = UserGoal() if self._persona.self_directed else read_errand(scene)
        self._memory.seen |= errand.places
        if not errand.is_a_search:
            self._memory.found |= scene.left_as_inspected()
        elif len(errand.sought) == 1:
            self._memory.bring_up(Referent(Description(tuple(errand.sought))))

    def _obey(self, reading: Reading, scene: Scene) -> None:
        steps = self._errand.completed(reading, scene)
        handling = (it for it in steps if it.act in ("take", "use", "put", "look", "search"))
        takes = ((a, b) for a, b in pairwise(handling) if {a.act, b.act} <= {"take", "use"})
        both = ((a.thing, b.thing) for a, b in takes if a.thing and b.thing and not b.swaps)
        if any(likeliest(scene, a) != likeliest(scene, b) for a, b in both):
            self._halt(wording.ONE_AT_A_TIME)
        elif self._errand.is_exceeded(steps, scene):
            self._halt(wording.ONLY_ONE)
        else:
            for step in steps:
                # "Wrong one, take the blue one" does not ask to hold both.
                step.swaps |= reading.objects
            self._was_ordered = True
            # As in InteractiveWorld, a watched wearer adds new advice to the old.
            appends = self._persona.self_directed and self.busy and not reading.objects
            self._start([*self._steps, *steps] if appends else steps, scene)

    def _take_as_answer(self, reading: Reading, scene: Scene) -> bool:
        errand, waiting, steps = self._errand, self._steps or self._paused, list[Step]()
        named = [it for it in reading.offers if not it.key and likeliest(scene, it)]
        if self._offered_delivery and "yes" in reading.cues and not reading.objects:
            steps = errand.fetching([Referent(key=scene.observation.held)], scene)
        elif self._paused and "resume" in reading.cues:
            steps = self._paused
        elif named and reading.objects and amend(waiting, named[-1], scene):
            steps = waiting
        elif self._fetch_answers(reading, scene):
            return True
        elif scene.held and len(named) == 1 and (likeliest(scene, named[0]) != [scene.held]):
            # Whoever holds the wrong thing, or is watched, hears a recommendation as a correction.
            if "no" in reading.cues or (self._persona.self_directed and reading.best):
                steps = [Step("use", named[0])]
        elif self._memory.just_looked_at and reading.named and not scene.held:
            # After a look, "now the third" asks for another.
            ranked = (it for it in named if it.description.ranks and "now" in reading.words)
            steps = [Step("look", it) for it in ranked]
        if steps:
            self._start(steps, scene)
        return bool(steps)

    def _fetch_answers(self, reading: Reading, scene: Scene) -> bool:
        errand = self._errand
        if self.busy or not errand.awaits_answer or (self._doubt and self._doubt.kind == "which"):
            return False
        is_settled = self._was_ordered or (self._memory.placed and not errand.wants_several)
        answers = errand.answers(reading, scene, bool(is_settled) and not reading.objects)
        kinds = {scene.namer.noun(it.description) for it in answers}
        is_one_sought = len(kinds) == 1 and errand.is_a_search and errand.sought
        if answers[1:] and (is_one_sought or not (errand.wants_several and errand.destination)):
            self._halt(wording.ONLY_ONE)
        elif answers:
            self._start(errand.fetching(answers, scene), scene)
        return bool(answers)

    def _take_as_remark(self, reading: Reading, scene: Scene) -> None:
        for it in reading.offers:
            self._memory.be_told(it)
        fresh = (it for it in reading.offers if not it.description.links)
        done = {*self._memory.placed, scene.observation.held}
        may_ask = any(done.isdisjoint(each.key for each in likeliest(scene, it)) for it in fresh)
        may_ask |= bool(reading.cues & {"unclear", "unsure"})
        upcoming = [self._next] if self._next else scene.observation.intended[:1]
        keys = {key for command in upcoming for key in command.keys}
        is_forbidden = any(it.key in keys for ban in reading.bans for it in likeliest(scene, ban))
        if is_forbidden or (reading.cues & {"stop", "no"} and "resume" not in reading.cues):
            paused = self._steps or self._paused
            is_unclear = may_ask and not (upcoming or "stop" in reading.cues)
            self._halt(wording.NOT_UNDERSTOOD if is_unclear else wording.STOPPED)
            self._paused = paused
        if self.busy or self._to_say:
            return
        if self._doubt:
            self._to_say = wording.question(self._doubt, scene)
        elif "question hand" in reading.cues:
            self._to_say = self._closing(wording.holding(scene.held))
        elif "question" in reading.cues:
            self._to_say = wording.CANNOT_SAY
        elif not self._persona.self_directed:
            awaits = self._errand.awaits_answer and reading.offers and not self._was_ordered
            if may_ask or awaits or "resume" in reading.cues:
                self._to_say = wording.NOT_UNDERSTOOD
            elif reading.offers:
                # In case the words were meant as an order, the Assistant learns that nothing came.
                self._to_say = self._closing(wording.NOTED)

    def _start(self, steps: list[Step], scene: Scene) -> None:
        self._halt("")
        self._steps = steps
        self._advance(scene)
        if not (self.busy or self._to_say):
            self._to_say = self._closing(wording.ALREADY_DONE)

    def _go_on_with(self, meant: str, taken: str) -> None:
        self._memory.taken_by_rank = 0
        for referent in (it for step in self._steps for it in (step.thing, step.target) if it):
            referent.key = taken if referent.key == meant else referent.key

    def _advance(self, scene: Scene) -> None:
        """Work out the next command now, so that the last one can be reported as the last."""
        self._next = self._doubt = None
        while self._steps and not (self._next or self._doubt):
            step = self._steps[0]
            step.tries += 1
            try:
                if step.tries > MOST_COMMANDS_A_STEP:
                    raise Clarification("unable")
                commands = Planner(scene, self._steps).commands()
                self._next, self._ends_step = next(iter(commands), None), len(commands) == 1
                del self._steps[: not commands]
            except Detour as detour:
                self._next, self._ends_step = detour.command, False
            except Clarification as doubt:
                # The copy has no traceback, and so holds on to no scene.
                self._doubt, step.tries = replace(doubt), 0
                self._to_say = wording.question(doubt, scene)
            for referent in filter(None, (step.target, step.thing)):
                self._memory.bring_up(referent)

    def _halt(self, say: str) -> None:
        self._steps, self._paused = [], []
        self._next = self._doubt = None
        self._offered_delivery = False
        self._to_say = say

    def _closing(self, say: str) -> str:
        return say if self._persona.self_directed else f"{say} {wording.WHAT_NEXT}"
