"""The built-in engine: an episode of `egobench`, from job to result."""

from sim_worker.builtin.engine import failure_of, play, result_of
from sim_worker.builtin.rehearsal import Rehearsal, rehearse

__all__ = ["Rehearsal", "failure_of", "play", "rehearse", "result_of"]
