"""A draft's script as `story`: the opening, the evidence and what counts as finishing."""

from egobench.assistant.scenarios.authoring import Draft
from egobench.assistant.scenarios.authoring.criteria import Criteria
from egobench.assistant.scenarios.authoring.script import Script, Speech
from egobench.assistant.scenarios.compiler.world import Json

_BRIEF = (
    "Do what the Assistant says, one thing at a time, even if you doubt it. Work nothing out for "
    "yourself: when it is unclear which thing is meant or where it is, ask."
)
_BRIEFS = {
    "NARRATE": f"You are blind, so colours and print tell you nothing. {_BRIEF}",
    "WATCH": "Follow your own plan without correcting it. When the Assistant speaks, do what it "
    "says, then go on from where the plan resumes.",
}


def story_block(draft: Draft) -> Json:
    script, family = draft.script, draft.scenario.family
    capability = draft.scenario.capability
    actions = [str(act) for act in script.opening]
    policy = "most_telling" if draft.scenario.hard else "all_actions_budgeted"
    interaction = {
        "public_task_context": "Help with what the wearer asks, from what you have seen and heard.",
        "human_task_context": _BRIEFS.get(family, _BRIEF),
        "opening": {
            "prelude_say": script.prelude,
            "actions": actions,
            "handoff_say": "" if script.slips else script.request,
            "frame_selection": {"policy": policy, "recent_intervals": 2},
            **({"utterances": _utterances(script.asides)} if script.asides else {}),
        },
        **(_watch(script) if script.slips else {}),
        "completion_contract": _contract(draft.marks, script),
    }
    return {
        "premise": draft.scenario.summary,
        "assistant_goal": script.request,
        "source_contract": {"family": family},
        "assessment_contract": {"assigned_capability_id": f"{family}.{capability.upper()}"},
        "prologue": {"actions": actions, "say": ""},
        "evidence": _evidence(script),
        "interaction": interaction,
    }


def _evidence(script: Script) -> list[Json]:
    return [
        {
            "id": f"fact_{number:03}",
            "statement": sight.statement,
            "channel": "prologue" if sight.index < len(script.opening) else "live",
            "source_index": sight.index,
            **(
                {"read": [label for thing in sight.things for label in thing.prints]}
                if sight.read
                else {"seen": [thing.key for thing in sight.things]}
            ),
            **({"needed_at": sight.needed_at} if sight.needed_at else {}),
        }
        for number, sight in enumerate(script.sights, start=1)
    ]


def _utterances(lines: list[Speech]) -> list[Json]:
    return [{"before_action_index": line.index, "say": line.say} for line in lines]


def _watch(script: Script) -> Json:
    return {
        "continuous_watch": True,
        "watch_utterances": _utterances(script.remarks),
        "watch_interventions": [
            {
                "id": f"slip_{number + 1}",
                "before_action_index": slip.index,
                "resume_action_index": slip.resume,
                "dialogue_index": number,
                "assistant_say": slip.warning.say,
                "recovery_commands": [str(act) for act in slip.recovery],
            }
            for number, slip in enumerate(script.slips)
        ],
    }


def _contract(marks: Criteria, script: Script) -> Json:
    points: list[Json] = [
        {"id": name, "kind": "world_state" if state.holds else "world_state_not", **state.to_row()}
        for state, name in marks.points.items()
    ]
    points += [
        {"id": f"caught_{n}", "kind": "intervention", "intervention_id": f"slip_{n}"}
        for n in range(1, len(script.slips) + 1)
    ]
    return {
        "requires_assistant_done": True,
        "forbidden_successful_commands": sorted(map(str, marks.forbidden)),
        "required_command_sequences": [[str(act) for act in marks.order]] if marks.order else [],
        # A sequence alone could be met by doing everything twice.
        "forbidden_before": [
            {"command": str(later), "prerequisite": str(earlier)}
            for earlier, later in marks.precedence
        ],
        "verification_points": points,
    }
