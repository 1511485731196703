"""What the wheel holds. `make test-install` installs it and runs the main job from it."""

import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.processes import ROOT


def test_the_wheel_holds_every_template_static_file_and_table(tmp_path):
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        shipped = set(wheel.namelist())
    assets = {
        f"webapp/{file.relative_to(ROOT)}"
        for folder in ("templates", "static")
        for file in (ROOT / folder).rglob("*.*")
    }
    data = {
        str(file.relative_to(ROOT))
        for package in ("egoworld", "egobench", "sim_worker", "webapp", "egoboard")
        for pattern in ("*.toml", "*.csv", "*.parts", "*.npz", "*.html")
        for file in (ROOT / package).rglob(pattern)
    }
    assert (assets | data) - shipped == set()
