"""Our video of an InteractiveWorld episode: the model's frames, under the public dialogue."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from sim_worker.messages import AssistantTurn, Event, HumanAction, HumanSpeech, Video
from sim_worker.release_run.frames import FrameCopier, Sighting
from sim_worker.video import Recorder

FPS = 4
PAUSE_AFTER_ACTION_S = 0.5
MAX_DURATION_S = 4 * 3600


def make_video(events: Sequence[Event], frames: FrameCopier, out_dir: Path) -> Video | None:
    """None if the run captured no frames."""
    if not frames.sightings:
        return None
    actions = [event for event in events if isinstance(event, HumanAction)]
    clips = _clips_by_step(actions, frames.sightings)
    with Recorder(out_dir, fps=FPS) as recorder:
        for sighting in clips.get(None, ()):
            recorder.show(frames.image(sighting.name))
        for event in events:
            start_s = recorder.now_s
            if start_s > MAX_DURATION_S:
                break
            if isinstance(event, HumanAction):
                for sighting in clips.get(event.step, ()):
                    recorder.show(frames.image(sighting.name))
                recorder.hold(PAUSE_AFTER_ACTION_S)
                recorder.mark(event.step, start_s)
            elif isinstance(event, HumanSpeech):
                recorder.speak(event.step, "Human", event.text)
            elif isinstance(event, AssistantTurn) and event.mode == "speech":
                recorder.speak(event.step, "Assistant", event.text)
            elif isinstance(event, AssistantTurn):
                recorder.mark(event.step, start_s)
        return recorder.finish()


def _clips_by_step(
    actions: Sequence[HumanAction], sightings: Sequence[Sighting]
) -> dict[int | None, list[Sighting]]:
    """The frames of each action. Those under None come before any action."""
    clips: dict[int | None, list[Sighting]] = {}
    opening = [action for action in actions if action.tick is None]
    step: int | None = None
    for (tick, provenance), group in groupby(sightings, lambda seen: (seen.tick, seen.provenance)):
        if tick == 0:
            # Not every action of the opening is shown, so each clip is matched by its command.
            sources = [f"prologue:{action.command}" for action in opening]
            if provenance.source in sources:
                index = sources.index(provenance.source)
                step, opening = opening[index].step, opening[index + 1 :]
        else:
            earlier = (action.step for action in actions if (action.tick or 0) < tick)
            step = max(earlier, default=step)
        clips.setdefault(step, []).extend(group)
    return clips
