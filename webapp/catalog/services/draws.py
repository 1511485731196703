"""A run's own variants of a generated suite's tasks."""

import json
import logging

from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from webapp.catalog.models import Suite, Task
from webapp.catalog.services import seeded
from webapp.catalog.services.tasks import new_version

logger = logging.getLogger(__name__)

MOST_TRIES = 5


def draw_task(suite: Suite, slot: Task, seed: str) -> Task:
    """The task that this seed gives for the scenario and level of `slot`, a task of the suite."""
    if not suite.track.plays_taskpacks:
        return seeded.draw_task(slot, seed)
    scenario = SUITES[suite.generator].scenario(slot.scenario)
    level = json.loads(slot.pack_text)["lineage"]["level"] - 1
    # A secret seed is untried, and one that the scenario chokes on must not stop a run.
    for tries in range(1, MOST_TRIES + 1):
        try:
            draft = scenario.draft(f"{seed}-{tries}", level)
            pack = compile_pack(draft)
            task = new_version(rubric_entry(draft, pack), pack, {})
            break
        except Exception:
            if tries == MOST_TRIES:
                raise
            logger.exception("A draw for %s failed, and is made again", slot)
    # It is for one run, and joins no suite.
    task.state, task.slot = Task.State.RETIRED, slot
    task.save()
    return task
