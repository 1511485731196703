"""Guidance: take the wearer through a procedure that only the Assistant has worked out."""

from egobench.assistant.scenarios.authoring import Scenario

SCENARIOS: tuple[Scenario, ...] = ()
