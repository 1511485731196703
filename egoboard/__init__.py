"""What people import and type: the Python API, the command line and the integrations.

Importing this registers `egoboard/Assistant-v0` with Gymnasium, and loads little else.
"""

import importlib
from typing import TYPE_CHECKING

import gymnasium

from egoboard.errors import EvaluationFailed, ServerUnreachable

if TYPE_CHECKING:
    from egoboard.api import EvaluationReport, evaluate, read_report
    from egoboard.client import Client
    from taskpacks.errors import InputError

__all__ = [
    "Client",
    "EvaluationFailed",
    "EvaluationReport",
    "InputError",
    "ServerUnreachable",
    "evaluate",
    "read_report",
]

_LOADED_ON_USE = {
    "Client": "egoboard.client",
    "InputError": "taskpacks.errors",
    "EvaluationReport": "egoboard.api",
    "evaluate": "egoboard.api",
    "read_report": "egoboard.api",
}

gymnasium.register("egoboard/Assistant-v0", "egoboard.environment.assistant:AssistantEnv")


def __getattr__(name: str) -> object:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module 'egoboard' has no attribute {name!r}")
    return getattr(importlib.import_module(_LOADED_ON_USE[name]), name)


def __dir__() -> list[str]:
    return __all__
