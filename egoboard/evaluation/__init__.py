"""A suite played on this machine with no server, and reported in the release's shape."""

from egoboard.evaluation.options import EndpointOptions, Options
from egoboard.evaluation.records import Record
from egoboard.evaluation.run import Evaluation, EvaluationFailed, stored_options
from egoboard.evaluation.tasks import Task, read_pack, read_suite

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
