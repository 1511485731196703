import io
import json
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from rubric import aggregate, load_rubric, read_evidence, score_evidence
from sim_worker.release_run import EpisodeFollower, read_run
from taskpacks import InputError
from tests.release_run.writer import write_run
from tests.support.pretend_worker import submit
from tests.transfers.helpers import episode_of, filled_evidence, import_as, review
from webapp.catalog.models import Suite
from webapp.catalog.services.importing import import_suite
from webapp.transfers.services.exporting import export_run, write_export


@pytest.fixture
def run(owner, run_dir):
    run = import_as(owner, run_dir, is_public=True).run
    review(episode_of(run, "ASK-1"), True)
    return run


def download(client, run):
    return client.get(reverse("transfers:export", args=[run.pk]))


def zip_from(response):
    return zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content)))


def test_reviewed_episodes_get_a_file_and_all_valid_ones_a_row(
    owner, as_user, run, run_dir, entries
):
    response = download(as_user(owner), run)
    assert response["Content-Disposition"] == 'attachment; filename="labvlm-8b-evidence.zip"'
    archive = zip_from(response)
    assert [name for name in archive.namelist() if "adjudicated" in name] == [
        "evidence/adjudicated/ASK-1.json"
    ]
    exported = json.loads(archive.read("evidence/adjudicated/ASK-1.json"))
    assert exported == filled_evidence(run_dir, entries[0], True)
    batch = json.loads(archive.read("evidence/score-batch.json"))
    assert [row["release"]["adjudication_status"] for row in batch] == ["COMPLETE", "PENDING"]


def test_a_hosted_episode_comes_with_its_run_directory(owner, as_user, run, tmp_path, entries):
    hosted = write_run(tmp_path / "hosted", entries[:1])
    result = EpisodeFollower(hosted, tmp_path / "out", None, "ASK-1").finish().outcome
    attempt = episode_of(run, "ASK-1").attempt
    attempt.result_text = result.model_dump_json()
    attempt.save()
    raw = (tmp_path / "out" / result.raw_archive).read_bytes()
    default_storage.save(attempt.object_name(result.raw_archive), ContentFile(raw))

    assert zip_from(download(as_user(owner), run)).read("runs/ASK-1.tar") == raw
    write_export(export_run(None, run), tmp_path / "export", overwrite=False)
    episode = read_run(tmp_path / "export/runs/ASK-1").episodes["ASK-1"]
    evidence = json.loads((tmp_path / "export/evidence/adjudicated/ASK-1.json").read_bytes())
    assert episode.files.digest() == evidence["run_evidence_sha256"]

    write_export(export_run(None, run), tmp_path / "export", overwrite=True)
    write_run(tmp_path / "export/runs/ASK-1", entries[:1], failing=["ASK-1"])
    with pytest.raises(InputError, match="runs/ASK-1: is from another run"):
        write_export(export_run(None, run), tmp_path / "export", overwrite=True)


def test_evidence_of_two_runs_is_never_mixed_in_one_folder(owner, run, tmp_path, entries):
    other = import_as(owner, write_run(tmp_path / "other", entries, run_id="r2")).run
    review(episode_of(other, "FIND-2"), True)
    write_export(export_run(None, other), tmp_path / "export", overwrite=False)

    with pytest.raises(InputError, match=r"FIND-2\.json: is from another run"):
        write_export(export_run(None, run), tmp_path / "export", overwrite=True)
    assert not (tmp_path / "export/evidence/adjudicated/ASK-1.json").exists()


def test_a_run_on_the_built_in_engine_offers_its_evidence(owner, as_user, board, worker):
    run = submit(owner, board)
    worker.drain()
    url = reverse("transfers:export", args=[run.pk])
    assert url in as_user(owner).get(run.get_absolute_url()).text
    assert "evidence/rubric.json" in zip_from(download(as_user(owner), run)).namelist()


def test_only_the_owner_and_admins_download(outsider, admin, as_user, run):
    statuses = [download(as_user(user), run).status_code for user in (None, outsider, admin)]
    assert statuses == [302, 403, 200]


def test_a_hidden_suite_stays_hidden_from_the_owner(owner, as_user, run):
    Suite.objects.update(hidden=True)
    assert download(as_user(owner), run).status_code == 403


def test_a_rehearsal_never_passes_for_a_run_of_the_release(owner, as_user, run, isaac_board):
    Suite.objects.update(is_release=True)
    isaac_board.engine = "builtin"
    isaac_board.save()
    page = as_user(owner).get(reverse("transfers:export", args=[run.pk]), follow=True)
    assert "A rehearsal is not a run of InteractiveWorld" in page.text


def test_files_filled_by_hand_are_not_overwritten_unasked(run, run_dir):
    mine = run_dir / "evidence/adjudicated/ASK-1.json"
    mine.write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        write_export(export_run(None, run), run_dir, overwrite=False)
    assert mine.read_text() == "mine"
    write_export(export_run(None, run), run_dir, overwrite=True)
    assert json.loads(mine.read_bytes())["task_id"] == "ASK-1"


def test_120_episodes_go_through_import_review_and_export(release_dir, owner, tmp_path):
    import_suite(None, release_dir, partial=True)
    rubric = load_rubric(release_dir / "benchmark/evaluation/rubric.json")
    folder = write_run(tmp_path / "run", rubric.tasks, gpus=("0", "1", "2"))
    run = import_as(owner, folder).run
    assert (run.board.slug, run.departures) == ("interactivebench", [])
    for episode in run.episodes.filter(awaits_review=True):
        review(episode, episode.task.category != "Finding")

    write_export(export_run(owner, run), tmp_path / "export", overwrite=False)
    for path in ("evidence/adjudicated", "evidence/score-batch.json"):
        exported = read_evidence([tmp_path / "export" / path], rubric)
        total = aggregate([score_evidence(evidence) for evidence in exported], rubric)
        assert (total.status, total.overall.strict_pass_rate) == ("SCORED", 100 / 120)
        assert sum(value is not None for item in exported for value in item.values.values()) == 464
    rows = read_run(folder).episodes
    assert all(item.run_evidence_sha256 == rows[item.task_id].files.digest() for item in exported)
