"""Planning: find the one order or selection that meets the constraints."""

from egobench.assistant.scenarios.home_hard.planning.moving_day import moving_day
from egobench.assistant.scenarios.home_hard.planning.oven_order import oven_order
from egobench.assistant.scenarios.home_hard.planning.power_cut import power_cut
from egobench.assistant.scenarios.home_hard.planning.shelf_reset import shelf_reset

SCENARIOS = (oven_order, shelf_reset, moving_day, power_cut)
