"""An episode without pictures or files, for whoever writes or checks a task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from egobench.assistant.assistant import Answer, Assistant, Update
from egobench.assistant.broadcast import Broadcast
from egobench.assistant.replies import parse_reply
from egoworld import World
from sim_worker.builtin.casting import cast, check_cast
from sim_worker.builtin.engine import result_of
from sim_worker.messages import AssistantTurn, EpisodeResult, Event, HumanAction, HumanSpeech
from taskpacks import TaskPack


@dataclass(frozen=True)
class Rehearsal:
    result: EpisodeResult
    events: tuple[Event, ...]
    updates: tuple[Update, ...]
    """What the Assistant was given on each tick."""

    @property
    def transcript(self) -> str:
        lines = []
        for event in self.events:
            if isinstance(event, AssistantTurn) and event.mode != "silence":
                lines.append(f"Assistant: {event.text or '(done)'}")
            elif isinstance(event, HumanSpeech):
                lines.append(f"Human: {event.text}")
            elif isinstance(event, HumanAction):
                lines.append(f"  {event.command}" + ("" if event.ok else f" -> {event.code}"))
        return "\n".join(lines)


@dataclass(frozen=True)
class _Policy:
    reply_to: Callable[[Update], str]

    def answer(self, update: Update) -> Answer:
        return Answer(parse_reply(self.reply_to(update)))


@dataclass(frozen=True)
class _Overheard:
    assistant: Assistant
    updates: list[Update]

    def answer(self, update: Update) -> Answer:
        self.updates.append(update)
        return self.assistant.answer(update)


def rehearse(
    pack: TaskPack,
    assistant: Literal["oracle-verbal", "silent"] | Callable[[Update], str],
    *,
    human: Literal["literal", "scripted"] = "literal",
    seed: int = 0,
    max_ticks: int | None = None,
) -> Rehearsal:
    """Play a baseline, or a function from each update to a raw reply. A void episode raises."""
    check_cast(assistant if isinstance(assistant, str) else "model", human)
    pack.require_opening()
    events: list[Event] = []
    updates: list[Update] = []
    with World(pack, seed=seed, render=False) as world:
        ending = cast(
            pack,
            world,
            Broadcast(events.append),
            assistant=assistant if isinstance(assistant, str) else _Policy(assistant),
            human=human,
            wrap=lambda seated: _Overheard(seated, updates),
        ).run(max_ticks=max_ticks, rendered=False)
    return Rehearsal(result_of(pack, ending), tuple(events), tuple(updates))
