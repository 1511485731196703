import runpy
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
import pytest

from tests.egoboard.agents import fake_model, guide
from tests.sim_worker.gateway.fake_endpoint import FakeEndpoint
from tests.support.server import wait_for
from tests.support.short_suite import short_pack, write_short_suite

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def short_suite(tmp_path_factory):
    return write_short_suite(tmp_path_factory.mktemp("suites") / "short")


@pytest.fixture(scope="session")
def short_taskpack(tmp_path_factory):
    path = tmp_path_factory.mktemp("packs") / "short.taskpack.json"
    path.write_text(short_pack().text)
    return path


@pytest.fixture
def example(monkeypatch, capsys):
    """Runs a program of examples/, and gives what it printed."""

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def openai_model(monkeypatch):
    """An endpoint that solves the short suite, where OpenAI's client looks for one."""
    with FakeEndpoint(fake_model(guide)) as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url())
        monkeypatch.setenv("OPENAI_API_KEY", "none")
        monkeypatch.setenv("MODEL", fake.model)
        yield fake


@pytest.fixture(scope="session")
def serve_openenv():
    """Starts `egoboard serve openenv` with these flags, once, and gives its address."""
    urls = {}

    def is_up(url):
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/health", trust_env=False).is_success

    def start(*flags):
        if flags not in urls:
            with socket.create_server(("127.0.0.1", 0)) as free:
                port = free.getsockname()[1]
            command = ["-m", "egoboard.cli", "serve", "openenv", "--port", port, *flags]
            process = stack.enter_context(subprocess.Popen([sys.executable, *map(str, command)]))
            stack.callback(process.terminate)
            urls[flags] = url = f"http://127.0.0.1:{port}"
            wait_for(lambda: process.poll() is not None or is_up(url), "the OpenEnv server")
        return urls[flags]

    with ExitStack() as stack:
        yield start
