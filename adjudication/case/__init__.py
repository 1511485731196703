"""All that a reviewer is shown of an episode, and nothing that says whose it is."""

from adjudication.case.file import (
    Case,
    case_of,
    filming_for,
    frame_names,
    oracle_attempt,
    oracle_plays,
)

__all__ = ["Case", "case_of", "filming_for", "frame_names", "oracle_attempt", "oracle_plays"]
