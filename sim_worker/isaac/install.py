"""A checkout of InteractiveWorld, and the environment that its launchers get."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from sim_worker.messages import EpisodeJob
from sim_worker.worker.processes import allowed_environment
from taskpacks import InputError, read_json
from taskpacks.json_files import read_limited, validate
from taskpacks.release.layout import TASK_MANIFEST, TASKS
from taskpacks.release.manifests import ManifestTask, TaskManifest

LICENCE_VARIABLE = "OMNI_KIT_ACCEPT_EULA"
ASSET_VARIABLES = (
    "INTERACTIVEWORLD_BEHAVIOR_DATA",
    "INTERACTIVEWORLD_BEHAVIOR_CACHE",
    "INTERACTIVEWORLD_SMPLH_MODEL",
    "INTERACTIVEWORLD_WALK_CLIP",
)
# Only those that locate things. InteractiveWorld reads many more ISAAC_* and INTERACTIVEWORLD_*
# variables, which change an episode without showing in its record.
_VARIABLES = (
    *ASSET_VARIABLES,
    *("ISAAC_PYTHON", "ISAAC_ENV_DIR", "INTERACTIVEWORLD_MDL_PATH", "INTERACTIVEWORLD_MANO_PYTHON"),
    *("INTERACTIVEWORLD_FONT_BOLD", "INTERACTIVEWORLD_FONT_REG"),
    *(LICENCE_VARIABLE, "OMNI_KIT_ALLOW_ROOT", "VK_ICD_FILENAMES", "VK_DRIVER_FILES"),
)
_UTF8 = {"PYTHONUTF8": "1"}
"""Under another locale, the first reply with an accent in it loses the episode's result."""
ORACLE_FAILS = ("GUIDE-14004", "GUIDE-17001", "NARRATE-87016", "ASK-87022")
"""InteractiveWorld's own oracle fails these on a sound machine, as wadhwaangad's gallery found."""


@dataclass(frozen=True)
class Install:
    checkout: Path
    gpu: int = 0
    """A physical index, which is the only kind that InteractiveWorld takes."""

    def launcher(self, name: str) -> Path:
        return self.checkout / "launch" / name

    @property
    def licence_accepted(self) -> bool:
        return os.environ.get(LICENCE_VARIABLE, "").strip().lower() in ("y", "yes", "1")

    def environment(self) -> dict[str, str]:
        """What any of InteractiveWorld's programs runs with."""
        # Left unset, InteractiveWorld's launcher would accept the licence on the operator's behalf.
        if not self.licence_accepted:
            raise InputError(f"NVIDIA's licence has not been accepted ({LICENCE_VARIABLE}).")
        environment = allowed_environment(*_VARIABLES)
        # The launchers call `python3`, and need one as new as ours.
        path = [str(Path(sys.executable).parent), environment.get("PATH", os.defpath)]
        return environment | {"PATH": os.pathsep.join(path), "PYTHONUNBUFFERED": "1"} | _UTF8

    def frozen_tasks(self) -> dict[str, ManifestTask]:
        path = self.checkout / TASK_MANIFEST
        manifest = validate(TaskManifest, read_json(path), source=str(path))
        return {task.task_id: task for task in manifest.tasks}

    def baseline_job(self, task_id: str | None = None) -> EpisodeJob:
        """A frozen task with InteractiveWorld's oracle and scripted Human, so it calls no model."""
        tasks = self.frozen_tasks()
        task_id = task_id or min(tasks, key=_proves_nothing)
        if task_id not in tasks:
            raise InputError(f"{self.checkout} has no task {task_id}.")
        if _proves_nothing(task_id):
            raise InputError(
                f"InteractiveWorld's own oracle fails {task_id} on any machine, so it would show "
                "nothing about this one. Leave --task-id out, or name another task."
            )
        pack = read_limited(self.checkout / TASKS / tasks[task_id].taskpack_path)
        return EpisodeJob(
            engine="isaac",
            task_id=task_id,
            taskpack=pack.decode(),
            frozen=True,
            control="oracle-verbal",
            human_policy="scripted",
        )


def _proves_nothing(task_id: str) -> bool:
    # The scripted Human never performs a watch task's opening.
    return task_id.startswith("WATCH") or task_id in ORACLE_FAILS
