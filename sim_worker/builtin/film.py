"""An episode as a watcher gets it: events in step with the live picture, and the video."""

from collections.abc import Callable
from io import BytesIO

from PIL import Image

from egobench.assistant.episode import Transition
from egobench.assistant.events import AssistantTurn, HumanAction, HumanSpeech
from egoworld import Clip
from sim_worker.messages import Event
from sim_worker.video import Recorder

REPEATED_SPEECH_S = 0.5
LIVE_JPEG_QUALITY = 80


class Film:
    """Draws a clip only if someone is looking. Silence takes no time in the video."""

    def __init__(
        self,
        on_event: Callable[[Event], None],
        on_frame: Callable[[bytes], None] | None = None,
        recorder: Recorder | None = None,
    ) -> None:
        self._on_event = on_event
        self._on_frame = on_frame
        self._recorder = recorder
        self._last_words: dict[str, str] = {}

    def add(self, transition: Transition) -> None:
        recorder = self._recorder
        for event in transition.events:
            self._on_event(event)
            if isinstance(event, HumanAction):
                start_s = recorder.now_s if recorder else 0.0
                self.show(transition.clips[event.step])
                if recorder:
                    recorder.mark(event.step, start_s)
            elif recorder and isinstance(event, HumanSpeech):
                self._caption(recorder, event.step, "Human", event.text)
            elif recorder and isinstance(event, AssistantTurn):
                if event.mode == "speech" and "Assistant" not in self._last_words:
                    recorder.use_as_poster()
                text = "(done)" if event.mode == "done" else event.text
                self._caption(recorder, event.step, "Assistant", text)

    def show(self, clip: Clip) -> None:
        if not (self._recorder or self._on_frame):
            return
        for pixels in clip.frames():
            image = Image.fromarray(pixels)
            if self._recorder:
                self._recorder.show(image)
            if self._on_frame:
                jpeg = BytesIO()
                image.save(jpeg, "JPEG", quality=LIVE_JPEG_QUALITY)
                self._on_frame(jpeg.getvalue())

    def _caption(self, recorder: Recorder, step: int, speaker: str, text: str) -> None:
        if not text:
            recorder.mark(step, recorder.now_s)
            return
        repeated = self._last_words.get(speaker) == text
        recorder.speak(step, speaker, text, seconds=REPEATED_SPEECH_S if repeated else None)
        self._last_words[speaker] = text
