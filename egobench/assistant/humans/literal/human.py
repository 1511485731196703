"""The literal Human's turn-taking: listen, then do one thing or ask one question."""

from dataclasses import replace
from itertools import pairwise

from egobench.assistant.humans.base import ActionResult, Observation, Persona, Turn
from egobench.assistant.humans.literal import roles, wording
from egobench.assistant.humans.literal.answers import answer
from egobench.assistant.humans.literal.choosing import Detour
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.meaning import Clarification, Phrase, Referent, Step
from egobench.assistant.humans.literal.memory import Memory, Scene
from egobench.assistant.humans.literal.planning import Planner
from egobench.assistant.humans.literal.reading import Reading, amend, read
from egobench.assistant.humans.literal.user_goal import INSISTED, OFFERED, UserGoal, read_errand
from taskpacks import Command

MOST_COMMANDS_A_STEP = 10
_PUZZLED = (wording.NOT_UNDERSTOOD, wording.UNDECIDED, wording.ONLY_ONE, wording.TOO_LONG)
_SETTLING_VERBS = ("pick", "take", "get", "grab", "fetch", "retrieve", "collect")
"""To "pick up" may be only to read the label."""


class LiteralHuman:
    def __init__(self, persona: Persona) -> None:
        self._persona = persona
        self._memory = Memory()
        self._errand: UserGoal | None = None
        self._steps: list[Step] = []
        self._paused: list[Step] = []
        """What a "stop" cut short, for a "carry on" to take up."""
        self._next: Command | None = None
        self._ends_step = False
        self._doubt: Clarification | None = None
        self._to_say = ""
        self._has_asked = False
        self._offered_delivery = False
        self._was_ordered = False
        self.puzzled = False

    @property
    def busy(self) -> bool:
        return self._next is not None

    def witness(self, deed: ActionResult, observation: Observation) -> None:
        self._memory.record(deed, observation, instructed=False)
        if self._errand is None and not self._persona.self_directed:
            self._memory.recent.clear()
        elif deed.ok and deed.command.family != "navigate_to":
            for key in reversed(deed.command.keys):
                self._memory.bring_up(Referent(key=key))
        # The plan has gone on, so a question about the moment before is stale.
        self._halt("")

    def hear(self, speech: str, observation: Observation) -> None:
        scene = self._take_in(observation)
        if self._errand is None:
            self._errand = UserGoal() if self._persona.self_directed else read_errand(scene)
            self._memory.seen |= self._errand.places
            self._memory.found |= set() if self._errand.is_a_search else scene.left_as_inspected()
        if self._errand.is_a_search and len(self._errand.sought) == 1 and not self._memory.topics:
            self._memory.bring_up(Referent([(Phrase(words=self._errand.sought),)]))
        if not self.busy:
            self._memory.taken_by_rank = 0
        reading = read(speech, scene, is_answer=self._doubt is not None)
        is_ordered = any(not step.implied for step in reading.steps)
        if reading.is_too_long:
            self._halt(wording.TOO_LONG)
        elif reading.is_undecided:
            self._halt(wording.UNDECIDED)
        elif self._doubt and self._is_answered(self._doubt, reading, scene, is_ordered):
            self._start(self._steps, scene)
        elif is_ordered:
            self._obey(reading, scene, self._errand)
        elif not self._take_as_answer(reading, scene, self._errand):
            if reading.steps:
                self._obey(reading, scene, self._errand)
            else:
                self._take_as_remark(reading, scene)

    def act(self, observation: Observation) -> Turn:
        say = self._speak()
        if not (say or self.busy or self._has_asked or self._persona.self_directed):
            say = wording.PROMPT
        self._has_asked |= bool(say)
        return Turn(self._next, "" if self._next else say)

    def react(self, deed: ActionResult, observation: Observation) -> str:
        self._memory.record(deed, observation, instructed=True)
        scene = self._take_in(observation)
        if deed.meant and deed.meant.family == "pick":
            self._memory.taken_by_rank = 0
            self._go_on_with(deed.meant.keys[0], deed.command.keys[0])
        if deed.command.family == "pick":
            self._memory.used_tool = None
        elif deed.command.family in roles.TOOLS:
            self._memory.used_tool = observation.held
        if deed.ok:
            del self._steps[: self._ends_step]
            self._advance(scene)
        else:
            self._halt("")
        if (say := self._speak()) or self.busy:
            return say
        self._has_asked = True
        errand = self._errand or UserGoal()
        self._offered_delivery = (
            deed.ok and deed.command.family == "pick" and bool(errand.destination)
        )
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

    def _is_answered(
        self, doubt: Clarification, reading: Reading, scene: Scene, is_ordered: bool
    ) -> bool:
        if is_ordered:
            # "Take the red one" says which, and leaves the rest of the job standing.
            step, about = reading.steps[0], doubt.about
            if (
                reading.steps[1:]
                or step.act not in ("take", "choose")
                or step.how == "hold"
                or not (about and step.thing)
                or doubt.kind != "which"
            ):
                return False
            named = likeliest(scene, about)
            if not any(it in named for it in likeliest(scene, step.thing)):
                return False
            reading = replace(reading, mentions=list(step.thing.descriptions))
        elif any(
            it.thing and not it.thing.key and it.thing is not doubt.about and it.verb != "locate"
            for it in reading.steps
        ):
            return False
        return answer(self._steps, doubt, reading, scene)

    def _obey(self, reading: Reading, scene: Scene, errand: UserGoal) -> None:
        steps = self._as_errand(reading, scene, errand)
        handling = [it for it in steps if it.act in ("take", "choose", "put", "look", "search")]
        if any(
            {first.act, second.act} <= {"take", "choose"}
            and first.thing is not second.thing
            and not second.swaps
            and likeliest(scene, first.thing or ()) != likeliest(scene, second.thing or ())
            for first, second in pairwise(handling)
        ):
            self._halt(wording.question(Clarification("one_at_a_time"), scene))
            self._doubt = Clarification("one_at_a_time")
            return
        if self._delivers_several(steps, scene, errand):
            self._halt(wording.ONLY_ONE)
            return
        for step in steps:
            # "Wrong one, take the blue one" does not ask to hold both.
            step.swaps |= reading.objects
        self._was_ordered = True
        # As in InteractiveWorld, a watched wearer adds new advice to the old.
        appends = self._persona.self_directed and self.busy and not reading.objects
        self._start([*self._steps, *steps] if appends else steps, scene)

    def _as_errand(self, reading: Reading, scene: Scene, errand: UserGoal) -> list[Step]:
        """The reply's steps, where a closing "choose" or "take" is the answer that was awaited."""
        steps, chosen = list(reading.steps), list[Referent]()
        while errand.awaits_answer and steps and (errand.wants_several or not chosen):
            step = steps[-1]
            takes = (
                step.act == "take"
                and step.verb in _SETTLING_VERBS
                and not reading.cues & {"hold", "viewing"}
            )
            if not (step.thing and (takes or step.act == "choose")) or (
                takes and not errand.destination
            ):
                break
            chosen.insert(
                0, errand.as_answer(step.thing, scene) if step.act == "choose" else step.thing
            )
            steps.pop()
        return [*steps, *errand.fetching(chosen, scene)] if chosen else steps

    def _delivers_several(self, steps: list[Step], scene: Scene, errand: UserGoal) -> bool:
        """Whether several things are sent to where the wearer wanted just the one."""
        if errand.wants_several or not errand.destination or self._memory.placed:
            return False
        wanted = likeliest(scene, errand.destination)
        sent = [
            it.thing
            for it in steps
            if it.thing
            and it.target
            and any(each in wanted for each in likeliest(scene, it.target))
        ]
        chosen = [it.thing for it in steps if it.act == "choose"]
        return len({*sent, *chosen}) > 1 or any(it.head.determiner == "all" for it in sent)

    def _take_as_answer(self, reading: Reading, scene: Scene, errand: UserGoal) -> bool:
        if (
            self._offered_delivery
            and "yes" in reading.cues
            and not (reading.objects or reading.steps)
        ):
            self._start(errand.fetching([Referent(key=scene.observation.held)], scene), scene)
            return True
        if self._paused and "continue" in reading.cues:
            self._start(self._paused, scene)
            return True
        offered = [
            it
            for it, strength in reading.offers.items()
            if strength >= OFFERED and not it.key and likeliest(scene, it)
        ]
        offered = [
            it
            for it in offered
            if reading.offers[it] == max(reading.offers[each] for each in offered)
        ]
        waiting = self._steps or self._paused
        if reading.objects and offered and waiting and not reading.steps:  # noqa: SIM102
            if offered[-1].descriptions and amend(
                waiting, offered[-1].descriptions[0], Discourse(scene)
            ):
                self._start(waiting, scene)
                return True
        if (
            errand.awaits_answer
            and not self.busy
            and all(it.verb == "locate" and not self._was_ordered for it in reading.steps)
        ):
            for step in reading.steps:
                if (
                    step.thing
                    and step.target
                    and step.target.descriptions
                    and step.thing.descriptions
                ):
                    place = step.target.descriptions[0]
                    reading.offers[
                        Referent([(step.thing.head, replace(place[0], link=step.how), *place[1:])])
                    ] = OFFERED
            is_settled = self._was_ordered or (self._memory.placed and not errand.wants_several)
            answers = errand.answers(
                reading, scene, INSISTED if is_settled and not reading.objects else OFFERED
            )
            places = {tuple(map(scene.namer.noun, it.descriptions[0][:1])) for it in answers}
            if answers[1:] and not (
                errand.wants_several
                and errand.destination
                and (len(places) > 1 or not errand.is_a_search or not errand.sought)
            ):
                self._halt(wording.ONLY_ONE)
            elif answers:
                self._start(errand.fetching(answers, scene), scene)
            if answers:
                return True
        # Whoever holds the wrong thing, or is watched, hears a recommendation as a correction.
        corrects = reading.cues & {"no", "sorry", "instead"} and scene.held
        if (corrects or (self._persona.self_directed and scene.held)) and not reading.steps:
            least = OFFERED if corrects or "praise" in reading.cues else INSISTED + 1
            wanted = [
                it
                for it in offered
                if (reading.offers[it] >= least and scene.held not in likeliest(scene, it)[:1])
                or it.head.determiner == "other"
            ]
            if len(wanted) == 1 and likeliest(scene, wanted[0]):
                self._start([Step("choose", wanted[0])], scene)
                return True
        return False

    def _take_as_remark(self, reading: Reading, scene: Scene) -> None:
        if (
            reading.cues & {"stop", "no"} and "continue" not in reading.cues
        ) or self._forbids_the_next_move(reading, scene):
            paused = list(self._steps) or self._paused
            self._halt(wording.STOPPED)
            self._paused = paused
        if self.busy or self._to_say:
            return
        if self._doubt:
            self._to_say = wording.question(self._doubt, scene)
        elif reading.question & {"hold", "holding", "held"}:
            self._to_say = self._closing(wording.holding(scene.held))
        elif reading.question:
            self._to_say = wording.CANNOT_SAY
        elif not self._persona.self_directed:
            self._to_say = wording.NOT_UNDERSTOOD

    def _forbids_the_next_move(self, reading: Reading, scene: Scene) -> bool:
        upcoming = [self._next] if self._next else scene.observation.intended[:1]
        keys = {key for command in upcoming for key in command.keys}
        return any(it.key in keys for ban in reading.bans for it in likeliest(scene, ban))

    def _start(self, steps: list[Step], scene: Scene) -> None:
        steps = list(steps)
        self._halt("")
        self._steps = steps
        self._advance(scene)
        if not (self.busy or self._to_say):
            self._to_say = self._closing(wording.ALREADY_DONE)

    def _go_on_with(self, meant: str, taken: str) -> None:
        slots = (it for step in self._steps for it in (step.thing, step.target))
        for referent in (*filter(None, slots), *self._memory.topics[-1:]):
            referent.key = taken if referent.key == meant else referent.key

    def _advance(self, scene: Scene) -> None:
        """Work out the next command now, so that the last one can be reported as the last."""
        self._next = None
        while self._steps and self._next is None:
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
                self._doubt = replace(doubt)
                self._to_say, step.tries = wording.question(doubt, scene), 0
                return
            finally:
                for referent in filter(None, (step.target, step.thing)):
                    self._memory.bring_up(referent)

    def _halt(self, say: str) -> None:
        self._steps, self._paused = [], []
        self._next = self._doubt = None
        self._offered_delivery = False
        self._to_say = say

    def _closing(self, say: str) -> str:
        return say if self._persona.self_directed else f"{say} {wording.WHAT_NEXT}"
