"""`home-hard` is solvable, fair, and passed only by looking all the way through."""

from collections import Counter
from functools import cache
from itertools import combinations
from typing import get_args

import numpy as np
import pytest

from egobench.assistant.factory import make_episode
from egobench.assistant.scenarios import HOME, HOME_HARD
from egobench.assistant.scenarios.authoring import LEVELS, Draft, Rng
from egobench.assistant.scenarios.authoring.scenario import FAMILIES, Difficulty
from egobench.assistant.scenarios.compiler import compile_pack, rubric_entry
from egobench.assistant.scenarios.home_hard.figures import look_alikes
from egoworld import World
from egoworld.catalogue import lookup
from egoworld.geometry import crossings
from egoworld.sight import mark_corners
from sim_worker.builtin import rehearse
from tests.egobench.scenarios.hard_checks import LONGEST, SHORTEST, faults, heaped
from tests.egobench.scenarios.players import never_looks_again, text_only
from tests.egobench.scenarios.sent import print_as_sent
from tests.egobench.scenarios.shortcuts import SHORTCUTS
from tests.egobench.scenarios.test_play import FRESH_SEEDS, checked_score, passes
from tests.egoworld.figures import flat, squared_up, unclear
from tests.egoworld.ocr import find_label, needs_ocr, readings, unread
from tests.egoworld.packs import do

SCENARIOS = HOME_HARD.scenarios
each_scenario = pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda it: it.name)


@cache
def draw(seed):
    return [(draft, compile_pack(draft)) for draft in HOME_HARD.drafts(seed)]


def deciding_print(scenario):
    facts = (fact for fact in scenario.draft(1, 4).script.sights if fact.read)
    return [label for fact in facts for thing in fact.things for label in thing.prints.values()]


def assert_sound(draft):
    pack = compile_pack(draft)
    played = rehearse(pack, "oracle-verbal")
    assert list(faults(draft, pack, played)) == [], draft.task_id
    assert checked_score(draft, pack, played.result).strict_pass


def test_each_category_has_four_new_scenarios_that_are_hard_in_two_ways():
    assert Counter(it.category for it in SCENARIOS) == dict.fromkeys(FAMILIES, 4)
    assert len({it.name for it in (*SCENARIOS, *HOME.scenarios)}) == 48
    assert all(len(set(it.hard)) >= 2 for it in SCENARIOS)
    assert {way for it in SCENARIOS for way in it.hard} == set(get_args(Difficulty))


@each_scenario
def test_any_seed_gives_a_task_of_a_fair_length_from_things_in_the_catalogue(scenario):
    drafts = [scenario.draft(seed, level) for seed in range(12) for level in LEVELS]
    assert all(SHORTEST <= len(draft.script.oracle) <= LONGEST for draft in drafts)
    kinds = {entity.kind for draft in drafts for entity in draft.stage.entities}
    assert [kind for kind in kinds if lookup(kind.category).match != "exact"] == []
    pack = compile_pack(drafts[-1])
    assert not pack.warnings
    assert any(criterion.check for criterion in rubric_entry(drafts[-1], pack).criteria)


@pytest.mark.parametrize("scenario", SCENARIOS[1::4], ids=lambda it: it.name)
def test_a_task_of_each_category_is_solvable_and_fair_and_its_twists_bite(scenario):
    assert_sound(scenario.draft(HOME_HARD.public_seed, 1))


@pytest.mark.exhaustive
@pytest.mark.parametrize("seed", FRESH_SEEDS)
@each_scenario
def test_every_task_is_solvable_and_fair_and_its_twists_bite(scenario, seed):
    for level in LEVELS:
        assert_sound(scenario.draft(seed, level))


@pytest.mark.exhaustive
@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_passes_at_most_one_in_twenty(shortcut, record_property):
    passed = [it.task_id for it, pack in draw(FRESH_SEEDS[0]) if passes(pack, shortcut(it))]
    record_property("passed", len(passed))
    assert len(passed) <= 6, passed


@pytest.mark.exhaustive
@pytest.mark.parametrize("player", [text_only, never_looks_again])
def test_a_player_who_stops_looking_passes_at_most_one_in_twenty(player, record_property):
    passed = [draft.task_id for draft, pack in draw(FRESH_SEEDS[0]) if player(draft, pack)]
    record_property("passed", len(passed))
    assert len(passed) <= 6, passed


@needs_ocr
@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "scenario",
    [it for it in SCENARIOS if any(label.title for label in deciding_print(it))],
    ids=lambda it: it.name,
)
def test_ocr_reads_the_deciding_print_in_the_worst_light(scenario, record_property):
    total, missed = 0, []
    for label, frame, words in print_as_sent(compile_pack(scenario.draft(FRESH_SEEDS[0], 4))):
        total += words
        missed += unread(frame.clip, frame.index, label) if words else []
    record_property("words", total)
    record_property("unread", missed)
    # Tesseract drops a word now and then that anyone can read.
    assert total and len(missed) <= total // 10, missed


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "scenario",
    [it for it in SCENARIOS if any(label.figure for label in deciding_print(it))],
    ids=lambda it: it.name,
)
def test_the_finest_figures_can_be_made_out_in_the_worst_light(scenario, record_property):
    pack = compile_pack(scenario.draft(FRESH_SEEDS[0], 4))
    lost = {
        label: list(unclear(*squared_up(frame.clip, frame.index, label)))
        for label, frame, _ in print_as_sent(pack)
        if pack.world.labels[label].content.figure
    }
    record_property("figures", len(lost))
    assert lost and not any(lost.values()), lost


@pytest.mark.parametrize("form", ["key", "ticket", "outline", "sprigs", "weave"])
@pytest.mark.parametrize("level", [0, 4])
def test_no_two_look_alikes_are_the_same_picture_at_any_quarter_turn(form, level):
    figures = look_alikes(Draft(SCENARIOS[0], Rng(form), level), form, 10)
    upright = [np.asarray(flat(it.model_copy(update={"turn": 0})), dtype=int) for it in figures]
    for one, other in combinations(upright, 2):
        assert all((abs(np.rot90(one, n) - other) > 60).sum() > 40 for n in range(4))


def test_a_run_of_ordinals_stays_on_the_furniture_that_was_named():
    episode = make_episode(compile_pack(HOME_HARD.scenario("spare-part").draft(1, 0)), render=False)
    episode.reset()
    episode.step("$interrupt$Look at the first box from the left on the rack, then the second.")
    while episode.human.busy:
        episode.step("$silent$")
    looked = [episode.world.thing(it.keys[0]) for it in episode.checker.history[-2:]]
    assert [episode.world.thing(it.on).name for it in looked] == ["rack", "rack"]
    assert looked[0].across < looked[1].across


def test_no_shelf_hides_a_thing_that_is_held_up_from_a_tight_corner():
    pack = compile_pack(HOME_HARD.scenario("allergy-aisle").draft(4401, 0))
    world, views = World(pack, render=False), 0
    for key in dict.fromkeys(label.mount.on for label in pack.world.labels.values()):
        if (holder := world.thing(key).on) and world.thing(holder).name == "shelf":
            clip = do(world, f"LookAt {key}").clip
            for label, index in readings(clip).items():
                now = clip.arrangement(index)
                owner, mark = find_label(now, label)
                if owner in now.in_hand:
                    shelf, corners = np.array([now.box(holder)]), mark_corners(now, owner, mark)
                    assert not crossings(now.camera.position, corners, *np.hsplit(shelf, 2)).any()
                    views += 1
    assert views == 8


def test_nothing_on_a_sample_tray_lies_on_top_of_the_rest():
    assert not heaped(compile_pack(HOME_HARD.scenario("welcome-trays").draft(52817, 4)))


def test_a_gap_that_the_layout_allowed_for_can_be_walked_through():
    assert_sound(HOME_HARD.scenario("pack-a-case").draft(777013, 1))
