import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.serializers import serialize

from egoboard.cli.client.submit import submit as submit_command
from egoboard.connection import Connection
from taskpacks import InputError
from tests.support.pretend_worker import KEY, submit
from webapp.catalog.models import Board
from webapp.core.errors import Refusal
from webapp.runs.models import Run
from webapp.runs.services.control import cancel_run, resume_run
from webapp.runs.services.quota import quota_left

FORM = {
    "board": "smoke",
    "provider": "openai-compatible",
    "base_url": "https://example.org/v1",
    "model": "model-a",
    "timeout_s": 180,
    "concurrency": 4,
    "memory": "none",
    "human_provider": "openai-compatible",
}


def first_task(board):
    return board.suite.tasks.first().name


def test_no_episode_is_queued_before_the_endpoint_check(owner, board, worker):
    run = submit(owner, board)
    check = worker.claim()
    assert (run.state, check.job.kind, worker.claim()) == ("checking", "check", None)
    worker.finish(check)
    assert worker.claim().job.kind == "episode"


def test_the_key_is_stored_encrypted_and_reaches_only_the_claim(owner, board, worker):
    submit(owner, board)
    assert KEY not in serialize("json", Run.objects.all())
    assert worker.claim().job.assistant.api_key.get_secret_value() == KEY


def test_the_key_is_erased_when_the_run_ends(owner, board, worker):
    run = submit(owner, board)
    worker.drain()
    run.refresh_from_db()
    assert (run.state, run.key_encrypted) == ("finished", "")


def test_a_stored_key_survives_a_change_of_secret_key(owner, board, worker, settings):
    submit(owner, board)
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "new", [settings.SECRET_KEY]
    assert worker.claim().job.assistant.api_key.get_secret_value() == KEY


@pytest.mark.parametrize(
    "pasted",
    [
        " https://example.org/v1 ",
        "https://example.org/v1/",
        "https://example.org/v1/chat/completions",
    ],
)
def test_a_pasted_url_and_key_just_work(owner, board, as_user, worker, pasted):
    as_user(owner).post("/submit/", FORM | {"base_url": pasted, "api_key": f" Bearer {KEY}\n"})
    endpoint = worker.claim().job.assistant
    assert (endpoint.base_url, endpoint.api_key.get_secret_value()) == (FORM["base_url"], KEY)


def test_a_refused_form_keeps_what_was_typed_but_not_the_key(owner, board, as_user):
    page = as_user(owner).post("/submit/", FORM | {"base_url": "example.org", "api_key": KEY}).text
    assert "must start with https://" in page
    assert 'value="model-a"' in page
    assert KEY not in page
    assert not Run.objects.exists()


@pytest.mark.parametrize("field", ["frame_cap", "max_ticks", "max_tokens", "concurrency"])
@pytest.mark.parametrize("value", ["0", "-1", "9" * 30, "many"])
def test_a_number_out_of_range_is_refused_at_its_field(owner, board, as_user, field, value):
    response = as_user(owner).post("/submit/", FORM | {field: value})
    assert list(response.context["form"].errors) == [field]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": 7}, "seed 7"),
        ({"max_ticks": 3}, "tick cap 3"),
        ({"frame_cap": 2}, "frame cap 2"),
        ({"memory": "notes"}, "running notes"),
        ({"human_model": "h", "human_base_url": "https://example.org/v1"}, "Human: h"),
    ],
)
def test_changing_a_standard_setting_makes_a_trial(owner, board, change, words):
    run = submit(owner, board, **change)
    assert (run.departures, run.wants_review) == ([words], False)


def test_the_submitters_own_choices_make_no_trial(owner, board):
    choices = {"max_tokens": 9, "reasoning_effort": "low", "send_temperature": False}
    run = submit(owner, board, **choices, timeout_s=5, seed=board.seed, frame_cap=board.frame_cap)
    assert (run.is_trial, run.wants_review) == (False, True)


def test_a_trial_plays_only_its_tasks_with_its_caps(owner, board, worker):
    run = submit(owner, board, tasks=[first_task(board).lower()], max_ticks=3, frame_cap=2)
    worker.pass_check()
    job = worker.claim().job
    assert (job.task_id, job.settings.max_ticks, job.settings.frame_cap) == (
        first_task(board),
        3,
        2,
    )
    assert run.episodes.count() == 1


def test_an_unknown_task_is_named(owner, board):
    with pytest.raises(ValidationError, match="NOPE-1"):
        submit(owner, board, tasks=["NOPE-1"])


def test_someone_without_the_role_cannot_submit(owner, board):
    owner.is_submitter = False
    with pytest.raises(PermissionDenied):
        submit(owner, board)


def test_a_hidden_suite_takes_no_trials(owner, board):
    board.suite.hidden = True
    board.admitted.add(owner)
    with pytest.raises(ValidationError, match="no trials"):
        submit(owner, board, max_ticks=1)


def test_the_quota_refuses_a_run_that_does_not_fit(owner, outsider, board):
    board.weekly_quota = 8
    submit(owner, board)
    with pytest.raises(Refusal, match="needs 6 episodes, and you have 2 left"):
        submit(owner, board)
    assert quota_left(outsider, board) == 8


def test_only_episodes_that_started_cost_quota(owner, board, worker):
    run = submit(owner, board)
    worker.pass_check()
    worker.claim()
    cancel_run(owner, run)
    assert quota_left(owner, board) == board.weekly_quota - 1


def test_the_operators_key_never_goes_to_a_submitters_human(owner, board, worker):
    from webapp.catalog.services.boards import set_human_key

    Board.objects.update(human_policy="model", human_provider="gemini", human_model="g")
    board.refresh_from_db()
    with pytest.raises(ValidationError, match="must first give this board a key"):
        submit(owner, board)
    set_human_key(None, board, "operators-key", submitter_pays=False)

    submit(owner, board)
    human = worker.claim().job.human
    assert (human.api_key.get_secret_value(), human.max_tokens) == ("operators-key", None)
    submit(owner, board, human_model="g", human_base_url="https://example.org/v1")
    assert worker.claim().job.human.api_key.get_secret_value() == ""


def test_the_estimate_follows_the_form(owner, board, as_user):
    values = {"board": "smoke", "tasks": [first_task(board)], "max_ticks": 3, "frame_cap": 2}
    estimate = as_user(owner).post("/submit/preview/", values).context["estimate"]
    assert (estimate.episodes, estimate.calls, estimate.images) == (1, 3, 6)
    assert (estimate.input_tokens, estimate.usual_tokens) == (4600, None)


def test_the_estimate_learns_tokens_from_the_boards_episodes(owner, board, worker, as_user):
    submit(owner, board)
    worker.drain()
    assert "would use about 540 tokens" in as_user(owner).get("/submit/?board=smoke").text


def test_a_rejected_run_refills_the_form(owner, board, worker, as_user):
    run = submit(owner, board, tasks=[first_task(board)], frame_cap=2)
    worker.fail(worker.claim(), "endpoint", "The key was refused.")
    assert "The key was refused." in as_user(owner).get(run.get_absolute_url()).text
    initial = as_user(owner).get(f"/submit/?like={run.pk}").context["form"].initial
    assert (initial["model"], initial["frame_cap"]) == ("model-a", 2)
    assert initial["tasks"] == [first_task(board)]


def test_endpoint_checks_are_rationed(owner, board, monkeypatch):
    monkeypatch.setattr("webapp.runs.services.checks.CHECKS_AN_HOUR", 2)
    resume_run(owner, submit(owner, board))
    with pytest.raises(Refusal, match="2 endpoints checked an hour"):
        submit(owner, board)


@pytest.mark.parametrize("mistake", [{"max_tick": 3}, {"is_public": "false"}, {"tasks": [1]}])
def test_the_api_names_a_misspelt_or_mistyped_field(owner, board, as_user, mistake):
    body = {"board": "smoke", "model": "m", "base_url": FORM["base_url"]}
    client = as_user(owner)
    refusal = client.post("/api/v1/runs/", body | mistake, "application/json")
    assert (refusal.status_code, list(refusal.json())) == (400, list(mistake))
    assert client.post("/api/v1/runs/", body, "application/json").json()["state"] == "checking"


def test_the_api_says_where_to_find_a_boards_name(owner, board, as_user):
    body = {"board": "Smoke", "model": "m", "base_url": FORM["base_url"]}
    refusal = as_user(owner).post("/api/v1/runs/", body, "application/json")
    assert "No board called Smoke takes submissions" in refusal.json()["board"][0]


@pytest.mark.parametrize("body", ["[" * 5000, r'{"\ud800": 1}', '{"model": 1, "model": 2}', "{"])
def test_json_that_is_too_deep_or_malformed_gets_a_clear_refusal(owner, as_user, body):
    refusal = as_user(owner).post("/api/v1/runs/", body, "application/json")
    assert (refusal.status_code, refusal.json()["detail"][:9]) == (400, "The body:")


@pytest.mark.parametrize(("fault", "cost"), [("platform", 0), ("endpoint", 1)])
def test_a_cancelled_episode_is_free_if_only_we_failed_at_it(owner, board, worker, fault, cost):
    run = submit(owner, board)
    worker.pass_check()
    worker.fail(worker.claim(), fault)
    cancel_run(owner, run)
    assert quota_left(owner, board) == board.weekly_quota - cost


def test_a_humans_url_without_its_model_is_refused(owner, board):
    with pytest.raises(ValidationError, match="human_model"):
        submit(owner, board, human_base_url="https://example.org/v1", human_api_key="mine")


def test_a_hidden_suite_does_not_say_which_tasks_it_has(owner, board):
    board.suite.hidden = True
    board.admitted.add(owner)
    for name in (first_task(board), "NOPE-1"):
        with pytest.raises(ValidationError, match="no trials"):
            submit(owner, board, tasks=[name])


def test_the_form_shows_that_a_repeated_run_with_memory_is_a_trial(owner, board, as_user):
    run = submit(owner, board, memory="notes")
    assert as_user(owner).get(f"/submit/?like={run.pk}").context["form"].is_trial()
    assert not as_user(owner).get("/submit/").context["form"].is_trial()


def test_a_set_of_runs_that_is_over_the_quota_starts_none(
    owner, board, as_user, tmp_path, monkeypatch
):
    Board.objects.update(weekly_quota=8)
    client = as_user(owner)

    def post(self, path, body):
        return client.post(f"/api/v1/{path}", body, "application/json").json()

    monkeypatch.setattr(Connection, "post", post)
    (config := tmp_path / "runs.toml").write_text('[[runs]]\nmodel = "a"\n[[runs]]\nmodel = "b"\n')
    with pytest.raises(InputError, match="12 episodes on smoke, and you have 8 left"):
        submit_command(board="smoke", base_url=FORM["base_url"], config=config)
    assert not Run.objects.exists()
