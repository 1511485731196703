"""Questions that are answered by going back to a tick and playing on from there."""

from collections.abc import Hashable, Sequence
from copy import deepcopy

from egobench.assistant.episode import Episode
from egobench.assistant.oracle import Oracle, broken_for_good
from taskpacks.immutable import Immutable

GUESSES = 3
"""How many ticks are tried by estimate, before the rest is halved."""
TICKS_A_MOVE, SPARE_TICKS = 3, 30


class Checkpoint(Immutable):
    """An episode as it stood before one tick's reply."""

    def __init__(self, episode: Episode) -> None:
        self.tick = episode.tick
        self._episode = deepcopy(episode)

    def fork(self) -> Episode:
        return deepcopy(self._episode)


class Past:
    """Gives a fork of any tick, by playing the same replies on from the nearest checkpoint."""

    def __init__(self, checkpoints: Sequence[Checkpoint], replies: Sequence[str]) -> None:
        self._checkpoints = {it.tick: it for it in checkpoints}
        self._replies = replies
        self._needs: dict[Hashable, int | None] = {}

    def at(self, tick: int) -> Episode:
        episode = self._checkpoints[max(it for it in self._checkpoints if it <= tick)].fork()
        if episode.tick < tick:
            for reply in self._replies[episode.tick : tick]:
                episode.step(reply)
            self._checkpoints[tick] = Checkpoint(episode)
        return episode

    def lost_at(self, lost_by: int) -> int | None:
        """The tick whose reply put a pass out of the oracle's reach, which it is by `lost_by`.

        None if the oracle cannot pass even from the start.
        """
        saved, lost = -1, lost_by + 1
        guess, guesses = lost_by, GUESSES
        while lost - saved > 1:
            tick = min(max(guess, saved + 1), lost - 1)
            episode = self.at(tick)
            budget, needed = episode.budget, self._ticks_needed(episode)
            if needed is not None and tick + needed <= budget:
                saved = tick
            else:
                lost = tick
            guesses -= 1
            # If it is only time that is short, the last chance is about where it just suffices.
            guess = budget - needed if needed and guesses > 0 else (saved + lost) // 2
        return saved if saved >= 0 else None

    def _ticks_needed(self, episode: Episode) -> int | None:
        is_waiting = not (episode.watch or episode.human.busy)
        state = ("waiting", len(episode.world.history)) if is_waiting else episode.tick
        if state not in self._needs:
            self._needs[state] = ticks_to_pass(episode)
        return self._needs[state]


def ticks_to_pass(fork: Episode) -> int | None:
    """Let the oracle play this fork out, with ticks to spare. None if it does not pass."""
    start, oracle = fork.tick, Oracle()
    contract = fork.pack.interaction.completion_contract
    # Not the task's own budget, all of which an oracle that is stuck would spend.
    script = fork.pack.interaction
    moves = len(script.oracle_commands) + len(script.default_commands)
    own_pace = fork.watch.extra_ticks if fork.watch else 0
    fork.budget = start + own_pace + TICKS_A_MOVE * moves + SPARE_TICKS
    while not (fork.over or broken_for_good(fork)):
        fork.step(oracle(fork))
    if not (fork.ending and fork.ending.native.strict_success):
        return None
    return fork.tick - start - (not contract.requires_assistant_done)
