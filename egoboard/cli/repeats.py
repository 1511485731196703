"""A flag that is given twice is a mistake: the last would win without a word."""

from collections import Counter
from typing import Any

from typer.core import TyperGroup

from taskpacks.errors import InputError


class NoRepeatedFlags(TyperGroup):
    """As the root, it checks whichever command is called."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        command: Any = self
        rest = list(args)
        while rest and rest[0] in getattr(command, "commands", ()):
            command = command.commands[rest.pop(0)]
        # A resilient parser leaves every other mistake to the real one.
        trial = command.context_class(command, parent=ctx, resilient_parsing=True)
        _, _, given = command.make_parser(trial).parse_args(rest)
        for flag, times in Counter(given).items():
            if times > 1 and not flag.multiple:
                names = " or ".join((*flag.opts[:1], *flag.secondary_opts))
                raise InputError(f"{names} is given more than once. Keep the one that you mean")
        return super().resolve_command(ctx, args)
