import pytest

from tests.sim_worker.isaac.machine import Machine


@pytest.fixture(scope="session")
def built_machine(tmp_path_factory):
    return Machine(tmp_path_factory.mktemp("gpu machine"))


@pytest.fixture
def machine(built_machine, monkeypatch):
    built_machine.repair()
    for name, value in built_machine.environment.items():
        monkeypatch.setenv(name, value)
    return built_machine
