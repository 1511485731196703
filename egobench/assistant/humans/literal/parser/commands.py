"""A command's words after the verb become steps: what, to where, with what."""

import re
from dataclasses import replace
from typing import cast

from egobench.assistant.humans.literal.parser.descriptions import Description, parse_description
from egobench.assistant.humans.literal.parser.grammar import (
    mark_places,
    pattern,
    whole_words,
)
from egobench.assistant.humans.literal.parser.meaning import How, Step
from egobench.assistant.humans.literal.parser.verbs import Act, Verb
from egoworld.catalogue import COLOURS

_BODILY = (
    *(Act.FORWARD, Act.TURN, Act.WAIT, Act.LOOK_AROUND, Act.LOOK_DOWN),
    *(Act.STAND, Act.SQUAT, Act.CONFIRM, Act.UNABLE),
)
_DESTINATION = whole_words(
    r"(?<!not )(?<!not back )(in|on|to|toward|near|at|left_of|right_of|with)"
)
_GOING_TO = whole_words(r"to|toward")
_AND = pattern(r" (?:, )?and (?:also )?(?=\S)| , (?=<DETERMINER> (?!.*\bone\b).* and )")
_SHARED_ADJECTIVES = frozenset({*COLOURS, "@big", "@small", "@left", "right"})
_BINS = {"recycle": "recycling bin", "compost": "compost bin"}


def steps_of(verb: Verb) -> list[Step]:
    plain = Step(verb.act, word=verb.word, instead="instead" in verb.rest.split())
    if verb.act in _BODILY:
        return [replace(plain, detail=verb.rest)]
    rest = mark_places(verb.rest)
    if verb.act is Act.TAKE and verb.word in ("take", "get", "lift"):
        if _GOING_TO.search(rest):
            plain = replace(plain, act=Act.CARRY)
        elif re.search(r" (?:into|onto) ", verb.rest):
            plain = replace(plain, act=Act.PUT)
    if plain.act in (Act.PUT, Act.CARRY, Act.PUSH, Act.PULL, Act.DISCARD):
        return _moves(plain, rest)
    if verb.act is Act.SWAP:
        old, new = re.split(r" (?:for|with) ", rest, maxsplit=1)
        back = Step(Act.PUT, parse_description(old), how="back", word="put")
        return [back, Step(Act.CHOOSE, parse_description(new), word="use", instead=True)]
    if verb.act is Act.POUR:
        return _pouring(plain, rest)
    if verb.act is Act.GO and rest == "back":
        return [replace(plain, how="back")]
    tool = None
    if verb.act in (Act.CUT, Act.WIPE, Act.STIR):
        rest, _, instrument = f" {rest}".partition(" with ")
        tool = parse_description(instrument) if instrument else None
        rest = re.sub(r" in (?:half|two|(?:\w+ )?(?:pieces|slices|cubes|halves))", "", rest)
    if verb.act is Act.SEARCH:
        rest = re.sub(r" for .*", "", rest)
    return [replace(plain, thing=parse_description(part), target=tool) for part in listed(rest)]


def listed(text: str) -> list[str]:
    """The things of "the mug and the plate from the desk", each with the place that they share."""
    parts: list[str] = []
    for part in _AND.split(text.strip()):
        belongs = parts and re.search(
            r"\b(?:with|between|near|not)\b(?!.* (?:in|on|to) )", parts[-1]
        )
        if belongs or (parts and part[0] == "@"):
            parts[-1] += f" and {part}"
        else:
            parts.append(part)
    shared = re.search(r" (?:from|in|on|at) .*", parts[-1])
    noun = parts[-1][: shared.start() if shared else None].split()[-1:]
    whole = []
    for part in parts[:-1]:
        # "The red and blue folders" are two folders.
        if (
            len(part.split()) <= 2
            and noun
            and noun[0].endswith("s")
            and not pattern("<DETERMINER> ").match(parts[-1])
        ):
            part = f"{part} {noun[0]}" if part.split()[-1] in _SHARED_ADJECTIVES else part
        has_place = re.search(r" (?:from|in|on|at) ", part)
        whole.append(part + shared[0] if shared and not has_place else part)
    return [*whole, parts[-1]]


def _moves(plain: Step, rest: str) -> list[Step]:
    """ "A in X and B on Y" is two moves. "A and B in X" is two moves to one place."""
    first, *pieces = pattern(r"( (?:, and|and|,) )(?=<DETERMINER> )").split(rest)
    groups = [first]
    for joint, part in zip(pieces[::2], pieces[1::2], strict=True):
        both_placed = all(re.search(r" (?:in|on|to) ", it) for it in (groups[-1], part))
        in_a_list = "and" in joint or (" and the " in rest and " one " not in part)
        place = re.search(r" (?:in|on|to) (?!.*\b(?:with|between|near)\b).*", groups[-1])
        if both_placed and in_a_list and not _is_source_list(groups[-1], part):
            groups.append(part)
        elif place and "and" in joint and part == pieces[-1] and not both_placed:
            groups.append(part + place[0])
        else:
            groups[-1] += joint + part
    return [step for group in groups for step in _move(plain, group)]


def _is_source_list(before: str, after: str) -> bool:
    """In "move the cup on the desk and the jar on the shelf to the sink", only "to" counts."""
    return " to " in after and " to " not in before and " on " in before


def _move(plain: Step, text: str) -> list[Step]:
    words = text.split()
    if "@floor" in words and not _DESTINATION.search(
        text.partition("@floor")[2].replace("near", "")
    ):
        thing, _, beside = text.rpartition("@floor")
        anchor = parse_description(beside.replace("near", "", 1)) if "near" in beside else None
        return [replace(plain, thing=parse_description(thing), target=anchor, how="floor")]
    text = re.sub(r" oops (?:in|on|to) ", " oops ", text)
    splits = [
        match for match in _DESTINATION.finditer(text) if not _in_exclusion(text, match.start())
    ]
    if said_to := [match for match in splits if match[1] in ("to", "toward")]:
        splits = said_to
    elif real := [match for match in splits if match[1] in ("in", "on")]:
        splits = real
    readings = [_divided(plain, text, match) for match in splits]
    if not readings:
        return _without_destination(plain, text)
    if "back" in words[-1:] or (plain.act is Act.DISCARD and words[0] not in ("it", "them")):
        readings.append(_without_destination(plain, text))
    first, *others = readings
    if len(first) > 1:
        return (
            readings[-1]
            if all(len(reading) == len(first) for reading in others) and "from" not in words
            else first
        )
    return [replace(first[0], readings=tuple(other[0] for other in others if len(other) == 1))]


def _in_exclusion(text: str, at: int) -> bool:
    """Whether this lies within a "not the one on the desk," that a comma closes."""
    return bool(re.search(r"\bnot [^,]*$", text[:at])) and " , " in text[at:]


def _divided(plain: Step, text: str, split: re.Match[str]) -> list[Step]:
    things, place = text[: split.start()].strip(), text[split.end() :].strip()
    things = re.sub(r" (?:here|there)$", "", things)
    # "Take the mug to the sink from the desk" says last where the mug is.
    if source := re.search(r"(?:^| )from .*", place):
        things, place = f"{things} {source[0].strip()}", place[: source.start()]
    how = {"at": "to", "left_of": "near", "right_of": "near", "with": "near"}.get(
        split[1], split[1]
    )
    target = parse_description(place or "there")
    act = Act.PUT if plain.act is Act.DISCARD else plain.act
    return [
        replace(plain, act=act, thing=parse_description(part), target=target, how=cast(How, how))
        for part in listed(things)
    ]


def _without_destination(plain: Step, text: str) -> list[Step]:
    words = set(text.split())
    target: Description | None = None
    how: How = ""
    if plain.act is Act.DISCARD:
        bin_name = _BINS.get(plain.word, "trash")
        plain, target, how = replace(plain, act=Act.PUT), parse_description(f"the {bin_name}"), "in"
    elif "back" in words or plain.word in ("return", "replace", "reshelve"):
        how = "back"
    elif words & {"there", "here"}:
        target, how = Description(pronoun="there"), "to"
    elif words & {"down", "aside"} or plain.word in ("drop", "leave"):
        how = "down"
    elif "away" in words:
        how = "away"
    text = re.sub(r" ?\b(?:there|here|aside)\b", "", text)
    return [
        replace(plain, thing=parse_description(part), target=target, how=how)
        for part in listed(text)
    ]


def _pouring(plain: Step, rest: str) -> list[Step]:
    """A step's thing is the vessel that is filled, and its target what is poured."""
    if plain.word in ("fill", "top up", "refill", "water"):
        vessel, _, source = re.sub(" from ", " with ", rest).partition(" with ")
    else:
        source, vessel, *_ = [*re.split(r"(?:^| )(?:in|on|over|to)(?: |$)", rest, maxsplit=1), ""]
    poured = parse_description(source) if source else None
    vessels = map(parse_description, listed(vessel or "there"))
    return [replace(plain, thing=thing, target=poured) for thing in vessels]
