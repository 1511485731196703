"""Reads the corpus: lines in the notation that `notation.md` describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from egobench.assistant.humans.literal.labels import ACTS, CUES, LINKS, TRAITS

CORPUS = Path(__file__).with_name("corpus")
_LINE = re.compile(r"(.+?) \| (.+) => (.+)")
_MARK = re.compile(r"\{([a-z]+)(:?) ([^{}]+)\}")
_CONTEXT = re.compile(r"-|asked|opening|holding [^,]+")
_THING = r"([a-z]|it|there)"
_FACT = re.compile(rf"{_THING} ({'|'.join(LINKS)}) {_THING}")
_TRAIT = re.compile(rf"{_THING} ({'|'.join(TRAITS)})")
_STEP = re.compile(rf"(\w+)(?: {_THING})?(?: (\w\w+))?(?: {_THING})?")


@dataclass(frozen=True)
class Span:
    text: str
    letters: str = ""
    is_print: bool = False


@dataclass
class Line:
    spans: list[Span]
    held: str = ""
    flags: set[str] = field(default_factory=set)
    steps: list[tuple[str, str, str]] = field(default_factory=list)
    """Each act, with its thing and its target, which may be empty."""
    facts: list[tuple[str, str, str]] = field(default_factory=list)
    traits: set[tuple[str, str]] = field(default_factory=set)
    cues: set[str] = field(default_factory=set)

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def parse(written: str) -> Line:
    """Raises `ValueError`, with what is wrong."""
    if not (parts := _LINE.fullmatch(written)):
        raise ValueError("write CONTEXT | reply => plan")
    line = Line(list(_spans(parts[2].replace("\\n", "\n"))))
    for part in parts[1].split(", "):
        if not _CONTEXT.fullmatch(part):
            raise ValueError(f"no such context: {part}")
        line.held = part[8:] or line.held
        line.flags |= {part} & {"asked", "opening"}
    for statement in parts[3].strip().split("; "):
        if statement in CUES:
            line.cues.add(statement)
        elif fact := _FACT.fullmatch(statement):
            line.facts.append((fact[1], fact[2], fact[3]))
        elif trait := _TRAIT.fullmatch(statement):
            line.traits.add((trait[1], trait[2]))
        elif statement != "none":
            line.steps.append(_step(statement))
    _check(line)
    return line


def _spans(reply: str) -> Iterator[Span]:
    plain, *rest = _MARK.split(reply)
    yield Span(plain)
    for at in range(0, len(rest), 4):
        yield Span(rest[at + 2], rest[at], bool(rest[at + 1]))
        yield Span(rest[at + 3])


def _step(statement: str) -> tuple[str, str, str]:
    verb, thing, how, target = it.groups("") if (it := _STEP.fullmatch(statement)) else ("",) * 4
    act = f"{verb} {how}" if how and f"{verb} {how}" in ACTS else verb
    shape = " ".join(filter(None, (verb, "a" * bool(thing), how, "b" * bool(target))))
    if shape not in ACTS.get(act, ()):
        raise ValueError(f"no such statement: {statement}")
    return act, thing, target


def _check(line: Line) -> None:
    if re.search("[{}]", line.text):
        raise ValueError("a mark is malformed")
    marked = {letter for span in line.spans for letter in span.letters}
    used = {it for _, *both in line.steps for it in both if it}
    for _ in line.facts:
        used |= {other for thing, _, other in line.facts if thing in used}
    stated = {it[0] for it in line.facts} | {it[0] for it in line.traits}
    problems = {
        "marked or described, but no step leads to": (marked | stated) - used,
        "in the plan, but not marked:": used - marked - {"it", "there"},
        "no word of its own for": marked - {span.letters for span in line.spans},
        "found by way of itself:": {it for it in used if it in _below(line, it)},
    }
    for problem, letters in problems.items():
        if letters:
            raise ValueError(f"{problem} {', '.join(sorted(letters))}")


def _below(line: Line, letter: str) -> set[str]:
    found = set[str]()
    for _ in line.facts:
        found |= {other for thing, _, other in line.facts if thing in {letter, *found}}
    return found


def read(path: Path) -> list[Line]:
    lines = []
    for number, written in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            lines += [parse(written)] if written and not written.startswith("#") else []
        except ValueError as error:
            raise ValueError(f"{path.name}, line {number}: {error}") from None
    return lines
