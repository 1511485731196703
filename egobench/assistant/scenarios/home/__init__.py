"""Every scenario, in the order in which a suite lists its tasks."""

from egobench.assistant.scenarios.home.accessibility.childproofing import childproofing
from egobench.assistant.scenarios.home.accessibility.matching_socks import matching_socks
from egobench.assistant.scenarios.home.accessibility.prescription import prescription
from egobench.assistant.scenarios.home.accessibility.unpack_shopping import unpack_shopping
from egobench.assistant.scenarios.home.decision.best_buy import best_buy
from egobench.assistant.scenarios.home.decision.last_train import last_train
from egobench.assistant.scenarios.home.decision.safe_snacks import safe_snacks
from egobench.assistant.scenarios.home.decision.top_up import top_up
from egobench.assistant.scenarios.home.finding.new_arrivals import new_arrivals
from egobench.assistant.scenarios.home.finding.put_away import put_away
from egobench.assistant.scenarios.home.finding.shuffled_gifts import shuffled_gifts
from egobench.assistant.scenarios.home.finding.storage_index import storage_index
from egobench.assistant.scenarios.home.guidance.guest_breakfast import guest_breakfast
from egobench.assistant.scenarios.home.guidance.half_done_list import half_done_list
from egobench.assistant.scenarios.home.guidance.recycling_rules import recycling_rules
from egobench.assistant.scenarios.home.guidance.soup_recipe import soup_recipe
from egobench.assistant.scenarios.home.planning.exact_load import exact_load
from egobench.assistant.scenarios.home.planning.one_free_spot import one_free_spot
from egobench.assistant.scenarios.home.planning.packing_order import packing_order
from egobench.assistant.scenarios.home.planning.picnic_change import picnic_change
from egobench.assistant.scenarios.home.prevention.baggage_limit import baggage_limit
from egobench.assistant.scenarios.home.prevention.laundry_sort import laundry_sort
from egobench.assistant.scenarios.home.prevention.left_running import left_running
from egobench.assistant.scenarios.home.prevention.used_knife import used_knife

SCENARIOS = (
    guest_breakfast, recycling_rules, soup_recipe, half_done_list,
    exact_load, packing_order, one_free_spot, picnic_change,
    prescription, matching_socks, childproofing, unpack_shopping,
    best_buy, safe_snacks, last_train, top_up,
    laundry_sort, left_running, baggage_limit, used_knife,
    shuffled_gifts, put_away, storage_index, new_arrivals,
)  # fmt: skip

SMOKE_SCENARIOS = (
    guest_breakfast, one_free_spot, matching_socks, safe_snacks, laundry_sort, shuffled_gifts,
)  # fmt: skip
