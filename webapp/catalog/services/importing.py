"""Importing a suite in InteractiveWorld's layout: InteractiveBench itself, or one of ours."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from django.db import transaction

from rubric import Rubric, parse_rubric
from taskpacks.release import Release, ReleaseTask, read_release
from taskpacks.release.layout import INTERACTIVEWORLD, RUBRIC
from webapp.accounts.access import Actor, require_role
from webapp.accounts.audit import log
from webapp.accounts.models import Role
from webapp.catalog.models import Engine, HumanPolicy, Provider, Suite, Task
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.suites import create_suite
from webapp.catalog.services.tasks import attach_pack, new_version
from webapp.core.errors import Refusal

RELEASE_TITLE = "InteractiveBench"
PAPERS_HUMAN = "gemini-3.1-pro-preview"


class SuiteChange(StrEnum):
    CREATED = "Imported"
    FILLED_IN = "Filled in"
    NONE = "Nothing changed in"


@dataclass(frozen=True)
class SuiteImport:
    suite: Suite
    change: SuiteChange
    warnings: list[str]

    def __str__(self) -> str:
        counts = list(self.suite.tasks.values_list("criteria_count", "playable"))
        return (
            f"{self.change} {self.suite}: {len(counts)} tasks, "
            f"{sum(criteria for criteria, _ in counts)} criteria, "
            f"{sum(playable for _, playable in counts)} playable TaskPacks."
        )


def import_suite(
    actor: Actor,
    directory: Path,
    *,
    partial: bool = False,
    title: str = "",
    description: str = "",
    hidden: bool = False,
    name: str = "",
    generator: str = "",
) -> SuiteImport:
    """Verify every pin, then create the suite and its boards, or nothing at all.

    `name` is the folder's name in messages. `generator` names the generated suite whose public
    draw this is.
    """
    require_role(actor, Role.ADMIN)
    release = read_release(directory, partial=partial, name=name)
    rubric = parse_rubric(release.rubric, source=RUBRIC)
    with transaction.atomic():
        if known := _known_suite(release):
            if hidden and not known.hidden:
                raise Refusal(f"These tasks are already public, as {known}. Use another seed.")
            return SuiteImport(known, _fill_in(actor, known, release), release.warnings)
        is_release = release.name == INTERACTIVEWORLD
        suite = create_suite(
            actor,
            title or (RELEASE_TITLE if is_release else release.name[:100]),
            [_create_task(task, rubric, frozen=is_release) for task in release.tasks],
            digest=release.identity,
            rubric_sha256=release.rubric_sha256,
            is_release=is_release,
            hidden=hidden,
            missing=list(release.missing),
            generator=generator,
        )
        if is_release:
            _open_release_boards(actor, suite)
        else:
            open_board(actor, suite, description=description)
        return SuiteImport(suite, SuiteChange.CREATED, release.warnings)


def _known_suite(release: Release) -> Suite | None:
    """The rubric pins every pack, so with files missing on either side it is the identity."""
    same_rubric = Suite.objects.filter(rubric_sha256=release.rubric_sha256).order_by("-pk")
    for suite in same_rubric:
        if suite.digest == release.identity or suite.missing or release.missing:
            return suite
    return None


def _create_task(source: ReleaseTask, rubric: Rubric, *, frozen: bool) -> Task:
    task = new_version(rubric.entries[source.task_id], None, {})
    task.state, task.frozen = Task.State.APPROVED, frozen
    _attach(task, source)
    return task


def _attach(task: Task, source: ReleaseTask) -> None:
    if source.pack:
        attach_pack(task, source.pack, _labels(source))
    elif source.unread:
        task.pack_text, task.unfair_reasons = source.unread.text, [source.unread.problem]
        task.opening_text = json.dumps(source.opening) if source.opening else ""
    task.save()


def _fill_in(actor: Actor, suite: Suite, release: Release) -> SuiteChange:
    """Give a partial suite what it lacked, from a copy that has all that it had.

    Only a whole release, whose pins vouch for it, may replace an opening from a cut file.
    """
    tasks = {task.name: task for task in suite.tasks.all()}
    pairs = [(tasks[source.task_id], source) for source in release.tasks]
    same = suite.digest == release.identity and suite.missing == list(release.missing)
    # A later version of Egoboard may read a pack that an earlier one could not.
    now_read = any(
        source.pack and source.pack.has_opening and not task.playable for task, source in pairs
    )
    if (not suite.missing or same) and not now_read:
        return SuiteChange.NONE
    if not release.complete and not all(_keeps(task, source) for task, source in pairs):
        return SuiteChange.NONE
    for task, source in pairs:
        _attach(task, source)
    suite.digest, suite.missing = release.identity, list(release.missing)
    suite.save()
    log(actor, "filled in", suite, suite.digest)
    return SuiteChange.FILLED_IN


def _keeps(task: Task, source: ReleaseTask) -> bool:
    return (
        (bool(source.pack or source.unread) or not task.pack_text)
        and task.opening in (None, source.opening)
        and task.labels.keys() <= source.label_images.keys()
    )


def _labels(source: ReleaseTask) -> dict[str, bytes]:
    return {path: file.read_bytes() for path, file in source.label_images.items()}


def _open_release_boards(actor: Actor, suite: Suite) -> None:
    open_board(
        actor,
        suite,
        description="The frozen release on Isaac Sim, with the paper's Human.",
        engine=Engine.ISAAC,
        human_policy=HumanPolicy.MODEL,
        human_provider=Provider.GEMINI,
        human_model=PAPERS_HUMAN,
    )
    open_board(
        actor,
        suite,
        suffix="rehearsal",
        title="Rehearsal" if suite.version == 1 else f"Rehearsal v{suite.version}",
        description=(
            "InteractiveWorld's TaskPacks on the built-in engine, for trying an endpoint. "
            "Its scores are never ranked, and are not InteractiveBench results."
        ),
        is_ranked=False,
    )
