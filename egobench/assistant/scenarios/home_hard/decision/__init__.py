"""Decision: answer a question from facts seen and heard at different times."""

from egobench.assistant.scenarios.home_hard.decision.allergy_aisle import allergy_aisle

SCENARIOS = (allergy_aisle,)
