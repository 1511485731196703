"""Steps that involve no thing: turning, stepping, waiting, looking around."""

import re

from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.parser import NUMBERS, Act, Step
from taskpacks import Command, CommandError

_PLAIN = {
    Act.LOOK_AROUND: "LookAround",
    Act.LOOK_DOWN: "LookScan",
    Act.STAND: "StandUp",
    Act.SQUAT: "Squat",
    Act.CONFIRM: "Confirm",
    # A stated time is dropped, as InteractiveWorld drops it: it would only lengthen the video.
    Act.WAIT: "Wait",
}
_AMOUNTS = {**NUMBERS, "few": 3, "couple": 2, "ninety": 90}
SLIGHT_TURN_DEGREES = 30
FOOT_M = 0.3


def gesture(step: Step) -> Command:
    words = step.detail.split()
    amount = next(filter(None, map(_number, words)), None)
    try:
        if step.act is Act.TURN:
            return _turn(words, amount)
        if step.act is Act.FORWARD and not {"left", "right", "back", "backward"} & set(words):
            return _forward(step.detail, amount or 1)
    except CommandError:
        raise Clarification("unable") from None
    if step.act not in _PLAIN:
        raise Clarification("unable")
    return Command(_PLAIN[step.act])


def _number(word: str) -> float | None:
    return float(word) if re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,3})?", word) else _AMOUNTS.get(word)


def _turn(words: list[str], degrees: float | None) -> Command:
    side = next((word for word in words if word in ("left", "right")), None)
    if side is None:
        return Command("TurnAround")
    if degrees is None and {"slightly", "bit", "little"} & set(words):
        degrees = SLIGHT_TURN_DEGREES
    return Command(f"Turn{side}", scalar=f"{degrees:g}" if degrees else None)


def _forward(detail: str, amount: float) -> Command:
    if re.search(r"\b(?:feet|foot)\b", detail):
        return Command("Forward", scalar=f"{amount * FOOT_M:g}m")
    in_metres = re.search(r"\b(?:m|met(?:er|re)s?)\b", detail)
    return Command("Forward", scalar=f"{amount:g}{'m' if in_metres else ''}")
