"""Accessibility: be the eyes of a blind wearer, who can act on position but not on looks."""

from egobench.assistant.scenarios.home_hard.accessibility.pack_a_case import pack_a_case
from egobench.assistant.scenarios.home_hard.accessibility.post_sort import post_sort
from egobench.assistant.scenarios.home_hard.accessibility.shop_shelf import shop_shelf
from egobench.assistant.scenarios.home_hard.accessibility.tablet_check import tablet_check

SCENARIOS = (tablet_check, post_sort, shop_shelf, pack_a_case)
