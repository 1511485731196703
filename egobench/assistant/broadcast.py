"""Everything that a watcher gets: numbered steps, the live picture and the video."""

from collections.abc import Callable
from io import BytesIO

from PIL import Image

from egobench.assistant.assistant import Answer
from egoworld import Clip, Step
from sim_worker.messages import AssistantTurn, Event, HumanAction, HumanSpeech, Note
from sim_worker.video import Recorder

REPEATED_SPEECH_S = 0.5
LIVE_JPEG_QUALITY = 80


class Broadcast:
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
        self.tick: int | None = None
        self.steps = 0
        self.assistant_turns = 0

    def assistant(self, answer: Answer) -> None:
        mode, text = answer.reply.mode, answer.reply.text
        self._on_event(
            AssistantTurn(
                step=self.steps, tick=self.tick, mode=mode, text=text, frames=answer.frames
            )
        )
        if self._recorder and mode == "speech" and "Assistant" not in self._last_words:
            self._recorder.use_as_poster()
        self.assistant_turns += 1
        self._caption("Assistant", "(done)" if mode == "done" else text)

    def human(self, text: str) -> None:
        self._on_event(HumanSpeech(step=self.steps, tick=self.tick, text=text))
        self._caption("Human", text)

    def action(self, step: Step, text: str, *, held: str | None, visible: frozenset[str]) -> None:
        self._on_event(
            HumanAction(
                step=self.steps,
                tick=self.tick,
                command=str(step.command),
                text=text,
                ok=step.ok,
                code=str(step.reason),
                held=held,
                visible=tuple(sorted(visible)),
            )
        )
        start_s = self._recorder.now_s if self._recorder else 0.0
        self.show(step.clip)
        if self._recorder:
            self._recorder.mark(self.steps, start_s)
        self.steps += 1

    def note(self, text: str) -> None:
        self._on_event(Note(tick=self.tick, text=text))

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

    def _caption(self, speaker: str, text: str) -> None:
        if self._recorder and text:
            repeated = self._last_words.get(speaker) == text
            seconds = REPEATED_SPEECH_S if repeated else None
            self._recorder.speak(self.steps, speaker, text, seconds=seconds)
        elif self._recorder:
            self._recorder.mark(self.steps, self._recorder.now_s)
        if text:
            self._last_words[speaker] = text
        self.steps += 1
