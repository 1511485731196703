"""Suites whose tasks are only seeds, and have no TaskPack or rubric."""

import secrets

from django.db import transaction

from egobench.tracks import Track
from egobench.world_model import tasks as seeded
from taskpacks import digest_of
from webapp.catalog.models import Suite, Task
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.suites import create_suite


@transaction.atomic
def load_suite(track: Track, generator: seeded.Suite) -> Suite:
    """With a board, unless its planner is a model, which an admin must name."""
    rows = [_row(track, spec, spec.task_id) for spec in generator.draw()]
    suite = create_suite(
        None,
        generator.title,
        Task.objects.bulk_create(rows),
        digest=digest_of([row.pack_sha256 for row in rows]),
        generator=generator.name,
        track_name=track.name,
    )
    if not generator.needs_vision_model:
        open_board(None, suite)
    return suite


def draw_task(slot: Task, seed: str) -> Task:
    spec = seeded.Task.model_validate_json(slot.pack_text).drawn(seed)
    task = _row(slot.track, spec, f"{slot.name}-{secrets.token_hex(5)}")
    task.state, task.slot = Task.State.RETIRED, slot
    task.save()
    return task


def _row(track: Track, spec: seeded.Task, name: str) -> Task:
    return Task(
        track_name=track.name,
        name=name,
        version=1,
        state=Task.State.APPROVED,
        pack_text=(text := spec.model_dump_json()),
        pack_sha256=digest_of(text),
        category=spec.kind.capitalize(),
        scenario=spec.scenario,
        summary=spec.summary,
        criteria_count=0,
        tick_budget=spec.rules.decisions,
        playable=True,
    )
