"""An engine's process: in a group of its own, with only the environment that it needs."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

LOG_TAIL_BYTES = 8000
_SUBREAPER = Path(__file__).with_name("subreaper.py")
_BASIC_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*"),
    *("LD_LIBRARY_PATH", "__EGL_*", "__GLX_*", "NVIDIA_DRIVER_CAPABILITIES", "OMP_NUM_THREADS"),
)


def allowed_environment(*patterns: str) -> dict[str, str]:
    """The worker's variables that any program needs, and those that match `patterns`."""
    return {
        name: value
        for name, value in os.environ.items()
        if any(fnmatchcase(name, pattern) for pattern in (*_BASIC_VARIABLES, *patterns))
    }


@contextmanager
def supervised(
    command: Sequence[str],
    *,
    environment: Mapping[str, str],
    work_dir: Path,
    log: Path,
    grace_s: float = 0,
    pass_fds: Sequence[int] = (),
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `command` in `work_dir`. Once the block is left, none of its processes remains.

    One that is still running gets SIGINT and `grace_s` seconds first. If the worker dies instead,
    the same happens and `work_dir` is removed. A death by signal N gives exit code 128 + N.
    """
    with log.open("ab") as output:
        subreaper = subprocess.Popen(
            [sys.executable, "-I", "-S", str(_SUBREAPER), str(grace_s), str(work_dir), *command],
            cwd=work_dir,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            pass_fds=pass_fds,
        )
    try:
        yield subreaper
    finally:
        with suppress(subprocess.TimeoutExpired):
            subreaper.communicate(b"stop", timeout=grace_s + 15)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(subreaper.pid, signal.SIGKILL)
        subreaper.wait()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that goes with the worker, even if that is killed."""
    sleeper = [sys.executable, "-I", "-S", "-c", "import threading; threading.Event().wait()"]
    with (
        tempfile.TemporaryDirectory(prefix="egoboard-", ignore_cleanup_errors=True) as name,
        supervised(
            sleeper, environment=allowed_environment(), work_dir=Path(name), log=Path(os.devnull)
        ),
    ):
        yield Path(name)


def describe_exit(code: int) -> str:
    if code < 0 or code - 128 in signal.valid_signals():
        number = -code if code < 0 else code - 128
        hint = " (out of memory?)" if number == signal.SIGKILL else ""
        return f"signal {number}{hint}"
    return f"exit code {code}"


def tail(log: Path, size: int = LOG_TAIL_BYTES) -> str:
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size).decode(errors="replace").replace("\0", "")
    except FileNotFoundError:
        return ""
