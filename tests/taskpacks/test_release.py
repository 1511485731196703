import codecs
import json
import shutil

import pytest

from taskpacks import InputError, pretty_json
from taskpacks.release import read_release, write_release
from tests.taskpacks.packs import pack_of, write_small_release

PACK = "benchmark/tasks/taskpacks/decision/ASK-1.taskpack.json"
RUBRIC = "benchmark/evaluation/rubric.json"
MANIFEST = "benchmark/tasks/manifest.json"
OPENINGS = "benchmark/tasks/interaction_openings.json"
ASSETS = "benchmark/tasks/assets/manifest.json"
IMAGE = "benchmark/tasks/assets/labels/signs/mugs.png"


@pytest.fixture
def root(tmp_path):
    return write_small_release(tmp_path / "release")


def edit(path, change):
    path.write_bytes(change(path.read_bytes()))


def refusal(root, **options):
    with pytest.raises(InputError) as error:
        read_release(root, **options)
    return str(error.value)


def test_what_is_written_reads_back_whole(root):
    release = read_release(root)
    ask, find, watch = release.tasks
    assert release.complete
    assert (ask.pack.text, ask.category, ask.opening) == (pack_of().text, "Decision", None)
    assert find.label_images == {"signs/mugs.png": root / IMAGE}
    assert watch.opening["continuous_watch"]
    assert release.rubric == (root / RUBRIC).read_bytes()


def test_a_wrapping_folder_is_looked_through(root):
    assert read_release(root.parent).root == root


def test_a_folder_that_is_no_release_says_so(tmp_path):
    assert "not a suite" in refusal(tmp_path)
    assert "no such folder" in refusal(tmp_path / "gone")


@pytest.mark.parametrize("name", [PACK, RUBRIC, MANIFEST, OPENINGS, ASSETS, IMAGE])
def test_every_file_is_pinned(root, name):
    edit(root / name, lambda data: data + b" ")
    assert refusal(root).startswith(name)


@pytest.mark.parametrize("name", [PACK, RUBRIC, ASSETS, IMAGE])
def test_partial_does_not_excuse_a_wrong_hash(root, name):
    edit(root / name, lambda data: data + b" ")
    assert refusal(root, partial=True).startswith(f"{name}: does not match its hash")


@pytest.mark.parametrize("name", [PACK, RUBRIC, OPENINGS])
def test_a_hash_error_names_line_ends_when_they_are_the_cause(root, name):
    edit(root / name, lambda data: data.replace(b"\n", b"\r\n"))
    assert "line ends" in refusal(root, partial=True)


def test_a_hash_error_names_a_byte_order_mark(root):
    edit(root / PACK, lambda data: codecs.BOM_UTF8 + data)
    assert "byte-order mark" in refusal(root)


@pytest.mark.parametrize(
    ("name", "missing"),
    [
        (PACK, "1 of 3 TaskPacks are missing: ASK-1"),
        (OPENINGS, "Openings are missing for WATCH-3"),
        (IMAGE, "Label images are missing for FIND-2"),
        (ASSETS, "Label images are missing for FIND-2"),
        (MANIFEST, f"{MANIFEST} is missing"),
    ],
)
def test_a_missing_file_needs_partial_and_is_reported(root, name, missing):
    (root / name).unlink()
    assert "--partial" in refusal(root)
    assert missing in read_release(root, partial=True).missing


def test_a_task_without_a_pack_keeps_its_pin(root):
    (root / PACK).unlink()
    task = read_release(root, partial=True).tasks[0]
    assert (task.pack, task.sha256) == (None, pack_of().sha256)


def test_a_release_is_identified_by_its_content(root, tmp_path):
    whole = read_release(root).identity
    assert read_release(shutil.copytree(root, tmp_path / "moved")).identity == whole
    edit(root / OPENINGS, lambda data: data.replace(b"tidy", b"clean"))
    assert read_release(root, partial=True).identity != whole


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("taskpack_path", "../../../outside.json", "leads outside the suite's folder"),
        ("taskpack_sha256", "sha256:" + "0" * 64, "pin different hashes"),
        ("task_id", "FIND-2", "FIND-2 is listed twice"),
        ("task_id", "ASK-9", "has no entry for ASK-9"),
    ],
)
def test_the_manifest_must_agree_with_the_rubric(root, field, value, message):
    manifest = json.loads((root / MANIFEST).read_bytes())
    manifest["tasks"][0][field] = value
    (root / MANIFEST).write_bytes(pretty_json(manifest))
    assert message in refusal(root, partial=True)


def test_a_link_out_of_the_release_is_not_followed(root, tmp_path):
    (root / PACK).rename(tmp_path / "elsewhere.json")
    (root / PACK).symlink_to(tmp_path / "elsewhere.json")
    assert "leads outside the suite's folder" in refusal(root)


def test_only_pinned_packs_are_written(root, tmp_path):
    edited = pack_of({"story.premise": "Another story."})
    with pytest.raises(InputError, match="ASK-1: the rubric does not pin"):
        write_release(tmp_path / "new", rubric=(root / RUBRIC).read_bytes(), packs=[edited])
    assert not (tmp_path / "new").exists()


def test_the_real_release_pins_120_tasks(release_dir):
    release = read_release(release_dir, partial=True)
    assert len(release.tasks) == 120
    assert all(task.pack.sha256 == task.sha256 for task in release.tasks if task.pack)
    assert sum(task.pack is not None for task in release.tasks) >= 6
