"""A cluster's own processes, started as docker-compose.yml starts them."""

import secrets
import subprocess
from contextlib import ExitStack

from tests.support.processes import Process, answers, free_port
from tests.support.server import EGOBOARD, clean_environment


class Cluster:
    def __init__(self, folder, settings, *, webs=2, workers=2, **variables):
        self.folder, self.settings = folder, settings
        ports = [free_port() for _ in range(webs)]
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        self.url, self.worker_token = self.urls[0], secrets.token_hex(32)
        self.environment = clean_environment(
            **settings,
            EGOBOARD_DATA_DIR=str(folder / "unused"),
            EGOBOARD_URL=self.url,
            EGOBOARD_LOG_FORMAT="json",
            EGOBOARD_LOG_LEVEL="INFO",
            **variables,
        )
        self.webs = [self._web(port) for port in ports]
        self.queue = Process("queue", [EGOBOARD, "serve", "queue"], folder, env=self.environment)
        self.workers = [self._worker(number) for number in range(workers)]
        self.processes = [*self.webs, self.queue, *self.workers]

    def __enter__(self):
        self.command("admin", "migrate", EGOBOARD_WORKER_TOKEN=self.worker_token)
        with ExitStack() as stack:
            for process in self.processes:
                stack.enter_context(process)
            for process in self.processes:
                process.wait_until_ready()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()
        if error[0]:
            print(self.log[-20_000:])

    @property
    def log(self):
        return "".join(process.log_file.read_text() for process in self.processes)

    def command(self, *arguments, **variables):
        command = [EGOBOARD, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    def _web(self, port):
        return Process(
            f"web-{port}",
            [EGOBOARD, "serve", "web", "--port", port],
            self.folder,
            ready=lambda: answers(f"http://127.0.0.1:{port}/readyz"),
            env=self.environment,
        )

    def _worker(self, number):
        """With no credentials but its token. The first is woken by Celery, and the others poll."""
        broker = {} if number else {"EGOBOARD_BROKER_URL": self.settings["REDIS_URL"]}
        return Process(
            f"worker-{number}",
            [EGOBOARD, "worker", "--server", self.urls[number % len(self.urls)]],
            self.folder,
            env=clean_environment(EGOBOARD_WORKER_TOKEN=self.worker_token, **broker),
        )
