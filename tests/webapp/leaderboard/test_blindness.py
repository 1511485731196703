"""No series of public requests reveals an unreviewed episode's result on a 120-task board.

Each test changes results behind the site's back, and finds every public answer as it was.
"""

import re

import pytest

from tests.support.played import result
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Task
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.suites import create_suite
from webapp.leaderboard.ranking import rank_board
from webapp.runs.models import Attempt, Episode, Job, Run, Score
from webapp.runs.services.progress import refresh_run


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


def settle(run, passes):
    """Give the run's first episodes these results, in place of any that they had."""
    for episode, passed in zip(run.episodes.all(), passes, strict=False):
        text = result(passed, video=None).model_dump_json()
        episode.attempt, _ = Attempt.objects.update_or_create(
            job_id=episode.job_id, number=1, defaults={"state": "finished", "result_text": text}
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
        *("/boards/large/", f"/api/v1/episodes/?run={run.pk}"),
        *(each.get_absolute_url() for episode in episodes for each in (episode, episode.task)),
        f"/compare/episodes/?episode={episodes[0].pk}",
        *(
            f"{route}?run={other.pk}&run={run.pk}"
            for route in ("/compare/", "/api/v1/comparison/")
            for other in known
        ),
    ]
    if snapshot := run.board.snapshots.first():
        paths += [snapshot.get_absolute_url() + file for file in ("episodes.csv", "ranking.csv")]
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
