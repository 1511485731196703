"""Rubrics, the six scoring protocols, evidence files and their aggregate."""

from rubric.entries import Check, Criterion, Rubric, TaskRubric, load_rubric, parse_rubric
from rubric.evidence import (
    NATIVE_FIELDS,
    VALIDITY_CHECKS,
    Evidence,
    evidence_files,
    parse_evidence,
    prepare_evidence,
    read_evidence,
)
from rubric.protocols import PROTOCOL_OF_FAMILY, PROTOCOLS
from rubric.results import Aggregate, Rates, TaskResult, aggregate, score_evidence
from rubric.scoring import RubricScore, Value, read_check, score_verdicts, unjudged, value_problem

__all__ = [
    "NATIVE_FIELDS",
    "PROTOCOLS",
    "PROTOCOL_OF_FAMILY",
    "VALIDITY_CHECKS",
    "Aggregate",
    "Check",
    "Criterion",
    "Evidence",
    "Rates",
    "Rubric",
    "RubricScore",
    "TaskResult",
    "TaskRubric",
    "Value",
    "aggregate",
    "evidence_files",
    "load_rubric",
    "parse_evidence",
    "parse_rubric",
    "prepare_evidence",
    "read_check",
    "read_evidence",
    "score_evidence",
    "score_verdicts",
    "unjudged",
    "value_problem",
]
