"""Prevention: watch in silence, and speak at the one moment that stops a mistake."""

from egobench.assistant.scenarios.home_hard.prevention.best_china import best_china
from egobench.assistant.scenarios.home_hard.prevention.order_picking import order_picking
from egobench.assistant.scenarios.home_hard.prevention.raw_and_ready import raw_and_ready
from egobench.assistant.scenarios.home_hard.prevention.wrong_plug import wrong_plug

SCENARIOS = (best_china, wrong_plug, order_picking, raw_and_ready)
