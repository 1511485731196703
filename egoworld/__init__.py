"""The built-in simulator: rooms, a body, its actions, its camera and the native score.

Importing this loads no MuJoCo: only drawing a frame does.
"""

from egoworld.clip import Clip
from egoworld.motion.pose import FPS, FRAME_SIZE
from egoworld.outcomes import Outcome, Reason
from egoworld.predicates import Relation
from egoworld.render.graphics import GraphicsCheck, GraphicsError, check_graphics
from egoworld.scoring import Score, ScoreRow
from egoworld.things import Thing
from egoworld.world import Step, World

__all__ = [
    "FPS",
    "FRAME_SIZE",
    "Clip",
    "GraphicsCheck",
    "GraphicsError",
    "Outcome",
    "Reason",
    "Relation",
    "Score",
    "ScoreRow",
    "Step",
    "Thing",
    "World",
    "check_graphics",
]
