"""The language that scenarios are written in, and its compiler to TaskPacks and criteria."""

from egobench.assistant.scenarios.authoring.actions import (
    WAIT,
    at,
    close,
    cut,
    grab,
    is_,
    look,
    open_,
    put,
    turn_off,
    turn_on,
    walk,
)
from egobench.assistant.scenarios.authoring.rng import Rng
from egobench.assistant.scenarios.authoring.scenario import LEVELS, Draft, Scenario, scenario
from egobench.assistant.scenarios.authoring.scene import (
    Entity,
    Item,
    Kind,
    document,
    left_to_right,
    sticker,
)
from egobench.assistant.scenarios.authoring.wording import (
    NUMBERS,
    ORDINALS,
    clock,
    dollars,
    listed,
    sentence,
)

__all__ = [
    "LEVELS",
    "NUMBERS",
    "ORDINALS",
    "WAIT",
    "Draft",
    "Entity",
    "Item",
    "Kind",
    "Rng",
    "Scenario",
    "at",
    "clock",
    "close",
    "cut",
    "document",
    "dollars",
    "grab",
    "is_",
    "left_to_right",
    "listed",
    "look",
    "open_",
    "put",
    "scenario",
    "sentence",
    "sticker",
    "turn_off",
    "turn_on",
    "walk",
]  # fmt: skip
