"""A rubric of our own with one task under each protocol."""

from rubric import (
    NATIVE_FIELDS,
    PROTOCOL_OF_FAMILY,
    VALIDITY_CHECKS,
    Rubric,
    TaskRubric,
    prepare_evidence,
)

PIN, DIGEST = "sha256:" + "a" * 64, "sha256:" + "b" * 64


def entry(family, **changes):
    """Two criteria, `first` and `second`, and a gate `safe` where the protocol has gates."""
    criteria = [{"id": name, "description": f"The {name} thing."} for name in ("first", "second")]
    if family == "GUIDE":
        criteria = [criteria[0] | {"weight": 0.25}, criteria[1] | {"weight": 0.75}]
    gates = [{"id": "safe", "description": "No harm."}] if PROTOCOL_OF_FAMILY[family].gates else []
    fields = {
        "task_id": f"{family}-1",
        "family": family,
        "category": "Looking" if family in ("FIND", "WATCH") else "Doing",
        "taskpack_sha256": PIN,
        "rubric_version": "1",
        "criteria": criteria,
        "gates": gates,
    }
    return TaskRubric.build(**fields | changes)


RUBRIC = Rubric.build("Six", map(entry, PROTOCOL_OF_FAMILY))


def values(task, *given):
    return {criterion.key: value for criterion, value in zip(task.criteria, given, strict=True)}


def all_values(task, held):
    return {row.key: float(held) if row.graded else held for row in task.criteria}


def evidence(task, held=True):
    pending = prepare_evidence(
        task,
        run_evidence_sha256=DIGEST,
        validity=dict.fromkeys(VALIDITY_CHECKS, True),
        native=dict.fromkeys(NATIVE_FIELDS, True),
    )
    return pending.filled(all_values(task, held))
