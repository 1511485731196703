"""What an export is asked for, and what a format must provide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

Source = TypeVar("Source")
Row = dict[str, Any]
Feature = str | list["Feature"] | dict[str, "Feature"]
"""An Arrow type's name, "image" for a file's bytes, a list of one feature, or a struct."""


class ExportRequest(BaseModel):
    """Either `run_dir` or `suite` is set."""

    format: str
    run_dir: Path | None = None
    suite: str | None = None
    seed: int = 0
    count: int | None = None
    scenarios: tuple[str, ...] = ()
    levels: tuple[int, ...] = ()
    mistakes: float | None = None
    frame_cap: int | None = None
    frame_max_side: int | None = None


@dataclass(frozen=True)
class Format(Generic[Source]):
    summary: str
    """For the data card: what a row is, and what trains on it."""
    columns: Mapping[str, tuple[Feature, str]]
    """Each with its type and what it holds."""
    protocol: int
    sources: Callable[[ExportRequest], Mapping[str, Source]]
    """The episodes, by names that are safe for files. It refuses what may not be exported."""
    rows: Callable[[Source], Sequence[Row]]
    """Runs in another process, and always gives the same rows."""
