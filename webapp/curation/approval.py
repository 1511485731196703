"""Approving a task: its pack must be valid, and its written text must have kept up with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction

from egobench.assistant.process import process_results
from egoworld.statements import state_check, state_goals
from rubric import Check
from taskpacks import TaskPack
from webapp.accounts.audit import log
from webapp.accounts.models import User
from webapp.catalog.models import Task
from webapp.catalog.services.tasks import set_task_state
from webapp.core.errors import Refusal
from webapp.curation.criteria import reads_the_same
from webapp.curation.drafts import written_success, written_summary
from webapp.curation.validation import refuse_invalid


@dataclass(frozen=True)
class OutdatedText:
    """Someone's words about a part of the pack that has changed since they were written."""

    label: str
    text: str
    was: list[str]
    now: list[str]


def change_state(curator: User, task: Task, state: Task.State, *, confirm: bool = False) -> None:
    """`confirm` says that the curator has read the outdated text, and that it still holds."""
    outdated = []
    if state == Task.State.APPROVED:
        # InteractiveWorld's own tasks are made for another engine.
        refuse_invalid([] if task.frozen else [task])
        outdated = [each.label for each in outdated_texts(task)]
    if outdated and not confirm:
        raise Refusal(
            f"The pack has changed since this was written: {', '.join(outdated)}. "
            "Edit the text, or confirm that it still holds."
        )
    with transaction.atomic():
        set_task_state(curator, task, state)
        if outdated:
            log(curator, "confirmed the text of", task, ", ".join(outdated))


def outdated_texts(task: Task) -> list[OutdatedText]:
    if task.state == Task.State.APPROVED or (pack := task.pack) is None:
        return []
    found = []
    for label, text, check in _written_texts(task, pack):
        if (origin := _written_for(task, text)) is None:
            continue
        was, now = _demands(origin, check), _demands(pack, check)
        if set(was) != set(now):
            found.append(OutdatedText(label, text, _besides(was, now), _besides(now, was)))
    return found


def _written_texts(task: Task, pack: TaskPack) -> Iterator[tuple[str, str, Check | None]]:
    """All that is not generated. A point's own `description` is written too."""
    entry = task.rubric
    if summary := written_summary(entry.task_summary, pack):
        yield "Task", summary, None
    if success := written_success(entry.strict_success_criterion, entry):
        yield "Success", success, None
    generated = {f"{each}." for each in _demands(pack, None)}
    generated.add(f"This is achieved: {pack.story.assistant_goal}")
    for number, criterion in enumerate(entry.criteria, 1):
        if criterion.description not in generated:
            yield f"Criterion {number}", criterion.description, criterion.check


def _written_for(task: Task, text: str) -> TaskPack | None:
    """The earlier pack for which this text was written, or last approved."""
    pack = None
    while (parent := task.parent) and parent.pack and _has(parent, text):
        task, pack = parent, parent.pack
        if parent.state == Task.State.APPROVED:
            break
    return pack


def _has(task: Task, text: str) -> bool:
    entry = task.rubric
    texts = [entry.task_summary, entry.strict_success_criterion]
    texts += [criterion.description for criterion in entry.criteria]
    return any(reads_the_same(text, each) for each in texts)


def _demands(pack: TaskPack, check: Check | None) -> list[str]:
    """What the pack asks for: the part that a check reads or, without one, all of it."""
    points = pack.interaction.completion_contract.verification_points
    demands = [state_check(pack, each) for each in points if not check or each.id in check.points]
    if not check or check.process:
        demands += [result.text for result in process_results(pack, ())]
    return demands if check else [*state_goals(pack), *demands]


def _besides(these: Sequence[str], those: Sequence[str]) -> list[str]:
    return [each for each in dict.fromkeys(these) if each not in those]
