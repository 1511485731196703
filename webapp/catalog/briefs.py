"""What a reviewer is told of a task. Its curator is shown the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from egoworld.words import narrate
from webapp.catalog.models import Task
from webapp.catalog.naming import Names
from webapp.core.schema import described


@dataclass(frozen=True)
class Brief:
    """What the task is, and one right way to do it."""

    name: str
    category: str
    summary: str
    premise: str
    success: str
    oracle_steps: list[str] = field(metadata=described("Empty without the TaskPack."))


def names_for(task: Task, plain: Mapping[str, str]) -> Names:
    """`plain` has each key's name, as an episode records it."""
    wording = " ".join(criterion.description for criterion in task.rubric.criteria)
    return Names(plain, task.pack, wording)


def brief_of(task: Task, names: Names) -> Brief:
    pack = task.pack
    oracle = pack.interaction.oracle_commands if pack else ()
    return Brief(
        name=task.public_name,
        category=task.category,
        summary=task.rubric.task_summary,
        premise=pack.story.premise if pack else "",
        success=names.gloss(task.rubric.strict_success_criterion),
        oracle_steps=[names.sharpen(narrate(pack, command), command) for command in oracle],
    )
