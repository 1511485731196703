from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.utils import timezone
from playwright.sync_api import expect

from adjudication.models import Assignment, Flag, Verdict
from tests.adjudication.workbench import filmed
from webapp.runs.models import Episode, Run, has_score


@pytest.fixture
def bench(open_workbench, play, reviewer):
    play(tasks=2, **filmed())
    return open_workbench(reviewer).start()


def stored():
    return list(Verdict.objects.order_by("pk").values_list("answer", flat=True))


def test_the_video_and_the_transcript_seek_each_other_to_the_frame(bench):
    page = bench.page
    page.locator("#steps li", has_text="On the tray.").click()
    assert bench.frame_on_screen() == 4

    for key, frame, step in [
        (".", 5, 1),
        (",", 4, 1),
        (",", 3, 0),
        ("e", 23, 5),
        ("ArrowLeft", 19, 4),
        ("ArrowLeft", 11, 2),
        ("0", 0, 0),
    ]:
        bench.press(key)
        assert (bench.frame_on_screen(), bench.step_in_view()) == (frame, step), key

    page.locator("#marks .failed").click()
    assert bench.frame_on_screen() == 8
    page.locator("#things li", has_text="cup").click(position={"x": 20, "y": 8})
    for frame in (19, 11):
        bench.press("]")
        assert bench.frame_on_screen() == frame

    bench.press("+", "+", "+", " ")
    assert page.locator("#screen video").evaluate("(video) => video.playbackRate") == 4
    expect(page.locator("#steps [aria-current]")).to_have_attribute("data-step", "5")
    expect(page.locator("#steps")).to_contain_text("Where does <b>this</b> go?")

    bench.press("f")
    expect(page.get_by_alt_text("Frame 2 of 2 sent at step 3")).to_have_js_property(
        "naturalWidth", 64
    )


def test_keys_answer_cite_note_tag_and_undo(bench):
    page = bench.page
    bench.press("ArrowRight", "s", "m")
    page.keyboard.type("not sure, yet")
    bench.press("Enter", "7", "y", "u", "Enter")
    expect(page.locator("#message")).to_have_text("Criterion 2 has no answer yet.")

    bench.press("n", "p")
    expect(page.locator("#message")).to_contain_text("no partial credit")
    bench.press("c", "g", "4")
    assert bench.marks("answer") == ["partial", "no", "cant-tell"]
    bench.submit()
    bench.expect_saving("saved")

    assignment = Assignment.objects.get(state="submitted")
    first = assignment.verdicts.filter(criterion="groups.result_1").last()
    assert (first.credit, first.step, first.note) == (0.7, 1, "not sure, yet")
    assert list(assignment.error_tags.values_list("kind", "step")) == [("planning", 1)]


def test_the_mouse_alone_reviews_and_flags(bench):
    page = bench.page
    for row in bench.criteria.all():
        row.get_by_role("button", name="Yes").click()
    page.locator("#submit").click()
    expect(page.locator("#message")).to_contain_text("The review is closed.")

    page.get_by_role("button", name="Broken").click()
    page.get_by_label("What is broken?").fill("No picture")
    page.get_by_role("button", name="Flag it").click()
    bench.expect_state("empty")

    assert Episode.objects.filter(has_score("rubric", metric="pass", value=1)).count() == 1
    assert Flag.objects.get().reason == "No picture"


def test_going_offline_in_mid_review_loses_nothing(bench):
    page = bench.page
    bench.press("y")
    bench.expect_saving("saved")
    page.wait_for_load_state("networkidle")

    page.context.set_offline(True)
    bench.press("y", "y")
    bench.expect_saving("offline")
    assert bench.marks("status") == ["saved", "saving", "saving"]
    # The next episode was loaded ahead, so work goes on.
    bench.submit()
    bench.press("n")
    assert stored() == ["yes"]

    page.context.set_offline(False)
    bench.expect_saving("saved")
    assert stored() == ["yes", "yes", "yes", "no"]
    assert Episode.objects.filter(has_score("rubric", metric="pass", value=1)).count() == 1


def test_a_reload_sends_what_a_restarting_server_missed(bench):
    page = bench.page
    page.on("dialog", lambda warning: warning.accept())

    def lose_the_reply(route):
        route.fetch()
        route.fulfill(status=502, body="Bad gateway")

    page.route("**/verdicts/", lose_the_reply)
    bench.press("y", "n", "m")
    page.keyboard.type("half a thought")
    bench.expect_saving("offline")
    assert "saved" not in bench.marks("status")
    page.goto("about:blank")
    page.unroute_all(behavior="ignoreErrors")
    page.go_back()
    bench.expect_state("ready")

    assert bench.marks("answer") == ["yes", "no", ""]
    expect(page.locator("#note")).to_have_value("half a thought")
    assert stored() == ["yes", "no", ""]


def test_a_second_browser_asks_before_it_overwrites(bench, open_workbench, reviewer):
    other = open_workbench(reviewer)
    other.page.goto(bench.page.url)
    other.expect_state("ready")
    other.page.wait_for_load_state("networkidle")
    # Else the tab would catch up as it regains the focus.
    other.page.route("**/hold/", lambda route: route.abort())
    bench.press("y")
    bench.expect_saving("saved")

    other.page.context.set_offline(True)
    other.press("n", "ArrowUp", "c", "y", "y")
    other.submit()
    other.page.context.set_offline(False)
    other.expect_saving("conflict")
    assert not Assignment.objects.filter(state="submitted").exists()

    other.page.get_by_role("button", name="Open it").click()
    expect(other.page.locator("#refusals")).to_contain_text(
        "Criterion 1 is saved as yes from another tab. Here you entered can’t tell."
    )
    other.page.get_by_role("button", name="Use mine").click()
    other.expect_saving("saved")
    assert stored() == ["yes", "yes", "yes", "cant-tell"]


def test_two_reviewers_who_disagree_get_a_third(open_workbench, double, play, hire):
    episode = play(**filmed()).episodes.get()
    first, second, third = [open_workbench(hire(name).user) for name in ("a", "b", "c")]
    first.start().press("y", "y", "y")
    second.start()
    first.submit()
    first.expect_state("empty")
    assert second.marks("answer") == ["", "", ""]
    second.press("y", "y", "n")
    second.submit()

    third.start()
    expect(third.page.locator("#stage")).to_have_text("Tie-break")
    assert third.marks("key") == ["gates.constraint_1"]
    expect(third.criteria).not_to_contain_text("said")
    third.press("n")
    third.submit()

    episode.refresh_from_db()
    assert (episode.rubric_pass, episode.review_basis, episode.disputed) == (False, "double", True)


def test_the_workbench_passes_the_accessibility_checks_in_light_and_dark(
    open_workbench, play, reviewer
):
    play(**filmed())
    bench = open_workbench(reviewer).start()
    bench.press("y", "n", "c")
    bench.expect_saving("saved")
    for scheme, keys in (("light", []), ("dark", []), ("dark", ["?"])):
        bench.page.emulate_media(color_scheme=scheme)
        bench.press(*keys)
        results = Axe().run(bench.page)
        assert results.violations_count == 0, results.generate_report()


def test_a_late_warning_is_shown_whole_and_outlasts_the_next_answers(
    open_workbench, play, reviewer, hire
):
    play(tasks=2, **filmed())
    bench = open_workbench(reviewer, viewport={"width": 1280, "height": 720}).start()
    bench.press("y", "y", "y")
    bench.expect_saving("saved")
    bench.page.wait_for_load_state("networkidle")
    Assignment.objects.update(expires_at=timezone.now())
    Assignment.objects.filter(verdicts=None).update(expires_at=timezone.now() + timedelta(hours=1))
    hire("other").review("yes")
    bench.submit()
    warning = bench.page.locator("#receipt span")
    expect(warning).to_contain_text("too late to decide. This episode has passed to someone else.")

    bench.press(*"y" * bench.criteria.count())
    expect(warning).to_be_in_viewport(ratio=1)
    for words in (warning, bench.page.locator("#message")):
        assert words.evaluate("(box) => box.scrollWidth <= box.clientWidth")


def test_the_reviewer_is_told_which_episode_needs_a_causal_review(open_workbench, play, reviewer):
    marked = play(requires_causal_review=True, **filmed())
    Run.objects.filter(pk=marked.pk).update(review_priority=1)
    play(**filmed())
    bench = open_workbench(reviewer).start()
    notice = bench.page.get_by_text("could not confirm that the Human did")
    expect(notice).to_be_visible()

    bench.press("y", "y", "y")
    bench.submit()
    expect(notice).to_be_hidden()
