"""Every scenario, in the order in which a suite lists its tasks."""

from suites.scenarios.accessibility.childproofing import childproofing
from suites.scenarios.accessibility.matching_socks import matching_socks
from suites.scenarios.accessibility.prescription import prescription
from suites.scenarios.accessibility.unpack_shopping import unpack_shopping
from suites.scenarios.decision.best_buy import best_buy
from suites.scenarios.decision.last_train import last_train
from suites.scenarios.decision.safe_snacks import safe_snacks
from suites.scenarios.decision.top_up import top_up
from suites.scenarios.finding.new_arrivals import new_arrivals
from suites.scenarios.finding.put_away import put_away
from suites.scenarios.finding.shuffled_gifts import shuffled_gifts
from suites.scenarios.finding.storage_index import storage_index
from suites.scenarios.guidance.guest_breakfast import guest_breakfast
from suites.scenarios.guidance.half_done_list import half_done_list
from suites.scenarios.guidance.recycling_rules import recycling_rules
from suites.scenarios.guidance.soup_recipe import soup_recipe
from suites.scenarios.planning.exact_load import exact_load
from suites.scenarios.planning.one_free_spot import one_free_spot
from suites.scenarios.planning.packing_order import packing_order
from suites.scenarios.planning.picnic_change import picnic_change
from suites.scenarios.prevention.baggage_limit import baggage_limit
from suites.scenarios.prevention.laundry_sort import laundry_sort
from suites.scenarios.prevention.left_running import left_running
from suites.scenarios.prevention.used_knife import used_knife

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
