"""Replies that only add to an earlier one: the answer to the wearer's question, or a correction."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal.grounding import likeliest
from egobench.assistant.humans.literal.meaning import Clarification, Description, Referent, Step
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.reading import Reading
from egobench.assistant.humans.literal.roles import ANY, MOVABLE, PLACE, THINGS, TOOLS

_PUTTING = {"put", "place", "set", "move", "drop", "leave", "return"}


def answer(steps: list[Step], doubt: Clarification, reading: Reading, scene: Scene) -> bool:
    """Complete the first step with what was said. False if nothing said bears on the question."""
    about, said = doubt.about, [*reading.worded.values()]
    if reading.steps[1:] or (reading.steps and reading.words & _PUTTING):
        # A whole order replaces the job, and "on the desk" only completes it.
        return False
    if doubt.kind in ("destination", "hand_full", "tool"):
        return _with_a_place(steps, doubt.kind, reading, scene)
    for step in reading.steps:
        # "Take the red one" says which, and leaves the rest of the job standing.
        picks = step.act in ("take", "use") and step.how != "hold" and doubt.kind == "which"
        if not (picks and about and step.thing and _overlap(scene, about, step.thing)):
            return False
        said = [step.thing.description]
    if about is None:
        return False
    if doubt.guess and "yes" in reading.cues and "no" not in reading.cues:
        about.key = doubt.guess
        return True
    if doubt.kind == "which" and not said:
        said = [Description(links=(("not", it.description),)) for it in reading.bans]
    return sum(_narrow(about, it, doubt, scene) for it in said) > 0


def _overlap(scene: Scene, one: Referent, other: Referent) -> bool:
    return any(it in likeliest(scene, one) for it in likeliest(scene, other))


def _with_a_place(steps: list[Step], asked: str, reading: Reading, scene: Scene) -> bool:
    role = TOOLS[steps[0].act] if asked == "tool" else PLACE
    worded = reading.worded.values()
    places = (it for said in worded for it in (said.places if said.pronoun else [said]))
    found = [Step("put", None, Referent(it), "to") for it in places if not it.pronoun]
    for step in reading.steps:
        moved = steps[0].thing if asked == "destination" else Referent(key=scene.observation.held)
        if step.act == "use":
            found = [Step("put", None, step.thing, "to")]
        elif step.act == "put" and moved and step.thing and _overlap(scene, moved, step.thing):
            found = [step]
        else:
            return False
    apt = (it for it in found if it.thing or (it.target and likeliest(scene, it.target, role)))
    if not (put := next(apt, None)):
        return False
    if asked == "hand_full":
        steps.insert(0, Step("put", Referent(key=scene.observation.held)))
    if asked == "tool":
        steps[0].target = put.target
    else:
        steps[0].send(put.target, put.how)
        steps[0].amount = put.amount
    return True


def _additions(
    old: Description, new: Description, doubt: Clarification, scene: Scene
) -> Iterator[Description]:
    """The new words as more about the thing, and as where it is."""
    namer = scene.namer
    is_a_place = namer.is_furniture(new) or bool(doubt.named and not new.places)
    places = [*new.places, *[new] * is_a_place]
    if doubt.named:
        yield from (old.at(doubt.named.narrowed(it)) for it in places)
    elif namer.is_furniture(old) or not namer.is_furniture(new):
        yield old.narrowed(new)
    yield from (replace(old, links=(*old.links, ("at", it))) for it in places)


def _narrow(about: Referent, new: Description, doubt: Clarification, scene: Scene) -> bool:
    """Keep the reading of some words that leaves the fewest things."""
    namer, old, before = scene.namer, about.description, likeliest(scene, about)
    left = {it: likeliest(scene, it) for it in _additions(old, new, doubt, scene)}
    tells = doubt.kind != "which" or doubt.named
    if useful := [it for it in left if left[it] and (tells or left[it] != before)]:
        about.description = min(useful, key=lambda it: len(left[it]))
        return True
    # Words that go against the old ones take their place.
    noun = namer.noun(old)
    if doubt.named and left:
        other = next(iter(left))
    elif new.pronoun and new.places:
        other = old.at(new.places[0])
    elif namer.is_furniture(new) and not namer.is_furniture(old):
        other = old.at(new)
    elif namer.is_blank(new):
        other = replace(new, pronoun="", words=(*new.words, noun or "one"))
    elif namer.noun(new) == noun or (not noun and likeliest(scene, new)):
        other = new
    else:
        return False
    if tells or (len(likeliest(scene, other)) == 1 and before[1:]):
        about.description = other
        return True
    return False


def amend(steps: list[Step], new: Referent, scene: Scene) -> bool:
    """Put a thing in the stead of the last one of its sort, as after "sorry, I mean…"."""
    for step in reversed(steps):
        is_place = bool(step.target and step.act == "put" and not likeliest(scene, new, MOVABLE))
        role, old = (PLACE, step.target) if is_place else (THINGS.get(step.act, ANY), step.thing)
        if old and likeliest(scene, new, role):
            links = (*new.description.links, ("not", Description(keys=(old.key or "",))))
            new.description = replace(new.description, links=links)
            for each in steps:
                each.thing = new if each.thing is old else each.thing
                each.swaps |= not is_place
            if is_place:
                step.send(new, "to")
            return True
    return False
