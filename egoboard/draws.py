"""More tasks of a generated suite than one draw holds."""

import itertools
from collections.abc import Iterator, Sequence

from egobench.assistant.scenarios import SUITES, Suite
from egobench.assistant.scenarios.authoring import Draft, Scenario
from egobench.assistant.scenarios.suites import Seed
from taskpacks import InputError


def draws_of(scenario: Scenario, level: int, seed: Seed) -> Iterator[Draft]:
    """One slot's task in the draw of `seed`, and then in ever more draws that follow from it."""
    seen = set()
    for each in itertools.chain([seed], (f"{seed}/draw/{n}" for n in itertools.count(2))):
        draft = scenario.draft(each, level)
        if draft.task_id not in seen:  # an id has 20 random bits, and may recur
            seen.add(draft.task_id)
            yield draft


def level_index(suite: Suite, level: int) -> int:
    """People count levels from 1, and drafts from 0."""
    levels = [index + 1 for index in suite.levels]
    if level not in levels:
        raise InputError(f"{suite.name} has no level {level!r}. It has: {str(levels)[1:-1]}")
    return int(level) - 1


def generate_drafts(
    name: str, seed: int | None, scenarios: Sequence[str], levels: Sequence[int], count: int | None
) -> list[Draft]:
    """`count` tasks, spread evenly over the chosen slots. By default, one for each."""
    if name not in SUITES:
        raise InputError(f"--suite: should be one of {', '.join(SUITES)}, not {name}")
    suite = SUITES[name]
    chosen = [suite.scenario(each) for each in dict.fromkeys(scenarios)] or suite.scenarios
    indices = sorted({level_index(suite, level) for level in levels}) or suite.levels
    slots = [
        draws_of(scenario, index, suite.public_seed if seed is None else seed)
        for scenario in chosen
        for index in indices
    ]
    whole_draws, rest = divmod(count or len(slots), len(slots))
    favoured = {number * len(slots) // rest for number in range(rest)}
    return [
        draft
        for number, slot in enumerate(slots)
        for draft in itertools.islice(slot, whole_draws + (number in favoured))
    ]
