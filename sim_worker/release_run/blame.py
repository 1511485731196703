"""Whose failure an episode is that InteractiveWorld calls invalid.

InteractiveWorld would play every such episode again. But a reply can make one invalid, and a model
that has seen a task must not get a second try at it that way.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from rubric import VALIDITY_CHECKS
from sim_worker.messages import Failure
from sim_worker.release_run.records import HumanRow, ResultRow
from sim_worker.release_run.wording import read_command

_CAUSES = {
    "assistant_transport_ok": "a call to the Assistant failed",
    "human_executor_ok": "the Human gave no usable reply or left its script",
    "no_material_human_leakage": "the Human acted on what it could not know",
    "scene_setup_ok": "the scene did not set up",
    "frames_usable": "the frames are unusable",
    "simulator_ok": "the simulator missed an action",
    "runtime_complete": "the episode did not finish",
    "trace_complete": "the trace is incomplete",
}
_WITHIN_A_REPLYS_REACH = {"simulator_ok", "human_executor_ok", "no_material_human_leakage"}
_OFF_SCRIPT = (
    *("watch_opening_mismatches", "watch_default_mismatches"),
    *("watch_planned_speech_mismatches", "watch_planned_speech_repeats"),
)
_AFTER_SPEECH = {
    ("human_invalid_attempt_limit_exhausted",): "the Human found no way to do as it was told",
    ("human_ask_instruction_violations", "human_unseen_grab_blocks"): (
        "the Human could follow the instruction only by breaking its own rules"
    ),
    ("action_retry_invalid",): "the instruction led to an action that can't be done",
    _OFF_SCRIPT: "the Human lost its place in the script after the Assistant spoke",
}
_GOAL_MET_IN_OPENING = "TaskPack continuous WATCH handoff"
"""In the error that is raised when a goal is met, or broken, as a watch task's opening ends."""


def failure_of(row: ResultRow, transcript: Callable[[], Sequence[HumanRow]]) -> Failure | None:
    """Why the row's episode is void, if it is. `transcript` is read only when it decides that."""
    checks = row.validity_evidence or {}
    failed = [name for name in VALIDITY_CHECKS if not checks.get(name)]
    if not (failed or row.error):
        return None
    cause = next(_replies_doing(row, failed), "") if row.assistant_control == "model" else ""
    if cause and not (any(map(row.count, _OFF_SCRIPT)) and _slipped_unprompted(transcript())):
        return Failure(fault="model", message=f"InteractiveWorld voided the episode: {cause}.")
    if row.error:
        message = f"InteractiveWorld's runner stopped with an error: {row.error}"
        return Failure(fault="platform", message=message[:2000])
    causes = "; ".join(f"{_CAUSES[name]} ({name})" for name in failed)
    message = f"InteractiveWorld voided the episode: {causes}."
    if checks.get("assistant_transport_ok") is False:
        return Failure(fault="endpoint", message=message)
    if row.count("human_http_fail"):
        return Failure(fault="human", message=message)
    return Failure(fault="platform", message=message, replayable=False)


def _replies_doing(row: ResultRow, failed: Sequence[str]) -> Iterator[str]:
    spoke = row.process_metrics.assistant_spoken_turns > 0
    counters = row.counters or {}
    if row.error:
        if spoke and _GOAL_MET_IN_OPENING in row.error:
            yield "the Assistant had the Human take a scored action during the opening"
        return
    # A recovery starts only while the Assistant is still silent, and is itself invalid.
    invalid_anyway = ("human_http_fail", "watch_preassistant_recovery_chains_started")
    if set(failed) - _WITHIN_A_REPLYS_REACH or any(map(row.count, invalid_anyway)):
        return
    unopened = counters.get("score_baseline_captured") is False
    if unopened and counters.get("stop_reason") == "assistant_done":
        yield "the Assistant said $done$ before the opening was over"
    if spoke:
        yield from (cause for names, cause in _AFTER_SPEECH.items() if any(map(row.count, names)))
        if unopened:
            yield "the Assistant kept the Human from finishing the opening"


def _slipped_unprompted(transcript: Sequence[HumanRow]) -> bool:
    """Whether a watch task's Human left its script before it had heard a word."""
    for row in takewhile(lambda row: not row.interaction_active_instruction, transcript):
        if row.human_retry_only:
            continue
        if line := row.interaction_planned_speech:
            if (row.human_say or "").strip() != line.strip():
                return True
        elif (plan := row.interaction_private_plan) and _gist(row.human_action) != _gist(plan):
            return True
    return False


def _gist(text: str | None) -> tuple[str, ...] | None:
    command = read_command(text or "")
    return (command.family, *command.keys[:2]) if command else None
