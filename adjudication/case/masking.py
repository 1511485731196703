"""Keeping a run's names out of what a reviewer reads."""

import re

from webapp.catalog.naming import any_of
from webapp.runs.models import Run

SHORTEST_MASKED = 4
"""A shorter name would blank out ordinary words."""


def masked(text: str, run: Run, *others: str) -> str:
    """Models do introduce themselves, and appellants do sign."""
    names = {*others}
    if not run.is_baseline:
        names |= {run.name, run.model, run.model.rpartition("/")[2]}
    telling = [name for name in names if len(name) >= SHORTEST_MASKED]
    return re.sub(any_of(telling), "[name]", text, flags=re.IGNORECASE) if telling else text
