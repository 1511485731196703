import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random
from statistics import fmean

import pytest

from sim_worker.concurrency import FIRST_LIMIT, HIGHEST_LIMIT, CapacitySearch, ConcurrencyLimit


def limits_against(latency_at, calls=3000, **options):
    """The limit at each of the later calls. A latency of None is a refusal."""
    search, limits = CapacitySearch(**options), []
    for number in range(calls):
        latency_s = latency_at(search.limit, number / calls)
        search.overloaded(search.limit - 1) if latency_s is None else search.answered(latency_s)
        limits.append(search.limit)
    return limits[calls // 4 :]


@pytest.mark.parametrize("capacity", [1, 4, 16])
def test_the_limit_settles_near_where_calls_start_to_queue(capacity):
    noise = Random(0)
    limits = limits_against(lambda limit, _: max(1, limit / capacity) * noise.uniform(0.8, 1.2))
    assert fmean(min(limit, capacity) for limit in limits) > 0.9 * capacity
    assert fmean(limits) < 2 * capacity


def test_replies_that_slow_down_whatever_the_load_do_not_lower_it():
    noise = Random(0)
    limits = limits_against(lambda _, elapsed: (1 + 3 * elapsed) * noise.lognormvariate(0, 0.5))
    assert fmean(limits) > 0.7 * HIGHEST_LIMIT


def test_it_stays_under_a_rate_limit_and_is_seldom_refused():
    limits = limits_against(lambda limit, _: None if limit > 10 else 1)
    assert fmean(limits) > 9 and fmean(limit > 10 for limit in limits) < 0.03


def test_it_falls_while_replies_near_the_timeout():
    assert max(limits_against(lambda limit, _: 40 + 5 * limit, slowest_s=60)) <= 6


def test_refusals_that_come_together_halve_it_once():
    limit, together = ConcurrencyLimit(), threading.Barrier(FIRST_LIMIT, timeout=60)

    def call(_):
        with limit.slot():
            together.wait()
            limit.overloaded()
            together.wait()

    with ThreadPoolExecutor(FIRST_LIMIT) as threads:
        list(threads.map(call, range(FIRST_LIMIT)))
    assert limit.limit == FIRST_LIMIT // 2


def test_a_refusal_lowers_it_to_what_the_endpoint_accepted():
    search = CapacitySearch()
    while search.limit < 32:
        search.answered(1)
    search.overloaded(accepted=20)
    search.still_overloaded(accepted=19)
    assert (search.limit, search.bound) == (19, "refusals")


def test_a_fixed_limit_is_reached_and_never_passed():
    limit, together = ConcurrencyLimit(3), threading.Barrier(3, timeout=60)
    inside, most = set(), []

    def call(number):
        with limit.slot():
            inside.add(number)
            together.wait()
            most.append(len(inside))
            limit.overloaded()
            inside.remove(number)

    with ThreadPoolExecutor(12) as threads:
        list(threads.map(call, range(30)))
    assert max(most) == 3
