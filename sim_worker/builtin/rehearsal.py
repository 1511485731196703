"""An episode without pictures or files, for whoever writes or checks a task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from egobench.assistant.baselines import Baseline, Policy, baseline
from egobench.assistant.conversation import Update
from egobench.assistant.factory import check_players, make_episode
from egobench.assistant.validity import InvalidEpisode
from sim_worker.builtin.results import result_of
from sim_worker.messages import (
    AssistantTurn,
    EpisodeResult,
    EpisodeSettings,
    Event,
    HumanAction,
    HumanSpeech,
)
from taskpacks import TaskPack


@dataclass(frozen=True)
class Rehearsal:
    result: EpisodeResult
    events: tuple[Event, ...]
    updates: tuple[Update, ...]
    """What the Assistant was given on each tick."""

    @property
    def sticking_point(self) -> tuple[str, str] | None:
        """The first line that the wearer had to ask about, or else the last one, and its answer."""
        line, last = "", None
        for event in self.events:
            if isinstance(event, AssistantTurn) and event.text:
                line = event.text
            elif isinstance(event, HumanSpeech) and line:
                last = (line, event.text)
                if event.clarification:
                    break
        return last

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


def rehearse(
    pack: TaskPack,
    assistant: Baseline | Callable[[Update], str],
    *,
    human: Literal["literal", "scripted"] = "literal",
    seed: int = 0,
    max_ticks: int | None = None,
) -> Rehearsal:
    """Play `pack` to its end, and return its result, events and transcript.

    `assistant` is a baseline's name, or a function from each update to a raw reply. `seed` moves
    the furniture, and `max_ticks` replaces the pack's budget. A void episode raises
    `InvalidEpisode`.
    """
    check_players(assistant if isinstance(assistant, str) else "model", human)
    settings = EpisodeSettings(seed=seed, max_ticks=max_ticks)
    episode = make_episode(pack, settings, human=human, render=False)
    policy: Policy = (
        baseline(assistant)
        if isinstance(assistant, str)
        else lambda episode: assistant(episode.conversation.updates[-1])
    )
    last = episode.reset()
    while last.update:
        last = episode.step(policy(episode))
    if last.void:
        raise InvalidEpisode(last.void.check, last.void.cause)
    assert last.ending
    events, updates = episode.trace.events, episode.conversation.updates
    return Rehearsal(result_of(pack, last.ending), tuple(events), tuple(updates))
