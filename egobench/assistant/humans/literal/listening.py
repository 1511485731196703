"""Settles what a reply asks for: the reading that best fits both the words and the scene."""

import re
from itertools import islice

from egobench.assistant.humans.literal.courses import Course
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.parsing import MOST_STEPS, parser_of
from egobench.assistant.humans.literal.reading import Reading, reading_of
from egobench.assistant.humans.literal.tokens import Speech, tidy, tokenize

MOST_TOKENS, MOST_PARSES = 900, 12
MARGIN = 0.7
"""In log-odds. The wearer is unsure, unless the best course leads every other by this much."""
_EMPHASIS = re.compile(r"</?(?:b|i|u|em|strong|code|mark)>", re.I)
_INTERRUPTED = re.compile(
    r"\b((?:do|must|should)[* ]+not|(?:do|must|should)n't|never)[* ]*[,(—] ?"
    r"(?:under|whatever|for any|at any|on any|in any|ever|even|i repeat|i mean|and this)\b"
    r"[^,()—.!?\n]{0,30}[,)—]",
    re.I,
)
"""In "do not, whatever happens, open it" the network would hear an order after the aside."""


def listen(text: str, scene: Scene, *, is_answer: bool, awaits_answer: bool) -> Reading:
    plain = _EMPHASIS.sub("", tidy(text[: 20 * MOST_TOKENS]))
    said = tuple(tokenize(_INTERRUPTED.sub(r"\1 ", plain)))
    if not 0 < len(said) <= MOST_TOKENS:
        return Reading(cues={"too_long"} if said else set())
    held = scene.held.name if scene.held else ""
    parser = parser_of(said, "asked" if is_answer else "reply", held)
    speech, costs = Speech(said), dict[Course, float]()
    for parse, least_to_come in islice(parser.parses(), MOST_PARSES):
        if len(parse.steps) > MOST_STEPS:
            return Reading(cues={"too_long"})
        reading = reading_of(parse, speech, scene, is_answer=is_answer)
        reading.cues |= parser.cues
        course = Course(reading, scene, is_answer=is_answer, awaits_answer=awaits_answer)
        costs[course] = parse.cost + course.strain
        if least_to_come > min(costs.values()) + MARGIN:
            break
    best = min(costs, key=costs.__getitem__)
    rivals = [it for it in costs if costs[it] < costs[best] + MARGIN and not it.allows(best)]
    best.reading.cues |= {"unsure" for _ in rivals}
    return best.reading
