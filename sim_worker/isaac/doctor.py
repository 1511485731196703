"""Whether this machine can play on Isaac Sim."""

import os
import subprocess
from collections.abc import Iterator, Mapping

from PIL import ImageFont
from pydantic import BaseModel

from sim_worker.isaac.install import ASSET_VARIABLES, LICENCE_VARIABLE, Install
from sim_worker.worker.doctor import Finding

EPISODE_MIB = 4096
PACKAGES = {"isaacsim": "5.1", "omnigibson": "3.9.0", "smplx": "0.1.28", "torch": ""}
"""The versions that InteractiveWorld's install guide names. It leaves torch's to OmniGibson."""

_LAUNCHERS = ("interactiveworld.sh", "run_taskpack.sh", "run_isaac.sh", "simulator.sh")
_FONTS = {
    "INTERACTIVEWORLD_FONT_REG": "DejaVuSans.ttf",
    "INTERACTIVEWORLD_FONT_BOLD": "DejaVuSans-Bold.ttf",
}
_SOURCE_ENV = (
    "Run InteractiveWorld's launch/prepare_assets.sh, then source the env.sh that it writes."
)
_VERSION_MARK = "version:"
_IMPORT = f"""
import importlib, importlib.metadata, sys
importlib.import_module(sys.argv[1])
found = [each.version for each in importlib.metadata.distributions(name=sys.argv[1])]
print("\\n{_VERSION_MARK}", *found[:1])
"""
# As InteractiveWorld's runner calls it. The script itself also refuses a `__pycache__` folder.
_VALIDATE = """
import sys
sys.path.insert(0, sys.argv[1])
import validate_release
validate_release.validate(check_hygiene=False)
"""


class _AssetCheck(BaseModel):
    name: str
    ok: bool
    environment_variable: str = ""


class _AssetReport(BaseModel):
    ok: bool
    checks: list[_AssetCheck]


def check_install(install: Install, slots: int = 1) -> Iterator[Finding]:
    """The quick checks, which a worker also makes before it claims anything."""
    yield Finding(
        "licence",
        install.licence_accepted,
        "accepted" if install.licence_accepted else "NVIDIA's licence has not been accepted",
        f"Read NVIDIA's Omniverse licence agreement. If you accept it, set {LICENCE_VARIABLE}=YES.",
    )
    launchers = _check_launchers(install)
    yield launchers
    if launchers.ok and install.licence_accepted:  # none of InteractiveWorld's programs runs before
        yield _check_checkout(install)
        yield _check_assets(install)
    yield _check_fonts(install)
    yield _check_gpu(install.gpu, slots)


def check_imports(install: Install) -> Iterator[Finding]:
    """Import each package in Isaac Sim's own Python, which can take a minute."""
    environment = install.environment()
    environment["OMNIGIBSON_DATA_PATH"] = environment.get("INTERACTIVEWORLD_BEHAVIOR_DATA", "")
    for package, wanted in PACKAGES.items():
        done = _run([str(install.launcher("run_isaac.sh")), "-c", _IMPORT, package], environment)
        named = f"{package} {wanted}".strip()
        fix = f"Install {named} for ISAAC_PYTHON, as InteractiveWorld's docs/INSTALL.md describes."
        if done.returncode or _VERSION_MARK not in done.stdout:
            yield Finding(package, False, _last_line(done), fix)
            continue
        # Isaac Sim's own archive, unlike its wheels, records no version.
        version = done.stdout.rpartition(_VERSION_MARK)[2].partition("\n")[0].strip()
        fits = not (wanted and version) or f"{version}.".startswith(f"{wanted}.")
        yield Finding(package, fits, version or "imports; version unknown", fix)


def _check_launchers(install: Install) -> Finding:
    lacking = [name for name in _LAUNCHERS if not os.access(install.launcher(name), os.X_OK)]
    return Finding(
        "launchers",
        not lacking,
        f"{install.launcher(lacking[0])} cannot be run" if lacking else str(install.checkout),
        "Give --release-dir (or EGOBOARD_RELEASE_DIR) a git clone of InteractiveWorld.",
    )


def _check_checkout(install: Install) -> Finding:
    done = _run(["python3", "-B", "-c", _VALIDATE, str(install.checkout)], install.environment())
    return Finding(
        "checkout",
        done.returncode == 0,
        _last_line(done) if done.returncode else "as released",
        "InteractiveWorld refuses added or changed files. `git status --ignored` there shows them.",
    )


def _check_assets(install: Install) -> Finding:
    environment = install.environment()
    if unset := [name for name in ("ISAAC_PYTHON", *ASSET_VARIABLES) if not environment.get(name)]:
        return Finding("assets", False, f"not set: {', '.join(unset)}", _SOURCE_ENV)
    done = _run([str(install.launcher("simulator.sh")), "doctor"], environment)
    try:
        report = _AssetReport.model_validate_json(done.stdout)
    except ValueError:
        return Finding("assets", False, _last_line(done), _SOURCE_ENV)
    bad = [check.environment_variable or check.name for check in report.checks if not check.ok]
    detail = "InteractiveWorld's own doctor passes" if report.ok else f"wrong: {', '.join(bad)}"
    return Finding("assets", report.ok, detail, _SOURCE_ENV)


def _check_fonts(install: Install) -> Finding:
    """Without them InteractiveWorld only warns, and draws labels that no model can read."""
    for variable, name in _FONTS.items():
        if (install.checkout / "simulator/physical_world/fonts" / name).is_file():
            continue
        try:
            ImageFont.truetype(os.environ.get(variable) or name)  # searches the system's folders
        except OSError:
            fix = f"Install DejaVu (Debian: fonts-dejavu-core), or name the file in {variable}."
            return Finding("fonts", False, f"{name} was not found", fix)
    return Finding("fonts", True, "DejaVu Sans")


def _check_gpu(index: int, slots: int) -> Finding:
    query = ["--query-gpu=name,memory.free", "--format=csv,noheader,nounits"]
    done = _run(["nvidia-smi", f"--id={index}", *query], os.environ)
    if done.returncode:
        fix = "Install NVIDIA's driver, and give --gpu an index that nvidia-smi lists."
        return Finding("gpu", False, _last_line(done), fix)
    name, _, free = _last_line(done).rpartition(", ")
    if not free.isdigit():  # cards that share the system's memory report none
        return Finding("gpu", True, f"{index}: {name}")
    return Finding(
        "gpu",
        int(free) >= slots * EPISODE_MIB,
        f"{index}: {name}, {int(free) / 1024:.0f} GB free",
        "Each slot needs about 4 GB. Lower --slots, or choose another card with --gpu.",
    )


def _run(command: list[str], environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
    except OSError as error:
        return subprocess.CompletedProcess(command, 1, "", f"{command[0]}: {error.strerror}")
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", f"{command[0]} did not end")


def _last_line(done: subprocess.CompletedProcess[str]) -> str:
    text = done.stderr.strip() if done.returncode and done.stderr.strip() else done.stdout.strip()
    return text.rpartition("\n")[2][:300]
