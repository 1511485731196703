import json
import sys

import pytest

from egoboard.cli import main
from egoworld import (
    Action,
    Simulator,
    SimulatorConfig,
    SimulatorError,
    TaskCatalog,
    TaskNotFoundError,
    TaskSpec,
    TaskValidationError,
)
from taskpacks import pretty_json
from tests.egoworld.packs import do, document, flat_fields

UNRENDERED = SimulatorConfig(render_observations=False)
TASK = flat_fields(
    goals=["on mug desk"],
    prologue=["Walk counter"],
    oracle=["Grab mug", "Put mug desk"],
    default=["Grab apple"],
)


@pytest.fixture
def taskpack(tmp_path):
    path = tmp_path / "mug.taskpack.json"
    path.write_bytes(pretty_json(document(**TASK)))
    return path


@pytest.fixture
def sim(monkeypatch, capsys):
    """Runs `egoboard sim`, and returns the exit code with the JSON or the error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["egoboard", "sim", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            main()
        out, err = capsys.readouterr()
        return exit_.value.code, json.loads(out) if out else err

    return run


def test_a_bare_scene_takes_the_releases_names_for_furniture():
    with Simulator.launch(scene="Rs_int", config=UNRENDERED) as world:
        assert "can_of_soda" in world.observe().objects
        assert world.step(Action.grab("can_of_soda")).observation.held == ("can_of_soda",)
        results = world.run(
            ["[Put] <can_of_soda> (1) <coffee_table_abcdef_0> (1)", "[Sit] <sofa_ghijkl_0> (1)"]
        )
        assert [result.success for result in results] == [True, True]
        assert not world.score().scoreable
        assert world.switch_world("school_gym").scene == "school_gym"
    with pytest.raises(SimulatorError, match="no world is open"):
        world.observe()


def test_actions_spell_the_releases_commands():
    assert Action.walk_forward(1.5).to_command() == "[Forward] 1.5m"
    assert Action("Cut", ("tomato", "knife")).to_command() == "[Cut] <tomato> (1) <knife> (1)"
    assert Action.parse("[wait] 5s") == Action.wait(5)


def test_a_task_is_prepared_run_to_its_goal_and_reset(taskpack):
    config = SimulatorConfig(render_observations=False, observation_profile="debug")
    with Simulator.launch(TaskSpec.load(taskpack), config=config) as world:
        first = world.observe()
        preparation = world.prepare_task()
        assert (preparation.observation.at, preparation.score_baseline.n_total) == (("counter",), 1)
        results = world.run([Action.grab("mug"), Action.put_on("mug", "desk"), Action.grab("mug")])
        assert [result.terminated for result in results] == [False, True]
        assert (results[-1].observation.score.success, world.reward()) == (True, 1)
        assert world.reset() == first


def test_gating_refuses_what_is_out_of_view(taskpack):
    config = SimulatorConfig(render_observations=False, visibility_gating=True)
    with Simulator.launch(TaskSpec.load(taskpack), config=config) as world:
        assert "milk" not in world.prepare_task().observation.objects
        assert world.step(Action.grab("milk")).error_code == "NO_OBJECT"
        assert world.step(Action.grab("mug")).success


def test_a_wrong_hash_is_refused(taskpack):
    with pytest.raises(TaskValidationError, match="not sha256:00"):
        TaskSpec.load(taskpack, expected_sha256="sha256:00")


def test_the_catalog_reads_a_checkout_of_the_release(release_dir):
    catalog = TaskCatalog(release_dir / "benchmark/tasks/manifest.json")
    task = catalog.list(category="guidance")[0]
    assert catalog.get(task.task_id).scene == task.scene
    with pytest.raises(TaskNotFoundError):
        catalog.get("NONE-0")


@pytest.mark.parametrize(("plan", "success"), [("oracle", True), ("default", False)])
def test_a_replay_prints_its_score(sim, taskpack, plan, success):
    code, report = sim("run", "--taskpack", taskpack, "--replay", plan, "--no-render")
    assert (code, report["score"]["success"], report["fairness"]["fair"]) == (0, success, True)
    assert report["steps"][0]["result"]["outcomes"][-1]["reason"] == "OK"


def test_frames_and_a_video_are_saved(sim, tmp_path):
    video, frames = tmp_path / "new" / "turn.mp4", tmp_path / "frames"
    code, report = sim(
        "run",
        "--scene",
        "gates_bedroom",
        "--action",
        "[TurnLeft] 30",
        "--frames-per-action",
        2,
        "--frames-dir",
        frames,
        "--video",
        video,
    )
    assert (code, report["score"], report["video"]) == (0, None, str(video))
    assert report["frames"] == sorted(map(str, frames.iterdir()))
    assert [path.read_bytes()[:4] for path in frames.iterdir()] == [b"\x89PNG"] * 3
    assert video.read_bytes()[4:8] == b"ftyp"


def test_worlds_and_capabilities_are_listed(sim):
    assert "Rs_int" in sim("worlds")[1]
    assert len(sim("capabilities", "--all")[1]) == 36


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ([], "exactly one of"),
        (["--scene", "Atlantis"], "no scene 'Atlantis'"),
        (["--scene", "Rs_int", "--action", "[Juggle]"], "unknown verb"),
        (["--scene", "Rs_int", "--replay", "oracle"], "need a task"),
        (["--scene", "Rs_int", "--no-render", "--video", "a.mp4"], "leave out --no-render"),
        (["--scene", "Rs_int", "--frames-per-action", "0"], "frames_per_action"),
        (["--taskpack", "absent.json"], "absent.json"),
    ],
)
def test_bad_input_gets_one_message(sim, arguments, says):
    code, message = sim("run", *arguments)
    assert code == 2
    assert says in message


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"scene":', '"rooms": [], "scene":', "rooms"),
        ('"tick_budget": 20', '"tick_budget": NaN', "runtime.tick_budget"),
        ('"in:fridge"', '"in:larder"', "objects.milk.place"),
        ("taskpack/1.0", "taskpack/9.0", "taskpack_version"),
        ('"scene":', '"preload": {"fridge": 1}, "scene":', "world.preload"),
    ],
)
def test_a_bad_pack_is_named_with_its_field(sim, taskpack, old, new, says):
    taskpack.write_text(taskpack.read_text().replace(old, new))
    code, message = sim("run", "--taskpack", taskpack, "--no-render")
    assert code == 2
    assert str(taskpack) in message
    assert says in message


def test_visibility_gating_leaves_rooms_and_spaces_usable(taskpack):
    config = SimulatorConfig(render_observations=False, visibility_gating=True)
    with Simulator.launch(TaskSpec.load(taskpack), config=config) as simulator:
        do(simulator.world, "Grab mug", "Walk fridge")
        assert simulator.step(Action.put_inside("mug", "fridge_space2")).success
        assert simulator.step(Action.walk("private_office_0")).success
        assert simulator.step(Action.grab("apple")).error_code == "NO_OBJECT"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--scene Rs_int --no-render --taskpack-sha256 00", "goes with --taskpack"),
        (f"--scene Rs_int --video {'n' * 300}.mp4", "File name too long"),
        ("--taskpack broken.json --prepare-task --video old.mp4", "story.prologue.actions"),
        ("--scene Rs_int --video old.mp4 --frames-dir old.mp4/frames", "Not a directory"),
    ],
)
def test_a_refused_run_leaves_an_earlier_video_alone(sim, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / "old.mp4").write_text("earlier")
    broken = tmp_path / "broken.json"
    broken.write_bytes(pretty_json(document(**TASK | {"prologue": ["Drop"]})))
    code, message = sim("run", *flags.split())
    assert code == 2 and cause in message
    assert (set(tmp_path.iterdir()), old.read_text()) == ({old, broken}, "earlier")
