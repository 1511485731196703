"""Which frames the Assistant is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from egobench.assistant.thinning import IMAGE_LIMIT, Worth, evenly, most_telling, share_budget
from egoworld import Clip, Step
from taskpacks import TaskPack
from taskpacks.immutable import Immutable

LOOKING = ("look_at", "look_scan")
HANDLING = ("pick", "place", "place_inside", "place_on_floor", "open", "close")


@dataclass(frozen=True)
class FrameRef(Immutable):
    """One frame of a clip. It is drawn only if it is really sent."""

    clip: Clip
    index: int
    worth: Worth = Worth.MOVEMENT


def key_frames(clip: Clip, best: Worth = Worth.OUTCOME) -> list[FrameRef]:
    worth = dict.fromkeys(clip.highlights, Worth.CONTACT)
    worth |= dict.fromkeys((*clip.key_frames[-1:], *clip.telling_frames), best)
    return [FrameRef(clip, index, worth.get(index, Worth.MOVEMENT)) for index in clip.key_frames]


def frames_of(step: Step) -> list[FrameRef]:
    return key_frames(step.clip, Worth.LOOK if step.command.family in LOOKING else Worth.OUTCOME)


def new_frames_of(step: Step) -> list[FrameRef]:
    """Without the action's first instant, which looks like the end of the action before."""
    return [frame for frame in frames_of(step) if frame.index or frame.worth > Worth.MOVEMENT]


def opening_frames(pack: TaskPack, start: Clip, steps: Sequence[Step]) -> list[list[FrameRef]]:
    """The frames of the start and then of each opening action, by the pack's own policy."""
    frames = [key_frames(start), *(frames_of(step) for step in steps)]
    selection = pack.interaction.frame_selection
    if selection.policy == "most_telling":
        everything = [frame for own in frames for frame in own]
        chosen = most_telling(everything, IMAGE_LIMIT, attrgetter("worth"))
        return [[frame for frame in own if frame in chosen] for own in frames]
    kept = _evidence(pack, steps) if selection.policy == "evidence" else range(1, len(frames))
    lengths = [len(own) if n in kept or not steps else 0 for n, own in enumerate(frames)]
    shown = [n for n, length in enumerate(lengths) if length]
    shares = share_budget([lengths[n] for n in shown], IMAGE_LIMIT, selection.recent_intervals)
    share_of = dict(zip(shown, shares, strict=True))
    return [evenly(own, share_of.get(n, 0)) for n, own in enumerate(frames)]


def _evidence(pack: TaskPack, steps: Sequence[Step]) -> set[int]:
    """Numbered as in `opening_frames`: 0 is the start."""
    cited = {
        fact.source_index + 1
        for fact in pack.story.evidence
        if fact.channel == "prologue" and fact.source_index is not None
    }
    families = LOOKING if cited else LOOKING + HANDLING
    telling = {n for n, step in enumerate(steps, 1) if step.command.family in families}
    return (cited or {0}) | telling | {len(steps)}
