"""The figures that the InteractiveWorld paper reports. None of them was measured here.

Source: Table 2 of arXiv 2610.33966 (Wang et al., Meta and Duke University), in percent.
"""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from webapp.catalog.selectors import CATEGORIES

PAPER_URL = "https://arxiv.org/abs/2610.33966"


@dataclass(frozen=True)
class Reported:
    pass_percent: float
    completion_percent: float


@dataclass(frozen=True)
class PaperRow:
    model: str
    organisation: str
    overall: Reported
    categories: tuple[Reported, ...]


@cache
def paper_rows() -> tuple[PaperRow, ...]:
    with Path(__file__).with_name("paper_results.csv").open(newline="") as file:
        return tuple(
            PaperRow(
                row["model"],
                row["organisation"],
                _reported(row, "overall"),
                tuple(_reported(row, category.lower()) for category in CATEGORIES),
            )
            for row in csv.DictReader(file)
        )


def _reported(row: dict[str, str], column: str) -> Reported:
    return Reported(float(row[f"{column}_pass"]), float(row[f"{column}_completion"]))
