"""An export's `README.md`, which is also what tells `datasets` where the rows are."""

from importlib.metadata import version
from typing import Any

from egoboard.data.format import ExportRequest, Format

CARD = "README.md"
_TEXT = """\
---
license: mit
language: [en]
tags: [egoboard, synthetic, egocentric]
configs:
- config_name: default
  data_files:
  - split: train
    path: data/*.parquet
---

# Egoboard training data: {format}

{summary}

{rows:,} rows from {episodes:,} episodes, made by Egoboard {version} under protocol {protocol}.

```python
rows = datasets.load_dataset("PATH/TO/THIS/FOLDER", split="train")
```

## Columns

| Column | Holds |
|---|---|
{columns}

## Source

{source}

The scenes, frames and the wearer's words are simulated, and no person appears. Nothing comes from \
InteractiveWorld or from a hidden suite.

## Limits

The tasks come from the same scenarios as Egoboard's boards. Declare it when you submit a model \
that was trained on them, and its row will say so. What is learned from one simulator \
may not carry over to real ones.
"""
_FROM_A_RUN = (
    "The episodes of one local evaluation, played again from its recorded replies. The model's own "
    "words are under that model's terms. Its tasks are those that `egoboard evaluate` always "
    "plays, so to measure a model that was trained on these rows, use a fresh draw."
)


def data_card(request: ExportRequest, form: Format[Any], episodes: int, rows: int) -> str:
    options = request.model_dump(exclude={"format", "run_dir"})
    given = ", ".join(f"{name} `{it}`" for name, it in options.items() if it not in (None, ()))
    return _TEXT.format(
        format=request.format,
        summary=form.summary,
        rows=rows,
        episodes=episodes,
        version=version("egoboard"),
        protocol=form.protocol,
        columns="\n".join(f"| `{name}` | {text} |" for name, (_, text) in form.columns.items()),
        source=_FROM_A_RUN if request.run_dir else f"Tasks drawn for this export, with {given}.",
    )
