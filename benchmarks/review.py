"""How fast reviewing is.

`python -m benchmarks.review RELEASE_DIR` times the wait for the next episode in the workbench.
Chromium reviews an imported run of all InteractiveWorld's tasks, on `egoboard up` over loopback.
The wait runs from the key that submits to the next episode's criteria and first video frame.
"""

import statistics
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from rubric import load_rubric
from tests.adjudication.workbench import Workbench
from tests.release_run.writer import write_run
from tests.support.browser import FLAGS, find_chromium
from tests.support.server import Server

GLANCE_MS = 1000
STOPWATCH = """
window.shownAt = (before) => new Promise((resolve) => {
    const check = () => {
        const page = document.getElementById("workbench")?.dataset;
        const hasFrame = document.querySelector("#screen video")?.readyState >= 2;
        const isNew = page?.state === "ready" && page.assignment !== before;
        if (page?.state === "empty") resolve(null);
        else if (isNew && hasFrame) resolve(performance.now());
        else requestAnimationFrame(check);
    };
    requestAnimationFrame(check);
});
window.loaded = shownAt(null);
addEventListener("keydown", (event) => {
    const before = document.getElementById("workbench")?.dataset.assignment;
    if (event.key !== "Enter" || !before) return;
    window.waited = shownAt(before).then((at) => at && at - event.timeStamp);
}, true);
"""


def measure(page: Page) -> dict[str, list[float]]:
    page.add_init_script(STOPWATCH)
    bench = Workbench(page).start()
    glance, rush, reload = "After a second on the episode", "With no pause at all", "A page load"
    waits: dict[str, list[float]] = {glance: [], rush: [], reload: []}
    for way in cycle(waits):
        if not (shown := bench.shown()):
            break
        if way == reload:
            page.reload()
            waits[way].append(page.evaluate("loaded"))
            page.wait_for_timeout(GLANCE_MS)
        bench.press(*"y" * len(shown["keys"]))
        if way == glance:
            page.wait_for_timeout(GLANCE_MS)
        bench.submit()
        if way != reload and (waited := page.evaluate("waited")):
            waits[way].append(waited)
    return waits


def time_workbench(release: Path) -> None:
    rubric = load_rubric(release / "benchmark/evaluation/rubric.json")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), "--slots", "0") as server,
        sync_playwright() as playwright,
    ):
        run = write_run(Path(folder) / "run", rubric.tasks, frame_size=(512, 405))
        server.command("release", "import", release, "--partial")
        server.command("runs", "import", run)
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(base_url=server.url, viewport={"width": 1366, "height": 768})
        page.goto(server.sign_in_link)
        waits = measure(page)
    slowest = max(statistics.median(each) for each in waits.values())
    for way, each in waits.items():
        middle, high = statistics.median(each), statistics.quantiles(each, n=20)[-1]
        print(
            f"{way}: median {middle:.0f} ms, 95th percentile {high:.0f} ms, of {len(each)}; "
            f"{middle / slowest:.2f} of the slowest way"
        )


if __name__ == "__main__":
    time_workbench(Path(sys.argv[1]).resolve())
