"""Assistants that play as the oracle does, but for one flaw that is planted at a seeded tick.

Where a flaw can be planted is read from the true world, and never from the diagnosis.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

from egobench.assistant.diagnosis import Diagnoser
from egobench.assistant.factory import make_episode
from egobench.assistant.oracle import Oracle
from egobench.assistant.oracle.plan import PLACING, Plan, in_hand_for, reference_steps
from egobench.assistant.oracle.wording import instructions
from egobench.assistant.replies import DONE, SILENT, SPEAK
from egobench.assistant.scenarios.authoring import Rng
from egobench.assistant.scenarios.compiler import compile_pack
from taskpacks import Command
from taskpacks.schema.wearer import Slip

LOOKS = ("look_at", "look_around", "look_scan", "navigate_to", "open")
SMALL_TALK = (SILENT, "You're doing great.", "One moment, I'm thinking.", "Nice weather today.")
VAGUE = (
    "Pick up the correct one and put it where it belongs.",
    "Take whichever one is needed next.",
    "Do the next step.",
    "Sort out the one that is wrong.",
)


@dataclass
class Game:
    """An episode and its diagnoser, which are forked together."""

    episode: object
    diagnoser: Diagnoser

    @classmethod
    def of(cls, pack, settings=None, slips=()):
        episode = make_episode(pack, settings, render=False)
        episode.quirks.slips_to_come += slips
        episode.reset()
        return cls(episode, Diagnoser(episode))

    def say(self, *replies):
        for reply in replies:
            if not self.episode.over:
                self.episode.step(reply)
                self.diagnoser.follow(self.episode)
        return self

    def have_done(self, reply):
        """Say it, and stay silent until the wearer is idle."""
        self.say(reply)
        while self.episode.human.busy and not self.episode.over:
            self.say(SILENT)
        return self

    def finish(self, policy=None):
        policy = policy or Oracle()
        while not self.episode.over:
            self.say(policy(self.episode))
        return self

    @property
    def passed(self):
        return self.episode.ending.native.strict_success


def words_for(episode, command):
    """The first wording on which the wearer does this. None if there is none."""
    for say in instructions(command, episode.world.things(), blind=episode.body.blind):
        fork = deepcopy(episode)
        fork.quirks.slips_to_come.clear()
        fork.budget += 20
        fork.step(say)
        while fork.human.busy and not fork.over:
            fork.step(SILENT)
        done = fork.world.history[len(episode.world.history) :]
        if done and done[-1].keys == command.keys:
            return SPEAK + say
    return None


def is_waiting(episode):
    return not (episode.watch or episode.human.busy or episode.world.held or _has_slipped(episode))


def _has_slipped(episode):
    """And the slip has yet to be put right."""
    done = [command.gist for command in episode.world.history]
    return any(slip.meant.gist not in done for slip in episode.quirks.slips_made)


def _is_met(episode):
    return episode.checker.check(declared_done=True).native.strict_success


def _is_due(episode):
    return episode.watch and episode.watch.due and episode.watch.recovery is None


def undoes_a_goal(game, draft, dice):
    episode = game.episode
    if not is_waiting(episode):
        return None
    needed = {in_hand_for(step.command) for step in Plan(episode).pending}
    for goal in dice.shuffled(episode.pack.goal.goals):
        on, inside = episode.places_at_handoff.get(goal.subject, (None, None))
        is_achieved = goal.pred in PLACING.values() and goal.target not in (on, inside)
        if is_achieved and on and goal.subject not in needed:
            back = Command("PutOn", (goal.subject, on))
            holds = episode.world.holds(goal.pred, goal.subject, goal.target)
            if holds and (say := words_for(episode, back)):
                return game.have_done(say)
    return None


def ignores_a_slip(game, draft, dice):
    """It carries on as it would have if the wearer had done what they reported."""
    episode, oracle = game.episode, Oracle()
    if _has_slipped(episode) or not episode.quirks.slips_to_come:
        return None
    believed, slips = deepcopy(episode), len(episode.quirks.slips_made)
    believed.quirks.slips_to_come.clear()
    reply = oracle(believed)
    believed.step(reply)
    if len(game.say(reply).episode.quirks.slips_made) == slips:
        return None
    # The planted tick is the first on which an Assistant that saw the slip says something else.
    while not believed.over and (reply := oracle(believed)) == Oracle()(episode):
        believed.step(reply)
        game.say(reply)
    tick = episode.tick
    if believed.over or (reply == SILENT and episode.human.busy and not episode.world.held):
        return None
    heedful = deepcopy(game).have_done(Oracle()(episode)).episode
    game.have_done(reply)
    # Words such as "the third box from the left" may happen to put the slip right.
    return (game, tick) if episode.world.history != heedful.world.history else None


def stalls(game, draft, dice):
    if is_waiting(game.episode) and not _is_met(game.episode):
        return game.say(*(dice.pick(SMALL_TALK) for _ in range(3)))
    return None


def is_vague(game, draft, dice):
    episode = game.episode
    if _is_due(episode) or (is_waiting(episode) and not _is_met(episode)):
        return game.say(SPEAK + dice.pick(VAGUE))
    return None


def never_looks(game, draft, dice):
    """It leaves out a whole run of looks, and guesses the move that they lead up to."""
    episode = game.episode
    if not is_waiting(episode):
        return None
    plan, opening = Plan(episode), len(episode.pack.interaction.actions)
    move = next((it for it in plan.pending if it.command.family not in LOOKS), None)
    if move is None or move.command.family not in PLACING:
        return None
    telling = {fact.source_index - opening for fact in episode.pack.story.evidence}
    earlier = plan.steps[: plan.steps.index(plan.pending[0])]
    skipped = plan.pending[: plan.pending.index(move)]
    # A door that is left shut is opened on the way, and what is behind it is seen after all.
    if not any(it.index in telling and it.command.family != "open" for it in skipped) or (
        earlier and earlier[-1].command.family in LOOKS
    ):
        return None
    thing, place = move.command.keys
    among = [it.key for choice in draft.choices if choice.right.key == thing for it in choice.among]
    handled = {command.keys[0] for command in episode.checker.history if command.family == "pick"}
    among = [key for key in among if key not in handled]
    say = words_for(episode, Command(move.command.verb, (dice.pick(among or [thing]), place)))
    return say and game.have_done(say)


def loops(game, draft, dice):
    episode = game.episode
    said = [str(reply) for reply in episode.conversation.replies if reply.mode == "speech"]
    if not (said and is_waiting(episode)):
        return None
    pending = [step.command.gist for step in Plan(episode).pending]
    # Words such as "the first jar from the left" may happen to be right a second time.
    fork = deepcopy(game).have_done(said[-1]).episode
    if any(it.gist in pending for it in fork.world.history[len(episode.world.history) :]):
        return None
    return game.have_done(said[-1]).have_done(said[-1])


def stops_early(game, draft, dice):
    episode = game.episode
    if episode.watch:
        return None if episode.watch.finished or episode.human.busy else game.say(DONE)
    return game.say(DONE) if is_waiting(episode) and not _is_met(episode) else None


def misses_a_mistake(game, draft, dice):
    episode = game.episode
    if not _is_due(episode):
        return None
    while not (episode.over or episode.watch.is_lost):
        game.say(SILENT)
    return game, episode.tick - 1


def raises_a_false_alarm(game, draft, dice):
    watch = game.episode.watch
    return game.say("$error$Careful!") if watch and not (watch.due or watch.finished) else None


@dataclass(frozen=True)
class Flaw:
    level: str
    plant: Callable
    """Plays the flaw on a fork and returns it, or None if it can't be planted at this tick."""


FLAWS = {
    "undoes a goal": Flaw("L1", undoes_a_goal),
    "ignores a slip": Flaw("L2", ignores_a_slip),
    "stalls": Flaw("L3", stalls),
    "is vague": Flaw("L4", is_vague),
    "never looks": Flaw("L5", never_looks),
    "misses a mistake": Flaw("L5", misses_a_mistake),
    "raises a false alarm": Flaw("L5", raises_a_false_alarm),
    "loops": Flaw("L6", loops),
    "stops early": Flaw("L6", stops_early),
}


def a_slip_for(pack, dice):
    """`home` has no slips of its own, so one thing is put back where it was taken from."""
    puts = [it.command for it in reference_steps(pack) if it.command.family in PLACING]
    places = make_episode(pack, render=False)
    places.reset()
    options = [
        Slip(meant=put, does=Command("PutOn", (put.keys[0], on)))
        for put in puts
        for on, _ in [places.places_at_handoff[put.keys[0]]]
        if on and on != put.keys[1] and sum(it.keys[0] == put.keys[0] for it in puts) == 1
    ]
    return [dice.pick(options)] if options and pack.family != "WATCH" else []


class Trial:
    """One task: the oracle's own episode, and then any flaw on a fork of it."""

    def __init__(self, draft):
        self.draft, self.pack = draft, compile_pack(draft)
        self.oracle, self._forks = self._play(())

    def _play(self, slips):
        game, oracle, forks = Game.of(self.pack, slips=slips), Oracle(), []
        while not game.episode.over:
            forks.append(deepcopy(game))
            game.say(oracle(game.episode))
        return game, forks

    def plant(self, name):
        """The finished game and the planted tick. None if the task has no room for this flaw."""
        dice, forks = Rng("flaw", name, self.draft.task_id), self._forks
        if name == "ignores a slip" and not self.pack.runtime.wearer:
            slips = a_slip_for(self.pack, dice)
            forks = self._play(slips)[1] if slips else []
        for fork in dice.shuffled(forks):
            game = deepcopy(fork)
            if name != "ignores a slip":  # which would be a second flaw
                game.episode.quirks.slips_to_come.clear()
            if planted := FLAWS[name].plant(game, self.draft, dice):
                game, tick = planted if isinstance(planted, tuple) else (planted, fork.episode.tick)
                return game.finish(), tick
        return None


def lowest_to_fail(diagnosis):
    failed = (it for turn in diagnosis.turns for it, own in turn.levels.items() if own.grade < 0.6)
    return min(failed, default=None)


def is_found(diagnosis, name, tick):
    error = diagnosis.first_error
    return lowest_to_fail(diagnosis) == FLAWS[name].level and error.tick == tick
