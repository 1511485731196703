import bz2
import io
import shutil
import stat
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim_worker.release_run import ArchiveLimits, read_run, unpack
from taskpacks import InputError
from tests.release_run.writer import write_run
from tests.rubric.entries import RUBRIC


def member(name, kind=tarfile.REGTYPE, *, link="", size=0):
    entry = tarfile.TarInfo(name)
    entry.type, entry.linkname, entry.size = kind, link, size
    return entry


def tar_of(*members):
    content = (entry.tobuf() + bytes(-entry.size % 512 + entry.size) for entry in members)
    return b"".join(content) + bytes(1024)


def zip_of(*names, mode=stat.S_IFREG, content=b"text"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in names:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = mode << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack_bytes(data, folder, **limits):
    (folder / "upload").write_bytes(data)
    unpack(folder / "upload", folder / "out", ArchiveLimits(**limits), name="run.zip")
    return folder / "out"


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_a_run_survives_each_kind_of_archive(tmp_path, kind):
    run = write_run(tmp_path / "run", RUBRIC.tasks[:1])
    shutil.move(shutil.make_archive(tmp_path / "packed", kind, run), tmp_path / "no-suffix")
    shares = []
    unpack(tmp_path / "no-suffix", tmp_path / "out", on_progress=shares.append)
    (episode,) = read_run(tmp_path / "out").episodes.values()
    assert episode.verify().counters.n_ticks == 3
    links = (episode.files.path("io") / "turn02_img00.png").stat().st_nlink
    assert links == (1 if kind == "zip" else 3)
    assert 0.5 < shares[-1] <= 1


def test_windows_paths_work_and_a_macs_litter_is_dropped(tmp_path):
    out = unpack_bytes(zip_of("run\\a.txt", "__MACOSX/run/._a.txt", "run/.DS_Store"), tmp_path)
    assert [path.relative_to(out).as_posix() for path in out.rglob("*")] == ["run", "run/a.txt"]


GOOD = member("first.txt", size=600)
REFUSALS = {
    "tar parent": (tar_of(GOOD, member("a/../../escaped")), "leads outside the archive"),
    "tar absolute": (tar_of(member("/escaped")), "leads outside the archive"),
    "tar symlink": (tar_of(GOOD, member("a", tarfile.SYMTYPE, link=".")), "is a symbolic link"),
    "tar link out": (tar_of(member("a", tarfile.LNKTYPE, link="../upload")), "leads outside"),
    "tar link to nothing": (tar_of(member("a", tarfile.LNKTYPE, link="b")), "which is absent"),
    "tar pipe": (tar_of(member("a", tarfile.FIFOTYPE)), "is not a plain file"),
    "tar repeat": (tar_of(GOOD, GOOD), "'first.txt' twice"),
    "tar cut short": (tar_of(GOOD)[:700], "is not a whole zip or tar"),
    "tar claims too much": (member("a", size=2**50).tobuf(), "more than the limit of 200 GB"),
    "tar long header": (tar_of(member("a", tarfile.XHDTYPE, size=2**21), GOOD), "is not a whole"),
    "tar deep": (tar_of(member("a/" * 40 + "b")), "folders deep"),
    "zip parent": (zip_of("a", "..\\escaped"), "leads outside the archive"),
    "zip drive": (zip_of("C:\\escaped"), "leads outside the archive"),
    "zip symlink": (zip_of("a", mode=stat.S_IFLNK), "is a symbolic link"),
    "zip cut short": (zip_of("a")[:-10], "is not a whole zip or tar"),
    "text": (b"hello", "is not a whole zip or tar"),
    "empty": (b"", "is not a whole zip or tar"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_a_bad_archive_is_refused_and_leaves_nothing(tmp_path, case):
    data, message = REFUSALS[case]
    with pytest.raises(InputError, match=r"^run\.zip: ") as error:
        unpack_bytes(data, tmp_path)
    assert message in str(error.value)
    assert [path.name for path in tmp_path.iterdir()] == ["upload"]


@pytest.mark.parametrize(
    ("data", "limits"),
    [
        (zip_of("a", "b", "c"), {"max_entries": 2}),
        (zip_of("a", content=bytes(5000)), {"max_bytes": 4999}),
        (tar_of(GOOD, member("b", tarfile.LNKTYPE, link=GOOD.name)), {"max_bytes": 1000}),
    ],
    ids=["entries", "unpacked size", "hard links"],
)
def test_limits_hold(tmp_path, data, limits):
    with pytest.raises(InputError, match="more than the limit"):
        unpack_bytes(data, tmp_path, **limits)


def test_a_few_bytes_that_claim_gigabytes_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="200 times its size"):
        unpack_bytes(bz2.compress(member("zeros", size=2**30).tobuf()), tmp_path)


def test_unpacking_stops_when_someone_else_has_used_the_room(tmp_path):
    rooms = iter([10**6, 10**6, 0])
    with pytest.raises(InputError, match="the disk has room for"):
        unpack_bytes(zip_of("a", "b"), tmp_path, room=lambda folder: next(rooms))


@given(
    st.sampled_from([zip_of("a/b", "c"), tar_of(GOOD)]), st.integers(0, 200), st.binary(max_size=4)
)
def test_a_damaged_archive_unpacks_or_gets_an_input_error(tmp_path_factory, data, at, noise):
    folder = tmp_path_factory.mktemp("damaged")
    with suppress(InputError):
        unpack_bytes(data[:at] + noise + data[at + len(noise) :], folder)
    assert {path.name for path in folder.iterdir()} <= {"upload", "out"}
