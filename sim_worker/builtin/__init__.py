"""The built-in engine's results and videos, and episodes without pictures."""

from sim_worker.builtin.rehearsal import Rehearsal, rehearse
from sim_worker.builtin.results import failure_of, result_of

__all__ = ["Rehearsal", "failure_of", "rehearse", "result_of"]
