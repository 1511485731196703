"""From a filled-in draft to InteractiveWorld's formats."""

from egobench.assistant.scenarios.compiler.criteria import rubric_entry
from egobench.assistant.scenarios.compiler.pack import compile_pack

__all__ = ["compile_pack", "rubric_entry"]
