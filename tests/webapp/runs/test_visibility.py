import pytest

from sim_worker import messages as m
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import Suite
from webapp.runs.services import control


@pytest.fixture
def run(owner, board, worker):
    run = submit(owner, board)
    worker.drain()
    return run


def statuses(client, run):
    episode = run.episodes.first()
    paths = (
        run.get_absolute_url(),
        f"/api/v1/runs/{run.pk}/",
        episode.get_absolute_url(),
        f"{episode.get_absolute_url()}steps/1/",
        f"/api/v1/episodes/{episode.pk}/",
        f"/api/v1/episodes/{episode.pk}/steps/",
    )
    return [client.get(path).status_code for path in paths]


def test_a_run_is_private_until_its_owner_publishes_it(run, owner, outsider, as_user):
    assert statuses(as_user(owner), run) == [200] * 6
    assert statuses(as_user(outsider), run) == [404] * 6
    for path in ("/runs/", "/live/", "/boards/smoke/", "/api/v1/runs/", "/api/v1/episodes/"):
        assert str(run.pk) not in as_user(None).get(path).text
    as_user(owner).post(f"/runs/{run.pk}/publish/")
    assert statuses(as_user(None), run) == [200] * 6


def test_sharing_by_name_lets_someone_look_but_not_act(run, owner, outsider, as_user):
    as_user(owner).post(f"/runs/{run.pk}/share/", {"username": " Outsider "})
    assert statuses(as_user(outsider), run) == [200] * 6
    assert as_user(outsider).post(f"/runs/{run.pk}/publish/").status_code == 403
    control.set_shared(owner, run, "outsider", False)
    assert statuses(as_user(outsider), run) == [404] * 6


def test_a_read_only_link_works_until_it_is_revoked(run, owner, as_user):
    link = as_user(owner).post(f"/api/v1/runs/{run.pk}/link/").json()["url"]
    visitor = as_user(None)
    visitor.get(link)
    assert statuses(visitor, run) == [200] * 6
    control.set_share_link(owner, run, False)
    assert statuses(visitor, run) == [404] * 6


def test_a_hidden_suite_shows_even_the_owner_only_totals(run, owner, curator, as_user):
    Suite.objects.update(hidden=True)
    control.set_public(owner, run, True)
    task = run.episodes.first().task
    assert statuses(as_user(owner), run) == [200, 200, 404, 404, 404, 404]
    assert as_user(owner).get(task.get_absolute_url()).status_code == 404
    for path in (run.get_absolute_url(), "/tasks/", "/submit/", "/api/v1/tasks/", "/live/"):
        assert task.name not in as_user(owner).get(path).text
    assert statuses(as_user(curator), run) == [200] * 6


def test_an_episodes_native_result_waits_for_its_review(run, owner, as_user):
    control.set_public(owner, run, True)
    episode = run.episodes.first()

    def sees_native(user):
        client = as_user(user)
        return {
            client.get(f"/api/v1/episodes/{episode.pk}/").json()["native"] is not None,
            "he mug is on the tray" in client.get(episode.get_absolute_url()).text,
            "✓ passed" in client.get(f"{run.get_absolute_url()}?score=native").text,
            "100.0% complete" in client.get(episode.task.get_absolute_url()).text,
        }

    assert (sees_native(None), sees_native(owner)) == ({False}, {True})
    review(episode)
    assert sees_native(None) == {True}


def test_the_endpoint_its_errors_and_raw_replies_are_the_owners_alone(
    owner, board, worker, as_user
):
    run = submit(owner, board, is_public=True, base_url="https://secret-host.example/v1")
    worker.pass_check()
    claim = worker.claim()
    worker.events(claim)
    worker.fail(claim, "endpoint", "It answered: secret body")
    worker.fail(worker.claim(), "endpoint", "It answered: secret body")
    page = run.episodes.first().get_absolute_url()
    paths = (run.get_absolute_url(), f"/api/v1/runs/{run.pk}/", page, f"{page}steps/1/")

    def seen_by(user):
        text = "".join(as_user(user).get(path).text for path in paths)
        secrets = ("secret-host", "secret body", "$interrupt$", "private reasoning")
        return [secret for secret in secrets if secret in text]

    assert seen_by(None) == []
    assert seen_by(owner) == ["secret-host", "secret body", "$interrupt$"]


def test_names_and_model_output_stay_text(owner, board, worker, as_user, committed):
    markup = "<img src=x onerror=alert(1)>"
    with committed():
        runs = [submit(owner, board, model=markup, is_public=True) for _ in range(2)]
        worker.drain(events=[m.AssistantTurn(step=0, tick=0, mode="speech", text=markup)])
    episode = runs[0].episodes.first()
    paths = (
        *("/", "/runs/", "/live/", "/boards/smoke/?score=rubric"),
        *(each.get_absolute_url() for each in (runs[0], episode, episode.task)),
        f"/compare/?run={runs[0].pk}&run={runs[1].pk}",
        f"/compare/episodes/?episode={episode.pk}",
    )
    for path in paths:
        page = as_user(owner).get(path).text
        assert "&lt;img src=x" in page, path
        assert markup not in page, path
