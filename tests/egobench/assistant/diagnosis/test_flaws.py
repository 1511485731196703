"""A small seeded sample of `python -m benchmarks.diagnosis flaws`."""

import pytest

from egobench.assistant.baselines import baseline
from egobench.assistant.diagnosis import Diagnoser, diagnose_trace
from egobench.assistant.factory import make_episode
from egobench.assistant.scenarios import HOME, HOME_HARD
from egoboard.evaluation.tasks import read_suite
from tests.egobench.assistant.diagnosis.flaws import FLAWS, Game, Trial, is_found

SAMPLE = [
    (HOME, "best-buy", ("undoes a goal", "ignores a slip", "stalls", "is vague", "loops")),
    (HOME, "used-knife", ("misses a mistake", "raises a false alarm", "stops early")),
    (HOME_HARD, "allergy-aisle", ("never looks",)),
]


def test_the_sample_has_every_flaw():
    assert {name for *_, names in SAMPLE for name in names} == set(FLAWS)


@pytest.mark.parametrize(("suite", "scenario", "names"), SAMPLE, ids=[it[1] for it in SAMPLE])
def test_the_oracle_has_no_error_and_a_planted_flaw_is_found(suite, scenario, names):
    trial = Trial(suite.scenario(scenario).draft(0, 0))
    assert trial.oracle.diagnoser.diagnosis().first_error is None
    for name in names:
        game, tick = trial.plant(name)
        assert is_found(game.diagnoser.diagnosis(forks=False), name, tick), name


def test_the_oracle_has_no_error_on_interactiveworlds_tasks(release_dir):
    tasks = read_suite(release_dir)
    for task in {task.pack.family: task for task in tasks}.values():
        episode = make_episode(task.pack, render=False, labels_dir=task.labels_dir)
        episode.reset()
        game = Game(episode, Diagnoser(episode)).finish(baseline("oracle-verbal"))
        traced = diagnose_trace(task.pack, episode.trace.events, episode.ending.native, "Why")
        errors = [it.first_error for it in (game.diagnoser.diagnosis(), traced)]
        assert errors == [None, None] or not game.passed, task.task_id
