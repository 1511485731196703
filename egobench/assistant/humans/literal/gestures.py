"""Steps that involve no thing: turning, stepping, looking around."""

import re

from egobench.assistant.humans.literal.meaning import Step
from egobench.assistant.humans.literal.moods import Clause

SLIGHT_TURN_DEGREES = 30
_METRES = {"m": 1.0, "meter": 1.0, "metre": 1.0, "foot": 0.3, "feet": 0.3}
_ROOMS = {"room", "surroundings", "area", "space", "everything"}
_ABOUT = {"around", "half", "about", "eighty", "180", "opposite"}


def gesture(verb: str, clause: Clause, particles: set[str]) -> Step | None:
    phrases = [it.phrase for it in clause.tokens if it.phrase]
    said = (word for it in clause.said if it.tag != "particle" for word in it.word.split())
    words = {*said, *particles, *(mark for it in phrases for mark in it.marks)}
    words |= {"left" if it.rank == 1 else "right" for it in phrases if it.rank}
    side = "left" * bool(words & {"left", "myleft", "anticlockwise", "counterclockwise"})
    side = side or "right" * bool(words & {"right", "myright", "clockwise"})
    amount = _amount(clause)
    if verb in ("look", "scan", "see", "aim"):
        if words & {"around", *_ROOMS} or (verb == "scan" and not clause.rest):
            return _do("LookAround")
        if words & {"down", "floor"}:
            return _do("LookScan")
    turns = verb == "turn" or (verb == "guess" and "around" in words and not phrases)
    turns |= "degrees" in words
    if side and (turns or (verb in ("look", "aim") and not any(it.words for it in phrases))):
        slight = SLIGHT_TURN_DEGREES if clause.words & {"slightly", "bit", "little"} else None
        degrees = amount if amount and amount > 10 else slight
        return _do(f"Turn{side}", f"{degrees:g}" if degrees and degrees != 90 else None)
    is_about = words & _ABOUT or "about" in clause.words or amount == 180
    if (turns and is_about) or (verb == "look" and words & {"opposite", "behind", "about"}):
        return _do("TurnAround")
    unit = next((_METRES[it] for it in _METRES if words & {it, f"{it}s"}), None)
    is_paced = unit or words & {"step", "steps", "pace", "paces"}
    walks = verb == "go" or clause.verb.word == "move" or (verb == "take" and is_paced)
    if walks and ("forward" in words or (is_paced and amount)):
        distance = f"{(amount or 1) * (unit or 1):g}{'m' if unit else ''}"
        return Step("unable") if side or "back" in words else _do("Forward", distance)
    if verb == "stand" and "up" in words:
        return _do("StandUp")
    return _do("Squat") if verb == "squat" else None


def _do(command: str, amount: str | None = None) -> Step:
    return Step("gesture", how=command, amount=amount)


def _amount(clause: Clause) -> float | None:
    for token in clause.rest:
        if token.tag == "number" or (token.phrase and token.phrase.count):
            return float(token.phrase.count if token.phrase else token.value)
        for word in token.word.replace("ninety", "90").replace("one", "1").split():
            if re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})?", word):
                return float(word)
    return None
