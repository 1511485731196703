"""Finding: say where something is, from what went past the camera earlier."""

from egobench.assistant.scenarios.authoring import Scenario

SCENARIOS: tuple[Scenario, ...] = ()
