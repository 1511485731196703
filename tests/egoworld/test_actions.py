import math

import pytest

from egoworld import Reason, World
from egoworld.actions import ACTIONS
from taskpacks import ACTION_FAMILIES
from tests.egoworld.packs import command, cupboard, do, flat, item, label, pack, piece


def test_every_family_of_the_grammar_has_an_action():
    assert set(ACTIONS) == set(ACTION_FAMILIES)
    assert len(ACTIONS) == 36


@pytest.mark.parametrize(
    ("commands", "fact"),
    [
        (["Walk desk"], "at wearer desk"),
        (["Run desk"], "near wearer desk"),
        (["Walk private_office_0"], "at wearer private_office_0"),
        (["Sit chair"], "is_sat_on chair"),
        (["Grab mug"], "held mug"),
        (["Grab mug", "PutBack mug desk"], "ontop mug desk"),
        (["Grab mug", "PutIn mug fridge"], "inside mug fridge"),
        (["Grab mug", "PutIn mug fridge"], "open fridge"),
        (["Grab milk"], "held milk"),
        (["Grab mug", "Put mug bin"], "inside mug bin"),
        (["Grab mug", "PutOnFloor mug desk"], "near mug desk"),
        (["Grab mug", "Open drawer", "Close drawer"], "closed drawer"),
        (["TurnOn stove"], "running stove"),
        (["TurnOn stove", "SwitchOff stove"], "off stove"),
        (["Grab knife", "Cut apple knife"], "cut apple"),
        (["Grab knife", "Stir pan knife"], "held knife"),
        (["Grab milk", "Pour mug milk", "Put milk counter"], "inside milk mug"),
        (["Wipe sponge counter"], "held sponge"),
        (["Wipe counter sponge"], "held sponge"),
        (["Grab apple", "Put apple pan", "Cook apple"], "cooked apple"),
        (["Type laptop"], "running laptop"),
        (["Grab phone", "AnswerPhone phone"], "held phone"),
        (["Push cart desk"], "near cart desk"),
        (["Pull cart desk"], "near cart desk"),
        (["OpenDoor door_0"], "open door_0"),
        (["Walk desk", "CloseDoor door_0"], "closed door_0"),
        (["Grab apple", "Put apple plate", "Grab plate", "Put plate desk"], "on apple desk"),
        (["Grab keys", "PutIn keys mug", "Grab mug", "PutIn mug fridge"], "inside keys fridge"),
    ],
)
def test_an_action_has_its_effect(commands, fact):
    world = flat(oracle=commands[:2] if "PutIn keys mug" in commands else ["Wait"])
    step = do(world, *commands)
    assert world.holds(*fact.split())
    assert len(step.clip) > 0


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        (["Grab unicorn"], Reason.NO_OBJECT),
        (["Grab counter"], Reason.MISSING_AFFORDANCE),
        (["Grab mug", "Grab apple"], Reason.GRASP_FAILED),
        (["Put mug desk"], Reason.PLACE_UNSTABLE),
        (["Grab apple", "Put mug desk"], Reason.PRECONDITION_UNMET),
        (["Grab mug", "Put mug mug"], Reason.PRECONDITION_UNMET),
        (["Grab mug", "PutInside mug desk"], Reason.MISSING_AFFORDANCE),
        (["Grab laptop", "PutInside laptop mug"], Reason.TARGET_TOO_SMALL),
        (["Open bin"], Reason.NOT_ARTICULATED),
        (["Open apple"], Reason.MISSING_AFFORDANCE),
        (["TurnOn desk"], Reason.MISSING_AFFORDANCE),
        (["LookAt milk"], Reason.UNREADABLE_LABEL),
        (["Cut apple knife"], Reason.PRECONDITION_UNMET),
        (["Grab mug", "Cut apple mug"], Reason.MISSING_AFFORDANCE),
        (["Cook apple"], Reason.MISSING_AFFORDANCE),
        (["AnswerPhone phone"], Reason.PRECONDITION_UNMET),
        (["Flip mug"], Reason.PRECONDITION_UNMET),
        (["Drop"], Reason.PRECONDITION_UNMET),
        (["StandUp"], Reason.PRECONDITION_UNMET),
        (["Sit counter"], Reason.MISSING_AFFORDANCE),
        (["Push counter desk"], Reason.MISSING_AFFORDANCE),
        (["FallToFloor mug desk"], Reason.PRECONDITION_UNMET),
        (["Walk counter", "[Forward] 3m"], Reason.PATH_BLOCKED),
    ],
)
def test_a_refused_action_gives_its_code_and_changes_nothing(commands, reason):
    world = flat()
    do(world, "Wait", *commands[:-1])
    before, history = world.state, world.history
    step = world.step(command(commands[-1]))
    assert (step.ok, step.reason, len(step.clip)) == (False, reason, 0)
    assert step.detail
    assert (world.state, world.history) == (before, history)


def test_each_primitive_has_its_own_outcome():
    world = flat()
    do(world, "Walk desk")
    primitives = [outcome.primitive for outcome in do(world, "Grab milk").outcomes]
    assert primitives[:2] == ["navigate_to", "open"]
    assert primitives[-1] == "pick"


def test_a_shut_door_is_opened_on_the_way():
    world = flat()
    do(world, "Walk counter", "CloseDoor door_0", "Walk counter")
    assert world.holds("closed", "door_0")
    do(world, "Walk desk")
    assert world.holds("open", "door_0")
    assert world.room == "private_office_0"


def test_turns_and_steps_move_the_body_by_their_amounts():
    world = flat()
    do(world, "Walk counter")
    start = world.state.pose
    do(world, "[TurnLeft] 45", "TurnRight", "TurnAround", "[TurnLeft] 45")
    assert world.state.pose.yaw - start.yaw == pytest.approx(math.pi)
    do(world, "[Forward] 0.3m")
    assert math.dist(world.state.pose.point, start.point) == pytest.approx(0.3)
    assert world.at is None


def test_waiting_lasts_as_long_as_asked_and_confirming_has_no_frames():
    world = flat()
    assert len(do(world, "[Wait] 2s").clip) == 24
    assert do(world, "Confirm").clip.key_frames == ()


def test_a_squat_goes_down_and_comes_up():
    clip = do(flat(), "Squat").clip
    eyes = [clip.arrangement(index).pose.eye for index in range(len(clip))]
    assert min(eyes) < 0.9 < 1.5 < eyes[-1]


def test_walking_off_stands_up_first():
    world = flat()
    do(world, "Sit chair", "StandUp", "Sit chair", "Walk counter")
    assert not world.holds("sitting", "chair")


def test_looking_at_the_held_thing_puts_it_back_where_it_was():
    world = flat()
    place = world.thing("note").position
    step = do(world, "Grab note", "Walk counter", "LookAt note")
    assert world.held is None
    assert world.thing("note").position == pytest.approx(place)
    assert "note" in step.clip.legible(step.clip.key_frames[-1:])


@pytest.mark.parametrize("before", ["Wait", "Grab mug"])
def test_a_label_is_lifted_read_and_left_unmoved(before):
    world = flat()
    step = do(world, before, "LookAt note")
    assert "note" in step.clip.legible(step.clip.key_frames[-1:])
    assert world.holds("unmoved", "note")
    assert "note" not in world.still().legible()


def test_a_thing_put_back_returns_to_its_own_spot_but_has_moved():
    world = flat()
    place = world.thing("mug").position
    do(world, "Grab mug", "Put mug counter")
    assert world.thing("mug").position == pytest.approx(place)
    assert not world.holds("unmoved", "mug")


def test_a_place_spot_and_a_space_are_honoured():
    world = flat()
    do(world, "Grab mug", "[Put] <mug> (1) <cart> (1) @place_spot=-1:0")
    assert world.thing("mug").across < -0.7
    do(world, "Grab mug", "PutInside mug fridge fridge_space3")
    assert world.thing("mug").position[2] < world.thing("milk").position[2] - 0.5


def test_dropped_and_fallen_things_come_to_rest():
    world = flat()
    step = do(world, "Walk counter", "FallToFloor apple counter")
    assert world.thing("apple").on_floor
    assert "apple" not in step.clip.visible([-1])
    do(world, "Grab apple", "Walk private_office_0", "Release")
    assert world.held is None
    assert world.thing("apple").on_floor or world.thing("apple").on


def test_a_flipped_thing_is_put_down_face_down():
    world = flat()
    step = do(world, "Grab note", "TurnOver note", "Put note desk")
    assert step.clip.arrangement(-1).frame("note").rotation[2, 2] == pytest.approx(-1)


def test_a_lid_hides_what_is_in_a_box_and_must_come_off():
    objects = {
        "box": item("storage_box", "on:table"),
        "lid": item("lid", "on:table"),
        "pen": item("pen", "in:box"),
    }
    world = World(
        pack(
            fixtures={"table": piece("desk")}, objects=objects, oracle=["Grab lid", "Put lid box"]
        ),
        render=False,
    )
    do(world, "Grab lid", "Put lid box")
    assert world.holds("on", "lid", "box")
    assert not world.holds("inside", "lid", "box")
    assert "pen" not in world.visible()
    assert world.step(command("Grab pen")).reason == Reason.PRECONDITION_UNMET
    do(world, "Grab lid", "Put lid table", "Grab pen")


def test_a_larger_folder_laid_on_the_same_spot_covers_a_smaller():
    objects = {
        "small": item("folder", "on:table", spot=[0, 0.5]),
        "large": item("folder", "on:table", spot=[1, 0.5], scale=[1.3, 1.3, 1]),
    }
    world = World(pack(fixtures={"table": piece("desk")}, objects=objects), render=False)
    do(world, "Grab large", "[Put] <large> (1) <table> (1) @place_spot=0:0.5")
    assert world.thing("small").hidden
    assert world.holds("on", "large", "table")


def test_food_in_a_pan_beside_a_hob_cooks_only_while_that_runs():
    objects = {"pan": item("frying_pan", "on:table"), "egg": item("egg", "on:pan")}
    fixtures = {"table": piece("breakfast_table"), "hob": piece("stove")}
    world = World(
        pack(fixtures=fixtures, objects=objects, oracle=["TurnOn hob", "Cook egg"]), render=False
    )
    assert world.step(command("Cook egg")).reason == Reason.MISSING_AFFORDANCE
    do(world, "TurnOn hob", "Cook egg")


def test_a_full_surface_has_no_free_placement():
    books = {f"book{n}": item("textbook", "on:desk") for n in range(5)}
    world = World(
        pack(fixtures={"desk": piece("desk"), "stool": piece("side_table")}, objects=books),
        render=False,
    )
    for key in books:
        do(world, f"Grab {key}")
        if not (step := world.step(command(f"Put {key} stool"))).ok:
            break
    assert step.reason == Reason.NO_FREE_PLACEMENT


def test_a_sign_is_legible_from_where_walking_ends():
    sign = label("unit", "RETURNS ONLY", renderer="short_string", surface="container_sign")
    for cat in ("bottom_cabinet", "fridge", "wardrobe"):
        world = World(pack(containers={"unit": cupboard(cat)}, labels={"sign": sign}), render=False)
        do(world, "Walk unit")
        assert world.still().legible() == {"unit"}, cat


def assembly(**goal):
    parts = {key: {"cat": "plank", "place": "on:bench"} for key in ("base", "side", "top")}
    return World(pack(fixtures={"bench": piece("workbench")}, parts=parts, **goal), render=False)


def attach(child, parent, tail=""):
    return f"[Attach] <{child}> (1) <peg> (0) <{parent}> (1) <hole> (0){tail}"


def test_parts_are_attached_to_the_assembly_and_detached_from_its_leaves():
    world = assembly()
    do(world, "Grab side")
    askew = world.step(command(attach("side", "base", " <orientation_error_deg> (40)")))
    assert askew.reason == Reason.POSTCONDITION_FAILED
    do(world, attach("side", "base"), "Grab top", attach("top", "side"))
    assert world.holds("attached", "top", "side")
    assert world.step(command("Grab top")).reason == Reason.PRECONDITION_UNMET
    assert world.step(command("Detach side base")).reason == Reason.PRECONDITION_UNMET
    do(world, "Raise base", "Detach top side")
    assert world.holds("is_raised", "base")
    assert world.held == "top"


@pytest.mark.parametrize(("across", "lifted"), [(0.0, True), (0.9, False)])
def test_look_at_lifts_a_thing_only_if_another_stands_before_it(across, lifted):
    objects = {
        "screen": item("monitor", "on:desk", spot=[-across, 0.3]),
        "mouse": item("mouse", "on:desk", spot=[across, 0.75]),
    }
    world = flat(objects=objects, labels={})
    clip = do(world, "Walk mouse", "LookAt mouse").clip
    assert ("mouse" in clip.arrangement(clip.key_frames[-1]).in_hand) == lifted
    assert world.holds("unmoved", "mouse")


@pytest.mark.parametrize("category", ["picture", "floor_lamp", "stool", "trash_can"])
def test_look_at_takes_in_the_whole_of_a_piece_that_holds_nothing(category):
    world = World(pack(fixtures={"piece": piece(category)}), render=False)
    clip = do(world, "Walk piece", "LookAt piece").clip
    now = clip.arrangement(clip.key_frames[-1])
    _, ahead, up = now.pose.camera.inverse().apply(now.box("piece").corners()).T
    assert max(abs(up) / ahead) < math.tan(now.pose.fov / 2) * 1.05
