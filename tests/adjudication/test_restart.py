"""A real server that goes away in mid-review."""

import pytest

from tests.adjudication.workbench import Workbench
from tests.support.server import Server, wait_for


@pytest.mark.exhaustive
@pytest.mark.timeout(900)
def test_a_server_restart_loses_nothing(tmp_path, new_page):
    with Server(tmp_path) as server:
        page = new_page(server.url, reduced_motion="reduce")
        page.goto(server.sign_in_link)
        progress = "/api/v1/reviews/assignments/progress/"
        wait_for(lambda: page.request.get(progress).json()["left"], "an episode to review", 600)
        bench = Workbench(page).start()
        first, *rest = bench.shown()["keys"]
        bench.press("y")
        bench.expect_saving("saved")

        server.stop()
        bench.press(*"n" * len(rest))
        bench.expect_saving("offline")
        assert bench.marks("status") == ["saved", *["saving"] * len(rest)]
        server.start()
        bench.expect_saving("saved")

        assignment = bench.root.get_attribute("data-assignment")
        sheet = page.request.get(f"/api/v1/reviews/assignments/{assignment}/").json()["sheet"]
        answers = {each["criterion"]: each["answer"] for each in sheet["verdicts"]}
        assert answers == {first: "yes", **dict.fromkeys(rest, "no")}
