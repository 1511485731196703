"""Finding: say where something is, from what went past the camera earlier."""

from egobench.assistant.scenarios.home_hard.finding.cloakroom import cloakroom
from egobench.assistant.scenarios.home_hard.finding.lunch_boxes import lunch_boxes
from egobench.assistant.scenarios.home_hard.finding.seen_in_passing import seen_in_passing
from egobench.assistant.scenarios.home_hard.finding.what_moved import what_moved

SCENARIOS = (cloakroom, lunch_boxes, seen_in_passing, what_moved)
