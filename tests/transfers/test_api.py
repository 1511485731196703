import io
import shutil
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from webapp.transfers import tasks


def test_a_program_uploads_a_run_and_downloads_its_evidence(owner, as_user, run_dir, tmp_path):
    client = as_user(owner)
    shutil.make_archive(tmp_path / "run", "tar", run_dir)
    with (tmp_path / "run.tar").open("rb") as file:
        sent = client.post("/api/v1/uploads/", {"file": file, "name": "Ours"})
    assert (sent.status_code, sent.json()["state"]) == (202, "waiting")

    tasks.import_upload(sent.json()["id"])
    upload = client.get(f"/api/v1/uploads/{sent.json()['id']}/").json()
    assert (upload["state"], owner.uploads.get().use_evidence) == ("finished", True)
    assert client.get(f"/api/v1/runs/{upload['run']}/").json()["name"] == "Ours"
    evidence = client.get(f"/api/v1/runs/{upload['run']}/evidence/")
    assert (
        "evidence/score-batch.json" in zipfile.ZipFile(io.BytesIO(evidence.getvalue())).namelist()
    )


def test_a_built_in_board_takes_no_upload(owner, as_user, board):
    fields = {"file": SimpleUploadedFile("run.tar", b"x"), "board": board.slug}
    refused = as_user(owner).post("/api/v1/uploads/", fields)
    assert (refused.status_code, list(refused.json())) == (400, ["board"])
