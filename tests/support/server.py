"""The real `egoboard up`, in processes of its own."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import httpx2

EGOBOARD = os.environ.get("EGOBOARD_UNDER_TEST") or str(Path(sys.executable).with_name("egoboard"))
NOT_INHERITED = ("EGOBOARD_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
SMOKE_ONLY = {"EGOBOARD_GENERATE_SUITES": "false"}
"""For a test that plays no generated suite, since making them is most of a first start."""


def wait_for(condition, what, timeout=120):
    """The condition's first true value."""
    deadline, pause = time.monotonic() + timeout, 0.05
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}."
        time.sleep(pause := min(pause * 1.3, 0.7))
    return value


def clean_environment(**variables):
    kept = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    return kept | variables


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def descendants(pid):
    """Command lines by process id."""
    table = subprocess.check_output(["ps", "-ww", "-eo", "pid=,ppid=,args="], text=True)
    rows = [line.split(None, 2) for line in table.splitlines()]
    found, parents = {}, {pid}
    while children := {int(row[0]): row[2] for row in rows if int(row[1]) in parents}:
        found, parents = found | children, set(children)
    return found


class Server:
    def __init__(self, folder, *flags, **variables):
        self.data_dir, self.log_file = folder / "data", folder / "up.log"
        self.flags, self.environment = flags, clean_environment(**variables)
        self.port, self.url = 0, ""

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        if error[0]:
            print(self.log)

    def start(self):
        """On a free port the first time, and on the same one after that."""
        start = len(self.log)
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(
                [
                    EGOBOARD,
                    "up",
                    "--port",
                    str(self.port),
                    "--data-dir",
                    self.data_dir,
                    *self.flags,
                ],
                stdout=log,
                stderr=log,
                env=self.environment,
                cwd=self.log_file.parent,
            )

        def ready():
            assert self.process.poll() is None, self.log
            return "Ctrl-C" in self.log[start:]

        wait_for(ready, "the server to start")
        self.url = re.search(r"is at (\S+)", self.log)[1]
        self.port = int(self.url.rpartition(":")[2])

    @property
    def sign_in_link(self):
        return re.findall(r"once, with (\S+)", self.log)[-1]

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    @property
    def log(self):
        return self.log_file.read_text() if self.log_file.exists() else ""

    def command(self, *arguments, check=True, **variables):
        """Another `egoboard` command, on this server and its data."""
        own = {"EGOBOARD_DATA_DIR": str(self.data_dir), "EGOBOARD_SERVER_URL": self.url}
        done = subprocess.run(
            [EGOBOARD, *map(str, arguments)],
            env=self.environment | own | variables,
            capture_output=True,
            text=True,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def get(self, path, **query):
        response = httpx2.get(
            f"{self.url}/api/v1/{path}", params=query, trust_env=False, timeout=60
        )
        return response.raise_for_status().json()

    def stored_bytes(self):
        """Everything that it has written: database, broker, objects and log."""
        files = [self.log_file, *(file for file in self.data_dir.rglob("*") if file.is_file())]
        return b"".join(file.read_bytes() for file in files)
