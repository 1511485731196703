"""All that is checked of a pack before it is played, at the command line and under Curate."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from egobench.assistant.scenarios.validation import check_task
from egobench.assistant.validity import InvalidEpisode
from egoworld.fairness import assess
from sim_worker.builtin.rehearsal import rehearse
from taskpacks import TaskPack


@dataclass(frozen=True)
class Validation:
    """Each line starts with the field that it is about."""

    errors: tuple[str, ...]
    warnings: tuple[str, ...]
    unfair: tuple[str, ...]
    """Why the built-in engine cannot show a model all that the task needs."""


def validate_pack(pack: TaskPack, labels_dir: Path | None = None, seed: int = 0) -> Validation:
    """Build the world, and play the opening and the oracle, without drawing."""
    found, fairness = check_task(pack, seed=seed, labels_dir=labels_dir), assess(pack, labels_dir)
    errors, warnings = list(found.errors), [*found.warnings, *map(str, fairness.notes)]
    # The goal is only part of passing: the contract and the guidance have to work too.
    if not pack.has_opening:
        warnings.append("story.interaction.opening: is absent, so no episode can run")
    elif not errors:
        if unmet := _unmet(pack, "scripted", seed):
            errors.append(f"story.interaction.completion_contract: the oracle fails it: {unmet}")
        elif unmet := _unmet(pack, "literal", seed):
            warnings.append(f"runtime.dialogue: the literal Human fails on this guidance: {unmet}")
    return Validation(tuple(errors), tuple(warnings), tuple(map(str, fairness.problems)))


def _unmet(pack: TaskPack, human: Literal["scripted", "literal"], seed: int) -> str | None:
    """What keeps the pack's own guidance from a strict pass, if anything does."""
    try:
        result = rehearse(pack, "oracle-verbal", human=human, seed=seed).result
    except InvalidEpisode as error:
        return str(error)
    if result.native.strict_success:
        return None
    unmet = "; ".join(dict.fromkeys(goal.text for goal in result.goals if not goal.ok))
    return unmet or "runtime.tick_budget runs out before the Assistant can declare done"
