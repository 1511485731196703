"""The language that scenarios are written in, and its compiler to TaskPacks and criteria."""

from suites.authoring.actions import (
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
from suites.authoring.dice import Dice
from suites.authoring.scenario import LEVELS, Draft, Scenario, scenario
from suites.authoring.stage import Entity, Item, Kind, document, left_to_right, sticker
from suites.authoring.wording import NUMBERS, ORDINALS, clock, dollars, listed, sentence

__all__ = [
    "LEVELS", "NUMBERS", "ORDINALS", "WAIT", "Dice", "Draft", "Entity", "Item", "Kind",
    "Scenario", "at", "clock", "close", "cut", "document", "dollars", "grab", "is_",
    "left_to_right", "listed", "look", "open_", "put", "scenario", "sentence", "sticker",
    "turn_off", "turn_on", "walk",
]  # fmt: skip
