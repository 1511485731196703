"""Each standard run on a generated suite plays tasks that nobody has seen."""

import json
from unittest.mock import patch

import pytest

from adjudication import gold
from adjudication.queue import in_turn, waiting
from adjudication.services.gold import set_gold
from egobench.assistant import scenarios
from tests.adjudication.reviewing import Desk
from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from tests.support.reviews import review
from webapp.catalog.models import Board, Suite, Task
from webapp.first_start import load_drawn_suites, load_generated, prepare_boards
from webapp.runs.models import Episode, Run
from webapp.runs.services.deletion import delete_run


@pytest.fixture
def board(db):
    small = scenarios.Suite("small", "Small", scenarios.HOME.scenarios[:2], range(2))
    with patch.dict(scenarios.SUITES, {"small": small}, clear=True):
        load_generated(small)
        yield Board.objects.get(slug="small")


def packs_sent(worker, passes=lambda job: True):
    packs = []
    while claim := worker.claim():
        if is_episode := claim.job.kind == "episode":
            packs.append(claim.job.taskpack)
        worker.finish(claim, not is_episode or passes(claim.job))
    return packs


def slots(packs):
    return [json.loads(pack)["lineage"] for pack in packs]


def test_standard_runs_share_slots_and_no_task(owner, board, worker):
    public = list(board.suite.tasks.order_by("pk").values_list("pack_text", flat=True))
    first, second = (submit(owner, board) and packs_sent(worker) for _ in range(2))
    assert slots(first) == slots(second) == slots(public)
    assert len({*first, *second, *public}) == 12
    submit(owner, board, max_ticks=3)
    assert packs_sent(worker) == public


def test_another_attempt_plays_the_same_task(owner, board, worker):
    submit(owner, board)
    worker.pass_check()
    worker.fail(claim := worker.claim(), "endpoint")
    assert claim.job.taskpack in packs_sent(worker)


def test_a_drawn_task_opens_only_once_it_is_played_and_the_seed_never(
    owner, outsider, board, worker, as_user
):
    run, client = submit(owner, board), as_user(owner)
    worker.pass_check()
    claim = worker.claim()
    task = Task.objects.get(slot__isnull=False)
    paths = (f"/tasks/{task.pk}/", f"/tasks/{task.pk}/taskpack.json", f"/api/v1/tasks/{task.pk}/")
    assert [client.get(path).status_code for path in paths] == [302, 404, 404]
    assert client.get(paths[0]).url == task.slot.get_absolute_url()
    worker.finish(claim)
    assert [client.get(path).status_code for path in paths] == [200, 200, 200]
    assert [as_user(outsider).get(path).status_code for path in paths] == [302, 404, 404]
    assert run.draw_seed not in claim.model_dump_json() + client.get(f"/api/v1/runs/{run.pk}/").text


def test_lists_of_tasks_leave_draws_out(owner, admin, board, worker, as_user):
    submit(owner, board, is_public=True)
    packs_sent(worker)
    drawn = Task.objects.filter(slot__isnull=False).first()
    for path in ("/tasks/", "/curate/", "/api/v1/tasks/", "/api/v1/curation/tasks/"):
        text = as_user(admin).get(path).text
        assert drawn.slot.name in text and drawn.name not in text, path


def test_runs_are_ranked_compared_reviewed_and_listed_by_slot(
    owner, reviewer, board, worker, committed, as_user
):
    runs = []
    for level in (1, 2):
        with committed():
            runs.append(submit(owner, board, is_public=True))
            packs_sent(worker, lambda job, level=level: slots([job.taskpack])[0]["level"] <= level)
    assert [row.overall.passed for row in ranked(board.snapshots.first())] == [4, 2]

    client, hardest = as_user(owner), board.suite.tasks.order_by("pk").last()
    body = client.get("/api/v1/comparison/", {"run": [run.pk for run in runs]}).json()
    assert body["lines"][0]["cells"][1]["against_first"]["first_better"] == 2
    assert body["differing"][-1]["task_id"] == hardest.name
    assert len(client.get(hardest.get_absolute_url()).context["rows"]) == 2
    assert len(client.get("/api/v1/episodes/", {"slot": hardest.pk}).json()["results"]) == 2
    order = [episode.task.slot_id for episode in in_turn(reviewer, waiting())]
    assert order == sorted(order) and len(set(order)) == 4


def test_the_gold_episode_is_of_the_upcoming_slot_in_another_draw(
    owner, reviewer, curator, board, worker, monkeypatch
):
    monkeypatch.setattr(gold, "GAPS", range(1))
    first, second = (submit(owner, board) for _ in range(2))
    Run.objects.update(is_public=True)
    packs_sent(worker)
    for episode in first.episodes.all():
        review(episode)
        set_gold(curator, Episode.objects.get(pk=episode.pk), True)
    for upcoming in second.episodes.all():
        key = gold.gold_due(reviewer, upcoming, ()).episode.task
        assert key != upcoming.task and key.slot == upcoming.task.slot


def test_a_reviewer_gets_no_name_that_leads_to_the_run(owner, reviewer, board, worker):
    submit(owner, board, is_public=True)
    packs_sent(worker)
    work = (desk := Desk(reviewer)).claim()
    work.finish("yes")
    seen = json.dumps(work.data) + desk.client.get("/review/").text
    drawn = Task.objects.filter(slot__isnull=False).order_by("slot")
    assert work.task == work.case["task"]["name"] == drawn[0].slot.name
    assert not any(task.name in seen for task in drawn)


def test_deleting_a_run_deletes_its_draw(owner, board, worker):
    run = submit(owner, board)
    packs_sent(worker)
    delete_run(owner, run)
    assert Task.objects.count() == 4


def test_an_operator_can_do_without_the_generated_suites(db, settings):
    settings.GENERATE_SUITES = False
    load_drawn_suites()
    assert not Board.objects.exists()


def test_a_board_says_whether_its_answers_can_be_looked_up(board, client):
    assert "plays its own draw" in client.get("/boards/small/").text
    Suite.objects.update(generator="")
    assert "answers are public" in client.get("/boards/small/").text
    prepare_boards()
    assert client.get("/api/v1/boards/small/").json()["answers"] == "drawn"


def test_a_hidden_board_admits_only_those_whom_an_admin_approves(
    owner, curator, admin, board, as_user
):
    Suite.objects.update(hidden=True)

    def submits():
        run = {"board": "small", "model": "m", "base_url": "https://example.org/v1"}
        return as_user(owner).post("/api/v1/runs/", run, "application/json")

    assert "ask an admin to approve you" in as_user(owner).get("/submit/").text
    assert "Ask an admin to approve you" in submits().text
    path = "/curate/boards/small/admissions/"
    assert as_user(curator).post(path, {"username": "owner"}).status_code == 403
    as_user(admin).post(path, {"username": "Owner"})
    assert submits().status_code == 201
    barred = {"username": "owner", "admitted": False}
    as_user(admin).post("/api/v1/curation/boards/small/admissions/", barred, "application/json")
    assert "Ask an admin to approve you" in submits().text
