"""Decision: answer a question from facts seen and heard at different times."""

from egobench.assistant.scenarios.home_hard.decision.allergy_aisle import allergy_aisle
from egobench.assistant.scenarios.home_hard.decision.receipt_check import receipt_check
from egobench.assistant.scenarios.home_hard.decision.running_low import running_low
from egobench.assistant.scenarios.home_hard.decision.spare_part import spare_part

SCENARIOS = (allergy_aisle, receipt_check, running_low, spare_part)
