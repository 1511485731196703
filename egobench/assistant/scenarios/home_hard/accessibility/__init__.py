"""Accessibility: be the eyes of a blind wearer, who can act on position but not on looks."""

from egobench.assistant.scenarios.authoring import Scenario

SCENARIOS: tuple[Scenario, ...] = ()
