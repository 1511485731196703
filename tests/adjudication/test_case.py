"""What the trace says of places, order and sight, with no world state to read."""

import pytest

from adjudication.case.things import Tracker
from sim_worker.messages import HumanAction
from taskpacks import ACTION_FAMILIES, parse_command
from tests.adjudication.reviewing import ASSIGNMENTS
from tests.adjudication.workbench import filmed
from tests.support.short_suite import short_pack
from webapp.catalog.naming import Names
from webapp.runs.models import Run


class Trace:
    def __init__(self, pack=None, **plain):
        self.tracker = Tracker(pack, Names(plain), plain)
        self.step = 0

    def do(self, verb, *keys, ok=True, held=None, visible=None):
        text = " ".join([f"[{verb}]", *(f"<{key}> (1)" for key in keys)])
        self.step += 1
        action = HumanAction(
            step=self.step, command=text, text="", ok=ok, held=held, visible=visible
        )
        return self.tracker.follow(action, parse_command(text))

    def __getitem__(self, key):
        return next(thing for thing in self.tracker.things() if thing.key == key)


def test_a_thing_is_where_its_last_successful_move_left_it():
    trace = Trace(jar_1="jam jar", plate="plate")
    trace.do("Grab", "jar_1", held="jar_1")
    trace.do("PutOn", "jar_1", "side_table")
    trace.do("Grab", "jar_1", ok=False)

    jar = trace["jar_1"]
    assert (jar.place, jar.moved_at, jar.steps) == ("on the side table", 2, [1, 2, 3])
    assert trace["side_table"].holds == ["jam jar"]
    assert (trace["plate"].place, trace["plate"].steps) == ("", [])


def test_a_grab_says_what_was_in_view_and_since_when_each_door_around_it_was_open():
    trace = Trace()
    trace.do("PutInside", "key", "box")
    trace.do("PutInside", "box", "chest")
    trace.do("Close", "chest")
    trace.do("Open", "box")

    assert trace.do("Grab", "key", ok=False, visible=["chest"]) == [
        "not in view beforehand",
        "was in the box, open since step 4",
        "was in the chest, closed since step 3",
    ]
    assert trace.do("Grab", "key", ok=False, visible=["key"])[0] == "in view beforehand"
    assert trace.do("Grab", "key", ok=False)[0] == "view beforehand not recorded"


def test_states_keep_their_latest_change_and_its_step():
    trace = Trace()
    trace.do("TurnOn", "oven")
    trace.do("Close", "oven")
    trace.do("TurnOff", "oven")
    trace.do("PutInside", "pie", "oven")
    trace.do("Pour", "bowl", "milk")

    states = [(each.text, each.step) for each in trace["oven"].states]
    assert states == [("switched off", 3), ("open", 4)]
    assert trace["milk"].states[0].text == "poured into the bowl"


def test_the_hand_shows_moves_that_no_command_names():
    trace = Trace()
    trace.do("PutOn", "card", "desk")
    trace.do("Grab", "card", held="card")
    trace.do("LookAt", "card")
    trace.do("Cut", "pear", "knife", held="knife")
    assert (trace["card"].place, trace["knife"].place) == ("on the desk", "in hand")

    trace.do("Drop")
    assert trace["knife"].place == "dropped"


def test_every_kind_of_action_can_be_followed():
    trace = Trace(a="tin", b="tin")
    for family in ACTION_FAMILIES.values():
        trace.do("Grab", "a", held="a")
        trace.do(family.verbs[0], *"abcd"[: len(family.arguments)])

    assert len(trace["a"].steps) > len(ACTION_FAMILIES)


def test_an_untouched_thing_is_where_the_task_put_it(board):
    pack = board.suite.tasks.first().pack
    key, item = next(iter(pack.world.objects.items()))

    thing = Trace(pack, **{item.support: "stand"})[key]
    assert (thing.place, thing.moved_at) == (f"{item.relation} the stand", None)


def test_furniture_is_bare_once_its_last_object_has_gone():
    trace = Trace(short_pack(), counter="counter")
    trace.do("Grab", "mug", held="mug")
    trace.do("PutOn", "mug", "tray")
    assert not trace["counter"].is_bare
    trace.do("Grab", "tray", held="tray")
    assert [trace[key].is_bare for key in ("counter", "mug")] == [True, False]


def test_look_alikes_are_told_apart_and_keys_are_explained():
    names = Names({"tin_a": "tin", "tin_b": "tin", "rack_1": "tin rack"})

    stack = parse_command("[PutOn] <tin_b> (1) <tin_a> (1)")
    assert names.sharpen("Put the tin on the tin", stack) == "Put the tin #b on the tin #a"
    assert Names({"old_1": "tin", "new_1": "tin"}).of("old_1") == "tin (old 1)"
    assert names.gloss("tin_a is on rack_1.") == "tin_a (tin) is on rack_1 (tin rack)."


def test_a_thing_also_goes_by_the_name_that_the_rubric_uses(board):
    pack = board.suite.tasks.first().pack
    table = next(key for key, each in pack.world.entities.items() if each.cat == "breakfast_table")
    plain = {table: "table", "surf_holding": "counter", "surf_spare": "shelf"}

    names = Names(plain, pack, "It is on the breakfast table, not on the holding counter.")
    assert [*map(names.of, plain)] == ["table (breakfast table)", "counter (surf holding)", "shelf"]


def test_the_case_has_the_task_the_oracle_and_the_failures(play, desk):
    oracle = play(**filmed())
    desk.review("yes")
    Run.objects.filter(pk=oracle.pk).update(control="oracle-verbal", owner=None)
    task = play(**filmed()).episodes.get().task

    case = desk.claim().case
    assert case["task"]["premise"] == task.pack.story.premise
    assert len(case["task"]["oracle_steps"]) == len(task.pack.interaction.oracle_commands)
    assert not any("<" in step or "_" in step for step in case["task"]["oracle_steps"])
    assert [step["failure"] for step in case["steps"]] == ["", "", "too far", "", "", ""]
    assert desk.client.get(case["oracle_video_url"])["Content-Type"] == "video/mp4"


def test_an_uploaded_video_is_never_shown_as_the_oracles(play, desk):
    uploaded = play(**filmed(), run={"is_public": True})
    desk.review("yes")
    Run.objects.filter(pk=uploaded.pk).update(control="oracle-verbal", source="self-reported")
    play(**filmed())
    assert not desk.claim().case["oracle_video_url"]


def test_an_episode_without_a_video_can_still_be_judged(play, desk):
    play(video=None)
    work = desk.claim()

    assert work.case["video"] is None and work.case["steps"][0]["start_s"] is None
    for route in ("video/", "oracle-video/", "frames/1/"):
        assert desk.client.get(f"{ASSIGNMENTS}{work.id}/{route}").status_code == 404
    assert work.finish("yes") == "closed"


@pytest.mark.parametrize("tasks", [1, 4])
def test_a_claim_costs_the_same_queries_however_long_the_queue(
    play, desk, tasks, django_assert_max_num_queries
):
    play(tasks=tasks)
    with django_assert_max_num_queries(35):
        desk.claim()
