import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.processes import ROOT
from tests.support.server import clean_environment

SERVE_A_PAGE = """
from webapp.cli.server import open_server
open_server(None)
import webapp
from django.test import Client
client = Client(headers={"Host": "localhost"})
print(webapp.__file__, *(client.get(path).status_code for path in ("/", "/static/css/base.css")))
"""


def test_the_wheel_holds_every_file_and_serves_its_own_pages(tmp_path):
    (built,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(built) as wheel:
        shipped = set(wheel.namelist())
        wheel.extractall(site := tmp_path / "site")
    assets = {
        f"webapp/{file.relative_to(ROOT)}"
        for folder in ("templates", "static")
        for file in (ROOT / folder).rglob("*.*")
    }
    data = {
        str(file.relative_to(ROOT))
        for package in ("egoworld", "sim_worker", "webapp")
        for pattern in ("*.toml", "*.csv")
        for file in (ROOT / package).rglob(pattern)
    }
    assert (assets | data) - shipped == set()

    printed = subprocess.check_output(
        [sys.executable, "-c", SERVE_A_PAGE],
        cwd=tmp_path,
        env=clean_environment(PYTHONPATH=str(site)),
        text=True,
    )
    assert printed.split() == [str(site / "webapp/__init__.py"), "200", "200"]
