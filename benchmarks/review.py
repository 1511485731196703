"""How fast reviewing is.

`python -m benchmarks.review` times the Agreement page at 1,000 runs of `home`, each episode read by
two of twenty reviewers. Their verdicts are drawn at random, and tallied by the server's own code.

`python -m benchmarks.review RELEASE_DIR` times the wait for the next episode in the workbench.
Chromium reviews an imported run of all InteractiveWorld's tasks, on `egoboard up` over loopback.
The wait runs from the key that submits to the next episode's criteria and first video frame.
"""

import random
import statistics
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.leaderboard import add_runs
from egoboard.cli.server import open_server
from rubric import load_rubric
from tests.adjudication.workbench import Workbench
from tests.release_run.writer import write_run
from tests.support.browser import FLAGS, find_chromium
from tests.support.server import Server

RUNS, REVIEWERS, GOLD_EPISODES = 1000, 20, 100
LIMIT_S = 0.5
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


def time_agreement() -> None:
    with tempfile.TemporaryDirectory() as folder:
        open_server(Path(folder), create=True)
        time_agreement_page(add_reviewed_runs())


def time_agreement_page(board) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from webapp.accounts.models import User

    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="curator"))
    for label, query in (("all boards", {}), ("one board", {"board": board.slug})):
        times = []
        for _ in range(7):
            started = time.process_time()
            with CaptureQueriesContext(connection) as queries:
                page = client.get("/review/agreement/", query)
            times.append(time.process_time() - started)
            assert f"on {RUNS * board.suite.tasks.count():,} closed reviews" in page.text
        middle = statistics.median(times)
        print(
            f"Agreement at {RUNS:,} runs, {label}: {middle * 1000:.0f} ms of CPU, "
            f"{middle / LIMIT_S:.2f} of the limit; {len(queries)} queries"
        )


def add_reviewed_runs():
    from django.db import transaction

    from adjudication.models import Review
    from webapp.accounts.models import User
    from webapp.catalog.models import Board
    from webapp.first_start import load_drawn_suites

    load_drawn_suites()
    add_runs(board := Board.objects.get(slug="home"), RUNS)
    curator = User.objects.create_user("curator", is_curator=True)
    people = [User.objects.create_user(f"reviewer-{number}") for number in range(REVIEWERS)]
    draw, tasks = random.Random(0), board.suite.tasks.in_bulk()
    for run in board.runs.all():
        with transaction.atomic():
            add_reviews(run, tasks, people, draw)
    gold = Review.objects.values("pk")[:GOLD_EPISODES]
    Review.objects.filter(pk__in=gold).update(gold_by=curator)
    return board


def add_reviews(run, tasks, people, draw: random.Random) -> None:
    from adjudication.machine import MachineReading
    from adjudication.models import DisputeTally, ReadingTally, Review, ReviewTally
    from adjudication.services.tallies import compare

    reviews = Review.objects.bulk_create(
        Review(episode=episode, attempt_id=episode.attempt_id, is_tallied=True)
        for episode in run.episodes.all()
    )
    compared, disputes, readings = [], [], []
    for review in reviews:
        review.episode.task = task = tasks[review.episode.task_id]
        criteria = task.rubric.criteria
        truth = {each.key: review.episode.rubric_pass or draw.random() < 0.5 for each in criteria}
        checks = {each.key: truth[each.key] for each in criteria if each.check}
        machine = MachineReading(checks, frozenset(truth.keys() - checks), all(truth.values()))
        tally, disputed = compare(review, [read(criteria, truth, draw) for _ in "ab"], machine)
        compared.append(tally)
        disputes += disputed
        for reviewer in draw.sample(people, 2):
            place = {"review": review, "board": run.board, "reviewer": reviewer}
            readings.append(ReadingTally(seconds=round(draw.lognormvariate(3.7, 0.6)), **place))
            if draw.random() < 0.1:
                readings.append(
                    ReadingTally(gold_right=3, gold_answered=draw.randint(3, 4), **place)
                )
    for model, rows in (
        (ReviewTally, compared),
        (DisputeTally, disputes),
        (ReadingTally, readings),
    ):
        model.objects.bulk_create(rows)


def read(criteria, truth, draw: random.Random):
    """A reviewer who is wrong one time in twenty, and gives a tenth of graded criteria a part."""
    from adjudication.consensus import Reading

    values = {key: held != (draw.random() < 0.05) for key, held in truth.items()}
    parts = [each.key for each in criteria if each.graded and draw.random() < 0.1]
    return Reading(frozenset(truth), values | {key: draw.randint(1, 9) / 10 for key in parts})


if __name__ == "__main__":
    if len(sys.argv) > 1:
        time_workbench(Path(sys.argv[1]).resolve())
    else:
        time_agreement()
