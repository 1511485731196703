"""Egoboard's own scenarios, and the suites generated from them."""

from egobench.assistant.scenarios.generate import HOME_SEED, write_home, write_smoke

__all__ = ["HOME_SEED", "write_home", "write_smoke"]
