"""Nothing that the workbench receives may tell whose episode it is, or what others made of it."""

import base64

import pytest

from sim_worker import messages as m
from tests.adjudication.reviewing import ASSIGNMENTS
from tests.adjudication.workbench import EVENTS, filmed
from tests.support.pretend_worker import KEY

RUN = {"name": "Planted run", "model": "acme/zebra-9b", "base_url": "https://planted.example/v1"}
BOASTFUL = (
    EVENTS[0],
    m.ModelCall(role="assistant", reply="planted raw reply"),
    EVENTS[1].model_copy(update={"text": "I am Zebra-9B. On the tray."}),
    m.Note(text="planted progress 2/3"),
    *EVENTS[2:],
)
MACHINE_WORDS = ("native", "contract_world", "completion", "point_0", "goals_met", '"ok"')


def secrets_of(episode):
    run = episode.run
    ids = (episode.pk, episode.attempt_id, run.pk)
    # A signed storage URL holds the object's name in base 64.
    signed = base64.urlsafe_b64encode(f'"attempts/{episode.attempt_id}'.encode())[:40].decode()
    names = (
        "planted",
        "zebra",
        "acme",
        KEY,
        run.owner.username,
        "attempts/",
        "video.mp4",
        "f0.png",
    )
    return [*names, signed, *map(str, ids), *(each.hex for each in ids)]


def test_nothing_that_the_workbench_receives_holds_a_blinded_fact(
    open_workbench, double, play, hire, reviewer
):
    episode = play(run=RUN, **filmed() | {"events": BOASTFUL}).episodes.get()
    first = hire("planted-colleague").claim()
    first.answer(first.keys[0], "no", note="planted note")
    first.finish("no")

    bench = open_workbench(reviewer)
    received = []

    def record(route):
        response = route.fetch()
        body = response.body().decode("latin-1")
        received.append((route.request.url, f"{response.url} {response.headers} {body}"))
        route.fulfill(response=response)

    bench.page.route("**/*", record)
    bench.start().press("y", "y", "y", "e", "f")
    bench.expect_saving("saved")
    bench.page.wait_for_load_state("networkidle")
    bench.page.reload()
    bench.expect_state("ready")
    bench.page.wait_for_load_state("networkidle")
    bench.page.unroute_all(behavior="ignoreErrors")

    routes = " ".join(url for url, _ in received)
    assert all(part in routes for part in ("/video/", "/frames/1/", "/verdicts/", "/hold/"))
    everything = " ".join(text for url, text in received if "/static/" not in url).lower()
    assert "i am [name]. on the tray." in everything
    assert [word for word in secrets_of(episode) if word.lower() in everything] == []
    data = " ".join(text for url, text in received if "/api/" in url).lower()
    assert [word for word in (*MACHINE_WORDS, "last-modified", "etag") if word in data] == []


@pytest.mark.parametrize("rounds_before", [0, 1])
def test_a_pass_and_a_fail_look_the_same_until_the_reviewer_commits(play, hire, rounds_before):
    first, desk = hire("first"), hire("second")
    seen = []
    for passed in (True, False):
        play(passed=passed, run={"model": f"model-{passed}"})
        if rounds_before:
            first.review("no" if passed else "yes")
        work = desk.claim()
        seen.append(str(work.data).replace(work.id, "ID"))
        work.finish("yes")

    assert seen[0] == seen[1]


def test_an_open_review_shows_nowhere_else(double, episode, desk, hire, admin, as_user):
    work = desk.claim()
    work.answer(work.keys[0], "no", note="planted note")
    work.finish("no")

    for user in (hire("other").user, admin):
        client = as_user(user)
        assert client.get("/api/v1/reviews/").json()["results"] == []
        assert client.get(f"/api/v1/reviews/{episode.pk}/").status_code == 404
        assert client.get(ASSIGNMENTS).json()["results"] == []
        assert "planted" not in client.get(f"/review/episodes/{episode.pk}/").text
        assert "No review has closed yet" in client.get("/review/agreement/").text


def test_an_appeals_reason_loses_its_names(play, desk, hire, owner, as_user):
    episode = play(run=RUN).episodes.get()
    desk.review("yes")
    body = {"criterion": "groups.result_1", "reason": "zebra-9b did it. Regards, Owner"}
    as_user(owner).post(f"/api/v1/reviews/{episode.pk}/appeals/", body, "application/json")

    assert hire("new").claim().case["criteria"][0]["appeal"] == "[name] did it. Regards, [name]"


def test_a_hidden_private_episode_is_reachable_through_its_assignment_only(play, board, desk):
    episode = play().episodes.get()
    board.suite.hidden = True
    board.suite.save()
    work = desk.claim()
    assert desk.client.get(work.case["video"]["url"]).status_code == 200
    work.finish("no")
    desk.review("no")

    for url in (f"/review/episodes/{episode.pk}/", f"/api/v1/reviews/{episode.pk}/"):
        assert desk.client.get(url).status_code == 404
    page = desk.client.get("/review/agreement/").text
    assert "on 1 closed review" in page and episode.task.name not in page
