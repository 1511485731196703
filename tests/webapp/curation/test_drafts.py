"""The pack and the criteria of docs/tasks.md, from upload to approval."""

import json
import re
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.html import escape
from typer.testing import CliRunner

from egoboard.cli import app
from tests.adjudication.reviewing import Desk, play
from tests.webapp.curation.editing import as_submitted
from webapp.catalog.models import Task
from webapp.curation.publishing import publish_suite
from webapp.runs.models import Run

DOC = (Path(__file__).parents[3] / "docs/tasks.md").read_text()
BLOCKS = re.findall(r"```json\n(.*?)```", DOC, re.DOTALL)
PACK = next(block for block in BLOCKS if "taskpack_version" in block)
CRITERIA = next(block for block in BLOCKS if "score_spec" in block)
WRONG = PACK.replace('"subject": "carton_2"', '"subject": "carton_1"')
WRONG_GOAL = PACK.replace('"subject": "carton_2"', '"subject": "carton_1"', 1)
RIGHT = "The green carton marked MILK / 12 MAY is on the table."


class Curator:
    def __init__(self, client):
        self.client = client

    def upload(self, pack, rubric=None):
        files = {"taskpack": pack, "rubric": rubric}
        fields = {k: SimpleUploadedFile(f"{k}.json", v.encode()) for k, v in files.items() if v}
        return self.client.post("/curate/tasks/upload/", fields, follow=True)

    def edit(self, **changes):
        url = f"/curate/tasks/{latest().pk}/edit/"
        page = self.client.post(url, as_submitted(self.client.get(url)) | changes, follow=True)
        assert page.redirect_chain, page.context["form"].errors
        return page

    def approve(self, **fields):
        self.client.post(f"/curate/tasks/{latest().pk}/act/", {"state": "approved", **fields})
        return latest().state == "approved"


@pytest.fixture
def desk(curator, as_user):
    return Curator(as_user(curator))


def latest():
    return Task.objects.latest("pk")


def criteria():
    return [each.description for each in latest().rubric.criteria]


def outdated(page):
    return [each.label for each in page.context["outdated"]]


@pytest.mark.parametrize("wrong", [WRONG, WRONG_GOAL], ids=["goal and point", "goal"])
def test_generated_text_follows_a_mended_pack(desk, wrong):
    desk.upload(wrong)
    assert "blue carton" in latest().rubric.strict_success_criterion

    desk.edit(taskpack=PACK.replace("Say which carton", "Say which milk"))
    assert (criteria(), latest().rubric.strict_success_criterion) == ([RIGHT], RIGHT)
    assert latest().summary == "Say which milk to use first."
    assert desk.approve()


def test_a_new_point_gets_a_criterion_and_the_weights_still_add_up(desk):
    guide = json.loads(PACK.replace('"family": "ASK"', '"family": "GUIDE"'))
    desk.upload(json.dumps(guide))
    kept = {"id": "kept", "kind": "world_state", "pred": "on", "subject": "carton_1"}
    points = guide["story"]["interaction"]["completion_contract"]["verification_points"]
    points.append(kept | {"target": "counter"})
    desk.edit(taskpack=json.dumps(guide))
    assert [(c.id, c.weight) for c in latest().rubric.criteria] == [("served", 0.5), ("kept", 0.5)]

    del points[1]
    desk.edit(taskpack=json.dumps(guide))
    assert [(c.id, c.weight) for c in latest().rubric.criteria] == [("served", 1)]


def test_written_text_that_the_pack_left_behind_blocks_approval_until_it_is_confirmed(desk):
    desk.upload(WRONG)
    desk.edit(success_criterion="Blue is served.", **{"form-0-description": "The blue one."})
    assert outdated(desk.edit(taskpack=PACK)) == ["Success", "Criterion 1"]
    assert not desk.approve()

    # Saving again settles only what is rewritten.
    page = desk.edit(success_criterion="Green is served.")
    assert outdated(page) == ["Criterion 1"] and f"Now: {RIGHT[:-1]}" in page.text
    api = f"/api/v1/curation/tasks/{latest().pk}/"
    assert desk.client.get(f"{api}problems/").json()["outdated"][0]["text"] == "The blue one."
    refused = desk.client.post(f"{api}state/", {"state": "approved"}, "application/json")
    assert refused.status_code == 409

    assert desk.approve(confirm="on")
    assert outdated(desk.edit(summary="Dates.")) == []


def test_a_points_own_description_is_written_text_too(desk):
    described = ('"id": "served",', '"id": "served", "description": "Blue is served",')
    desk.upload(WRONG.replace(*described))
    assert outdated(desk.edit(taskpack=PACK.replace(*described))) == ["Criterion 1"]


def test_a_change_that_asks_for_nothing_new_outdates_nothing(desk):
    desk.upload(PACK, CRITERIA)
    assert (
        outdated(desk.edit(taskpack=PACK.replace('"tick_budget": 12', '"tick_budget": 14'))) == []
    )


def test_the_curator_sees_every_word_of_the_task_that_a_reviewer_gets(
    desk, curator, owner, reviewer, worker
):
    page = desk.upload(PACK, CRITERIA)
    desk.approve()
    worker.drain()
    play(owner, publish_suite(curator, "Milk", [latest()], hidden=False).boards.get())
    case = Desk(reviewer).claim().case

    steps, texts = case["task"].pop("oracle_steps"), [each["text"] for each in case["criteria"]]
    assert steps and len(texts) == 2
    assert [t for t in (*case["task"].values(), *steps, *texts) if escape(t) not in page.text] == []


def test_a_faulty_pack_gets_the_validators_words_and_is_never_played(desk, tmp_path):
    solved = PACK.replace('"green", "place": "on:counter"', '"green", "place": "on:table"')
    (file := tmp_path / "solved.json").write_text(solved)
    [report] = json.loads(
        CliRunner().invoke(app, ["tasks", "validate", str(file), "--json"]).stdout
    )

    page = desk.upload(solved)
    assert report["errors"] and all(escape(error) in page.text for error in report["errors"])
    asked = desk.client.post(f"/curate/tasks/{latest().pk}/act/", follow=True)
    assert "ASK-older-milk is not valid" in asked.text
    assert not desk.approve() and not Run.objects.exists()


def test_a_stored_pack_that_is_past_a_limit_opens_and_says_so(desk):
    desk.upload(PACK)
    long = PACK.replace('"tick_budget": 12', '"tick_budget": 5000')
    Task.objects.update(pack_text=long, pack_sha256="sha256:stored")

    assert "over the limit of 1,000" in desk.client.get(f"/curate/tasks/{latest().pk}/").text


WHOLE = {"schema_version": "interactiveworld-balanced120-rubric/1.0", "benchmark_id": "mine"}


@pytest.mark.parametrize(
    "text",
    [
        CRITERIA,
        "\ufeff" + CRITERIA.replace("\n", "\r\n"),
        json.dumps(WHOLE | {"tasks": [json.loads(CRITERIA)]}),
    ],
    ids=["entry", "saved on Windows", "whole rubric"],
)
def test_the_criteria_of_the_manual_can_be_uploaded(desk, text):
    desk.upload(PACK, text)
    desk.client.post(
        "/api/v1/curation/tasks/", {"taskpack": PACK, "rubric": text}, "application/json"
    )

    assert Task.objects.count() == 2
    for task in Task.objects.all():
        assert task.rubric.to_json()["score_spec"] == json.loads(CRITERIA)["score_spec"]
        assert (task.summary, task.pack_sha256) == ("Compare two use-by dates.", task.pack.sha256)


def test_a_nul_in_a_file_reaches_no_column(desk):
    pack = PACK.replace('"older-milk"', r'"milk\u0000"')
    desk.upload(pack, CRITERIA.replace("use-by dates.", r"dates.\u0000"))
    assert (latest().scenario, latest().summary) == ("milk\ufffd", "Compare two dates.\ufffd")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("ASK-older-milk", "ASK-other", "task_id: should be ASK-older-milk"),
        ("sha256:0", "sha256:1", "written for another version of the pack"),
        ('"Decision"', '"Dairy"', "assigned_category: should be Guidance or"),
        ('["served"]', '["poured"]', "checks poured, which is not one of"),
        ("{", "", "rubric.json: not valid JSON"),
    ],
)
def test_criteria_that_do_not_fit_the_pack_are_refused_by_cause(desk, old, new, words):
    assert words in desk.upload(PACK, CRITERIA.replace(old, new, 1)).text
    assert not Task.objects.exists()
