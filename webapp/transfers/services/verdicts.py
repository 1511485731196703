"""Evidence that someone filled outside Egoboard."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from rubric import (
    NATIVE_FIELDS,
    Evidence,
    evidence_files,
    parse_evidence,
    score_evidence,
)
from sim_worker.release_run import RunFiles
from taskpacks import InputError
from taskpacks.json_files import read_limited
from webapp.accounts.models import User
from webapp.catalog.models import Suite
from webapp.runs.models import Episode, Run
from webapp.runs.services.reviews import ReviewResult, record_review
from webapp.transfers.selectors import rubric_of
from webapp.transfers.services.request import RunImport, some_of

MOST_FILES = 2000
_DIGEST = re.compile(r'"run_evidence_sha256"\s*:\s*"(sha256:[0-9a-f]{64})"')


def read_files(path: Path, *, name: str) -> dict[str, bytes]:
    """An evidence file, or those of a folder, by the names that messages should give them."""
    if not path.is_dir():
        return {name: read_limited(path, source=name)}
    paths = evidence_files(path)
    if len(paths) > MOST_FILES:
        raise InputError(f"{name}: holds more than the limit of {MOST_FILES} evidence files")
    for file in paths:
        RunFiles(path).check(file)
    named = {f"{name}/{file.name}": file for file in paths}
    return {source: read_limited(file, source=source) for source, file in named.items()}


def parse_files(files: Mapping[str, bytes], suite: Suite) -> list[Evidence]:
    rubric, found = rubric_of(suite), dict[str, Evidence]()
    for name, data in files.items():
        for evidence in parse_evidence(data, rubric, source=name):
            if (first := found.setdefault(evidence.task_id, evidence)) is not evidence:
                raise InputError(f"{name}: {evidence.task_id} is also judged in {first.source}")
    return list(found.values())


def digest_in(data: bytes) -> str | None:
    """The first episode that a file judges, found with no rubric to read it by."""
    found = _DIGEST.search(data.decode(json.detect_encoding(data), errors="replace"))
    return found[1] if found else None


def run_judged_in(files: Mapping[str, bytes], owner: User | None) -> Run:
    """The self-reported run that evidence belongs to. The operator may name anyone's."""
    name, data = next(iter(files.items()))
    if not (digest := digest_in(data)):
        raise InputError(f"{name}: is not evidence: it has no run_evidence_sha256")
    runs = Run.objects.filter(
        source=Run.Source.SELF_REPORTED, episodes__attempt__result_text__contains=digest
    )
    if run := runs.filter(owner=owner).first() or (None if owner else runs.first()):
        return run
    raise InputError(f"{name}: belongs to no run that you have imported. Import the run first")


def check_binding(evidence: Evidence, digest: str | None, native: Mapping[str, object]) -> None:
    """As in InteractiveWorld, whoever judges an episode may change only the criteria."""
    if digest is None:
        raise InputError(f"{evidence.source}: the run has no valid episode of {evidence.task_id}")
    agreements = {
        "run_evidence_sha256": evidence.run_evidence_sha256 == digest,
        "taskpack_sha256": evidence.taskpack_sha256 == evidence.entry.expected_taskpack_sha256,
        "validity": all(evidence.validity.values()),
        "native_taskpack": all(evidence.native[name] == native.get(name) for name in NATIVE_FIELDS),
    }
    if differing := [name for name, agrees in agreements.items() if not agrees]:
        cause = f"differs from the run's episode of {evidence.task_id}"
        raise InputError(f"{evidence.source}: {differing[0]}: {cause}")


def record_verdicts(report: RunImport, judged: Sequence[Evidence]) -> None:
    """Score episodes from complete evidence. A review made here is never replaced."""
    episodes = {row.task.name: row for row in report.run.episodes.select_related("task", "attempt")}
    reviewed_here, unfinished = [], []
    for evidence in judged:
        episode = episodes.get(evidence.task_id)
        result = episode.attempt.result if episode and episode.attempt else None
        digest, native = (result.run_evidence_sha256, dict(result.native)) if result else (None, {})
        check_binding(evidence, digest, native)
        assert episode is not None
        if (scored := score_evidence(evidence)).score is None:
            unfinished.append(f"{evidence.task_id} ({scored.reason})")
        elif episode.review_basis not in ("", Episode.ReviewBasis.IMPORTED):
            reviewed_here.append(evidence.task_id)
        elif episode.criteria_values != evidence.values:
            basis = Episode.ReviewBasis.IMPORTED
            record_review(episode, ReviewResult(values=evidence.values, basis=basis))
            report.verdicts += 1
    if reviewed_here:
        report.notes.append(f"The reviews made here stand for {some_of(reviewed_here)}.")
    if unfinished:
        report.notes.append(f"Unfinished evidence was not used: {some_of(unfinished)}.")
