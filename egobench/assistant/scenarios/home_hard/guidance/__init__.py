"""Guidance: take the wearer through a procedure that only the Assistant has worked out."""

from egobench.assistant.scenarios.home_hard.guidance.bake_from_card import bake_from_card
from egobench.assistant.scenarios.home_hard.guidance.closing_up import closing_up
from egobench.assistant.scenarios.home_hard.guidance.parcel_desk import parcel_desk
from egobench.assistant.scenarios.home_hard.guidance.welcome_trays import welcome_trays

SCENARIOS = (bake_from_card, welcome_trays, parcel_desk, closing_up)
