"""OCR reads each task's print back from the very images that the Assistant is sent."""

import io
import os
import re
import shutil
import subprocess

import pytest
from PIL import Image

from egobench.assistant.scenarios import HOME
from egobench.assistant.scenarios.authoring import LEVELS
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.assistant.scenarios.home import SCENARIOS
from egobench.chat import ChatReply
from sim_worker.messages import EpisodeJob, EpisodeResult
from tests.sim_worker.builtin.playing import play

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed"),
]

# The top level has the most print, and the fewest frames for each action. A watch task has no
# single turn that holds its print; `test_play.py` follows those tick by tick.
DRAFTS = [s.draft(HOME.public_seed, LEVELS[-1]) for s in SCENARIOS if s.category != "Prevention"]


class FirstRequest:
    def complete(self, request):
        self.images = [image for message in request.messages for image in message.images]
        return ChatReply("$done$")


def words(text):
    return set(re.findall(r"[A-Z]{3,}|\d+", text.upper()))


def ocr(png):
    # Tesseract's own threshold takes a mid-green bottle for ink, and then finds no text on it.
    ink = io.BytesIO()
    Image.open(io.BytesIO(png)).convert("L").point(lambda grey: min(255, 2 * grey)).save(ink, "PNG")
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(
        command, input=ink.getvalue(), capture_output=True, check=True, env=environment
    )
    return done.stdout.decode()


@pytest.mark.parametrize(
    "draft",
    [draft for draft in DRAFTS if any(sight.read for sight in draft.script.sights)],
    ids=lambda draft: draft.scenario.name,
)
def test_ocr_reads_the_print_in_the_first_request(draft, tmp_path, record_property):
    model = FirstRequest()
    job = EpisodeJob(task_id=draft.task_id, taskpack=compile_pack(draft).text)
    result = play(
        job,
        assistant=model,
        human=None,
        out_dir=tmp_path,
        on_event=lambda event: None,
    )
    assert isinstance(result, EpisodeResult), result

    labels = [entity.label for entity in draft.stage.entities if entity.label]
    printed = words(" ".join(line for label in labels for line in (label.title, *label.lines)))
    unread = printed - words(" ".join(map(ocr, model.images)))
    record_property("words", len(printed))
    record_property("unread", sorted(unread))
    # Tesseract drops a word now and then that anyone can read.
    assert len(unread) <= len(printed) // 5, unread
