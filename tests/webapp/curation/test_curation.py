import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.pretend_worker import submit
from tests.support.reviews import review
from tests.support.short_suite import short_pack
from tests.webapp.curation.editing import as_submitted
from webapp.accounts.models import LogEntry
from webapp.catalog.models import Board, Suite, Task
from webapp.catalog.services.tasks import set_task_state
from webapp.core.errors import Refusal
from webapp.curation.drafts import TaskEdit, save_draft
from webapp.curation.publishing import publish_suite
from webapp.curation.replays import latest_replays
from webapp.curation.selectors import flagged_tasks
from webapp.runs.models import Run
from webapp.runs.services.baselines import start_baselines


@pytest.fixture
def pack(board):
    source = board.suite.tasks.get(category="Guidance")
    return source.pack_text.replace(source.name, "GUIDE-mine")


@pytest.fixture
def upload(curator, as_user):
    def post(text, **fields):
        file = SimpleUploadedFile("mine.json", text.encode())
        return as_user(curator).post("/curate/tasks/upload/", {"taskpack": file, **fields})

    return post


@pytest.fixture
def draft(upload, pack):
    upload(pack)
    return Task.objects.get(name="GUIDE-mine")


def test_an_upload_is_a_draft_with_checked_criteria_and_a_queued_oracle(
    draft, pack, worker, client
):
    points = draft.pack.interaction.completion_contract.verification_points
    assert [c.check.points for c in draft.rubric.criteria] == [(point.id,) for point in points]
    assert (draft.state, draft.category, draft.pack_text) == ("draft", "Guidance", pack)
    job = worker.claim().job
    assert (job.task_id, job.control, job.human_policy) == (
        "GUIDE-mine",
        "oracle-verbal",
        "scripted",
    )
    assert client.get(draft.get_absolute_url()).status_code == 404
    assert "GUIDE-mine" not in client.get("/live/").text


def test_a_first_rubric_is_in_plain_words_and_leaves_out_no_goal(upload):
    document = json.loads(short_pack().text.replace('"GUIDE"', '"ASK"'))
    grabbed = {"id": "p1", "kind": "successful_command", "command": "[Grab] <mug> (1)"}
    document["story"]["interaction"]["completion_contract"]["verification_points"] = [grabbed]
    upload(json.dumps(document))
    assert [(c.description, bool(c.check)) for c in Task.objects.get().rubric.criteria] == [
        ("Pick up the red mug.", True),
        ("The red mug is on the tray.", False),
    ]


@pytest.mark.parametrize(
    ("category", "offered"),
    [("Guidance", {"is_gate", "weight"}), ("Planning", {"is_gate"}), ("Finding", set())],
)
def test_the_editor_offers_what_the_protocol_has(board, curator, as_user, category, offered):
    page = as_user(curator).get(
        f"/curate/tasks/{board.suite.tasks.get(category=category).pk}/edit/"
    )
    assert set(page.context["criteria"][0].fields) & {"is_gate", "weight"} == offered


def test_a_pack_saved_on_windows_is_the_same_task(upload, pack, draft):
    upload("\ufeff" + pack.replace("\n", "\r\n"))
    again = Task.objects.get(name="GUIDE-mine", version=2)
    assert again.pack.digest == draft.pack.digest


def test_a_bad_pack_is_refused_by_field_and_stores_nothing(upload, pack):
    document = json.loads(pack)
    document["runtime"]["tick_budget"] = 0
    (error,) = upload(json.dumps(document)).context["form"].errors["taskpack"]
    assert error.startswith("mine.json: runtime.tick_budget:")
    assert not Task.objects.filter(name="GUIDE-mine").exists()


def test_an_image_that_the_pack_does_not_cite_is_named(upload, pack):
    page = upload(pack, images=SimpleUploadedFile("stray.png", b"\x89PNG\r\n\x1a\n"))
    assert "stray.png: the pack cites no label image" in page.text


def test_an_edit_makes_a_new_version_and_leaves_the_published_one(board, curator, as_user):
    published, client = board.suite.tasks.get(category="Guidance"), as_user(curator)
    url = f"/curate/tasks/{published.pk}/edit/"
    values = as_submitted(client.get(url)) | {"form-0-description": "Reworded."}
    page = client.post(url, values, follow=True)
    edited = page.context["task"]
    assert (edited.version, edited.state, edited.pack_sha256) == (2, "draft", published.pack_sha256)
    assert edited.rubric.criteria[1:] == published.rubric.criteria[1:]
    assert list(page.context["differences"]) == ["Criteria"]
    assert board.suite.tasks.get(category="Guidance").rubric_text == published.rubric_text


def test_a_check_on_an_unknown_point_is_refused_and_the_edit_is_kept(draft, curator, as_user):
    url, client = f"/curate/tasks/{draft.pk}/edit/", as_user(curator)
    page = client.post(url, as_submitted(client.get(url)) | {"form-0-points": "misspelt"})
    assert "checks misspelt, which is not one of" in page.text
    assert 'value="misspelt"' in page.text


def test_a_suite_is_published_only_when_approved_and_every_oracle_has_passed(
    draft, curator, worker
):
    def publish():
        return publish_suite(curator, "Mine", [draft], hidden=False)

    with pytest.raises(Refusal, match="not approved"):
        publish()
    set_task_state(curator, draft, Task.State.APPROVED)
    with pytest.raises(Refusal, match="is replaying"):
        publish()
    worker.drain()
    assert publish().boards.get().slug == "mine"
    with pytest.raises(Refusal, match="already published"):
        publish()
    assert LogEntry.objects.filter(actor=curator, action="published").count() == 1


def test_a_failed_oracle_blocks_the_suite(draft, curator, worker):
    set_task_state(curator, draft, Task.State.APPROVED)
    worker.drain(lambda task_id: False)
    with pytest.raises(Refusal, match="doesn't pass these tasks: GUIDE-mine"):
        publish_suite(curator, "Mine", [draft], hidden=False)


def test_publishing_queues_the_oracles_that_were_never_replayed(board, curator, worker):
    tasks = list(board.suite.tasks.all()[:2])
    with pytest.raises(Refusal, match="is replaying"):
        publish_suite(curator, "Two", tasks, hidden=False)
    worker.drain()
    assert publish_suite(curator, "Two", tasks, hidden=False).tasks.count() == 2


def test_a_hidden_task_cannot_slip_into_a_public_suite(board, curator):
    Suite.objects.update(hidden=True)
    hidden = board.suite.tasks.first()
    edited = save_draft(curator, TaskEdit(pack=hidden.pack, summary="Reworded.", parent=hidden))
    set_task_state(curator, edited, Task.State.APPROVED)
    for task in (hidden, edited):
        with pytest.raises(Refusal, match="in a hidden suite"):
            publish_suite(curator, "Leak", [task], hidden=False)


def test_a_boards_standard_settings_never_change(board, curator, as_user):
    for changes, status in (({"title": "Renamed"}, 200), ({"seed": 9, "frame_cap": 1}, 400)):
        url = "/api/v1/curation/boards/smoke/"
        assert as_user(curator).patch(url, changes, "application/json").status_code == status
    board.refresh_from_db()
    assert (board.title, board.seed, board.frame_cap) == ("Renamed", 0, 32)


def test_only_an_admin_opens_a_board_with_a_model_human(board, curator, admin, as_user):
    fields = {"suite": board.suite_id, "slug": "b", "title": "B", "human_policy": "model"}
    fields |= {"human_provider": "gemini", "human_model": "g"}
    statuses = [
        as_user(user).post("/api/v1/curation/boards/", fields, "application/json").status_code
        for user in (curator, admin)
    ]
    assert (statuses, Board.objects.get(slug="b").lacks_human_key) == ([403, 201], True)


def test_tasks_that_everybody_or_nobody_passes_or_reviewers_dispute_are_flagged(
    owner, board, worker
):
    easy, disputed, mixed, *hard = board.suite.tasks.order_by("pk")
    for index in range(3):
        run = submit(owner, board)
        worker.drain({easy.name, *([mixed.name] if index else [])}.__contains__)
        review(run.episodes.get(task=disputed), passed=index > 0, disputed=index > 0)
    assert flagged_tasks() == {
        "easy": {easy.pk},
        "hard": {task.pk for task in hard},
        "disputed": {disputed.pk},
    }


def test_an_uploaded_run_proves_no_oracle(board, worker):
    start_baselines(None, board)
    worker.drain()
    tasks = list(board.suite.tasks.all())
    assert len(latest_replays(tasks)) == 6
    Run.objects.update(source=Run.Source.SELF_REPORTED)
    assert latest_replays(tasks) == {}


@pytest.mark.parametrize(("hidden", "quota"), [(False, 1200), (True, 6)])
def test_the_form_opens_a_hidden_suites_board_with_its_ration(
    board, curator, as_user, hidden, quota
):
    Suite.objects.update(hidden=hidden)
    client = as_user(curator)
    form = client.get("/curate/new-board/").context["form"]
    values = {field.name: field.value() for field in form if field.value() is not None}
    values |= {"suite": board.suite_id, "slug": "b", "title": "B", "human_policy": "literal"}
    client.post("/curate/new-board/", values)
    assert Board.objects.get(slug="b").weekly_quota == quota


def test_a_boards_numbers_fit_either_database(board, curator, as_user):
    client, url = as_user(curator), "/api/v1/curation/boards/"
    new = {"suite": board.suite_id, "slug": "b", "title": "B", "seed": 2**31}
    assert list(client.post(url, new, "application/json").json()) == ["seed"]
    change = {"weekly_quota": 2**31}
    assert list(client.patch(f"{url}smoke/", change, "application/json").json()) == ["weekly_quota"]
