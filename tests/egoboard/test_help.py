import shlex
import sys
import tomllib
from importlib.metadata import version

import pytest
import typer.main
from typer.testing import CliRunner

from egoboard.cli import app
from egoboard.errors import MissingExtra
from tests.support.processes import ROOT


def commands(command=None, words=()):
    command = command or typer.main.get_command(app)
    yield words, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, word))


def test_a_narrow_terminal_cuts_no_flag_and_no_summary_short():
    for words, command in commands():
        shown = CliRunner().invoke(app, [*words, "--help"], terminal_width=78).output
        options = (it for it in command.params if it.param_type_name == "option" and not it.hidden)
        assert [flag for it in options for flag in it.opts if flag not in shown] == [], words
        assert "...\n" not in shown.partition("Commands:")[2], words


@pytest.mark.parametrize("name", ["evaluate", "submit"])
def test_each_flag_of_a_main_command_is_explained(name):
    command = dict(commands())[name,]
    assert [it.name for it in command.params if not it.help] == []


def test_it_tells_its_version():
    assert CliRunner().invoke(app, ["--version"]).output == f"egoboard {version('egoboard')}\n"


def test_a_missing_extra_comes_with_a_command_that_installs_its_packages_and_no_others():
    command = shlex.split(str(MissingExtra("data")).partition("To add it: ")[2])
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    assert command == [sys.executable, "-m", "pip", "install", *extras["data"]]
