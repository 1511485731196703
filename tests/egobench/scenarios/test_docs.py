from egobench.assistant.scenarios import HOME, HOME_HARD
from rubric import TaskRubric, read_check
from sim_worker.builtin import rehearse
from taskpacks import parse_taskpack, pretty_json
from tests.egobench.scenarios.example import PAGE, documented


def test_the_example_passes_its_own_criteria_on_its_own_guidance():
    document, entry = documented()
    result = rehearse(parse_taskpack(pretty_json(document), source="docs"), "oracle-verbal").result
    points = {goal.id: goal.ok for goal in result.goals if goal.kind == "point"}
    process = result.native.process_requirements_met
    checks = [read_check(c, points, process) for c in TaskRubric.from_json(entry).criteria]
    assert result.native.strict_success
    assert checks == [True, None]


def test_the_page_lists_every_scenario_with_its_summary():
    page, scenarios = (
        PAGE.with_name("suites.md").read_text("utf-8"),
        (*HOME.scenarios, *HOME_HARD.scenarios),
    )
    assert [s.name for s in scenarios if f"`{s.name}` | {s.summary[:-1]} |" not in page] == []
