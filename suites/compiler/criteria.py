"""A draft's marks as a rubric entry, in the protocol of its family."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from suites.authoring import Draft
from suites.authoring.marks import Mark, Marks
from suites.compiler.world import Json
from taskpacks import TaskPack

RUBRIC_VERSION = "egoboard-1"


@dataclass(frozen=True)
class _Protocol:
    name: str
    kind: str
    results: str
    constraints: str
    manner: str
    """The lists of `score_spec` that take each role of mark."""
    each_earns_credit: bool = False
    """It has no gates, so a constraint that doing nothing keeps would earn completion."""


_PROTOCOLS = {
    "GUIDE": _Protocol("StateScore-v2", "weighted_groups", "groups", "gates", "gates"),
    "ORCHESTRATE": _Protocol("StateBundle-v1", "state_bundles", "bundles", "gates", "gates"),
    "NARRATE": _Protocol(
        "CFSS-StateScore",
        "cfss_groups",
        "terminal_groups",
        "terminal_groups",
        "transition_gates",
        True,
    ),
    "ASK": _Protocol("ASK-PCS", "terminal_atoms", "atoms", "atoms", "atoms", True),
    "WATCH": _Protocol(
        "WATCH-binary", "state_conjunction", "conditions", "conditions", "conditions"
    ),
    "FIND": _Protocol("FIND-C-pass-binary", "causal_checks", "checks", "checks", "checks"),
}


def rubric_entry(draft: Draft, pack: TaskPack) -> Json:
    protocol, marks = _PROTOCOLS[pack.family], draft.marks
    results = [mark for mark in marks.marks if mark.role == "result"]
    sections = {
        "result": protocol.results,
        "constraint": protocol.constraints,
        "manner": protocol.manner,
    }
    lists: dict[str, list[Json]] = {name: [] for name in sections.values()}
    for role, name in sections.items():
        for number, mark in enumerate((m for m in marks.marks if m.role == role), start=1):
            if role == "constraint" and protocol.each_earns_credit:
                mark = _on_top_of(results, mark)
            weight = {"weight": 1 / len(results)} if name == "groups" else {}
            lists[name].append({"id": f"{role}_{number}", **weight, **_criterion(mark, marks)})
    required = (m for m in marks.marks if sections[m.role] != "transition_gates")
    return {
        "task_id": pack.task_id,
        "source_family": pack.family,
        "assigned_category": draft.scenario.category,
        "protocol": protocol.name,
        "rubric_version": f"{RUBRIC_VERSION}/{protocol.name}",
        "expected_taskpack_sha256": pack.sha256,
        "task_summary": draft.scenario.summary,
        "strict_success_criterion": " ".join(mark.description for mark in required),
        "criteria_count": len(marks.marks),
        "score_spec": {"kind": protocol.kind, **lists},
    }


def rubric_document(name: str, entries: Sequence[Json]) -> Json:
    return {
        "schema_version": "interactiveworld-balanced120-rubric/1.0",
        "benchmark_id": name,
        "task_count": len(entries),
        "assigned_category_counts": Counter(entry["assigned_category"] for entry in entries),
        "source_family_counts": Counter(entry["source_family"] for entry in entries),
        "tasks": list(entries),
    }


def _on_top_of(results: Sequence[Mark], mark: Mark) -> Mark:
    rest = mark.description[0].lower() + mark.description[1:]
    return replace(
        mark,
        description=f"All of the above is achieved, and {rest}",
        states=(*(state for result in results for state in result.states), *mark.states),
    )


def _criterion(mark: Mark, marks: Marks) -> Json:
    row: Json = {"description": mark.description, "capability": mark.capability}
    if mark.role != "manner":
        points = marks.points
        row["check"] = {"points": [points[s] for s in mark.states], "process": mark.process}
    return row
