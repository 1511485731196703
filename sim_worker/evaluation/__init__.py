"""A suite played on this machine with no server, and reported in the release's shape."""

from sim_worker.evaluation.options import EndpointOptions, Options
from sim_worker.evaluation.records import Record
from sim_worker.evaluation.run import Evaluation, EvaluationFailed, stored_options
from sim_worker.evaluation.tasks import Task, read_pack, read_suite

__all__ = [
    "EndpointOptions",
    "Evaluation",
    "EvaluationFailed",
    "Options",
    "Record",
    "Task",
    "read_pack",
    "read_suite",
    "stored_options",
]
