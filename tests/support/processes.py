"""Servers that a test starts on loopback, and may kill and start again."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2

from tests.support.server import clean_environment, wait_for

ROOT = Path(__file__).parents[2]
S3_SECRET = "only-for-tests-0123456789"
# Below the ports that the kernel hands to clients, so that none is taken during a restart.
_ports = iter(range(11_000 + os.getpid() % 90 * 100, 21_000))


def free_port():
    """Whose port + 10,000, which SeaweedFS also takes, is free too."""
    for port in _ports:
        with suppress(OSError), ExitStack() as held:
            for each in (port, port + 10_000):
                held.enter_context(socket.create_server(("127.0.0.1", each)))
            return port
    raise AssertionError("No free port is left.")


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


def answers(url):
    with suppress(httpx2.HTTPError):
        return httpx2.get(url, trust_env=False, timeout=5).is_success
    return False


class Process:
    def __init__(self, name, command, folder, *, ready=None, stop_with=signal.SIGTERM, **options):
        self.name, self.command, self.options = name, [str(word) for word in command], options
        self.log_file, self.ready, self.stop_with = folder / f"{name}.log", ready, stop_with
        self.process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        with self.log_file.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, **self.options)

    def wait_until_ready(self):
        def ready():
            assert self.running, self.log_file.read_text()[-3000:]
            return self.ready is None or self.ready()

        wait_for(ready, self.name)

    def stop(self, how=None):
        if self.running:
            self.process.send_signal(how or self.stop_with)
            self.process.send_signal(signal.SIGCONT)
            self.process.wait(90)


@dataclass
class Services:
    postgres: Process
    redis: Process
    objects: Process
    postgres_port: int
    redis_port: int
    s3_port: int
    installs: int = 0

    def new_install(self):
        """The settings of a cluster with a database, a Redis and a bucket of its own."""
        import psycopg

        self.installs += 1
        name, server = f"egoboard{self.installs}", f"postgres://test@127.0.0.1:{self.postgres_port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return {
            "DATABASE_URL": f"{server}/{name}",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/{self.installs}",
            "EGOBOARD_S3_BUCKET": name,
            "EGOBOARD_S3_URL": f"http://127.0.0.1:{self.s3_port}",
            "EGOBOARD_SECRET_KEY": f"only for tests, install {self.installs}",
            "AWS_ACCESS_KEY_ID": "egoboard",
            "AWS_SECRET_ACCESS_KEY": S3_SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def running_services():
    """PostgreSQL, Redis and SeaweedFS."""
    ports = [free_port() for _ in range(3)]
    with tempfile.TemporaryDirectory(prefix="egoboard-services-") as name, ExitStack() as stack:
        (folder := Path(name)).chmod(0o755)
        servers = [
            stack.enter_context(make(folder, port))
            for make, port in zip((_postgres, _redis, _seaweedfs), ports, strict=True)
        ]
        for server in servers:
            server.wait_until_ready()
        yield Services(*servers, *ports)


@contextmanager
def running_bucket_server():
    """SeaweedFS alone. Gives its URL."""
    port = free_port()
    with tempfile.TemporaryDirectory() as name, _seaweedfs(Path(name), port) as server:
        server.wait_until_ready()
        yield f"http://127.0.0.1:{port}"


def _postgres(folder, port):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs = Path(debian[-1] if debian else shutil.which("initdb")).resolve().parent
    (data := folder / "postgres").mkdir()
    # PostgreSQL refuses to run as root.
    as_user = {"cwd": folder} | ({"user": "nobody"} if os.geteuid() == 0 else {})
    if "user" in as_user:
        shutil.chown(data, "nobody")
    initdb = [
        programs / "initdb",
        "-U",
        "test",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--no-locale",
        "-N",
        data,
    ]
    subprocess.run(initdb, check=True, capture_output=True, **as_user)
    # -F spares the waits for the disk, which matter only if the machine itself goes down.
    is_ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
    return Process(
        "postgres",
        [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"],
        folder,
        ready=lambda: subprocess.run(is_ready).returncode == 0,
        stop_with=signal.SIGINT,
        **as_user,
    )


def _redis(folder, port):
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    return Process("redis", command, folder, ready=lambda: listens(port), cwd=folder)


def _seaweedfs(folder, port):
    (data := folder / "objects").mkdir()
    flags = {
        "dir": data,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        **{f"{part}.port": free_port() for part in ("master", "volume", "filer")},
        "master.volumeSizeLimitMB": 64,
        "master.telemetry": "false",
        "volume.max": 100,
        "s3": "true",
        "s3.port": port,
        "s3.port.iceberg": 0,
    }
    weed = shutil.which("weed") or ROOT / ".venv/seaweedfs/bin/weed"
    return Process(
        "seaweedfs",
        [weed, "server", *(f"-{flag}={value}" for flag, value in flags.items())],
        folder,
        ready=lambda: answers(f"http://127.0.0.1:{port}/healthz"),
        stop_with=signal.SIGKILL,
        cwd=data,
        env=clean_environment(AWS_ACCESS_KEY_ID="egoboard", AWS_SECRET_ACCESS_KEY=S3_SECRET),
    )
