"""Runs one engine's command, and sees that nothing of it outlives the worker.

    python subreaper.py GRACE_SECONDS WORK_DIR COMMAND…

It leads the engine's process group. Its stdin is a pipe from the worker, and the kernel closes
that however the worker ends, SIGKILL included. It is a script, and imports only the standard
library, so that it starts in milliseconds.
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127


def main(grace_s: float, work_dir: Path, command: list[str]) -> int:
    if sys.platform == "linux":
        # Orphans then become our children, even those that left the group.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # A handler, unlike an inherited "ignore", is reset in the command, which must hear SIGINT.
    signal.signal(signal.SIGINT, lambda *_: None)
    try:
        engine = subprocess.Popen(command, stdin=subprocess.DEVNULL, close_fds=False)
    except OSError as error:
        sys.stderr.write(f"Could not start {command[0]}: {error.strerror}\n")
        return _CANNOT_START
    worker_is_gone = False
    while engine.poll() is None:
        if select.select([sys.stdin], [], [], 0.05)[0]:
            worker_is_gone = not os.read(sys.stdin.fileno(), 1)
            if grace_s:
                engine.send_signal(signal.SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    engine.wait(grace_s)
            engine.kill()
            engine.wait()
    _kill_orphans()
    if worker_is_gone:
        shutil.rmtree(work_dir, ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)
    return engine.returncode if engine.returncode >= 0 else 128 - engine.returncode


def _kill_orphans() -> None:
    # Killing one may orphan more. A process stuck in a driver may never go, hence the limit.
    end = time.monotonic() + 10
    while (orphans := _children()) and time.monotonic() < end:
        for pid in orphans:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, os.WNOHANG)
        time.sleep(0.01)


def _children() -> list[int]:
    children = []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((stat / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(stat.name))
    return children


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
