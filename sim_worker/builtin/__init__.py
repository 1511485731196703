"""The built-in engine: an episode in `egoworld`, from job to result."""

from sim_worker.builtin.casting import check_cast
from sim_worker.builtin.engine import play
from sim_worker.builtin.rehearsal import Rehearsal, rehearse

__all__ = ["Rehearsal", "check_cast", "play", "rehearse"]
