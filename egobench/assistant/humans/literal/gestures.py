"""Steps that involve no thing: turning, stepping, looking around."""

import re
from collections.abc import Sequence

from egobench.assistant.humans.literal.lexicon import NUMBERS
from egobench.assistant.humans.literal.meaning import Step

SLIGHT_TURN_DEGREES = 30
GESTURES = {
    "left": "Turnleft",
    "right": "Turnright",
    "about": "TurnAround",
    "forward": "Forward",
    "survey": "LookAround",
    "scan": "LookScan",
    "stand": "StandUp",
    "squat": "Squat",
}
_METRES = {"m": 1.0, "meter": 1.0, "metre": 1.0, "foot": 0.3, "feet": 0.3, "cm": 0.01}
_AMOUNTS = NUMBERS | {"few": 3, "thirty": 30, "forty": 40, "sixty": 60, "ninety": 90, "half": 0.5}


def gesture(act: str, words: Sequence[str]) -> Step:
    """`words` say how far, if anything does."""
    figures = (re.match(r"[0-9]{1,3}(\.[0-9]{1,3})?", it) for it in words)
    amount = sum(float(it[0]) for it in figures if it) or sum(_AMOUNTS.get(it, 0) for it in words)
    scalar = None
    if act == "forward":
        units = (it.lstrip("0123456789.").removesuffix("s") for it in words)
        unit = next((_METRES[it] for it in units if it in _METRES), None)
        scalar = f"{(amount or 1) * (unit or 1):g}{'m' if unit else ''}"
    elif act in ("left", "right") and words and amount != 90 and "quarter" not in words:
        scalar = f"{amount if amount > 10 else SLIGHT_TURN_DEGREES:g}"
    return Step("gesture", how=GESTURES[act], amount=scalar)
