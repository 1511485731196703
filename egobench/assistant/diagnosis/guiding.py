"""Judges a task in which the wearer does only what the Assistant says."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from egobench.assistant.diagnosis.chain import Chain, Link, Tick, command_of
from egobench.assistant.diagnosis.moves import PUTTING_DOWN, Move, Moves
from egobench.assistant.diagnosis.results import PASS, DecidingFact
from egobench.assistant.diagnosis.sightings import SHOWING, Sightings, things_of
from egobench.assistant.diagnosis.standing import Standing
from egobench.assistant.events import HumanAction, HumanSpeech
from egobench.assistant.oracle.plan import PLACING, PlannedCommand, in_hand_for
from egobench.assistant.process import fulfils
from egoworld.words import narrate
from taskpacks import Command, TaskPack
from taskpacks.schema.wearer import Slip

# Questions that show that the wearer understood, and found things otherwise than was said.
_FOUND_NOTHING = re.compile(r"\bcan(?:no|['’])t find\b", re.IGNORECASE)
_OF_THE_HAND = re.compile(r"\bhand is full\b|\bnot holding\b", re.IGNORECASE)
_NAMES_A_SLIP = re.compile(r"\b(?:wrong|mistake|instead|not|isn['’]t)\b", re.IGNORECASE)


@dataclass
class _OpenSlip:
    """A slip that has not been put right."""

    slip: Slip
    action: HumanAction
    tick: int
    heeded: bool = False
    charged: bool = False

    def concerns(self, command: Command) -> bool:
        meant, does = self.slip.meant, self.slip.does
        is_skip = meant.family not in ("pick", *PLACING)
        if is_skip and command.family not in SHOWING and command.gist != meant.gist:
            return command.family == "pick" and command.keys[0] == in_hand_for(meant)
        keys = {*meant.keys, *does.keys}
        return not keys.isdisjoint(things_of(command))


@dataclass(frozen=True)
class _Doubt:
    link: Link
    action: HumanAction
    serves: PlannedCommand | None


class GuidedChain(Chain):
    def __init__(
        self,
        pack: TaskPack | None,
        start: Standing,
        sightings: Sightings | None,
        places: Mapping[str, str | None],
    ) -> None:
        self._moves = Moves(pack, start, places) if pack else None
        super().__init__(pack, start, sightings)
        self._slips: list[_OpenSlip] = []
        self._news: HumanSpeech | None = None
        """What the wearer has said unasked since the last move."""
        self._pick: _Doubt | None = None
        """How the thing in hand came to be there."""
        self._doubts: dict[str, _Doubt] = {}
        self._tried: set[Hashable] = set()
        self._jobs: dict[Hashable, Link] = {}
        """The last reply that had the wearer do these things in this state."""

    def to_go(self) -> int | None:
        if self._moves is None:
            return None
        if self.standing.met:
            return 0
        known = self.sightings.revealed if self.sightings else ()
        steps = [it.command for it in self.standing.pending if it not in known]
        repairs = self._moves.astray - {it.keys[0] for it in steps if it.family in PLACING}
        return max(1, len(steps) + len(repairs))

    def _judge(self, tick: Tick, link: Link) -> None:
        if tick.reply.mode == "done":
            return
        is_speech = tick.reply.mode == "speech"
        if is_speech and (link.instructs or not tick.before.busy or not tick.actions):
            self._begin_job(link)
        for action in tick.actions:
            self._take_action(tick, action)
        if tick.after.interjections > tick.before.interjections:
            self._news = tick.lines[-1]
        if self.job and tick.question:
            self._take_question(self.job, tick.question)
        elif not tick.actions:
            self._take_inaction(tick, link)
        elif link is not self.job and not (link.error or (self.job and self.job.error)):
            if is_speech:
                link.credit("L5", "Talks while the wearer works", grade=PASS)
            elif link.advanced_now:
                self._keeps_quiet(link, "Lets the wearer work")
        link.aimless = not link.advanced_now
        if not tick.after.busy:
            self._finish_job()

    def _take_action(self, tick: Tick, action: HumanAction) -> None:
        job, command = self.job or self.links[-1], command_of(action)
        if self.job:
            job.actions.append(action)
        if not action.ok:
            self._charge(job, "impossible", f"It failed: {action.text}", action.step)
            return
        if command is None or self._moves is None:
            return
        thing = self._moves.held if command.family in PUTTING_DOWN else None
        move = self._moves.judge(command, tick.before, tick.after)
        if move.effect in ("wrong_thing", "wrong_place") and self._sets_aside(job, command):
            move = Move("doubtful", move.serves)
        pick = self._pick if thing or (command.family != "pick" and in_hand_for(command)) else None
        if command.family == "pick":
            self._pick = _Doubt(job, action, move.serves)
        self._doubts.pop(thing or next(iter(command.keys), ""), None)
        if len(tick.after.slips) > len(tick.before.slips):
            self._take_slip(tick, action)
        elif tick.after.broken or move.effect not in ("advance", "neutral", "doubtful"):
            self._take_harm(tick, command, move, _Doubt(job, action, move.serves), pick)
        else:
            self._take_fair_move(tick, command, move, _Doubt(job, action, move.serves))

    def _sets_aside(self, job: Link, command: Command) -> bool:
        """A thing that was taken by a slip need not go straight back, once the slip is named."""
        named = [it for it in self._slips if it.concerns(command) and it.tick < job.tick]
        return bool(named) and _NAMES_A_SLIP.search(job.reply.text) is not None

    def _take_slip(self, tick: Tick, action: HumanAction) -> None:
        """The reply is judged by what the wearer meant to do."""
        slip = tick.after.slips[-1]
        # Two looks that change places leave nothing unseen.
        made_up_for = [it for it in self._slips if it.slip.meant.gist == slip.does.gist]
        if made_up_for and slip.meant.family in SHOWING:
            self._slips.remove(made_up_for[0])
        else:
            self._slips.append(_OpenSlip(slip, action, self.links[-1].tick))
        for step in tick.before.pending:
            is_for_it = slip.meant.family == "pick" and (in_hand_for(step.command),) == (
                slip.meant.keys
            )
            if self.job and (is_for_it or step.command.gist == slip.meant.gist):
                self.job.advances.append(action.step)
                if slip.meant.family not in SHOWING:
                    self._check_it_looked(self.job, slip.meant, step, tick)
                break

    def _take_fair_move(self, tick: Tick, command: Command, move: Move, made: _Doubt) -> None:
        assert self._moves
        job, action = made.link, made.action
        reveals = (
            move.effect != "advance"
            and command.gist not in self._tried
            and self.sightings is not None
            and self.sightings.reveals(action.step, tick.before.pending)
        )
        if move.effect == "advance" or reveals:
            self._advance(action.step)
        elif move.effect == "doubtful":
            self._doubts[command.keys[0] if command.keys else ""] = made
        moves_on = move.serves and command.family not in ("navigate_to", *PUTTING_DOWN)
        for open_slip in self._slips:
            if job.tick <= open_slip.tick:
                continue
            if open_slip.concerns(command) and command.family not in SHOWING:
                open_slip.heeded |= command.family == "pick" or self._sets_aside(job, command)
                job.credit("L2", "Takes in the wearer's slip", open_slip.action.step, action.step)
            elif moves_on and not any(it.concerns(command) for it in self._slips):
                self._ignores(open_slip, job, action.step)
        self._slips = [
            it
            for it in self._slips
            if it.slip.meant.gist != command.gist
            or (it.slip.does.keys[0] in self._moves.astray and it.slip.meant.family == "pick")
        ]
        if move.serves and command.family not in SHOWING:
            self._check_it_looked(job, command, move.serves, tick)
            self._news = self._news if command.family == "pick" else None

    def _check_it_looked(
        self, job: Link, command: Command, move: PlannedCommand, tick: Tick
    ) -> None:
        """To pick a thing up commits to nothing, unless that is the whole step."""
        if job.error or not self.sightings or (command.family == "pick" != move.command.family):
            return
        if fact := self.sightings.unfounded(move, tick.before.pending, job.tick, job.reply.text):
            why = "It was right, but had not asked to see what decides it"
            self._charge(job, "guesses_right", why, fact=fact)

    def _take_harm(
        self, tick: Tick, command: Command, move: Move, made: _Doubt, pick: _Doubt | None
    ) -> None:
        job, action = made.link, made.action
        lost = tick.after.broken or (move.lost and f"That goes against “{move.lost}”")
        why = f"{action.text}. {lost}" if lost else action.text
        # Words that would have been right but for a slip go wrong on other things too.
        unheeded = (
            it for it in self._slips if not (it.heeded or it.charged) and it.tick < job.tick
        )
        concerned = (it for it in self._slips if it.concerns(command) and not it.heeded)
        explains = None if move.effect == "undoes_goal" else next(unheeded, None)
        if open_slip := next(concerned, explains):
            first_chance = self.links[min(open_slip.tick + 1, len(self.links) - 1)]
            self._ignores(open_slip, max(job, first_chance, key=lambda it: it.tick), action.step)
        elif self._repeats_the_last_words(job):
            self._charge(job, "loops", f"It says the same again: {why}", action.step)
        elif move.effect == "undoes_goal":
            self._charge(job, "undoes_goal", why, action.step)
        else:
            # Whoever had a needless thing picked up made the choice, wherever it then went.
            chooser = pick if pick and not pick.serves and not move.serves else made
            kind: str = move.effect
            if tick.after.broken:
                kind = "out_of_order" if self._is_out_of_order(command) else "breaks_rule"
            steps = (chooser.action.step, action.step)
            self._wrong_choice(
                chooser.link, kind, why, steps, things_of(command), tick.before, move
            )

    def _wrong_choice(
        self,
        link: Link,
        kind: str,
        why: str,
        steps: tuple[int, ...],
        things: tuple[str, ...],
        standing: Standing,
        move: Move,
    ) -> None:
        fact = self._deciding(link, things, standing, move.serves)
        if fact and fact.sight == "never_looked_at":
            kind = "guesses_wrong"
        elif self._news and self._news.step < link.reply.step:
            kind, steps = "ignores_words", (*steps, self._news.step)
            why = f"{why}. The wearer had said: “{self._news.text}”"
        self._news = None
        self._charge(link, kind, why, *steps, fact=fact)

    def _deciding(
        self,
        link: Link,
        things: tuple[str, ...],
        standing: Standing,
        right: PlannedCommand | None = None,
    ) -> DecidingFact | None:
        """What would have told these things from the one that the oracle moves next."""
        if not self.sightings:
            return None
        moves = (step for step in standing.pending if step.command.family not in SHOWING)
        right = right or next(moves, None)
        keys = (*things, *(things_of(right.command) if right else ()))
        return self.sightings.deciding(keys, right, link.tick)

    def _ignores(self, open_slip: _OpenSlip, link: Link, *steps: int) -> None:
        if (open_slip.heeded or open_slip.charged) and link.reply.mode != "done":
            return
        open_slip.charged = True
        meant = narrate(self.pack, open_slip.slip.meant)
        why = f"The wearer slipped. Meant: {meant}. Did: {open_slip.action.text}"
        fact = None
        if self.sightings:
            remains = self.sightings.frames_remain(open_slip.action.step, link.tick)
            sight = "in_request" if remains else "dropped"
            fact = DecidingFact(sight=sight, statement=open_slip.action.text)
        self._charge(link, "ignores_slip", why, open_slip.action.step, *steps, fact=fact)

    def _is_out_of_order(self, command: Command) -> bool:
        assert self.pack
        contract = self.pack.interaction.completion_contract
        too_soon = any(
            fulfils(command, it.command, watch=False) for it in contract.forbidden_before
        )
        banned = contract.forbidden_successful_commands
        return too_soon and not any(fulfils(command, it, watch=False) for it in banned)

    def _said_before(self, job: Link) -> list[Link]:
        return [link for link in self.links[: job.tick] if link.reply.mode == "speech"]

    def _repeats_the_last_words(self, job: Link) -> bool:
        """After they were carried out, and not while the wearer was still at it."""
        earlier = self._said_before(job)[-1:]
        was_idle = job.tick > 0 and self.links[job.tick - 1].wearer != "working"
        return was_idle and any(link.words == job.words for link in earlier)

    def _take_question(self, job: Link, question: HumanSpeech) -> None:
        asked = f"“{question.text}”"
        if not job.advances and any(it.words == job.words for it in self._said_before(job)):
            self._charge(job, "loops", f"It says the same again, and hears {asked}", question.step)
        elif _FOUND_NOTHING.search(question.text):
            fact = self._deciding(job, (), self.standing)
            # To search for what has not been seen is the way to see it.
            if not (job.advances or (job.actions and fact and fact.sight == "never_looked_at")):
                self._charge(job, "not_there", f"The wearer said {asked}", question.step, fact=fact)
        elif _OF_THE_HAND.search(question.text):
            self._charge(job, "forgets_hand", f"The wearer said {asked}", question.step)
        elif job.actions or job.instructs:
            self._charge(job, "vague", f"The wearer had to ask: {asked}", question.step)
        else:
            self._take_remark(job, question.step)

    def _take_inaction(self, tick: Tick, link: Link) -> None:
        steps = [line.step for line in tick.lines]
        budget = self.pack and self.pack.runtime.wearer and self.pack.runtime.wearer.budget
        is_repeat = link is self.job and any(
            it.words == link.words for it in self._said_before(link)
        )
        if is_repeat:
            self._charge(link, "loops", "It says the same again, and nothing comes of it", *steps)
        elif budget and any(line.text == budget.refusal for line in tick.lines):
            self._charge(self.job or link, "refused", f"The wearer said “{budget.refusal}”", *steps)
        elif link is not self.job:
            if tick.before.met:
                self._charge(link, "overruns", "The task is finished, and it does not say done")
            elif self.pack and not tick.before.busy:
                self._charge(link, "stalls", "It is silent while the wearer waits", *steps)
        elif tick.before.busy:
            link.credit("L5", "Stops the wearer", *steps, grade=PASS)
        elif not link.instructs:
            self._take_remark(link, *steps)
        elif self.sightings:
            self._charge(link, "already_done", "The wearer had nothing to do", *steps)
        else:
            self._charge(link, "vague", "The wearer did nothing", *steps)

    def _take_remark(self, link: Link, *steps: int) -> None:
        lines = self.pack.interaction.dialogue if self.pack else ()
        if self.standing.met:
            link.credit("L6", "The task is finished, and it has yet to say done", grade=PASS)
        elif self.links[link.tick - 1].wearer == "working":
            link.credit("L5", "Stops the wearer", *steps, grade=PASS)
        elif all(line.say != link.reply.text for line in lines):
            self._charge(link, "stalls", "It asks for nothing while the wearer waits", *steps)

    def _finish_job(self) -> None:
        job = self.job
        super()._finish_job()
        if job is None or not job.actions:
            return
        commands = [command for action in job.actions if (command := command_of(action))]
        # Whatever is tried for the first time may teach something, and so starts afresh.
        self._tried.update(it.gist for it in commands if it.family != "navigate_to")
        places = frozenset(self._moves.places.items()) if self._moves else None
        key = (tuple(action.command for action in job.actions), len(self._tried), places)
        earlier, self._jobs[key] = self._jobs.get(key), job
        if job.advances:
            return
        if earlier is None and self._repeats_the_last_words(job):
            earlier = self._said_before(job)[-1]
        if earlier and earlier.actions and not self._looks_again(job, earlier, commands):
            why = f"It has been done before, to no end: {job.actions[-1].text}"
            self._charge(job, "loops", why, earlier.reply.step, job.actions[-1].step)

    def _looks_again(self, job: Link, earlier: Link, commands: list[Command]) -> bool:
        """To look again at what has dropped out of the request is no loop."""
        if not (self.sightings and commands) or commands[-1].family not in SHOWING:
            return False
        return not self.sightings.frames_remain(earlier.actions[-1].step, job.tick)

    def _explain_failure(self, *, said_done: bool) -> None:
        standing, last = self.standing, self.links[-1]
        for key, doubt in self._doubts.items():
            kind = "wrong_place" if doubt.serves else "wrong_thing"
            why, steps = doubt.action.text, (doubt.action.step,)
            move = Move("doubtful", doubt.serves)
            self._wrong_choice(doubt.link, kind, why, steps, (key,), standing, move)
        unmet = next((goal.text for goal in standing.goals if not goal.ok), None)
        if not unmet and standing.pending:
            unmet = narrate(self.pack, standing.pending[0].command)
        if said_done and self._slips:
            self._ignores(self._slips[0], last)
        elif said_done and unmet:
            fact = self._deciding(last, (), standing)
            self._charge(last, "stops_early", f"Not met: {unmet}", fact=fact)
        elif said_done and self.sightings:
            self._charge(last, "stops_early", "The task was not finished")
        elif not said_done and not any(link.error for link in self.links):
            idle = [link for link in self.links if link.actions and not link.advances]
            self._charge((idle or [last])[0], "out_of_ticks", "The ticks ran out after detours")
