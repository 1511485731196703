"""Prevention: watch in silence, and speak at the one moment that stops a mistake."""

from egobench.assistant.scenarios.authoring import Scenario

SCENARIOS: tuple[Scenario, ...] = ()
