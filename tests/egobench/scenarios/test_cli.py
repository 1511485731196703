import json

import pytest
from typer.testing import CliRunner

from egoboard.cli import app
from taskpacks import InputError
from taskpacks.release import read_release
from tests.egobench.scenarios.example import documented


def tasks(*arguments):
    return CliRunner().invoke(app, ["tasks", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def pack():
    return documented()[0]


@pytest.fixture
def validate(tmp_path):
    def run(document, *options):
        path = tmp_path / "my.taskpack.json"
        path.write_text(json.dumps(document))
        return tasks("validate", path, *options)

    return run


def objects(pack):
    return pack["executable_spec"]["world"]["objects"]


def test_the_documented_example_is_valid_and_fair(pack, validate):
    result = validate(pack)
    assert result.exit_code == 0
    assert result.output.endswith("ASK-older-milk is valid, and fair on the built-in engine\n")


def dangling_place(pack):
    objects(pack)["carton_1"]["place"] = "on:countr"


def already_served(pack):
    objects(pack)["carton_2"]["place"] = "on:table"


def oracle_stops_short(pack):
    pack["runtime"]["oracle_commands"].pop()


def oracle_puts_with_an_empty_hand(pack):
    pack["runtime"]["oracle_commands"].pop(0)


def opening_fills_a_full_hand(pack):
    pack["story"]["prologue"]["actions"] += ["[Grab] <carton_1> (1)", "[Grab] <carton_2> (1)"]


def contract_forbids_the_answer(pack):
    contract = pack["story"]["interaction"]["completion_contract"]
    contract["forbidden_successful_commands"] = ["[Grab] <carton_2> (1)"]


def no_time(pack):
    pack["runtime"]["tick_budget"] = 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (dangling_place, "world.objects.carton_1.place: the world has no 'countr'"),
        (already_served, "goal.goals[0]: on(carton_2, table) already holds at the start"),
        (oracle_stops_short, "runtime.oracle_commands: they end without on(carton_2, table)"),
        (oracle_puts_with_an_empty_hand, "runtime.oracle_commands[0]: [PutOn]"),
        (opening_fills_a_full_hand, "story.prologue.actions[4]: [Grab] <carton_2> (1) fails"),
        (contract_forbids_the_answer, "completion_contract: the oracle fails it: Must not"),
        (no_time, "runtime.tick_budget"),
    ],
)
def test_a_fault_is_reported_by_file_and_field(pack, validate, spoil, message):
    spoil(pack)
    result = validate(pack)
    assert result.exit_code == 2
    assert "my.taskpack.json" in result.stderr
    assert message in result.stderr
    assert result.stdout == ""


def test_a_goal_that_only_has_to_be_kept_is_a_warning(pack, validate):
    kept = {"pred": "on", "subject": "carton_1", "target": "counter"}
    pack["executable_spec"]["goal"]["goals"].append(kept)
    result = validate(pack)
    assert result.exit_code == 0
    assert "warning: executable_spec.goal.goals[1]: on(carton_1, counter)" in result.stdout


def test_guidance_that_the_literal_human_cannot_follow_is_a_warning(pack, validate):
    pack["runtime"]["dialogue"][0]["say"] = "Use the older one."
    result = validate(pack)
    assert result.exit_code == 0
    assert "warning: runtime.dialogue" in result.stdout
    assert 'To "Use the older one." it answered "' in result.stdout


def test_an_unfair_pack_is_valid_but_flagged(pack, validate):
    label = pack["executable_spec"]["world"]["labels"]["date_1"]
    label["content"] = {"args": {"renderer": "document_scan", "source": "absent.png"}}
    result = validate(pack, "--json")
    (report,) = json.loads(result.stdout)
    assert (result.exit_code, report["errors"]) == (0, [])
    assert "absent.png" in report["unfair"][0]


def test_a_bad_file_does_not_hide_the_report_on_the_others(smoke, tmp_path):
    result = tasks("validate", tmp_path / "absent.json", smoke.root)
    assert result.exit_code == 2
    assert "absent.json" in result.stderr
    assert result.stdout.count("is valid, and fair") == len(result.stdout.splitlines()) == 6


def test_the_releases_packs_are_valid(release_dir):
    folder = release_dir / "benchmark" / "tasks" / "taskpacks"
    packs = [min(category.glob("*.json")) for category in sorted(folder.iterdir())]
    reports = json.loads(tasks("validate", *packs, "--json").stdout)
    assert [report["errors"] for report in reports] == [[]] * 6


def test_generate_without_a_seed_writes_the_public_suite(home, tmp_path):
    assert tasks("generate", "--out", tmp_path / "new" / "suite").exit_code == 0
    assert read_release(tmp_path / "new" / "suite").identity == home.identity


def test_generate_leaves_a_folder_in_use_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        tasks("generate", "--seed", 3, "--out", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
