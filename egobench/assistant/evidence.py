"""Whether the facts that decide a task were in some frames. This is geometry, and draws nothing."""

from collections.abc import Iterable

from egobench.assistant.frames import FrameRef
from taskpacks.schema.story import RequiredEvidence


def unshown(fact: RequiredEvidence, frames: Iterable[FrameRef]) -> set[str]:
    """The keys of the things that a fact needs seen, and the labels read, that no frame shows."""
    to_see, to_read = set(fact.seen), set(fact.read)
    # The frames that tell most come first, so that few need be worked out.
    for frame in sorted(frames, key=lambda frame: -frame.worth):
        if to_see:
            to_see -= frame.clip.visible([frame.index])
        if to_read:
            to_read -= frame.clip.legible_labels([frame.index])
    return to_see | to_read
