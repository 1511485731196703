import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from typing import get_args

from egobench.assistant.scenarios import HOME
from egobench.assistant.scenarios.authoring.criteria import Capability
from egobench.assistant.scenarios.compiler import compile_pack
from egoworld.catalogue import lookup
from rubric import parse_rubric
from taskpacks.release import read_release

CATEGORIES = ["Guidance", "Planning", "Accessibility", "Decision", "Prevention", "Finding"]
SECRET = 918273645546372819


def scenario_of(task):
    return task.pack.document()["lineage"]["scenario"]


def test_smoke_has_one_short_task_of_each_category(smoke):
    assert [task.category for task in smoke.tasks] == CATEGORIES
    assert all(len(task.pack.program) <= 16 for task in smoke.tasks)


def test_home_has_twenty_tasks_from_four_scenarios_in_each_category(home):
    assert Counter(task.category for task in home.tasks) == dict.fromkeys(CATEGORIES, 20)
    scenarios = defaultdict(set)
    for task in home.tasks:
        scenarios[task.category].add(scenario_of(task))
    assert [len(names) for names in scenarios.values()] == [4] * 6


def test_lengths_run_from_a_few_steps_to_about_thirty(home):
    lengths = [len(task.pack.program) for task in home.tasks]
    assert min(lengths) <= 10
    assert 28 <= max(lengths) <= 35


def test_packs_load_without_warnings(home, smoke):
    assert [w for task in (*home.tasks, *smoke.tasks) for w in task.pack.warnings] == []


def test_criteria_cover_every_capability_and_every_verification_point(home):
    entries = parse_rubric(home.rubric).entries
    criteria = [criterion for entry in entries.values() for criterion in entry.criteria]
    assert {criterion.capability for criterion in criteria} == set(get_args(Capability))
    assert all(task.pack.story.capability_id.startswith(task.family) for task in home.tasks)
    assert any(criterion.check is None for criterion in criteria)
    for task in home.tasks:
        contract = task.pack.interaction.completion_contract
        checks = [c.check for c in entries[task.task_id].criteria if c.check]
        states = {p.id for p in contract.verification_points if p.kind != "intervention"}
        assert {point for check in checks for point in check.points} == states
        has_process = bool(
            contract.forbidden_successful_commands
            or contract.forbidden_before
            or task.pack.continuous_watch
        )
        assert any(check.process for check in checks) == has_process


def test_another_process_writes_the_same_bytes_without_loading_mujoco(home, tmp_path):
    code = (
        "import pathlib, sys; from egobench.assistant import scenarios;"
        "scenarios.HOME.write(pathlib.Path(sys.argv[1]));"
        "sys.exit('mujoco' in sys.modules)"
    )
    environment = {**os.environ, "PYTHONHASHSEED": "12345", "LC_ALL": "C", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", code, tmp_path], env=environment, check=True)
    files = [path.relative_to(home.root) for path in home.root.rglob("*.json")]
    assert len(files) > 120
    assert all((tmp_path / name).read_bytes() == (home.root / name).read_bytes() for name in files)


def test_a_secret_seed_is_written_nowhere_and_changes_every_task(home, tmp_path):
    HOME.write(tmp_path, SECRET)
    assert not any(str(SECRET) in path.read_text("utf-8") for path in tmp_path.rglob("*.json"))
    for public, hidden in zip(home.tasks, read_release(tmp_path).tasks, strict=True):
        assert scenario_of(public) == scenario_of(hidden)
        assert public.task_id != hidden.task_id
        assert public.pack.world.authoring_seed != hidden.pack.world.authoring_seed
        assert public.pack.world.objects != hidden.pack.world.objects


def test_keys_name_only_a_category_and_their_order_tells_nothing():
    first_is_wanted = []
    for draft in HOME.drafts():
        world, wanted = compile_pack(draft).world, draft.marks.goals[0].subject
        assert all(re.fullmatch(rf"{e.cat}_\d\d", key) for key, e in world.entities.items())
        alike = [key for key, item in world.objects.items() if item.cat == wanted.kind.category]
        if len(alike) >= 4:
            first_is_wanted.append(alike[0] == wanted.key)
    assert len(first_is_wanted) > 40
    assert sum(first_is_wanted) / len(first_is_wanted) < 0.33


def test_every_prop_is_in_the_catalogue_under_the_name_that_the_dialogue_uses():
    drafts = [draft for seed in range(3) for draft in HOME.drafts(seed)]
    for kind in {entity.kind for draft in drafts for entity in draft.stage.entities}:
        category = lookup(kind.category)
        assert category.match == "exact", kind
        assert kind.noun in category.names, kind
