"""The paper's Human: a model that carries out what it hears, held to that by rules."""

from egobench.assistant.humans.model.human import ModelHuman
from egobench.assistant.humans.model.prompt import Briefing

__all__ = ["Briefing", "ModelHuman"]
