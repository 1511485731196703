"""`--help` as plain text, since Typer's boxes cut long flags short in a narrow terminal."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand

PROVIDERS = "openai-compatible (the default), openai, anthropic, gemini or http-json."


class SectionedHelp(TyperCommand):
    """Lists each flag under its `rich_help_panel`, which Typer's plain help ignores."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for param in self.get_params(ctx):
            if record := param.get_help_record(ctx):
                sections[getattr(param, "rich_help_panel", None) or "Options"].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)
