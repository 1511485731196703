"""Whatever tabs, outages and reloads do, each answer is kept or is shown in a conflict."""

import random
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect

from adjudication.models import Assignment, Verdict
from tests.adjudication.workbench import Workbench, filmed

WORDS = {"yes": "yes", "no": "no", "cant-tell": "can’t tell"}
ANSWER = """([index, answer]) => {
    if (document.getElementById("workbench").dataset.state !== "ready") return null;
    const row = document.querySelectorAll("#criteria > li")[index];
    const shown = row.dataset.answer;
    row.querySelector(`button[data-answer="${answer}"]`).click();
    return shown;
}"""
ALL_SENT = """async () => {
    const isPending = ([name, text]) =>
        name.startsWith("egoboard.review.") && !JSON.parse(text).refusal;
    for (let tries = 0; Object.entries(localStorage).some(isPending); tries++) {
        if (tries > 400) throw new Error("A change was never sent.");
        await new Promise((resume) => setTimeout(resume, 50));
    }
}"""


class Tab(Workbench):
    """A workbench whose line to the API is `up`, `down`, or `deaf` to the replies."""

    def __init__(self, page, url):
        super().__init__(page)
        self.line = "up"
        page.on("dialog", lambda warning: warning.accept())
        page.route(lambda url: "/api/" in url and "/video/" not in url, self._carry)
        page.goto(url)
        self.expect_state("ready")

    def _carry(self, route):
        if self.line == "up":
            return route.continue_()
        if self.line == "deaf":
            route.fetch()
        return route.abort()

    def connect(self):
        self.line = "up"
        self.page.evaluate("dispatchEvent(new Event('online'))")

    def settle(self):
        self.expect_state("ready")
        state = self.page.locator("#save-state:is([data-state=saved], [data-state=conflict])")
        state.wait_for(timeout=20_000)
        # A conflict shows at once, while later changes are still on their way.
        self.page.evaluate(ALL_SENT)

    def unsaved(self, index):
        notices = self.page.locator("#refusals span").all_inner_texts()
        mine = [each for each in notices if each.startswith(f"Criterion {index + 1} ")]
        return {key for key in WORDS for each in mine if f"you entered {WORDS[key]}." in each}


@dataclass
class Press:
    tab: Tab
    index: int
    answer: str
    replaced: str


@pytest.fixture
def open_tabs(open_workbench, play, desk):
    play(**filmed())
    work, opened = desk.claim(), []

    def two(browsers):
        first = open_workbench(desk.user).page
        second = open_workbench(desk.user).page if browsers == 2 else first.context.new_page()
        opened.extend(Tab(page, work.assignment["url"]) for page in (first, second))
        return opened

    yield two
    for tab in opened:
        tab.page.unroute_all(behavior="ignoreErrors")


def saved(key):
    return Verdict.objects.filter(criterion=key).values_list("answer", flat=True).last()


@pytest.mark.parametrize("browsers", [1, 2])
def test_an_answer_equal_to_one_that_another_tab_took_back_is_not_lost(open_tabs, browsers):
    first, second = open_tabs(browsers)
    key = first.marks("key")[0]
    first.line = second.line = "down"
    first.press("n", "ArrowUp", "y")
    if browsers == 1:
        expect(second.criteria.first).to_have_attribute("data-answer", "yes")
    second.press("n")
    second.page.reload()
    for tab in (first, second):
        tab.connect()
        tab.settle()

    expected = ("no", set()) if browsers == 1 else ("yes", {"no"})
    assert (saved(key), second.unsaved(0)) == expected


SWEEP = [pytest.param(seed, marks=pytest.mark.exhaustive) for seed in range(2, 24)]


@pytest.mark.parametrize("seed", [0, 1, *SWEEP])
def test_every_answer_is_kept_or_shown_in_a_conflict(open_tabs, seed):
    rng, tabs = random.Random(seed), open_tabs(browsers=1 + seed % 2)
    keys = tabs[0].marks("key")
    for _ in range(3):
        presses = []
        for _ in range(16):
            tab, act = rng.choice(tabs), rng.choices(["answer", "line", "reload"], [12, 4, 1])[0]
            index, answer = rng.randrange(2), rng.choice(list(WORDS))
            line = rng.choice(["up", "down", "down", "deaf"])
            if act == "reload":
                # Chromium asks before it leaves a page only if someone has touched that page.
                tab.page.mouse.click(1, 1)
                tab.page.reload()
            elif act == "line":
                tab.connect()
                tab.line = line
            elif (replaced := tab.page.evaluate(ANSWER, [index, answer])) is not None:
                presses.append(Press(tab, index, answer, replaced))
        for tab in rng.sample(tabs, 2):
            tab.connect()
        for tab in tabs:
            tab.settle()

        assert presses
        for number, press in enumerate(presses):
            later = [each for each in presses[number + 1 :] if each.index == press.index]
            taken_back = any(e.tab is press.tab or e.replaced == press.answer for e in later)
            kept = {saved(keys[press.index])} | press.tab.unsaved(press.index)
            assert taken_back or press.answer in kept, (number, presses)
        for tab in tabs:
            tab.page.locator("#refusals .notice button:first-of-type").evaluate_all(
                "(buttons) => buttons.forEach((keep) => keep.click())"
            )


def test_the_queue_says_what_was_submitted_offline_and_sends_it(open_workbench, play, desk):
    play(**filmed())
    tab = Tab(open_workbench(desk.user).page, desk.claim().assignment["url"])
    tab.line = "down"
    tab.press("y", "y", "y", "Enter")
    tab.page.goto("/review/")
    notice = tab.page.locator("#unsent")
    expect(notice).to_contain_text("4 changes to your reviews are kept in this browser")

    tab.connect()
    expect(notice).to_contain_text("The review is closed.", timeout=20_000)
    expect(tab.page.locator("#queue")).to_contain_text("The queue is empty", timeout=20_000)
    assert Assignment.objects.get().state == "submitted"
    tab.page.unroute_all(behavior="ignoreErrors")
