"""No series of public requests reveals an unreviewed episode's result on a 120-task board.

Each test changes results behind the site's back, and finds every public answer as it was.
"""

import re

import pytest

from tests.support.played import result
from tests.support.pretend_worker import KEY, submit
from tests.support.reviews import review
from webapp.catalog.models import Task
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.suites import create_suite
from webapp.leaderboard.ranking import rank_board
from webapp.runs.models import Attempt, Episode, Job, Run, Score
from webapp.runs.services.control import retry_voids, set_public
from webapp.runs.services.progress import refresh_run
from webapp.runs.services.reviews import void_episode


@pytest.fixture
def large(board):
    copies = (
        {"pk": None, "name": f"{task.name}-{n}", "scenario": f"{task.scenario}-{n // 5}"}
        | {f.attname: getattr(task, f.attname) for f in Task._meta.fields if f.name not in OWN}
        for task in board.suite.tasks.order_by("pk")
        for n in range(20)
    )
    tasks = Task.objects.bulk_create(Task(**fields) for fields in copies)
    return open_board(None, create_suite(None, "Large", tasks, digest="large"))


PASSING = r'\d+[\s\xa0](second|minute)s?|name="csrfmiddlewaretoken" value="\w+"'
OWN = ("id", "name", "scenario")
VOID, AS_IT_IS = "void", "as it is"
MIXED = [True, False] * 10
"""A category's results. The board has six, one after the other."""


def settle(run, passes):
    """Give the run's first episodes these results, in place of any that they had."""
    for episode, passed in zip(run.episodes.all(), passes, strict=False):
        if passed is AS_IT_IS:
            continue
        if passed is VOID:
            Job.objects.filter(pk=episode.job_id).update(state="void")
            continue
        text = result(passed, video=None).model_dump_json()
        episode.attempt, _ = Attempt.objects.update_or_create(
            job_id=episode.job_id,
            state="finished",
            defaults={"number": episode.job.attempts_before_retry + 1, "result_text": text},
        )
        Score.objects.record(episode, "native", {"pass": passed, "completion": float(passed)})
        episode.awaits_review = run.wants_review and episode.rubric_pass is None
        episode.save()
    Job.objects.filter(episode__attempt__isnull=False).update(state="finished")
    refresh_run(Run.objects.get(pk=run.pk))
    rank_board(run.board)


def public_answers(client, run, *known):
    episodes = list(run.episodes.all()[:2])
    paths = [
        *("/", "/runs/", "/live/", "/api/v1/runs/", run.get_absolute_url()),
        *(f"/api/v1/runs/{run.pk}/{route}" for route in ("", "profile/", "outlook/", "diagnosis/")),
        *(f"/api/v1/boards/large/{route}/" for route in ("leaderboard", "unranked", "snapshots")),
        *("/boards/large/", "/boards/large/snapshots/", f"/api/v1/episodes/?run={run.pk}"),
        *(each.get_absolute_url() for episode in episodes for each in (episode, episode.task)),
        f"/compare/episodes/?episode={episodes[0].pk}",
        *(
            f"{route}?run={other.pk}&run={run.pk}"
            for route in ("/compare/", "/api/v1/comparison/")
            for other in known
        ),
    ]
    if snapshot := run.board.snapshots.first():
        files = ("", "episodes.csv", "ranking.csv", "ranking.tex")
        paths += [snapshot.get_absolute_url() + file for file in files]
    answers = {}
    for path in paths:
        response = client.get(f"{path}{'&' if '?' in path else '?'}score=native")
        assert response.status_code == 200, path
        answers[path] = re.sub(PASSING, "", response.getvalue().decode())
    return answers


def one_task_trial(owner, board):
    name = board.suite.tasks.order_by("pk").first().name
    settle(trial := submit(owner, board, tasks=[name], is_public=True), [True])
    return trial


@pytest.mark.parametrize(
    ("played", "changes", "state"),
    [(7, {}, "running"), (2, {}, "cancelled"), (120, {"seed": 1, "review_trial": True}, None)],
)
def test_nothing_public_depends_on_a_result_of_a_run_that_is_not_ranked(
    large, owner, outsider, client, as_user, played, changes, state
):
    run, trial = submit(owner, large, is_public=True, **changes), one_task_trial(outsider, large)
    Run.objects.filter(pk=run.pk).update(state=state or "running")
    settle(run, [True] * played)
    before = public_answers(client, run, trial)
    settle(run, [False])
    assert public_answers(client, run, trial) == before
    summary = as_user(owner).get(f"/api/v1/runs/{run.pk}/").json()["summary"]
    assert summary["native"]["overall"]["passed"] == played - 1


def test_a_ranked_run_shows_its_totals_and_not_which_episodes_made_them(
    large, owner, outsider, client
):
    run, trial = submit(owner, large, is_public=True), one_task_trial(outsider, large)
    settle(whole := submit(outsider, large, seed=1, is_public=True), [True] + [False] * 119)
    settle(run, [True, False] * 60)
    # With the rest of its category reviewed, the total less theirs would be the first one's.
    for episode in run.episodes.all()[1:20]:
        review(episode)
    before = public_answers(client, run, trial, whole)
    settle(run, [False, True])
    assert public_answers(client, run, trial, whole) == before

    body = client.get("/api/v1/comparison/", {"run": [whole.pk, run.pk]}).json()
    assert (body["paired"], body["lines"][0]["cells"][1]["pass_rate"]) == (False, 0.5)
    review(first := Episode.objects.filter(run=run).first())
    assert client.get(f"/api/v1/episodes/{first.pk}/").json()["native"]["passed"] is False


def board_row(client, run):
    rows = client.get("/api/v1/boards/large/leaderboard/?score=native").json()["results"]
    return next(row for row in rows if row["run"] == str(run.pk))


def native_totals(client, run):
    return client.get(f"/api/v1/runs/{run.pk}/").json()["summary"]["native"]


def review_all(run, episodes):
    for episode in run.episodes.all()[episodes]:
        review(episode)
    rank_board(run.board)


@pytest.mark.parametrize("way", ["retried", "retried while withdrawn", "voided by an admin"])
def test_a_replay_moves_nothing_public_until_it_is_reviewed(
    large, owner, outsider, admin, client, as_user, way
):
    run, rival = (submit(user, large, is_public=True) for user in (owner, outsider))
    settle(rival, [False, *MIXED[1:], *MIXED * 5])
    settle(run, [False if way == "voided by an admin" else VOID, *MIXED[1:], *MIXED * 5])
    if way == "voided by an admin":
        void_episode(admin, run.episodes.first(), "The video is black.")
    set_public(owner, run, way != "retried while withdrawn")
    retry_voids(owner, run, api_key=KEY)
    settle(run, [False])
    set_public(owner, run, True)
    rank_board(large)
    before = public_answers(client, run, rival)
    settle(run, [True])
    assert public_answers(client, run, rival) == before

    row = board_row(client, run)
    assert (row["overall"]["passed"], row["rank"], row["withheld_replays"]) == (59, 1, 1)
    assert board_row(client, rival)["rank"] == 1
    assert native_totals(as_user(owner), run)["overall"]["passed"] == 60
    assert "The board counts it as before" in as_user(owner).get(run.get_absolute_url()).text
    review_all(run, slice(20 if way == "voided by an admin" else 1))
    row = board_row(client, run)
    assert (row["overall"]["passed"], row["withheld_replays"]) == (60, 0)


def test_an_admins_void_does_not_tell_that_it_took_a_categorys_only_pass(
    large, owner, admin, client
):
    settle(run := submit(owner, large, is_public=True), [True, *[False] * 19, *MIXED * 5])
    before = native_totals(client, run)
    void_episode(admin, run.episodes.first(), "The video is black.")
    assert native_totals(client, run) == before


@pytest.mark.parametrize(
    ("is_public", "replays", "passed"),
    [
        (False, [True], 51),
        (True, MIXED[:10], 55),
        (True, MIXED[:9], 50),
        (True, [True] * 10, 50),
    ],
)
def test_replays_count_at_once_where_the_move_tells_of_none(
    large, owner, client, is_public, replays, passed
):
    run = submit(owner, large, is_public=is_public)
    settle(run, [*[VOID] * 20, *MIXED * 5])
    retry_voids(owner, run, api_key=KEY)
    settle(run, [*replays, *[VOID] * (20 - len(replays))])
    set_public(owner, run, True)
    rank_board(large)
    assert board_row(client, run)["overall"]["passed"] == passed
    assert native_totals(client, run)["overall"]["passed"] == passed


@pytest.mark.parametrize("alike", [False, True])
def test_a_category_that_passes_or_fails_whole_is_hidden_among_the_others(
    large, owner, outsider, client, alike
):
    run, rival = (submit(user, large, is_public=True) for user in (owner, outsider))
    settle(rival, MIXED * 6)
    # The overall figure less the other categories' would be its own, so they wait for it.
    settle(run, [*[AS_IT_IS] * 40, *MIXED * 4])
    review_all(run, slice(40, 60))
    last = f"/api/v1/episodes/{run.episodes.all()[59].pk}/"
    assert client.get(last).json()["native"] is None
    settle(run, [*[alike] * 20, *MIXED])
    before = public_answers(client, run, rival)
    settle(run, [*MIXED, *[alike] * 20])
    assert public_answers(client, run, rival) == before
    assert client.get(last).json()["native"] is None

    row = board_row(client, run)
    assert (row["overall"]["passed"], row["categories"]) == (50 + 20 * alike, [])
    header, *lines = before[large.snapshots.first().get_absolute_url() + "ranking.csv"].split("\n")
    assert {line.count(",") for line in lines if line} == {header.count(",")}
    review_all(run, slice(120))
    assert board_row(client, run)["categories"][1]["passed"] == 20 * alike


def test_a_reviewed_replay_does_not_uncover_the_rest_of_its_category(large, owner, client):
    settle(run := submit(owner, large, is_public=True), [VOID, *[False] * 19, *MIXED * 5])
    retry_voids(owner, run, api_key=KEY)
    settle(run, [True])
    review_all(run, slice(1))
    row = board_row(client, run)
    assert (row["overall"]["passed"], row["categories"]) == (51, [])
