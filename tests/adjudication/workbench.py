"""The workbench in Chromium, and a short real video for it to play."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from sim_worker import messages as m
from sim_worker.video import Recorder
from tests.release_run.writer import frame

FPS = 4
EVENTS = (
    m.HumanSpeech(step=0, text="Where does <b>this</b> go?"),
    m.AssistantTurn(step=1, tick=0, mode="speech", text="On the tray.", frames=("f0.png",)),
    m.HumanAction(
        step=2, tick=0, command="[Grab] <cup> (1)", text="Pick up the cup", ok=False, code="TOO_FAR"
    ),
    m.AssistantTurn(step=3, tick=1, mode="silence", frames=("f0.png", "f1.png")),
    m.HumanAction(
        step=4, tick=1, command="[Grab] <cup> (1)", text="Pick up the cup", ok=True, visible=["cup"]
    ),
    m.AssistantTurn(step=5, tick=2, mode="done"),
)


def shade_of(frame_number):
    return 10 * frame_number


@cache
def filmed():
    """What `play` needs for a six-second episode whose frames each have a grey of their own."""
    with TemporaryDirectory() as folder, Recorder(Path(folder), fps=FPS) as recorder:
        for number in range(len(EVENTS) * FPS):
            recorder.show(Image.new("RGB", (128, 96), (shade_of(number),) * 3))
        for event in EVENTS:
            recorder.mark(event.step, event.step, event.step + 1)
        video = recorder.finish()
        files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
    files |= {"f0.png": frame("first"), "f1.png": frame("second")}
    return {"events": EVENTS, "files": files, "video": video}


class Workbench:
    def __init__(self, page):
        self.page = page
        self.root = page.locator("#workbench")
        self.criteria = page.locator("#criteria > li")
        self.keystrokes = 0

    def start(self):
        self.page.goto("/review/")
        expect(self.page.locator("#start-reviewing")).to_be_focused()
        self.press("Enter")
        self.expect_state("ready")
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.keystrokes += 1

    def submit(self):
        """Returns once the next episode, or the end of the queue, is on the screen."""
        before = self.root.get_attribute("data-assignment")
        self.press("Enter")
        self.page.locator(f'#workbench:not([data-assignment="{before}"])').wait_for()

    def expect_state(self, state):
        expect(self.root).to_have_attribute("data-state", state, timeout=20_000)

    def expect_saving(self, state):
        expect(self.page.locator("#save-state")).to_have_attribute(
            "data-state", state, timeout=20_000
        )

    def marks(self, name):
        """Each criterion's `answer` or `status`."""
        return self.criteria.evaluate_all("(rows, name) => rows.map((r) => r.dataset[name])", name)

    def frame_on_screen(self):
        """Read from the picture itself, not from the player's clock."""
        shade = self.page.locator("#screen video").evaluate(
            """async (video) => {
                while (video.seeking || video.readyState < 2) {
                    await new Promise(requestAnimationFrame);
                }
                const canvas = new OffscreenCanvas(1, 1).getContext("2d");
                canvas.drawImage(video, 0, 0, 1, 1);
                return canvas.getImageData(0, 0, 1, 1).data[1];
            }"""
        )
        return round(shade / shade_of(1))

    def step_in_view(self):
        return int(self.page.locator("#steps [aria-current]").get_attribute("data-step"))

    def shown(self):
        """The task, its criteria's keys, and whether all fit. None once the queue is empty."""
        return self.root.evaluate(
            """(root) => root.dataset.state === "empty" ? null : {
                task: root.querySelector("#task-name").textContent,
                keys: [...root.querySelectorAll("#criteria > li")].map((row) => row.dataset.key),
                fits: [document.documentElement, root.querySelector("#criteria")].every(
                    (box) => box.scrollHeight <= box.clientHeight
                        && box.scrollWidth <= box.clientWidth,
                ),
            }"""
        )
