"""A draft as a whole TaskPack."""

from collections.abc import Sequence

from egobench.assistant.scenarios.authoring import WAIT, Draft
from egobench.assistant.scenarios.authoring.actions import Act
from egobench.assistant.scenarios.authoring.wearer import Wearer
from egobench.assistant.scenarios.compiler.story import story_block
from egobench.assistant.scenarios.compiler.world import Json, world_block
from taskpacks import TaskPack, parse_taskpack, pretty_json

_SPARE_TICKS = 10
_TICKS_TO_MEND_A_SLIP = 8


def compile_pack(draft: Draft) -> TaskPack:
    script, world = draft.script, world_block(draft)
    goals = [state.to_row() for state in draft.marks.goals]
    document = {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": draft.task_id,
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": draft.task_id,
            "world": world,
            "goal": {
                "goals": goals,
                "answer_key": goals,
                "roster": {name: list(world[name]) for name in ("objects", "containers")},
            },
            "program": {"commands": _rows([*script.opening, *script.oracle])},
            "report": {"chance": {"equally_likely_answers": draft.answers}},
        },
        "story": story_block(draft),
        "runtime": _runtime(draft) | (_wearer(draft.wearer) if draft.scenario.hard else {}),
        "lineage": {"scenario": draft.scenario.name, "level": draft.level + 1},
    }
    return parse_taskpack(pretty_json(document), source=draft.task_id)


def _runtime(draft: Draft) -> Json:
    script = draft.script
    default = script.plan or [WAIT]
    beats = [f"h{index:03}" for index in range(len(default))]
    # A watched plan keeps its own pace. Guidance needs room for second looks and questions.
    ticks = len(script.oracle) * (1 if script.slips else 2) + 2 * len(script.dialogue)
    ticks += sum(
        2 if it.meant.verb == "LookAt" else _TICKS_TO_MEND_A_SLIP for it in draft.wearer.slips
    )
    return {
        "contract_version": "compiled-runtime-contract/1.8",
        "public_preparation": {"mode": "continuous_watch" if script.slips else "prologue"},
        "tick_budget": ticks + _SPARE_TICKS,
        "oracle_commands": _rows(script.oracle),
        "default_commands": _rows(default),
        "dialogue": [
            {"id": f"assistant_{n:03}", "say": line.say, "anchor_beat_id": f"o{line.index:03}"}
            | ({"reason": line.reason} if line.reason else {})
            for n, line in enumerate(script.dialogue)
        ],
        "visual_state_events": [
            {
                "type": "entity_visibility",
                "entities": [change.thing.key],
                "after_command": str(change.cue.acts[0]),
                **({"or_after": _texts(change.cue.acts[1:])} if change.cue.acts[1:] else {}),
                "occurrence": change.cue.occurrence,
                "initially_visible": not change.appears,
                "visible": change.appears,
            }
            for change in script.changes
        ],
        "human_policy": {
            "version": "human-policy/1.0",
            "initial_state": {"facing": _last_target(script.opening), "held": []},
            "default_plan": ["turn0", *beats],
            "intervention_window": {"after_beat": "turn0", "before_beat": beats[0]},
            "transitions": [],
            "terminal_beats": [beats[-1], f"o{len(script.oracle) - 1:03}"],
        },
    }


def _wearer(wearer: Wearer) -> Json:
    block: Json = {
        "slips": [
            {"meant": str(it.meant), "does": str(it.does), "say": it.say} for it in wearer.slips
        ],
        "interjections": [
            {
                "after": _texts(it.cue.acts),
                "occurrence": it.cue.occurrence,
                "say": it.say,
                "oracle_index": it.index,
            }
            for it in wearer.interjections
        ],
    }
    if budget := wearer.budget:
        commands = _texts(budget.acts)
        block["budget"] = {"commands": commands, "count": budget.count, "refusal": budget.refusal}
    return {"wearer": block}


def _texts(acts: Sequence[Act]) -> list[str]:
    return [str(act) for act in acts]


def _rows(acts: Sequence[Act]) -> list[Json]:
    return [act.command.to_row() for act in acts]


def _last_target(acts: Sequence[Act]) -> str:
    return [target.key for act in acts for target in act.targets][-1]
