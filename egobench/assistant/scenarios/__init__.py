"""Egoboard's own scenarios, and the suites generated from them."""

from egobench.assistant.scenarios.suites import HOME, HOME_HARD, SMOKE, SUITES, Suite

__all__ = ["HOME", "HOME_HARD", "SMOKE", "SUITES", "Suite"]
