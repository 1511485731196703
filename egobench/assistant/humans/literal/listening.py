"""Settles what a reply asks for: the reading that best fits both the words and the scene."""

from collections.abc import Sequence
from itertools import islice
from operator import eq

from egobench.assistant.humans.literal.courses import Course
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.parsing import MOST_STEPS, parser_of
from egobench.assistant.humans.literal.reading import Reading, reading_of
from egobench.assistant.humans.literal.tokens import Speech, tokenize

MOST_TOKENS, MOST_PARSES, LOOP = 900, 12, 40
MARGIN = 1.1
"""In log-odds. The wearer is unsure, unless the best course leads every other by this much."""


def _is_a_loop(said: Sequence[str]) -> bool:
    """Whether a few words go round and round, as a small model's can."""
    words = [it for it in said if it.isalpha()]
    echoes = (bytes(map(eq, words, words[period:])) for period in range(1, 5))
    return any(b"\1" * LOOP in it for it in echoes)


def listen(text: str, scene: Scene, *, is_answer: bool, awaits_answer: bool) -> Reading:
    said = tuple(tokenize(text[: 20 * MOST_TOKENS]))
    if not 0 < len(said) <= MOST_TOKENS:
        return Reading(cues={"too_long"} if said else set())
    if _is_a_loop(said):
        return Reading(cues={"unclear"})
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
