"""Each snapshot had a copy of every row. PostgreSQL needs this apart from changes to tables."""

import hashlib
import json
import zlib
from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def share_entries(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    snapshots = apps.get_model("leaderboard", "Snapshot").objects.using(database)
    entries = apps.get_model("leaderboard", "Entry").objects.using(database)
    ids: dict[str, int] = {}
    for snapshot in snapshots.select_related("board__suite").order_by("pk"):
        placings: dict[str, list[Any]] = {"rubric": [], "native": []}
        for standing in snapshot.standings.order_by("position"):
            data = standing.data
            ranks = [data.pop(name) for name in ("rank", "best_rank", "worst_rank")]
            del data["submitter"]
            digest = hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
            if digest not in ids:
                fields = {"run_id": standing.run_id, "name": standing.name, "data": data}
                ids[digest] = entries.create(digest=digest, **fields).pk
            placings[standing.measure].append([ids[digest], *ranks, None, None])
        columns = {measure: list(zip(*rows, strict=True)) for measure, rows in placings.items()}
        snapshots.filter(pk=snapshot.pk).update(
            turn=snapshot.pk,
            facts_data=_facts(snapshot.board),
            placings_data=zlib.compress(json.dumps(columns).encode()),
        )


def _facts(board: Any) -> dict[str, Any]:
    return {
        "title": board.title,
        "description": board.description,
        "tasks": board.suite.tasks.count(),
        "answers": "hidden" if board.suite.hidden else "public",
        "engine": board.engine,
        "pins": board.suite.digest,
        "human": board.human_model or board.get_human_policy_display(),
        "human_is_model": bool(board.human_model),
        "seed": board.seed,
        "frame_cap": board.frame_cap,
        "frame_max_side": board.frame_max_side,
        "review_policy": board.review_policy,
    }


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_entries")]

    operations = [migrations.RunPython(share_entries)]
