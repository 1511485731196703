"""A checkout of the release, and the environment that its launchers get."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from sim_worker.messages import EpisodeJob
from sim_worker.worker.processes import allowed_environment
from taskpacks import InputError, load_taskpack, read_json
from taskpacks.json_files import validate
from taskpacks.release.layout import TASK_MANIFEST, TASKS
from taskpacks.release.manifests import ManifestTask, TaskManifest

LICENCE_VARIABLE = "OMNI_KIT_ACCEPT_EULA"
ASSET_VARIABLES = (
    "INTERACTIVEWORLD_BEHAVIOR_DATA",
    "INTERACTIVEWORLD_BEHAVIOR_CACHE",
    "INTERACTIVEWORLD_SMPLH_MODEL",
    "INTERACTIVEWORLD_WALK_CLIP",
)
# Only those that say where things are. The release reads many more ISAAC_* and INTERACTIVEWORLD_*
# variables, which change an episode without showing in its record.
_VARIABLES = (
    *ASSET_VARIABLES,
    *("ISAAC_PYTHON", "ISAAC_ENV_DIR", "INTERACTIVEWORLD_MDL_PATH", "INTERACTIVEWORLD_MANO_PYTHON"),
    *("INTERACTIVEWORLD_FONT_BOLD", "INTERACTIVEWORLD_FONT_REG"),
    *(LICENCE_VARIABLE, "OMNI_KIT_ALLOW_ROOT", "VK_ICD_FILENAMES", "VK_DRIVER_FILES"),
)


@dataclass(frozen=True)
class Install:
    checkout: Path
    gpu: int = 0
    """A physical index, which is the only kind that the release takes."""

    def launcher(self, name: str) -> Path:
        return self.checkout / "launch" / name

    @property
    def licence_accepted(self) -> bool:
        return os.environ.get(LICENCE_VARIABLE, "").strip().lower() in ("y", "yes", "1")

    def environment(self) -> dict[str, str]:
        """What any of the release's programs runs with."""
        # Left unset, the release's launcher would accept the licence on the operator's behalf.
        if not self.licence_accepted:
            raise InputError(f"NVIDIA's licence has not been accepted ({LICENCE_VARIABLE}).")
        environment = allowed_environment(*_VARIABLES)
        # The launchers call `python3`, and need one as new as ours.
        path = [str(Path(sys.executable).parent), environment.get("PATH", os.defpath)]
        return environment | {"PATH": os.pathsep.join(path), "PYTHONUNBUFFERED": "1"}

    def frozen_tasks(self) -> dict[str, ManifestTask]:
        path = self.checkout / TASK_MANIFEST
        manifest = validate(TaskManifest, read_json(path), source=str(path))
        return {task.task_id: task for task in manifest.tasks}

    def baseline_job(self, task_id: str | None = None) -> EpisodeJob:
        """A frozen task with the release's own oracle and scripted Human, so it calls no model."""
        tasks = self.frozen_tasks()
        # The scripted Human needs prompting, which a WATCH task's oracle does not give it.
        task_id = task_id or min(tasks, key=lambda each: each.startswith("WATCH"))
        if task_id not in tasks:
            raise InputError(f"{self.checkout} has no task {task_id}.")
        pack = load_taskpack(self.checkout / TASKS / tasks[task_id].taskpack_path)
        return EpisodeJob(
            engine="isaac",
            task_id=task_id,
            taskpack=pack.text,
            opening=pack.opening,
            frozen=True,
            control="oracle-verbal",
            human_policy="scripted",
        )
