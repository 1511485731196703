"""The built-in simulator: rooms, a body, its actions, its camera and the native score.

Importing this loads no MuJoCo: only drawing a frame does.
"""

from egoworld.api.action import Action
from egoworld.api.errors import (
    SimulatorConfigError,
    SimulatorError,
    TaskCatalogError,
    TaskNotFoundError,
    TaskValidationError,
)
from egoworld.api.results import Observation, SimulatorConfig, StepResult, TaskPreparation
from egoworld.api.simulator import Simulator
from egoworld.api.tasks import TaskCatalog, TaskSpec
from egoworld.clip import Clip
from egoworld.motion.pose import FPS, FRAME_SIZE
from egoworld.outcomes import Outcome, Reason
from egoworld.predicates import Relation
from egoworld.render.graphics import GraphicsCheck, GraphicsError, check_graphics
from egoworld.scoring import GoalScore, ScoreRow
from egoworld.things import Thing
from egoworld.world import Step, World

__all__ = [
    "FPS",
    "FRAME_SIZE",
    "Action",
    "Clip",
    "GoalScore",
    "GraphicsCheck",
    "GraphicsError",
    "Observation",
    "Outcome",
    "Reason",
    "Relation",
    "ScoreRow",
    "Simulator",
    "SimulatorConfig",
    "SimulatorConfigError",
    "SimulatorError",
    "Step",
    "StepResult",
    "TaskCatalog",
    "TaskCatalogError",
    "TaskNotFoundError",
    "TaskPreparation",
    "TaskSpec",
    "TaskValidationError",
    "Thing",
    "World",
    "check_graphics",
]
