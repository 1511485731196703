"""Planning: find the one order or selection that meets the constraints."""

from egobench.assistant.scenarios.authoring import Scenario

SCENARIOS: tuple[Scenario, ...] = ()
