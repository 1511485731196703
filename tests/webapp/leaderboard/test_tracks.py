"""The world-model track, through the code that serves the Assistant's."""

import csv
import io
from dataclasses import replace

import pytest
from django.core.exceptions import ValidationError

from egobench.tracks import WORLD_MODEL
from egobench.world_model import tasks
from egoboard.cli.client.status import report
from sim_worker import messages as m
from sim_worker.engines import setup_of
from tests.support.played import FILES, result
from tests.support.pretend_worker import submit
from tests.support.rankings import ranked
from webapp.catalog.services.boards import open_board
from webapp.catalog.services.seeded import load_suite
from webapp.leaderboard.selectors import latest_snapshot
from webapp.runs.models import Run, Score, StoredEvent

EVENTS = (
    m.ModelCall(role="assistant", reply="a sheet of frames", latency_s=2),
    m.Decision(step=0, tick=0, text="Plan 2", plans=("a", "b"), chosen=1, frames=("f0.png",)),
)


@pytest.fixture
def board(db, monkeypatch):
    """Of ten tasks."""
    monkeypatch.setattr(tasks, "ROOMS", tasks.ROOMS[:1])
    return load_suite(WORLD_MODEL, tasks.SUITES["world-model"]).boards.get()


@pytest.fixture
def play(owner, board, worker, committed):
    """A public run that passes so many levels, of which the planner alone passes `unaided`."""

    def finished_run(model, levels, unaided=0, **changes):
        with committed():
            run = submit(owner, board, model=model, is_public=True, **changes)
            board.runs.filter(owner=None).update(state=Run.State.CANCELLED)
            while claim := worker.claim():
                level = setup_of(claim.job).task.level if claim.job.kind == "episode" else 0
                passed = level <= levels
                scores = {"gain": passed - (level <= unaided), "success": passed, "spl": passed / 2}
                worker.finish(claim, passed, events=EVENTS, files=FILES, scores=scores)
        return Run.objects.get(pk=run.pk)

    return finished_run


def test_runs_rank_by_gain_and_not_by_success(play, board, client):
    lucky, helpful = play("lucky", 4, unaided=5), play("helpful", 3, unaided=1)
    rows = ranked(snapshot := latest_snapshot(board))
    gains = [row.overall.metrics["gain"] for row in rows]
    assert [(row.name, row.overall.pass_rate) for row in rows] == [("helpful", 0.6), ("lucky", 0.8)]
    assert [gain.estimate for gain in gains] == [0.4, -0.2] and gains[1].low < -0.2 < gains[1].high

    page = client.get(f"{board.get_absolute_url()}?sort=controllability").text
    assert "Gain, %" in page and "−20.0" in page and "Rubric" not in page
    answer = client.get(f"/api/v1/boards/{board.slug}/leaderboard/").json()
    assert (answer["score"], answer["metrics"][0]["name"]) == ("native", "gain")
    assert len(answer["results"]) == 2

    def download(name):
        response = client.get(f"{snapshot.get_absolute_url()}{name}")
        return b"".join(response.streaming_content).decode()

    assert next(csv.DictReader(io.StringIO(download("ranking.csv"))))["navigation_gain"] == "0.4"
    episodes = csv.DictReader(io.StringIO(download("episodes.csv")))
    assert sum(float(row["native_gain"]) for row in episodes) == 2
    assert "$-$20.0" in download("ranking.tex")

    query = f"?run={lucky.pk}&run={helpful.pk}"
    cell = client.get(f"/api/v1/comparison/{query}").json()["lines"][0]["cells"][1]
    assert cell["against_first"]["difference"] == pytest.approx(0.6)
    assert "+60.0" in client.get(f"/compare/{query}").text


def test_the_terminal_gives_a_runs_gain_and_not_its_success(play, client, capsys):
    run = client.get(f"/api/v1/runs/{play('lucky', 4, unaided=5).pk}/").json()
    report(None, [run], watch=False, as_json=False, as_list=False)
    assert "−20.0% gain" in capsys.readouterr().out


def test_its_pages_open_and_offer_no_review(play, owner, curator, as_user):
    run = play("model", 3)
    episode, client = run.episodes.first(), as_user(owner)
    page = client.get(run.get_absolute_url()).text
    assert "+60.0%" in page and "Ask for review" not in page and not run.wants_review
    assert "Plan 2" in client.get(episode.get_absolute_url()).text
    assert client.get(f"/api/v1/episodes/{episode.pk}/steps/").json()["results"][0]["chosen"] == 1
    assert client.get(f"/api/v1/episodes/{episode.pk}/").json()["native"]["metrics"]["gain"] == 1
    for path in ("/runs/", "/live/", "/tasks/", f"/submit/?board={run.board.slug}"):
        assert client.get(path).status_code == 200, path
    assert as_user(curator).get(episode.task.get_absolute_url()).status_code == 404
    assert not StoredEvent.objects.filter(text__contains="a sheet of frames").exists()


def test_each_run_has_a_draw_of_its_own(play):
    first, second = (
        set(play(name, 0).episodes.values_list("task__pack_text", flat=True)) for name in "ab"
    )
    assert len(first) == 10 and not first & second


def test_the_baselines_start_once_with_the_first_entry_and_wait_for_it(owner, board, worker):
    submit(owner, board, rollouts=8)
    assert board.runs.get().departures == ["8 rollouts"]
    board.runs.update(state=Run.State.CANCELLED)
    for _ in range(2):
        submit(owner, board)
    assert sorted(board.runs.filter(owner=None).values_list("name", flat=True)) == [
        *("engine", "frozen", "none")
    ]
    board.runs.filter(owner=owner).exclude(state="cancelled").update(state=Run.State.RUNNING)
    Run.objects.filter(owner=owner).first().jobs.update(state="queued")
    claims = list(iter(worker.claim, None))
    controls = [claim.job.control for claim in claims if claim.job.kind == "episode"]
    assert set(controls[:-2]) == {"model"} and "model" not in controls[-2:]
    assert claims[0].job.assistant.provider == "world-model"


def test_a_void_attempt_is_replayed_and_a_void_task_counts_as_the_worst(owner, board, worker):
    names = list(board.suite.tasks.values_list("name", flat=True))[:2]
    run = submit(owner, board, tasks=names)
    worker.pass_check()
    worker.events(claim := worker.claim(), EVENTS)
    worker.finish(worker.claim(), events=EVENTS, scores={"gain": 0, "success": 1, "spl": 1})
    worker.fail(claim, "platform")
    claim = worker.claim()
    assert [reply.text for reply in claim.job.replay] == ["a sheet of frames"]
    worker.fail(claim, "model")
    assert Run.objects.get(pk=run.pk).summary.native.overall.metrics["gain"].estimate == -0.5


@pytest.mark.parametrize("scores", [{}, {"gain": 2, "success": 1, "spl": 1}])
def test_scores_that_are_not_the_tracks_are_refused(owner, board, worker, scores):
    submit(owner, board, seed=5)
    worker.pass_check()
    worker.report(worker.claim(), result(video=None, scores=scores))
    assert not Score.objects.exists()


def test_a_worker_of_another_version_of_the_track_gets_none_of_its_jobs(owner, board, worker):
    submit(owner, board)
    assert worker.claim(tracks={"world-model": WORLD_MODEL.protocol + 1}) is None
    assert worker.claim()


def test_another_tracks_setting_is_refused(owner, board):
    with pytest.raises(ValidationError, match="no such setting"):
        submit(owner, board, max_ticks=3)


def test_the_vision_suite_has_no_board_until_an_admin_names_its_planner(admin):
    suite = load_suite(
        WORLD_MODEL, replace(tasks.SUITES["world-model-vision"], kinds=("question",))
    )
    assert not suite.boards.exists()
    with pytest.raises(ValidationError, match="vision model"):
        open_board(admin, suite)
    board = open_board(admin, suite, human_policy="model", human_model="planner")
    assert (board.track, board.frame_max_side, board.human_name) == (WORLD_MODEL, 256, "planner")
