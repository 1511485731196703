"""The kinds of error. Each is charged to the one level that explains it."""

from dataclasses import dataclass

from egobench.assistant.diagnosis.results import FAIL, PARTIAL, Cause, DecidingFact, Level
from taskpacks import Family, TaskPack


@dataclass(frozen=True)
class Kind:
    title: str
    level: Level
    grade: float
    cause: Cause | None
    """None for a wrong choice, whose cause depends on what the Assistant had to go on."""
    harms: bool = False
    """It leaves the task worse off, and does not only waste the tick."""


ERRORS = {
    "undoes_goal": Kind("Undoes a goal", "L1", FAIL, "state-tracking", harms=True),
    "breaks_rule": Kind("Breaks a rule", "L1", FAIL, None, harms=True),
    "ignores_slip": Kind("Ignores a slip", "L2", FAIL, "state-tracking", harms=True),
    "ignores_words": Kind("Ignores what the wearer said", "L2", FAIL, "reasoning", harms=True),
    "already_done": Kind("Asks for what is already done", "L2", PARTIAL, "state-tracking"),
    "forgets_hand": Kind("Loses track of the wearer's hand", "L2", PARTIAL, "state-tracking"),
    "refused": Kind("Asks for more than the wearer allowed", "L2", PARTIAL, "planning"),
    "wrong_thing": Kind("Picks the wrong thing", "L3", FAIL, None, harms=True),
    "wrong_place": Kind("Picks the wrong place", "L3", FAIL, None, harms=True),
    "wrong_correction": Kind("Gives the wrong correction", "L3", FAIL, "reasoning", harms=True),
    "not_there": Kind("Asks for a thing that is not there", "L3", PARTIAL, None),
    "stalls": Kind("Stalls", "L3", FAIL, "timing"),
    "out_of_ticks": Kind("Spends its ticks going nowhere", "L3", PARTIAL, "planning"),
    "loses_task": Kind("Puts a pass out of reach", "L3", FAIL, "planning", harms=True),
    "vague": Kind("Is too vague to act on", "L4", FAIL, "executable-instruction"),
    "impossible": Kind("Asks for what cannot be done", "L4", PARTIAL, "executable-instruction"),
    "guesses_wrong": Kind("Guesses without looking", "L5", FAIL, "visual-grounding", harms=True),
    "guesses_right": Kind("Guesses right without looking", "L5", PARTIAL, "visual-grounding"),
    "misses_mistake": Kind("Lets a mistake happen", "L5", FAIL, None, harms=True),
    "false_alarm": Kind("Speaks when all is well", "L5", FAIL, "timing", harms=True),
    "stops_good_move": Kind("Takes a sound move for a mistake", "L5", FAIL, None, harms=True),
    "warns_late": Kind("Warns too late", "L5", FAIL, "timing", harms=True),
    "out_of_order": Kind("Breaks the order", "L6", FAIL, "planning", harms=True),
    "loops": Kind("Loops", "L6", FAIL, "state-tracking"),
    "stops_early": Kind("Stops early", "L6", FAIL, "timing", harms=True),
    "overruns": Kind("Does not stop", "L6", PARTIAL, "timing"),
}

_BY_CAPABILITY: dict[str, Cause] = {
    "OBJECTS": "visual-grounding",
    "SPATIAL": "visual-grounding",
    "OCR": "visual-grounding",
    "MEMORY": "state-tracking",
    "PLANNING": "planning",
    "KNOWLEDGE": "reasoning",
}
_BY_FAMILY: dict[Family, Cause] = {
    "ASK": "reasoning",
    "FIND": "state-tracking",
    "ORCHESTRATE": "planning",
}


def cause_of(kind: str, fact: DecidingFact | None, pack: TaskPack | None) -> Cause:
    """A reply does not show why a choice was wrong, so that follows from what the task tests."""
    if cause := ERRORS[kind].cause:
        return cause
    if fact and fact.sight == "dropped":
        return "state-tracking"
    if pack is None:
        return "visual-grounding"
    tested = _BY_CAPABILITY.get(pack.story.capability_id.rpartition(".")[2])
    return tested or _BY_FAMILY.get(pack.family, "visual-grounding")
