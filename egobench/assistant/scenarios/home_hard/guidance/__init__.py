"""Guidance: take the wearer through a procedure that only the Assistant has worked out."""

from egobench.assistant.scenarios.home_hard.guidance.closing_up import closing_up
from egobench.assistant.scenarios.home_hard.guidance.flat_pack import flat_pack
from egobench.assistant.scenarios.home_hard.guidance.spare_keys import spare_keys
from egobench.assistant.scenarios.home_hard.guidance.welcome_trays import welcome_trays

SCENARIOS = (flat_pack, welcome_trays, spare_keys, closing_up)
