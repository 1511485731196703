"""An engine that does what its job's `taskpack` lists."""

import json
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from egobench.chat import ChatMessage, ChatRequest, EndpointError
from sim_worker.messages import EpisodeJob, EpisodeResult, Failure, HumanSpeech, NativeOutcome, Note
from sim_worker.worker.processes import allowed_environment, supervised
from tests.sim_worker.worker.fake_server import wait_until

SPAWNER = """
import json, os, subprocess, sys, time
sleeper = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]
helpers = [subprocess.Popen(sleeper, start_new_session=own) for own in (False, True)]
print(json.dumps([os.getppid(), os.getpid(), *(helper.pid for helper in helpers)]), flush=True)
time.sleep(120)
"""


def job(*steps, **fields):
    """Each step is a name in `Script`, or a list of a name and its arguments."""
    return EpisodeJob(task_id="GUIDE-1", taskpack=json.dumps(steps), **fields)


class Script:
    def __init__(self, context, models, stack):
        self.context, self.models, self.stack = context, models, stack
        self.labels_dir = context.fetch_labels()
        self.steps = 0

    def say(self, text, times=1):
        for _ in range(times):
            self.context.on_event(HumanSpeech(step=self.steps, text=text))
            self.steps += 1

    def ask(self, role="assistant"):
        request = ChatRequest("Help.", (ChatMessage("user", "What now?", (b"frame",)),))
        self.say(getattr(self.models, role).complete(request).text)

    def show(self, count):
        for number in range(count):
            self.context.on_frame(f"frame {number}".encode())

    def write(self, name, text):
        (path := self.context.out_dir / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def read_label(self, name):
        self.say((self.labels_dir / name).read_text())

    def spawn(self):
        """Processes under a supervisor, as Isaac Sim's are."""
        folder = self.context.work_dir
        command, log = [sys.executable, "-S", "-c", SPAWNER], folder / "log"
        self.stack.enter_context(
            supervised(command, environment=allowed_environment(), work_dir=folder, log=log)
        )
        pids = json.loads(wait_until(log.read_text))
        self.context.on_event(Note(text=json.dumps({"pids": pids, "folder": str(folder)})))

    def wait_for(self, path):
        wait_until(Path(path).exists)

    def hang(self):
        self.context.stop.wait(120)

    def crash(self):
        raise RuntimeError("the floor gave way")


class ScriptedDriver:
    name, order = "builtin", ()

    def play(self, context, models):
        with ExitStack() as stack:
            script = Script(context, models, stack)
            for step in json.loads(context.job.taskpack):
                name, *arguments = [step] if isinstance(step, str) else step
                with suppress(EndpointError):
                    getattr(script, name)(*arguments)
                if context.stop.is_set():
                    return Failure(fault="platform", message="Stopped.")
        flags = {name: True for name in NativeOutcome.model_fields if name != "completion"}
        native = NativeOutcome(**flags, completion=1)
        return EpisodeResult(native=native, validity={}, goals=(), stop_reason="done", ticks=1)
