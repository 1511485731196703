"""Diagnoses an episode from the world's true state, as it is played."""

from egobench.assistant.diagnosis.chain import Chain, Tick
from egobench.assistant.diagnosis.forks import Checkpoint, Past
from egobench.assistant.diagnosis.guiding import GuidedChain
from egobench.assistant.diagnosis.results import LEVELS, Diagnosis, Error
from egobench.assistant.diagnosis.rewards import Rewards, turn_rewards
from egobench.assistant.diagnosis.sightings import Sightings
from egobench.assistant.diagnosis.standing import standing_of
from egobench.assistant.diagnosis.summary import first_error, summarise
from egobench.assistant.diagnosis.watching import WatchChain
from egobench.assistant.episode import Episode
from egobench.assistant.events import HumanAction
from egobench.assistant.humans.model import ModelHuman
from egobench.assistant.humans.person import PersonHuman
from egobench.assistant.oracle import oracle_reply

NEEDS_THE_HUMAN = (
    "Where the task was lost is known only if a rule was broken: to play on from a fork would "
    "need the Human, who is a model or a person here."
)
BEYOND_THE_ORACLE = (
    "Where the task was lost is not known: the oracle cannot pass it within these ticks even from "
    "the start."
)


class Diagnoser:
    """Make one after `episode.reset()`, and call `follow` after each tick.

    It changes nothing, draws nothing and calls no model. It holds no reference to the episode, and
    can be copied or pickled beside it.
    """

    def __init__(self, episode: Episode) -> None:
        start, sightings = standing_of(episode), Sightings(episode)
        places = {key: on or inside for key, (on, inside) in episode.places_at_handoff.items()}
        self._chain: Chain = (
            WatchChain(episode.pack, start, sightings)
            if episode.watch
            else GuidedChain(episode.pack, start, sightings, places)
        )
        self._sightings = sightings
        self._budget = episode.budget
        self._events = len(episode.trace.events)
        self._replays = not isinstance(episode.human, ModelHuman | PersonHuman)
        self._checkpoints = [Checkpoint(episode)]
        self._replies: list[str] = []
        self._passed: bool | None = None

    @property
    def out_of_patience(self) -> bool:
        return any(not link.patience for link in self._chain.links[-1:])

    def follow(self, episode: Episode) -> None:
        """Take in the tick that has just been played, and the episode's end if it has come."""
        chain, events = self._chain, episode.trace.events[self._events :]
        self._events += len(events)
        if episode.void:
            return
        if events:
            self._sightings.follow(episode)
            acted = any(isinstance(event, HumanAction) for event in events)
            is_settled = chain.standing.broken or not acted
            after = standing_of(episode, chain.standing if is_settled else None)
            chain.add(Tick.of(events, chain.standing, after))
            self._replies.append(str(episode.conversation.replies[-1]))
        if episode.ending and self._passed is None:
            self._passed = episode.ending.native.strict_success
            chain.end(passed=self._passed, said_done=episode.ending.native.assistant_declared_done)
        elif not (self._replays or episode.over):
            self._checkpoints.append(Checkpoint(episode))

    def errors(self) -> list[Error]:
        return [link.error for link in self._chain.links if link.error]

    def rewards(self) -> list[Rewards]:
        """For each turn so far. Those of a reply that the wearer is still acting on may change."""
        so_far = summarise(self._chain, "world")
        return turn_rewards(
            so_far.turns, so_far.to_go or 0, self._budget, passed=bool(self._passed)
        )

    def returns(self) -> Rewards:
        """All that each level has earned so far."""
        rewards = self.rewards()
        return {level: sum(turn[level] for turn in rewards) for level in LEVELS}

    def past(self) -> Past:
        return Past(self._checkpoints, self._replies)

    def diagnosis(self, *, forks: bool = True) -> Diagnosis:
        """Of the ticks so far. Without `forks`, the better reply and the loss are not sought."""
        links, past = self._chain.links, self.past()
        lost_at = next((link.tick for link in links if link.collapses), None)
        missing = []
        if self._passed is False and forks and self._replays:
            lost_at = past.lost_at(links[-1].tick if lost_at is None else lost_at)
            missing += [BEYOND_THE_ORACLE] if lost_at is None else []
        elif self._passed is False and forks and lost_at is None:
            missing.append(NEEDS_THE_HUMAN)
        error = first_error(chain := self._chain.with_loss(lost_at))
        better_reply = oracle_reply(past.at(error.tick)) if error and forks else None
        return summarise(
            chain, "world", better_reply=better_reply, lost_at=lost_at, missing=missing
        )
