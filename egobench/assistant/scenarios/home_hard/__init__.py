"""Every scenario of `home-hard`, in the order in which the suite lists its tasks."""

from egobench.assistant.scenarios.home_hard import (
    accessibility,
    decision,
    finding,
    guidance,
    planning,
    prevention,
)

SCENARIOS = (
    *guidance.SCENARIOS,
    *planning.SCENARIOS,
    *accessibility.SCENARIOS,
    *decision.SCENARIOS,
    *prevention.SCENARIOS,
    *finding.SCENARIOS,
)
