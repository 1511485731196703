"""The paper's Human: a model that carries out what it hears, held to that by rules."""

from sim_worker.dialogue.model_human.human import ModelHuman
from sim_worker.dialogue.model_human.prompt import Briefing

__all__ = ["Briefing", "ModelHuman"]
