"""Diagnoses an episode beside its play, where that costs least."""

import logging

from egobench.assistant.diagnosis import Diagnoser, Diagnosis
from egobench.assistant.episode import Episode, Transition
from egobench.assistant.settings import EpisodeSettings

logger = logging.getLogger(__name__)


class Onlooker:
    """A fault in the diagnosis loses the diagnosis, and never an episode that was paid for."""

    def __init__(self, settings: EpisodeSettings) -> None:
        self.diagnoser: Diagnoser | None = None
        self._halts = settings.halt_on_patience
        self._has_failed = False

    def follow(self, episode: Episode, transition: Transition) -> Transition:
        """Call it after `reset` and after each tick. A trial that halts here gets its ending."""
        if self._has_failed or transition.void:
            return transition
        try:
            if self.diagnoser is None:
                self.diagnoser = Diagnoser(episode)
                return transition
            self.diagnoser.follow(episode)
        except Exception:
            if self._halts:
                raise
            self._give_up()
            return transition
        if not (self._halts and transition.update and self.diagnoser.out_of_patience):
            return transition
        end = episode.halt()
        self.diagnoser.follow(episode)
        return Transition(transition.events, transition.clips, None, end.ending, end.void)

    def diagnosis(self) -> Diagnosis | None:
        try:
            return self.diagnoser.diagnosis() if self.diagnoser else None
        except Exception:
            self._give_up()
            return None

    def _give_up(self) -> None:
        logger.exception("The episode could not be diagnosed")
        self.diagnoser, self._has_failed = None, True
