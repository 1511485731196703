from dataclasses import replace

import pytest

from egobench.assistant.diagnosis import Recording, diagnose, diagnose_trace
from egobench.assistant.diagnosis.parting import parting_of
from egobench.assistant.diagnosis.profile import Digest, profile_of
from egobench.assistant.replies import DONE, SILENT
from egobench.assistant.settings import EpisodeSettings
from sim_worker.messages import EpisodeJob
from tests.egobench.assistant.acting import ScriptedModel
from tests.egobench.assistant.diagnosis.flaws import Game
from tests.egobench.assistant.diagnosis.tasks import (
    MILK,
    MUG,
    MUG_BACK,
    WRONG_MUG,
    played,
    two_chores,
)
from tests.egobench.assistant.test_model_human import GRAB, acts
from tests.egobench.assistant.test_watch import watched
from tests.sim_worker.builtin.playing import play


def recording_of(game):
    episode = game.episode
    return Recording(episode.pack, episode.trace.events, episode.ending.native, EpisodeSettings())


def from_trace(game, pack=True):
    it = recording_of(game)
    return diagnose_trace(it.pack if pack else None, it.events, it.native, "It ran on Isaac")


def on_a_worker(tmp_path, replies, human=None, **settings):
    events, pack = [], two_chores()
    job = EpisodeJob(
        task_id="t",
        taskpack=pack.text,
        human_policy="model" if human else "literal",
        settings=EpisodeSettings(**settings),
    )
    result = play(
        job,
        assistant=ScriptedModel(*replies),
        human=human and ScriptedModel(*human),
        out_dir=tmp_path,
        on_event=events.append,
        render=False,
    )
    return result, Recording(
        pack, events, result.native, job.settings, job.human_policy, human or ()
    )


def test_a_stored_episode_gets_the_diagnosis_that_its_worker_gave_it(tmp_path):
    result, recording = on_a_worker(tmp_path, [WRONG_MUG, DONE, MUG, SILENT, DONE])
    assert result.diagnosis.first_error.kind == "wrong_thing"
    assert diagnose(recording) == result.diagnosis


def test_a_model_humans_recorded_replies_stand_in_for_it(tmp_path):
    result, recording = on_a_worker(tmp_path, [MUG, DONE], human=[acts(GRAB, "Got it.")])
    diagnosis = diagnose(recording)
    assert diagnosis == result.diagnosis and diagnosis.basis == "world"
    assert "table" in diagnosis.first_error.better_reply
    assert diagnosis.lost_at_tick is None and "would need the Human" in diagnosis.missing[0]


def test_only_a_trial_halts_where_the_wearers_patience_runs_out(tmp_path):
    standard, _ = on_a_worker(tmp_path, [SILENT])
    trial, recording = on_a_worker(tmp_path, [SILENT], halt_on_patience=True)
    assert (standard.stop_reason, standard.ticks) == ("max_ticks", 20)
    assert (trial.stop_reason, trial.ticks) == ("out_of_patience", 6)
    assert diagnose(recording) == trial.diagnosis


def test_a_fault_in_the_diagnosis_does_not_void_the_episode(tmp_path, monkeypatch):
    monkeypatch.setattr("egobench.assistant.diagnosis.chain.Chain.add", lambda *_: 1 / 0)
    result, _ = on_a_worker(tmp_path, [MUG, SILENT, MILK, SILENT, SILENT, DONE])
    assert result.native.strict_success and result.diagnosis is None


def test_an_episode_that_no_longer_replays_falls_back_on_its_trace():
    recording = recording_of(played(two_chores(), MUG, DONE))
    events = [
        it.model_copy(update={"text": "Eh?"}) if it.kind == "human" else it
        for it in recording.events
    ]
    diagnosis = diagnose(replace(recording, events=events))
    assert diagnosis.basis == "trace" and "no longer give the same" in diagnosis.missing[0]


@pytest.mark.parametrize(
    "replies",
    [
        (MUG, MILK),
        (MUG, MUG_BACK, MUG, MILK),
        (WRONG_MUG,),
        (MUG, SILENT, MILK),
        ("Pick up the mug.",),
        ("Look at the sink.", "Look at the sink."),
        (MUG,),
    ],
)
def test_a_trace_alone_finds_the_same_first_error_and_says_what_it_lacks(replies):
    game = played(two_chores(), *replies, DONE)
    exact, traced = game.diagnoser.diagnosis(forks=False).first_error, from_trace(game)
    found = traced.first_error
    assert (found and (found.tick, found.kind)) == (exact and (exact.tick, exact.kind))
    assert traced.basis == "trace" and traced.missing[0].startswith("It ran on Isaac, so")


def test_a_trace_says_when_it_cannot_find_the_error():
    no_pack = from_trace(played(two_chores(), WRONG_MUG, DONE), pack=False)
    watch = from_trace(Game.of(watched()).finish(lambda episode: SILENT))
    assert no_pack.first_error is None and "TaskPack is missing" in no_pack.missing[1]
    assert watch.first_error is None and "does not show where" in watch.missing[-1]


def test_a_profile_lists_the_episodes_behind_each_figure():
    games = {"a": (MUG, DONE), "b": (DONE,), "c": (MUG, MUG_BACK, DONE), "d": (MUG, MILK, DONE)}
    digests = {
        name: Digest.of(played(two_chores(), *replies).diagnoser.diagnosis(forks=False))
        for name, replies in games.items()
    }
    profile = profile_of(digests)
    assert [(it.key, it.episodes) for it in profile.errors] == [
        ("stops_early", ("a", "b")),
        ("undoes_goal", ("c",)),
    ]
    assert [it.episodes for it in profile.levels[::5]] == [("c",), ("a", "b", "c")]
    assert profile.levels[0].mean == pytest.approx((1 + 0.5 + 1) / 3)


def test_episodes_part_ways_at_the_first_point_of_the_task_where_they_fare_otherwise():
    vague = "Pick up the thing."
    games = [(vague, MUG, MILK, DONE), (vague, "Look at the sink.", MUG, DONE)]
    good, early = (played(two_chores(), *it).diagnoser.diagnosis(forks=False) for it in games)
    parting = parting_of([good, early])
    assert parting.steps_done == 1
    assert [(it.tick, it.error) for it in parting.branches] == [(3, None), (4, "stops_early")]
    assert parting_of([early, early]) is None
