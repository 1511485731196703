"""Egoboard's own scenarios, and the suites generated from them."""

from egobench.assistant.scenarios.suites import HOME, SMOKE, SUITES, Suite

__all__ = ["HOME", "SMOKE", "SUITES", "Suite"]
