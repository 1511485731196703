"""An engine that does what its job's `taskpack` lists, in the real engine's kind of process."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from egobench.chat import ChatMessage, ChatRequest
from sim_worker.messages import EpisodeJob, EpisodeResult, HumanSpeech, NativeOutcome, Note
from sim_worker.worker.child import run

COMMAND = (sys.executable, __file__)
SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(120)"]


def job(*steps, **fields):
    """Each step is a name in `Script`, or a list of a name and its arguments."""
    return EpisodeJob(task_id="GUIDE-1", taskpack=json.dumps(steps), **fields)


class Script:
    def __init__(self, **given):
        self.__dict__.update(given)
        self.steps = 0

    def say(self, text, times=1):
        for _ in range(times):
            self.on_event(HumanSpeech(step=self.steps, text=text))
            self.steps += 1

    def ask(self, role="assistant"):
        request = ChatRequest("Help.", (ChatMessage("user", "What now?", (b"frame",)),))
        self.say(getattr(self, role).complete(request).text)

    def show(self, count):
        for number in range(count):
            self.on_frame(f"frame {number}".encode())

    def write(self, name, text):
        (self.out_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.out_dir / name).write_text(text)

    def read_label(self, name):
        self.say((self.labels_dir / name).read_text())

    def confess(self):
        request = Path(sys.argv[1]).read_text()
        self.write("known.txt", json.dumps([dict(os.environ), sys.argv, request]))

    def spawn(self):
        helpers = [subprocess.Popen(SLEEPER, start_new_session=own) for own in (False, True)]
        pids = [os.getppid(), os.getpid(), *(helper.pid for helper in helpers)]
        self.on_event(Note(text=json.dumps({"pids": pids, "folder": str(Path.cwd())})))

    def wait_for(self, path):
        while not Path(path).exists():
            time.sleep(0.02)

    def hang(self):
        time.sleep(120)

    def crash(self):
        raise RuntimeError("the floor gave way")

    def die(self, number):
        os.kill(os.getpid(), number)


def play(job, **given):
    script = Script(**given)
    for step in json.loads(job.taskpack):
        name, *arguments = [step] if isinstance(step, str) else step
        getattr(script, name)(*arguments)
    flags = {name: True for name in NativeOutcome.model_fields if name != "completion"}
    native = NativeOutcome(**flags, completion=1)
    return EpisodeResult(native=native, validity={}, goals=(), stop_reason="done", ticks=1)


if __name__ == "__main__":
    run(play)
