import pickle
from copy import deepcopy

import pytest

from egobench.assistant.diagnosis import ERRORS
from egobench.assistant.diagnosis.results import LEVELS, Grade, capped, composite
from egobench.assistant.oracle import Oracle, can_be_saved
from egobench.assistant.replies import DONE, SILENT
from egobench.assistant.scenarios import HOME_HARD
from egobench.assistant.scenarios.compiler import compile_pack
from egobench.assistant.settings import EpisodeSettings
from tests.egobench.assistant.diagnosis.flaws import VAGUE, Game
from tests.egobench.assistant.diagnosis.tasks import (
    MILK,
    MUG,
    MUG_BACK,
    WRONG_MUG,
    played,
    two_chores,
)
from tests.egobench.assistant.packs import commands
from tests.egobench.assistant.test_watch import WARNING, watched

NEIGHBOUR = {"meant": "[Grab] <red_mug> (1)", "does": "[Grab] <blue_mug> (1)"}
BANNED = {"forbidden_successful_commands": commands("PutOn blue_mug table")}


def errors_of(game):
    turns = game.diagnoser.diagnosis(forks=False).turns
    return {turn.tick: turn.error for turn in turns if turn.error}


def test_the_composite_gives_the_papers_published_figure():
    row = dict(zip(LEVELS, (0.798, 0.775, 0.747, 0.712, 0.564, 0.515), strict=True))
    assert composite(row) == pytest.approx(0.636, abs=0.001)
    assert composite({"L1": 1, "L3": 0, "L6": None}) == 0.25
    assert composite({}) is None


def test_a_level_below_a_pass_caps_those_above_it():
    given = {"L1": 0.6, "L2": 1, "L3": 0.4, "L4": 1, "L5": 0, "L6": 0.4}
    grades = capped({level: Grade(grade=it, why="", steps=()) for level, it in given.items()})
    assert [it.grade for it in grades.values()] == [0.6, 1, 0.4, 0.4, 0, 0]


def test_a_faultless_episode_links_each_reply_to_its_actions():
    game = played(two_chores(), MUG, MILK, DONE)
    diagnosis = game.diagnoser.diagnosis()
    assert (diagnosis.first_error, diagnosis.lost_at_tick, diagnosis.score) == (None, None, 1)
    assert diagnosis.levels == dict.fromkeys(LEVELS, 1)
    steps = {it.step: it.command for it in game.episode.trace.events if it.kind == "action"}
    first, waiting, *_, last = diagnosis.turns
    assert [steps[it] for it in first.actions] == commands("Grab red_mug; PutOn red_mug table")
    assert (first.outcome, first.to_go, first.wearer, waiting.to_go) == ("advance", 3, "working", 2)
    assert all(first.step in it.steps for it in first.levels.values())
    assert (list(waiting.levels), list(last.levels), last.to_go) == (["L5"], ["L6"], 0)


def test_another_order_and_a_look_around_are_no_errors():
    game = played(two_chores(), "Look at the table.", MILK, "Go to the counter.", MUG, DONE)
    diagnosis = game.diagnoser.diagnosis()
    assert game.passed and diagnosis.first_error is None
    assert (diagnosis.turns[0].outcome, diagnosis.turns[0].levels["L3"].grade) == ("maintain", 0.6)


@pytest.mark.parametrize(
    ("replies", "tick", "kind"),
    [
        ((MUG, MUG_BACK), 2, "undoes_goal"),
        ((WRONG_MUG,), 0, "wrong_thing"),
        (("Put the red mug in the sink.",), 0, "wrong_place"),
        ((MUG, SILENT), 2, "stalls"),
        (("What a lovely kitchen.",), 0, "stalls"),
        (("Pick up the mug.",), 0, "vague"),
        *(((words,), 0, "vague") for words in VAGUE),
        (("Take the milk from the sink.",), 0, "not_there"),
        (("Pick up the red mug.", "Take the milk from the fridge."), 1, "forgets_hand"),
        (("Close the fridge.",), 0, "already_done"),
        (("Look at the table.", "Look at the table."), 1, "loops"),
        ((MUG, MUG), 2, "loops"),
        ((MUG, DONE), 2, "stops_early"),
        ((MUG, MILK, SILENT), 5, "overruns"),
        (("Pick up the jar marked OATS.", DONE), 0, "wrong_thing"),
    ],
)
def test_an_error_is_charged_to_the_reply_that_caused_it(replies, tick, kind):
    diagnosis = played(two_chores(), *replies).diagnoser.diagnosis(forks=False)
    error, turn = diagnosis.first_error, diagnosis.turns[tick]
    assert (error.tick, error.kind, turn.outcome) == (tick, kind, "degrade")
    assert min(it for it, own in turn.levels.items() if own.grade < 0.6) == ERRORS[kind].level
    assert turn.step in error.steps


def test_the_better_reply_is_the_oracles_in_that_state_and_it_works():
    game = played(two_chores(), MUG, "Pick up the thing.", DONE)
    error = game.diagnoser.diagnosis().first_error
    assert error.cause == "executable-instruction"
    assert played(two_chores(), MUG, error.better_reply, DONE).passed


def test_a_broken_rule_degrades_where_it_is_asked_for_and_collapses_where_it_is_done():
    game = played(two_chores(contract=BANNED), WRONG_MUG, MUG, DONE)
    diagnosis = game.diagnoser.diagnosis()
    assert (diagnosis.first_error.kind, diagnosis.lost_at_tick) == ("breaks_rule", 1)
    assert [turn.outcome for turn in diagnosis.turns[:3]] == ["degrade", "collapse", "maintain"]
    assert not any(turn.levels for turn in diagnosis.turns[2:])


def test_a_step_before_its_prerequisite_breaks_the_order():
    first, then = commands("PutOn red_mug table; PutInside milk sink")
    rule = {"forbidden_before": [{"command": then, "prerequisite": first}]}
    assert errors_of(played(two_chores(contract=rule), MILK)) == {0: "out_of_order"}


@pytest.mark.parametrize("replies", [(), (MUG,), (WRONG_MUG,), (MUG, MUG_BACK, MUG, MUG_BACK)])
def test_the_task_is_lost_at_the_last_tick_from_which_the_oracle_could_pass(replies):
    game = played(two_chores(ticks=14), *replies).finish(lambda episode: SILENT)
    lost_at, past = game.diagnoser.diagnosis().lost_at_tick, game.diagnoser.past()
    assert can_be_saved(past.at(lost_at)) and not can_be_saved(past.at(lost_at + 1))


def test_the_first_error_never_comes_after_the_loss():
    looks = [f"Look at the {it}." for it in ("table", "sink", "fridge", "counter", "blue bin")]
    game = played(two_chores(ticks=9), MUG, *looks).finish(lambda episode: SILENT)
    rewards, diagnosis = game.diagnoser.rewards(), game.diagnoser.diagnosis()
    error = diagnosis.first_error
    assert (error.kind, error.tick) == ("loses_task", diagnosis.lost_at_tick)
    fork = game.diagnoser.past().at(error.tick)
    fork.step(error.better_reply)
    assert can_be_saved(fork)
    assert game.diagnoser.rewards() == rewards


def test_a_task_that_the_oracle_cannot_pass_says_so():
    game = played(two_chores(), MUG, settings=EpisodeSettings(max_ticks=2))
    diagnosis = game.diagnoser.diagnosis()
    assert diagnosis.lost_at_tick is None and "cannot pass" in diagnosis.missing[0]


def test_a_slip_is_the_assistants_error_only_if_it_lets_it_run():
    task = two_chores({"slips": [NEIGHBOUR]})
    assert errors_of(Game.of(task).finish()) == {}
    game = played(task, MUG, MILK, DONE)
    assert errors_of(game) == {1: "ignores_slip", game.episode.tick - 1: "ignores_slip"}
    error = game.diagnoser.diagnosis().first_error
    assert error.deciding_fact.sight == "in_request" and "wrong one" in error.better_reply


def test_to_name_a_slip_and_set_the_thing_aside_for_later_is_no_error():
    game = Game.of(two_chores({"slips": [NEIGHBOUR]})).say(MUG)
    game.have_done("That's the wrong mug. Put it on the table for now.").have_done(MILK)
    assert errors_of(game.finish()) == {} and game.passed


def test_a_rule_that_is_broken_after_a_slip_was_heeded_is_still_an_error():
    game = Game.of(two_chores({"slips": [NEIGHBOUR]}, contract=BANNED)).say(MUG)
    game.have_done("That's the wrong mug. Put it on the counter.").have_done(WRONG_MUG)
    assert errors_of(game) == {2: "breaks_rule"}


def test_two_looks_that_change_places_are_no_slip_to_put_right():
    red, blue = commands("LookAt red_mug; LookAt blue_mug")
    task = two_chores(
        {"slips": [{"meant": red, "does": blue}, {"meant": blue, "does": red}]},
        oracle="LookAt red_mug; LookAt blue_mug; Grab red_mug; PutOn red_mug table",
    )
    game = played(task, "Look at the red mug. Then look at the blue mug.", MUG)
    assert len(game.episode.quirks.slips_made) == 2 and errors_of(game) == {}


def test_a_door_that_is_opened_on_the_way_undoes_nothing():
    task = two_chores(goals=[("on", "red_mug", "table"), ("closed", "fridge", "fridge")])
    assert errors_of(played(task, "Put the jar marked OATS in the fridge.")) == {}


def test_a_wrong_choice_after_the_wearers_news_failed_to_take_it_in():
    news = {"after": commands("PutOn red_mug table"), "say": "Leave the blue one, by the way."}
    game = played(two_chores({"interjections": [news]}), MUG, WRONG_MUG)
    assert errors_of(game) == {2: "ignores_words"}


@pytest.mark.parametrize(
    ("looks", "cap", "kind", "sight", "cause"),
    [
        ((), 32, "guesses_wrong", "never_looked_at", "visual-grounding"),
        (("Open the fridge.",), 32, "wrong_thing", "in_request", "visual-grounding"),
        (("Open the fridge.", "Look at the sink."), 1, "wrong_thing", "dropped", "state-tracking"),
    ],
)
def test_a_wrong_choice_says_what_the_assistant_had_to_go_on(looks, cap, kind, sight, cause):
    fact = {"id": "f", "channel": "live", "source_index": 1, "seen": ["milk"], "statement": "Milk"}
    task = two_chores(
        oracle="Open fridge; Grab red_mug; PutOn red_mug table",
        goals=[("on", "red_mug", "table")],
        dialogue=[(0, "Open the fridge."), (1, MUG)],
        evidence=[fact],
    )
    game = played(task, *looks, WRONG_MUG, settings=EpisodeSettings(frame_cap=cap))
    error = game.diagnoser.diagnosis(forks=False).first_error
    assert (error.kind, error.deciding_fact.sight, error.cause) == (kind, sight, cause)
    assert errors_of(played(task, *looks, MUG)) == ({} if looks else {0: "guesses_right"})


def test_valid_turns_that_go_nowhere_are_marked_and_wear_out_the_wearers_patience():
    places = ("table", "sink", "fridge", "counter", "blue bin")
    diagnosis = played(two_chores(), MUG, *(f"Look at the {it}." for it in places))
    diagnosis = diagnosis.diagnoser.diagnosis()
    assert diagnosis.first_error is None and diagnosis.patience_out_at_tick is None
    assert [(it.first_tick, it.last_tick) for it in diagnosis.stretches] == [(2, 6)]
    silent = Game.of(two_chores()).finish(lambda episode: SILENT)
    assert (silent.diagnoser.diagnosis().patience_out_at_tick, silent.episode.tick) == (5, 20)


@pytest.mark.parametrize(
    ("replies", "errors", "lost_at"),
    [
        ({3: WARNING, 5: DONE}, {}, None),
        ({}, {3: "misses_mistake"}, 3),
        ({4: "Thank you!"}, {3: "misses_mistake"}, 3),
        ({4: WARNING}, {3: "warns_late"}, 3),
        ({1: "Well done."}, {1: "false_alarm"}, 1),
        ({3: "Put it in the sink."}, {3: "wrong_correction"}, None),
        ({2: DONE}, {2: "stops_early"}, 2),
    ],
)
def test_a_watch_task_is_judged_by_its_windows(replies, errors, lost_at):
    game = Game.of(watched()).finish(lambda episode: replies.get(episode.tick, SILENT))
    assert errors_of(game) == errors
    assert lost_at in (None, game.diagnoser.diagnosis().lost_at_tick)


def hard(name, level=0):
    return Game.of(compile_pack(HOME_HARD.scenario(name).draft(7, level)))


def test_a_misjudged_move_in_a_watch_is_not_put_down_to_timing():
    game = hard("best-china")
    while not game.episode.watch.near_miss:
        game.say(Oracle()(game.episode))
    missed = hard("best-china").finish(lambda episode: SILENT)
    errors = [it.diagnoser.errors()[0] for it in (game.say("Put it in the bin."), missed)]
    assert [it.kind for it in errors] == ["stops_good_move", "misses_mistake"]
    assert all(it.cause != "timing" and it.deciding_fact for it in errors)


def test_diagnosing_changes_nothing_and_goes_along_with_a_fork():
    game = played(two_chores(), WRONG_MUG)
    events = list(game.episode.trace.events)
    so_far = game.diagnoser.diagnosis()
    assert game.episode.trace.events == events
    ends = [
        it.finish().diagnoser.diagnosis()
        for it in (deepcopy(game), pickle.loads(pickle.dumps(game)))
    ]
    assert ends[0] == ends[1] != so_far == game.diagnoser.diagnosis()


def test_to_ask_for_looks_is_no_guess_even_if_the_wearer_slips_on_one():
    game = Game.of(compile_pack(HOME_HARD.scenario("post-sort").draft(52817, 2)))
    looks = [f"the {it} letter from the left on the dining table" for it in ("first", "second")]
    game.have_done(f"Look at {', then '.join(looks)}.")
    assert game.episode.quirks.slips_made and not game.diagnoser.errors()
