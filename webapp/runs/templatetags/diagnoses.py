"""A diagnosis's keys, in words."""

from django import template

from egobench.assistant.diagnosis import Diagnosis
from egobench.assistant.diagnosis.parting import Branch, Parting
from egobench.assistant.diagnosis.profile import DiagnosisProfile, cause_in_words, title_of
from egobench.assistant.diagnosis.results import LEVEL_NAMES, SIGHT_WORDS, Level, Sight, Turn
from egobench.assistant.replies import parse_reply

register = template.Library()
register.filter("error_title", title_of)
register.filter("cause_in_words", cause_in_words)
register.filter("reply", parse_reply)


@register.filter
def turn_of_step(diagnosis: Diagnosis | None, step: int) -> Turn | None:
    return (
        next((turn for turn in diagnosis.turns if turn.step == step), None) if diagnosis else None
    )


@register.filter
def step_of_tick(diagnosis: Diagnosis, tick: int) -> int:
    return diagnosis.turns[tick].step


@register.filter
def level_name(level: Level) -> str:
    return LEVEL_NAMES[level]


@register.filter
def sight_in_words(sight: Sight) -> str:
    return SIGHT_WORDS[sight]


@register.filter
def mean_of(profile: DiagnosisProfile, level: Level) -> float | None:
    return next(each.mean for each in profile.levels if each.key == level)


@register.filter
def parting_on(partings: dict[str, Parting], task: str) -> Parting | None:
    return partings.get(task)


@register.filter
def branch(parting: Parting | None, side: int) -> Branch | None:
    return parting.branches[side] if parting else None
