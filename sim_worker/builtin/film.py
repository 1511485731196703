"""An episode's video: each action's motion, and a pause for each caption. Silence takes no time."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech
from egoworld import FPS, Clip
from sim_worker.messages import Event, Video
from sim_worker.video import Recorder
from sim_worker.video.writer import COMPACT

REPEATED_SPEECH_S = 0.5

Clips = Mapping[int | None, Clip]
"""The motion of each action by its step, and under None the start."""


def film_clips(
    events: Iterable[Event],
    clips: Clips,
    out_dir: Path,
    on_progress: Callable[[float], None] = lambda done: None,
) -> Video | None:
    drawn, total = 0, sum(map(len, clips.values()))

    def show(recorder: Recorder, action: HumanAction | None) -> None:
        nonlocal drawn
        for pixels in clips[action.step if action else None].frames():
            recorder.show(pixels)
            on_progress((drawn := drawn + 1) / total)

    return film(events, show, out_dir)


def film(
    events: Iterable[Event], show: Callable[[Recorder, HumanAction | None], None], out_dir: Path
) -> Video | None:
    """`show` adds an action's pictures or, given None, the start's."""
    last_words: dict[str, str] = {}

    def caption(step: int, speaker: str, text: str) -> None:
        if text:
            seconds = REPEATED_SPEECH_S if last_words.get(speaker) == text else None
            recorder.speak(step, speaker, text, seconds=seconds)
            last_words[speaker] = text
        else:
            recorder.mark(step, recorder.now_s)

    with Recorder(out_dir, fps=FPS, quality=COMPACT) as recorder:
        show(recorder, None)
        for event in events:
            if isinstance(event, HumanAction):
                start_s = recorder.now_s
                show(recorder, event)
                recorder.mark(event.step, start_s)
            elif isinstance(event, HumanSpeech):
                caption(event.step, "Human", event.text)
            elif isinstance(event, AssistantTurn):
                if event.mode == "speech" and "Assistant" not in last_words:
                    recorder.use_as_poster()
                caption(event.step, "Assistant", "(done)" if event.mode == "done" else event.text)
        return recorder.finish()
