"""A GPU machine in a folder: a checkout with stand-in launchers, its packages and its card."""

import json
import os
import shlex
import sys
from pathlib import Path

from egobench.assistant.scenarios import SMOKE
from sim_worker.isaac.install import ASSET_VARIABLES
from sim_worker.messages import EpisodeJob
from taskpacks.release import read_release
from tests.sim_worker.gateway.fake_endpoint import LOOPBACK

VERSIONS = {"isaacsim": "5.1.0.0", "omnigibson": "3.9.0", "smplx": "0.1.28", "torch": "2.7.0"}
PYTHON = shlex.quote(sys.executable)
VALIDATOR = """
from pathlib import Path

def validate(*, check_hygiene=True):
    for pattern in ["*.txt", "__pycache__"] if check_hygiene else ["*.txt"]:
        for path in Path(__file__).parent.glob(pattern):
            raise RuntimeError(f"{path.name} was added")

if __name__ == "__main__":
    validate()
"""


def answering(call):
    """A model for both roles: the Assistant gives one instruction, which the Human follows."""
    if call.role == "human":
        return "[Grab] <mug> (1)"
    return "$interrupt$Pick up the mug." if call.turn == 0 else "$done$"


class Machine:
    """The checkout holds our own smoke suite, in InteractiveWorld's layout."""

    def __init__(self, root, write_suite=SMOKE.write):
        self.root, self.checkout = root, root / "InteractiveWorld"
        write_suite(self.checkout)
        self.packs = [task.pack for task in read_release(self.checkout).tasks]
        (root / "traces").mkdir()
        stand_in = shlex.join([str(Path(__file__).with_name("stand_in.py")), str(self.checkout)])
        for name in ("interactiveworld", "run_taskpack"):
            self.script(
                f"InteractiveWorld/launch/{name}.sh", f'exec python3 {stand_in} {name} "$@"'
            )
        self.script("InteractiveWorld/launch/run_isaac.sh", 'exec "$ISAAC_PYTHON" "$@"')
        packages = shlex.quote(str(root / "packages"))
        self.script("bin/isaac-python", f'PYTHONPATH={packages} exec {PYTHON} -S -B "$@"')
        self.environment = {
            "PATH": f"{root / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "ISAAC_PYTHON": str(root / "bin/isaac-python"),
            "OMNI_KIT_ACCEPT_EULA": "YES",
            "EGOBOARD_RELEASE_DIR": str(self.checkout),
            **dict.fromkeys(ASSET_VARIABLES, str(root)),
        }
        self.repair()

    def repair(self):
        self.behave()
        (self.checkout / "notes.txt").unlink(missing_ok=True)
        self.write("InteractiveWorld/__pycache__/left_by_an_example.pyc", "")
        self.write("InteractiveWorld/validate_release.py", VALIDATOR)
        for font in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            self.write(f"InteractiveWorld/simulator/physical_world/fonts/{font}", "")
        self.report_assets({"name": "Isaac Sim Python executable", "ok": True})
        self.script("bin/nvidia-smi", "echo 'NVIDIA A100, 9000'")
        for name, version in VERSIONS.items():
            self.install(name, version)
        for trace in (self.root / "traces").iterdir():
            trace.unlink()

    def behave(self, **behaviour):
        self.write("InteractiveWorld/behaviour.json", json.dumps(behaviour))

    def report_assets(self, check):
        report = shlex.quote(json.dumps({"ok": check["ok"], "checks": [check]}))
        self.script("InteractiveWorld/launch/simulator.sh", f"echo {report}")

    def install(self, name, version, code=""):
        self.write(f"packages/{name}.py", code)
        self.write(f"packages/{name}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")

    def traces(self, name):
        return [json.loads(path.read_text()) for path in self.root.glob(f"traces/{name}-*.json")]

    def job(self, fake, pack=None, **fields):
        pack, endpoint = pack or self.packs[0], fake.endpoint("http-json")
        usual = {"task_id": pack.task_id, "taskpack": pack.text, "frozen": True}
        usual |= {"assistant": endpoint, "human": endpoint, "human_policy": "model"}
        return EpisodeJob(engine="isaac", addresses=LOOPBACK, **usual | fields)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def script(self, name, line):
        self.write(name, f"#!/bin/sh\n{line}\n").chmod(0o755)
