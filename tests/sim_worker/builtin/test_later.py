import pytest

from egobench.assistant.scenarios import SUITES
from egobench.assistant.scenarios.compiler import compile_pack
from sim_worker.builtin.later import film_stills, replay
from sim_worker.engines import Playthrough, Setup
from sim_worker.messages import STEP_KINDS, FilmJob, Still
from tests.support.short_suite import short_pack


def film_job(pack):
    episode = Playthrough(Setup(pack, baseline="oracle-verbal", render=False, diagnosis="off"))
    events = list((tick := episode.reset()).events)
    while not tick.outcome:
        events += (tick := episode.step()).events
    steps = [event for event in events if event.kind in STEP_KINDS]
    job = FilmJob(
        task_id=pack.task_id, taskpack=pack.text, steps=steps, plan=tick.outcome.film_plan
    )
    return FilmJob.model_validate_json(job.model_dump_json())


@pytest.fixture(scope="module")
def job():
    return film_job(short_pack())


def planned(job, **changes):
    return job.model_copy(update={"plan": job.plan.model_copy(update=changes)})


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n == "smoke" else pytest.mark.exhaustive) for n in SUITES]
)
def test_the_recorded_commands_give_every_scenarios_motion_again(name):
    suite = SUITES[name]
    packs = [compile_pack(each.draft(1, suite.levels[-1])) for each in suite.scenarios]
    assert [pack.task_id for pack in packs if not replay(film_job(pack), None)] == []


def test_a_simulator_that_puts_things_elsewhere_does_not_draw_the_episode(job):
    assert "-0.2" in job.taskpack
    moved = job.model_copy(update={"taskpack": job.taskpack.replace("-0.2", "-0.1")})
    assert replay(job, None) and not replay(moved, None)


def test_nor_does_one_that_no_longer_reads_the_task(job):
    assert not replay(job.model_copy(update={"taskpack": "{}"}), None)


def test_another_protocol_draws_only_an_episode_of_which_no_model_saw_anything(job):
    assert replay(planned(job, protocol=1), None)
    assert not replay(planned(job, protocol=1, stills=(Still(step=None, file="0.jpg"),)), None)


def test_with_no_frames_at_all_each_action_is_told_in_words(job, tmp_path):
    video = film_stills(job, open, tmp_path)
    spans = {span.step: span.end_s - span.start_s for span in video.timeline}
    assert all(spans[event.step] > 1 for event in job.steps if event.kind == "action")
