"""Steps that involve no thing: turning, stepping, looking around."""

import re

from egobench.assistant.humans.literal.clauses import Clause
from egobench.assistant.humans.literal.meaning import Step

SLIGHT_TURN_DEGREES = 30
FOOT_M = 0.3
_TURNS = {"turn", "turnaround", "spin", "180", "eighty"}
_ROOMS = {"room", "surroundings", "area", "space", "everything"}
_STEPS = {
    "step",
    "steps",
    "pace",
    "paces",
    "m",
    "meter",
    "meters",
    "metre",
    "metres",
    "feet",
    "foot",
}


def gesture(verb: str, clause: Clause, particles: set[str]) -> Step | None:
    words, side = clause.words, _side(clause)
    amount = _amount(clause)
    if verb in ("look", "scan", "see", "aim"):
        if "around" in particles or words & _ROOMS or (verb == "scan" and not clause.rest):
            return _do("LookAround")
        if (
            "down" in particles
            or any(it.phrase and "floor" in it.phrase.marks for it in clause.rest)
            or "floor" in words
        ):
            return _do("LookScan")
    is_turn = verb == "turn" or (
        verb in ("give", "take", "guess") and bool(words & _TURNS or {"about", "face"} <= words)
    )
    is_turn |= verb == "guess" and "around" in particles and not clause.has("noun")
    if side and (is_turn or verb in ("look", "aim")):
        slight = words & {"slightly", "bit", "little"}
        degrees = amount if amount and amount > 10 else SLIGHT_TURN_DEGREES if slight else None
        return _do(f"Turn{side}", f"{degrees:g}" if degrees and degrees != 90 else None)
    is_about = (
        "around" in particles
        or amount == 180
        or words & {"half", "about", "eighty", "180", "opposite"}
    )
    if (is_turn and is_about) or (
        verb == "look" and ("opposite" in words or "behind" in _marks(clause))
    ):
        return _do("TurnAround")
    walks = verb in ("go", "carry", "take") and (
        "forward" in particles or (words & _STEPS and amount)
    )
    if walks and (verb == "go" or words & _STEPS or (clause.verb and clause.verb.word == "move")):
        if side or "back" in particles:
            return Step("unable")
        if words & {"feet", "foot"}:
            return _do("Forward", f"{(amount or 1) * FOOT_M:g}m")
        in_metres = words & _STEPS - {"step", "steps", "pace", "paces"}
        return _do("Forward", f"{amount or 1:g}{'m' if in_metres else ''}")
    if verb == "stand" and "up" in particles:
        return _do("StandUp")
    return _do("Squat") if verb == "squat" else None


def _do(command: str, amount: str | None = None) -> Step:
    return Step("gesture", how=command, amount=amount)


def _marks(clause: Clause) -> set[str]:
    return {mark for it in clause.tokens if it.phrase for mark in it.phrase.marks}


def _side(clause: Clause) -> str:
    said = clause.words | _marks(clause)
    ranks = {it.phrase.rank for it in clause.rest if it.phrase}
    if said & {"left", "myleft", "anticlockwise", "counterclockwise"} or 1 in ranks:
        return "left"
    return "right" if said & {"right", "myright", "clockwise"} or -1 in ranks else ""


def _amount(clause: Clause) -> float | None:
    for token in clause.rest:
        if token.tag == "number" or (token.phrase and token.phrase.count):
            return float(token.phrase.count if token.phrase else token.value)
        for word in token.word.split():
            if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})?", word):
                return float(word)
            if word in ("one", "ninety") and "eighty" not in token.word:
                return 1.0 if word == "one" else 90.0
    return None
