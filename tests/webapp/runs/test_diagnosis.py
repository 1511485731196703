import pytest

from adjudication.services.claims import claim
from egobench.assistant.diagnosis import VERSION
from egobench.assistant.replies import DONE
from sim_worker.builtin import result_of
from tests.egobench.assistant.diagnosis.flaws import Game
from tests.support.played import VIDEO
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Suite
from webapp.leaderboard.ranking import rank_board
from webapp.runs import tasks
from webapp.runs.models import Attempt, Run, StoredDiagnosis
from webapp.runs.services.deletion import delete_run
from webapp.runs.services.diagnosing import diagnose_stored, undiagnosed

VAGUE = "Pick up the <b>right</b> one."
TELLS = (b"too vague", b"First error,", b"executable-instruction", b"oracle would have")


@pytest.fixture
def task(board):
    return board.suite.tasks.get(category="Decision")


@pytest.fixture
def played(worker, board, task, owner):
    """A public trial of one task, which a worker has played and diagnosed."""

    def play(*replies, diagnosed=True, **changes):
        fields = {"tasks": [task.name], "review_trial": True, "is_public": True}
        run = submit(owner, board, **fields | changes)
        worker.pass_check()
        game = Game.of(task.pack).say(*replies).finish()
        diagnosis = game.diagnoser.diagnosis() if diagnosed else None
        job = worker.claim()
        worker.events(job, game.episode.trace.events)
        worker.upload(job)
        result = result_of(task.pack, game.episode.ending, diagnosis=diagnosis)
        worker.report(job, result.model_copy(update={"video": VIDEO}))
        return run.episodes.get()

    return play


def answers(client, episode):
    paths = (
        *(episode.get_absolute_url(), episode.run.get_absolute_url()),
        *(f"/api/v1/episodes/{episode.pk}/{route}" for route in ("", "diagnosis/", "steps/")),
        f"/api/v1/runs/{episode.run_id}/diagnosis/",
        f"/compare/episodes/?episode={episode.pk}",
    )
    return b"".join(client.get(path).content for path in paths)


def sees(client, episode):
    body = answers(client, episode)
    assert b"<b>right" not in client.get(episode.get_absolute_url()).content
    return {tell in body for tell in TELLS}


def test_the_owner_sees_it_at_once_and_others_after_the_review(
    played, client, as_user, owner, reviewer
):
    episode = played(VAGUE, DONE)
    assert "diagnosis" not in episode.attempt.result_text
    assert sees(as_user(owner), episode) == {True}
    assert sees(client, episode) == sees(as_user(reviewer), episode) == {False}
    assert (
        b"reviewers judge blind" in client.get(f"/api/v1/episodes/{episode.pk}/diagnosis/").content
    )
    review(episode, passed=False)
    assert sees(client, episode) == sees(as_user(reviewer), episode) == {True}


def test_an_admin_who_holds_it_for_review_does_not_see_it(played, as_user, admin):
    episode = played(VAGUE, DONE)
    assert sees(as_user(admin), episode) == {True}
    assignment = claim(admin)
    assert sees(as_user(admin), episode) == {False}
    case = as_user(admin).get(f"/api/v1/reviews/assignments/{assignment.pk}/")
    assert case.status_code == 200 and not any(tell in case.content for tell in TELLS)


def test_a_hidden_suites_is_kept_from_the_runs_owner(played, as_user, owner, admin):
    episode = played(VAGUE, DONE, review_trial=False)
    Suite.objects.update(hidden=True)
    assert sees(as_user(owner), episode) == {False}
    assert sees(as_user(admin), episode) == {True}


def test_a_runs_profile_links_to_its_episodes(played, client):
    episode = played(VAGUE, DONE, review_trial=False)
    profile = client.get(f"/api/v1/runs/{episode.run_id}/diagnosis/").json()
    assert profile["errors"][0]["episodes"] == profile["levels"][3]["episodes"] == [str(episode.pk)]
    for key, count in (("vague", 1), ("L4", 1), ("L1", 0)):
        page = client.get(episode.run.get_absolute_url(), {"diagnosis": key})
        assert len(page.context["rows"]) == count


def test_a_comparison_says_where_two_runs_part_ways(played, client):
    good, bad = played(review_trial=False), played(VAGUE, DONE, review_trial=False)
    query = {"run": [good.run_id, bad.run_id]}
    (differing,) = client.get("/api/v1/comparison/", query).json()["differing"]
    assert [branch["error"] for branch in differing["parting"]["branches"]] == [None, "vague"]
    assert b"is too vague to act on at tick 0" in client.get("/compare/", query).content
    side_by_side = client.get("/compare/episodes/", {"episode": [good.pk, bad.pk]})
    assert b"They part ways at the first step" in side_by_side.content


def test_one_that_is_missing_or_outdated_is_worked_out_from_the_stored_replies(
    played, client, monkeypatch
):
    sent, missing = (played(VAGUE, DONE, diagnosed=it, review_trial=False) for it in (True, False))
    assert b"being worked out" in client.get(missing.get_absolute_url()).content
    text = sent.attempt.diagnosis.text
    StoredDiagnosis.objects.update(version=VERSION - 1)
    monkeypatch.setattr(tasks.diagnose_stored, "delay", lambda: diagnose_stored(60))
    tasks.ask_for_diagnoses()
    assert list(StoredDiagnosis.objects.values_list("version", "text")) == [(VERSION, text)] * 2


def test_an_earlier_protocols_episode_gets_what_its_trace_supports(played, client):
    kept, bare = (played(VAGUE, DONE, diagnosed=it, review_trial=False) for it in (True, False))
    Run.objects.update(protocol=1)
    StoredDiagnosis.objects.update(version=VERSION - 1)
    diagnose_stored(60)
    kept, bare = (client.get(f"/api/v1/episodes/{it.pk}/diagnosis/").json() for it in (kept, bare))
    assert (kept["diagnosis"]["basis"], bare["diagnosis"]["basis"]) == ("world", "trace")
    assert "protocol 1" in bare["diagnosis"]["missing"][0]
    assert bare["diagnosis"]["first_error"]["kind"] == "vague"


def test_an_episode_that_cannot_be_diagnosed_is_tried_once(played, client):
    episode = played(DONE, diagnosed=False, review_trial=False)
    Attempt.objects.get(pk=episode.attempt_id).events.update(text="{}")
    diagnose_stored(60)
    assert not undiagnosed().exists()
    why_not = client.get(f"/api/v1/episodes/{episode.pk}/diagnosis/").json()["why_not"]
    assert "could not be diagnosed" in why_not


def test_deleting_a_run_erases_its_diagnoses(played, owner):
    delete_run(owner, played(DONE).run)
    assert not (StoredDiagnosis.objects.exists() or undiagnosed().exists())


def test_halting_on_patience_makes_a_run_a_trial(worker, board, owner):
    run = submit(owner, board, halt_on_patience=True)
    worker.pass_check()
    assert run.is_trial and worker.claim().job.settings.halt_on_patience


def test_a_row_shows_its_submitters_declaration(worker, board, owner, reviewer, as_user, client):
    run = submit(owner, board, is_public=True, trained_on_scenarios=True)
    worker.drain()

    def shown():
        rank_board(board)
        rows = client.get(f"/api/v1/boards/{board.slug}/leaderboard/?score=native").json()[
            "results"
        ]
        page = client.get(board.get_absolute_url(), {"score": "native"}).content
        return {rows[0]["trained_on_scenarios"], b"trained on these scenarios" in page}

    assert shown() == {True}
    route, body = f"/api/v1/runs/{run.pk}/declare/", {"trained_on_scenarios": False}
    assert as_user(reviewer).post(route, body, "application/json").status_code == 403
    assert as_user(owner).post(route, body, "application/json").status_code == 200
    assert shown() == {False}
