"""What an import is asked to do, and what it reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from webapp.accounts.models import User
from webapp.catalog.models import Board
from webapp.runs.models import Run

SCRATCH_PREFIX = "import-"
"""Of working folders under the data folder: the system's own is often too small for a run."""

Progress = Callable[[str, float], None]
"""Takes a stage's name, and the share of it that is done."""


@dataclass(frozen=True, kw_only=True)
class ImportRequest:
    path: Path
    """A run directory, evidence for a run imported earlier, or an archive of either."""
    source_name: str
    """What its sender calls it."""
    owner: User | None = None
    board: Board | None = None
    name: str = ""
    is_public: bool = False
    adjudication: Path | None = None
    """Evidence to use in place of the run's own `evidence/adjudicated`."""
    use_evidence: bool = True


@dataclass
class RunImport:
    run: Run
    added: int = 0
    verdicts: int = 0
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        summary = self.run.summary
        changes = [f"{self.added} new {_episodes(self.added)}"] if self.added else []
        if self.verdicts:
            changes.append(f"verdicts for {self.verdicts} {_episodes(self.verdicts)}")
        lines = [
            f"Imported {' and '.join(changes)}." if changes else "Nothing valid was new.",
            f"{self.run.name} on {self.run.board} has {summary.finished} valid "
            f"{_episodes(summary.finished)} and {summary.void} void.",
        ]
        if self.run.departures:
            lines.append(f"It is a trial, so it is not ranked: {'; '.join(self.run.departures)}.")
        return "\n".join([*lines, *self.notes])


def _episodes(count: int) -> str:
    return "episode" if count == 1 else "episodes"


def some_of(names: list[str]) -> str:
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more
