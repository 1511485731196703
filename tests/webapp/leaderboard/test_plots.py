"""A board's plots, read back from their marks."""

import pytest

from egobench.assistant import scenarios
from sim_worker.messages import ModelCall
from tests.support.played import EVENTS
from tests.support.pretend_worker import submit
from tests.support.reviews import review
from webapp.catalog.models import level_of
from webapp.catalog.services.importing import import_suite
from webapp.runs.services.baselines import start_baselines


@pytest.fixture
def board(db, tmp_path):
    two = (scenarios.HOME.scenarios[0], scenarios.HOME.scenarios[-1])
    scenarios.Suite("small", "Small", two, range(2)).write(tmp_path)
    return import_suite(None, tmp_path, title="Small").suite.boards.get()


def plots_of(client, board, **query):
    return {
        plot.name: plot for plot in client.get(board.get_absolute_url(), query).context["plots"]
    }


def on_axis(ticks, position):
    return next(label for at, label in ticks if at == pytest.approx(position, abs=0.02))


def test_marks_stand_at_their_figures_and_lead_to_their_episodes(
    owner, board, worker, committed, client, as_user
):
    easy = {it.name for it in board.suite.tasks.all() if level_of(it.name, it.scenario) == 1}
    with committed():
        start_baselines(None, board)
        worker.drain()
    assert plots_of(client, board) == {}

    for model, tokens, passes in (
        ("<big>", 10_000, lambda _: True),
        ("small", 500, easy.__contains__),
    ):
        call = ModelCall(role="assistant", reply="", input_tokens=tokens, latency_s=tokens / 1000)
        with committed():
            run = submit(owner, board, model=model, is_public=True)
            worker.drain(passes, events=(call, *EVENTS[2:]))
    plots = plots_of(client, board)
    assert "level" not in plots, "with the categories, it would tell reviewers too much"
    for name, costs in (("tokens", ["500", "10k"]), ("latency", ["0.5", "10"])):
        plot = plots[name]
        assert [on_axis(plot.x_ticks, mark.x) for mark in plot.marks] == costs
        assert [on_axis(plot.y_ticks, mark.y) for mark in plot.marks] == ["50", "100"]
        assert all(mark.high <= mark.y < mark.low for mark in plot.marks)
    assert len(plots["category"].marks) == 4
    assert "<big>" not in client.get(board.get_absolute_url()).text

    with committed():
        for episode in run.episodes.all():
            review(episode, episode.native_pass)
    levels = plots_of(client, board, score="native")["level"]
    assert [on_axis(levels.y_ticks, mark.y) for mark in levels.marks] == ["100", "0"]
    behind = client.get(levels.marks[0].link).context["rows"]
    assert {row.episode.task.name for row in behind} == easy
