import codecs
import json
from contextlib import suppress

import pytest
from hypothesis import given, settings

from taskpacks import (
    Command,
    InputError,
    digest_of,
    load_taskpack,
    parse_taskpack,
    pretty_json,
    sha256_of,
)
from tests.taskpacks.packs import (
    CONTRACT,
    GOAL,
    SIGN,
    SOLUTION,
    WATCH_OPENING,
    WORLD,
    changed,
    damaged,
    document,
    pack_of,
)

WALK = {"verb": "Walk", "args": ["table"]}
ADVANCED = {
    f"{WORLD}.labels.sign": SIGN,
    f"{GOAL}.negatives": [
        {"kind": "not_inside", "objs": ["mug"], "containers": ["bin"]},
        {"kind": "capacity", "cap": {"bin": 1}},
        {"kind": "no_share_group", "group_of": {"mug": "a"}, "incompatible": [["a", "b"]]},
    ],
    f"{GOAL}.aggregate_goals": [
        {"kind": "exact_count_inside", "candidates": ["mug"], "target": "bin", "count": 0}
    ],
    f"{GOAL}.trace_outcomes": [{"kind": "ordered_route", "ordered_waypoints": ["table", "shelf"]}],
    "runtime.surface_effects": {"spill": {"texture": "spills/tea.png"}},
    "runtime.visual_state_events": [
        {
            "type": "surface_effect_visibility",
            "effects": ["spill"],
            "visible": True,
            "after_command": "[Grab] <mug> (1)",
        }
    ],
    "story.interaction.motor_aliases": {"mug": ["the chipped mug"]},
    "story.interaction.human_command_qualifiers": {
        "[Put] <mug> (1) <shelf> (1)": {"place_spot": [0, 0.5]}
    },
}


def watch(changes=None, **opening):
    return pack_of(changes, family="WATCH", opening=WATCH_OPENING | opening)


def test_a_pack_keeps_its_bytes_and_has_one_digest_however_it_was_saved():
    saved = codecs.BOM_UTF8 + pretty_json(document()).replace(b"\n", b"\r\n")
    pack = parse_taskpack(saved, source="task.json")
    assert pack.text.encode() == saved
    assert pack.sha256 == sha256_of(saved) != pack_of().sha256
    assert pack.digest == pack_of().digest == digest_of(document())
    assert pack.document() == document()


def test_utf16_is_refused_with_the_fix():
    with pytest.raises(InputError, match="Save it as UTF-8"):
        parse_taskpack(json.dumps(document()).encode("utf-16"), source="task.json")


def test_advanced_blocks_are_typed():
    pack = pack_of(ADVANCED)
    assert [row.kind for row in pack.goal.negatives] == ["not_inside", "capacity", "no_share_group"]
    assert pack.image_names == ("signs/mugs.png", "spills/tea.png")
    qualifier = pack.interaction.human_command_qualifiers[Command("Put", ("mug", "shelf"))]
    assert qualifier.place_spot == (0, 0.5)


def test_descriptive_fields_are_kept_and_null_means_absent():
    pack = pack_of({f"{WORLD}.objects.mug.note": "chipped", f"{WORLD}.labels": None})
    assert pack.world.objects["mug"].model_extra == {"note": "chipped"}


def test_a_clone_takes_the_category_of_its_original():
    clones = {"second": "third", "third": "bin"}
    pack = pack_of(
        {
            f"{WORLD}.containers.{key}": {"bind": {"source": "clone", "of": original}}
            for key, original in clones.items()
        }
    )
    assert [piece.cat for piece in pack.world.containers.values()] == ["trash_can"] * 3


def test_keys_and_predicates_are_made_uniform():
    fact = {"pred": "OnTop", "subject": "Mug", "target": "shelf"}
    (goal,) = pack_of({f"{GOAL}.goals": [fact]}).goal.goals
    assert (goal.pred, goal.subject) == ("on", "mug")


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("taskpack_version", "v2", "should be 'data-generate-taskpack/1.0', not \"v2\""),
        ("executable_spec.spec_version", "bts/2.0", "should be 'bts/1.0'"),
        ("runtime.contract_version", "x", "should be 'compiled-runtime-contract/1.8'"),
        ("task_id", "../up", "should match pattern"),
        ("executable_spec.task_id", "ASK-2", "should be 'ASK-1'"),
        ("story.premise", ..., "is required"),
        ("runtime.tick_budget", "8", 'should be a valid integer, not "8"'),
        ("runtime.tick_budget", 0, "should be greater than 0"),
        (f"{WORLD}.objects.mug.place", "on:tabel", "has no 'tabel' (did you mean 'table'?)"),
        (f"{WORLD}.objects.mug.place", "on:mug", "leads back to the object itself"),
        (f"{WORLD}.objects.mug.place", "under:table", "should be on:<key>"),
        (f"{WORLD}.objects.mug.scored", "true", "should be true or false"),
        (f"{GOAL}.goals.0.subject", "cup", "the world has no 'cup'"),
        (f"{GOAL}.goals.0.pred", "beside", "unknown predicate 'beside'"),
        (f"{GOAL}.goals.0", {"pred": "on", "subject": "mug"}, "on needs a target"),
        ("executable_spec.program.commands.0", {"verb": "Fly"}, "unknown verb [Fly]"),
        ("runtime.oracle_commands.0", "[Grab] <cup> (1)", "the world has no 'cup'"),
        ("story.prologue.actions.0", "[Walk] <sofa> (1)", "the world has no 'sofa'"),
        (f"{CONTRACT}.verification_points.0.target", "desk", "the world has no 'desk'"),
    ],
)
def test_an_error_names_the_file_and_the_field(path, value, message):
    with pytest.raises(InputError) as error:
        pack_of({path: value})
    assert str(error.value).startswith(f"task.json: {path.replace('.0', '[0]')}: ")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (f"{WORLD}.labels.sign.mount.on", "door", "labels.sign.mount.on: the world has no"),
        (f"{WORLD}.labels.sign.content.args.source", "../key.png", "inside the labels folder"),
        ("runtime.surface_effects.spill.texture", "/key.png", "inside the labels folder"),
        (f"{WORLD}.containers.bin.bind", {"of": "bin"}, "bin is a clone of 'bin', which is no"),
        (f"{WORLD}.objects.MUG", {"cat": "mug", "place": "on:table"}, "would read as 'mug'"),
        (f"{WORLD}.objects.bin", {"cat": "mug", "place": "on:table"}, "'bin' is declared 2 times"),
        (f"{GOAL}.negatives.0.kind", "never", "negatives[0]: tag 'never'"),
        (f"{GOAL}.negatives.0", {"kind": "all_placed", "objs_expr": "all"}, "is not supported"),
        (f"{GOAL}.negatives.1.cap", {"crate": 1}, "negatives[1].cap: the world has no 'crate'"),
        (f"{GOAL}.trace_outcomes.0.ordered_waypoints.1", "bed", "the world has no 'bed'"),
        ("runtime.surface_effects.spill.surface", "bar", "spill.surface: the world has no 'bar'"),
        ("runtime.visual_state_events.0.pose_from", ["cup"], "pose_from: the world has no 'cup'"),
        ("runtime.surface_effects", {}, "surface_effects has no 'spill'"),
        ("story.interaction.opening.handoff_say", "", "the person must say something"),
        (
            "story.interaction.information_contract.spoken_cues",
            [{"id": "request", "required_phrases": ["this MUG", "the teapot"]}],
            "spoken_cues[0]: the person never says 'the teapot'",
        ),
        (
            f"{CONTRACT}.verification_points.0",
            {"id": "caught", "kind": "intervention", "intervention_id": "spill"},
            "no window has the id 'spill'",
        ),
    ],
)
def test_blocks_must_agree_with_each_other(path, value, message):
    with pytest.raises(InputError) as error:
        pack_of(ADVANCED | {path: value})
    assert message in str(error.value)


def test_what_the_release_lets_pass_is_only_a_warning():
    pack = pack_of({f"{CONTRACT}.forbidden_successful_commands": ["[Grab] <vase> (1)"]})
    assert pack.warnings == (
        f"{CONTRACT}.forbidden_successful_commands[0]: the world has no 'vase'",
    )


def test_the_opening_defaults_to_the_prologue_and_the_brief_to_its_words():
    interaction = pack_of().interaction
    assert interaction.actions == (Command("Walk", ("table",)),)
    assert interaction.public_task_context == "Where should this mug go?"
    assert interaction.dialogue[0].oracle_index == 1


def test_a_script_override_replaces_the_oracle():
    script = {"commands": [WALK], "dialogue": [{"before_action_index": 0, "say": "Walk ahead."}]}
    pack = pack_of({"story.interaction.oracle_script_override": script}, family="NARRATE")
    assert pack.interaction.oracle_commands == (Command("Walk", ("table",)),)
    assert [(line.say, line.oracle_index) for line in pack.interaction.dialogue] == [
        ("Walk ahead.", 0)
    ]


def test_a_watch_task_gets_a_window_where_its_plans_part():
    plans = {"runtime.oracle_commands": [WALK, *SOLUTION]}
    plans["runtime.default_commands"] = [WALK, *document()["runtime"]["default_commands"]]
    pack = watch(plans)
    (window,) = pack.interaction.watch_interventions
    assert pack.continuous_watch
    assert pack.interaction.default_commands[0].verb == "Grab", "the opening already walked there"
    assert (window.before_action_index, window.resume_action_index) == (1, 2)
    assert window.recovery_commands == pack.interaction.oracle_commands
    assert window.assistant_say == "Put it on the shelf."


def test_an_authored_window_rewrites_its_line():
    window = {"id": "bin", "before_action_index": 1, "assistant_say": "Not the bin!"}
    assert watch(watch_interventions=[window]).interaction.dialogue[0].say == "Not the bin!"


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ({"before_action_index": 2}, "before_action_index: should be from 0 to 1, not 2"),
        ({"before_action_index": 1, "resume_action_index": 1}, "should be from 2 to 2"),
        ({"before_action_index": 1, "dialogue_index": 3}, "runtime.dialogue has no line 3"),
    ],
)
def test_a_window_out_of_range_names_the_openings_file(window, message):
    with pytest.raises(InputError, match=r"interaction_openings\.json\.ASK-1") as error:
        watch(watch_interventions=[{"id": "bin", **window}])
    assert message in str(error.value)


def test_a_pack_without_its_opening_loads_but_cannot_be_played(tmp_path):
    path = tmp_path / "watch.json"
    path.write_bytes(pretty_json(document("WATCH-1", "WATCH")))
    with pytest.raises(InputError, match=r"interaction_openings\.json"):
        load_taskpack(path).require_opening()

    openings = {"version": "taskpack-interaction-openings/2.1", "tasks": {"WATCH-1": WATCH_OPENING}}
    (tmp_path / "interaction_openings.json").write_bytes(pretty_json(openings))
    assert load_taskpack(path).opening == WATCH_OPENING


@settings(max_examples=400)
@given(damaged(changed(document(), ADVANCED)))
def test_a_damaged_pack_loads_or_gets_an_input_error(data):
    with suppress(InputError):
        assert parse_taskpack(data, source="task.json").sha256 == sha256_of(data)


@settings(max_examples=100)
@given(
    damaged(
        WATCH_OPENING
        | {"watch_interventions": [{"id": "a", "before_action_index": 1, "recovery_commands": []}]}
    )
)
def test_a_damaged_opening_loads_or_gets_an_input_error(data):
    with suppress(InputError):
        assert pack_of(family="WATCH", opening=json.loads(data)).has_opening


def test_the_real_packs_load_with_their_openings(release_dir):
    paths = sorted(release_dir.glob("benchmark/tasks/taskpacks/*/*.json"))
    packs = [load_taskpack(path) for path in paths]
    assert len({pack.family for pack in packs}) == 6
    for pack in packs:
        pack.require_opening()
        assert pack.story.capability_id
        assert pack.continuous_watch == (pack.family == "WATCH")
