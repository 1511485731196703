"""From a filled-in draft to the release's formats."""

from suites.compiler.criteria import rubric_entry
from suites.compiler.pack import compile_pack

__all__ = ["compile_pack", "rubric_entry"]
