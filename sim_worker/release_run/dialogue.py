"""InteractiveWorld's dialogue log as our events.

Only what is known to be public becomes a step: what was said aloud, and the parsed command.
All else in the log, the Human's raw completions and the progress markers among it, is a `Note`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from sim_worker.messages import AssistantTurn, Event, HumanAction, HumanSpeech, Note
from sim_worker.release_run.frames import FrameCopier
from sim_worker.release_run.records import ActionRow, DialogueEntry, EpisodeEvaluation
from sim_worker.release_run.wording import command_in_words, read_command
from taskpacks import TaskPack

MAX_NOTE_CHARS = 20_000

_OUTCOME_CODE = re.compile(r"[A-Z]+(?:_[A-Z]+)+")
_ALOUD = ("opening", "speech")
_EMPTYING = ("place", "place_inside", "place_on_floor", "release", "attach")
_TAKING = ("pick", "answer_phone", "detach")


@dataclass(frozen=True)
class ActionDetail:
    """What only the evaluation file, written at the end, knows of an action."""

    code: str | None = None
    visible: tuple[str, ...] | None = None


def action_details(evaluation: EpisodeEvaluation) -> dict[int, ActionDetail]:
    """By tick. The Human's rows are numbered by call, so they are matched up by their content."""
    details, start = {}, 0
    for action in evaluation.human_action_trace:
        commands = (action.command, action.command_before_qualification or action.command)
        visible = None
        for index, row in enumerate(evaluation.transcript[start:], start):
            if row.human_action in commands and action.human_raw in (None, row.human_raw):
                # The list is also empty where InteractiveWorld did not look, so that says nothing.
                visible, start = tuple(row.visible_object_keys_internal or ()) or None, index + 1
                break
        details[action.tick] = ActionDetail(_failure_code(action), visible)
    return details


def _failure_code(action: ActionRow) -> str | None:
    outcomes = action.attempts[-1].outcomes if action.attempts else []
    reasons = [(outcome.reason or "").upper() for outcome in outcomes if not outcome.ok]
    return next(filter(_OUTCOME_CODE.fullmatch, (*reasons, *action.failures)), None)


def amendments(
    events: Iterable[Event], details: Mapping[int, ActionDetail]
) -> Iterator[HumanAction]:
    """The actions to which the details add something, with it added."""
    for event in events:
        if isinstance(event, HumanAction) and event.tick is not None and event.tick in details:
            detail = details[event.tick]
            code = event.code if event.ok else detail.code or event.code
            if (
                amended := event.model_copy(update={"code": code, "visible": detail.visible})
            ) != event:
                yield amended


class DialogueReader:
    """Give it the log's entries in order. An action is held back until its outcome is known."""

    def __init__(self, frames: FrameCopier, pack: TaskPack | None) -> None:
        self._frames = frames
        self._pack = pack
        self._steps = count()
        self._attempted: DialogueEntry | None = None
        self._held: str | None = None

    def read(self, entry: DialogueEntry) -> Iterator[Event]:
        channel = entry.detail("channel")
        if entry.kind == "marker":
            yield from self._read_marker(entry)
            return
        if entry.speaker in ("assistant", "human"):
            yield from self.settle()
        if entry.speaker == "assistant" and entry.kind in ("utterance", "silence"):
            yield self._assistant_turn(entry)
        elif entry.speaker == "human" and entry.kind == "utterance" and channel in _ALOUD:
            yield HumanSpeech(step=next(self._steps), tick=entry.tick, text=entry.text or "")
        else:
            self._attempted = entry if channel == "action" else self._attempted
            yield from _note(entry, entry.text)

    def settle(self, *, ok: bool = False, code: str = "FAILED") -> Iterator[HumanAction]:
        """Close the action under way. One that was never seen to succeed has failed."""
        if entry := self._attempted:
            self._attempted = None
            command = str((entry.parse or {}).get("command") or "")
            yield self._action(command, entry.tick, ok=ok, code=code)

    def _read_marker(self, entry: DialogueEntry) -> Iterator[Event]:
        if entry.marker == "prologue_step":
            yield self._action(entry.text or "", entry.tick, ok=True)
            return
        # A refused step may yet be retried within its tick.
        if entry.marker == "env_step" and not entry.detail("refused"):
            yield from self.settle(ok=True)
        elif entry.marker == "command_rejected":
            yield from self.settle(code="REJECTED")
        yield from _note(entry, " ".join(filter(None, (entry.marker, entry.text, entry.ref))))

    def _assistant_turn(self, entry: DialogueEntry) -> AssistantTurn:
        frames = () if entry.tick is None else self._frames.add_request(entry.tick)
        turn = AssistantTurn(step=next(self._steps), tick=entry.tick, mode="silence", frames=frames)
        if entry.detail("mode") == "done":
            return turn.model_copy(update={"mode": "done"})
        if entry.kind == "utterance":
            return turn.model_copy(update={"mode": "speech", "text": entry.text or ""})
        return turn

    def _action(self, command: str, tick: int | None, *, ok: bool, code: str = "") -> HumanAction:
        if ok:
            self._follow_hand(command)
        return HumanAction(
            step=next(self._steps),
            tick=tick,
            command=command,
            text=command_in_words(self._pack, command),
            ok=ok,
            code="OK" if ok else code,
            held=self._held,
        )

    def _follow_hand(self, text: str) -> None:
        if not (command := read_command(text)):
            return
        if command.family in _TAKING:
            self._held = command.keys[0]
        elif command.family == "wipe" and self._held is None:
            # The tool comes first, unless that is furniture.
            fixtures = self._pack.world.fixtures if self._pack else {}
            self._held = command.keys[command.keys[0] in fixtures]
        elif command.family in _EMPTYING or (
            command.family == "look_at" and command.keys[0] == self._held
        ):
            self._held = None


def _note(entry: DialogueEntry, text: str | None) -> Iterator[Note]:
    if text:
        yield Note(tick=entry.tick, text=text[:MAX_NOTE_CHARS])
