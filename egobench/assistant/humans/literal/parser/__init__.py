"""From what was said to what was meant. Nothing here knows the room."""

from egobench.assistant.humans.literal.parser.descriptions import (
    ALL,
    NUMBERS,
    PLACE_LINKS,
    Description,
    Relation,
)
from egobench.assistant.humans.literal.parser.meaning import Meaning, Step
from egobench.assistant.humans.literal.parser.sentences import sentences, words_of
from egobench.assistant.humans.literal.parser.understanding import describe, understand
from egobench.assistant.humans.literal.parser.verbs import Act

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
