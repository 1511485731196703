"""The release's eight checks. An episode that fails one is void, and is never scored."""

from typing import Literal, get_args

Check = Literal[
    "scene_setup_ok",
    "runtime_complete",
    "trace_complete",
    "frames_usable",
    "assistant_transport_ok",
    "human_executor_ok",
    "simulator_ok",
    "no_material_human_leakage",
]
CHECKS: tuple[Check, ...] = get_args(Check)


class InvalidEpisode(Exception):
    """A check failed. Playing on would spend the submitter's tokens on a void episode."""

    def __init__(self, check: Check, cause: str) -> None:
        super().__init__(f"{check} failed: {cause}")
        self.check = check


class HumanEndpointError(InvalidEpisode):
    """The Human's model gave no answer: its owner's to fix, unlike the Human's other faults."""

    def __init__(self, cause: str) -> None:
        super().__init__("human_executor_ok", f"the Human's endpoint: {cause}")


def failed_check(message: str) -> Check | None:
    """The check that a void attempt's message names."""
    return next((check for check in CHECKS if message.startswith(f"{check} failed")), None)
