"""From what was said to what was meant. Nothing here knows the room."""

from sim_worker.dialogue.literal.hearing.descriptions import (
    ALL,
    NUMBERS,
    PLACE_LINKS,
    Description,
    Relation,
)
from sim_worker.dialogue.literal.hearing.meaning import Meaning, Step
from sim_worker.dialogue.literal.hearing.sentences import sentences, words_of
from sim_worker.dialogue.literal.hearing.understanding import describe, understand
from sim_worker.dialogue.literal.hearing.verbs import Act

__all__ = [
    "ALL",
    "NUMBERS",
    "PLACE_LINKS",
    "Act",
    "Description",
    "Meaning",
    "Relation",
    "Step",
    "describe",
    "sentences",
    "understand",
    "words_of",
]
