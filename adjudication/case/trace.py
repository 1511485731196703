"""An episode's steps, as a reviewer reads them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from adjudication.case.masking import masked
from adjudication.case.things import Tracker
from sim_worker.messages import AssistantTurn, HumanAction
from taskpacks import CommandError, parse_command
from webapp.catalog.naming import Names
from webapp.core.schema import described
from webapp.runs.models import Run
from webapp.runs.recording import PlacedStep

_WORDLESS = {"silence": "(says nothing)", "done": "(says that the task is done)"}


@dataclass(frozen=True, kw_only=True)
class TraceStep:
    """A turn of speech, or an action."""

    step: int
    kind: Literal["assistant", "silence", "done", "human", "action"]
    in_opening: bool = field(metadata=described("Scripted, before the Assistant's first turn."))
    text: str
    start_s: float | None
    end_s: float | None
    failure: str
    remarks: list[str]
    visible: list[str] | None = field(metadata=described("What was in view before an action."))
    frames: list[int] = field(metadata=described("Those sent, as positions in `frame_urls`."))


def trace_of(
    placed: Sequence[PlacedStep], run: Run, names: Names, tracker: Tracker, frames: Sequence[str]
) -> list[TraceStep]:
    numbers = {name: number for number, name in enumerate(frames)}
    steps = []
    for each in placed:
        event = each.event
        assert event.kind != "decision", "Only a track with a rubric is reviewed"
        step = TraceStep(
            step=event.step,
            kind=event.kind,
            in_opening=event.tick is None,
            text=event.text,
            start_s=each.start_s,
            end_s=each.end_s,
            failure="",
            remarks=[],
            visible=None,
            frames=[],
        )
        if isinstance(event, HumanAction):
            step = _as_action(step, event, names, tracker)
        elif event.tick is not None:
            step = replace(step, text=masked(event.text, run))
        if isinstance(event, AssistantTurn):
            step = replace(step, frames=[numbers[name] for name in event.frames])
            if event.mode == "silence" or event.mode == "done":
                step = replace(step, kind=event.mode, text=_WORDLESS[event.mode])
        steps.append(step)
    return steps


def _as_action(step: TraceStep, action: HumanAction, names: Names, tracker: Tracker) -> TraceStep:
    # A model Human's refused attempt may be no command at all.
    with suppress(CommandError):
        command = parse_command(action.command)
        text = names.sharpen(action.text, command)
        remarks = tracker.follow(action, command)
        step = replace(step, text=text, remarks=[] if step.in_opening else remarks)
    return replace(
        step,
        failure="" if action.ok else action.code.replace("_", " ").lower(),
        visible=None if action.visible is None else sorted(map(names.of, action.visible)),
    )
