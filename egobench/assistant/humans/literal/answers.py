"""A reply with no order in it, taken as the answer to the wearer's question."""

from collections.abc import Iterator
from dataclasses import replace

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.discourse import Discourse
from egobench.assistant.humans.literal.meaning import Description, Phrase, Referent, Step
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.reading import Reading
from egobench.assistant.humans.literal.roles import PLACE, TOOLS

_WHERE = (*meaning.PLACE_LINKS, *meaning.BESIDE_LINKS, *meaning.GOAL_LINKS)


def answer(steps: list[Step], doubt: meaning.Clarification, reading: Reading, scene: Scene) -> bool:
    """Complete the first step with what was said. False if nothing said bears on the question."""
    talk, about = Discourse(scene), doubt.about
    said = [
        (it[0], *(each for each in it[1:] if each.pronoun != "there")) for it in reading.mentions
    ]
    moves = [it for it in reading.steps if it.verb != "locate" and it.act != "go"]
    if any(not it.implied for it in reading.steps):
        # "Take the red one" says which, and leaves the rest of the job standing.
        step, *others = reading.steps
        picks = step.act in ("take", "choose") and step.how != "hold" and doubt.kind == "which"
        if others or not (picks and about and step.thing and talk.overlap(about, step.thing)):
            return False
        said = step.thing.descriptions
    elif any(it.thing and not it.thing.key and it.thing is not about for it in moves):
        return False
    if doubt.guess and about and "yes" in reading.cues and "no" not in reading.cues:
        about.key = doubt.guess
        return True
    if doubt.kind in ("destination", "hand_full", "tool"):
        return _with_a_place(steps, doubt.kind, said, talk)
    if about is None:
        return False
    about.excluded += tuple(reading.excluded)
    heard = False
    for words in reversed(said):
        if not heard or (talk.things(about)[1:] and not doubt.named):
            heard |= _narrow(about, talk.bound(words), doubt, talk)
    return heard or (doubt.kind == "which" and bool(reading.excluded))


def _with_a_place(steps: list[Step], asked: str, said: list[Description], talk: Discourse) -> bool:
    role, is_thing = TOOLS[steps[0].act] if asked == "tool" else PLACE, talk.namer.is_thing
    tails = ([it[at:] for at in range(len(it)) if it[at].words or it[at].printed] for it in said)
    apt = ([it for it in filter(is_thing, each) if talk.things(it, role)] for each in tails)
    if not (places := [it[0] for it in apt if it and talk.scene.held not in talk.things(it[0])]):
        return False
    place = next((it for it in reversed(places) if it[0].link in _WHERE), places[-1])
    if asked == "hand_full":
        steps.insert(0, Step("put", talk.hand))
    if asked == "tool":
        steps[0].target = talk.refer(place, role)
    else:
        steps[0].send(talk.refer(place, role), place[0].link if place[0].link in _WHERE else "")
    return True


def _readings(said: Description, noun: str | None, talk: Discourse) -> Iterator[Description]:
    """The words as where the thing is, and as the thing itself, from each phrase on."""
    namer = talk.namer
    for at, head in enumerate(said):
        if namer.is_furniture(head) or head.link in _WHERE:
            yield (Phrase(), *meaning.relinked(said[at:], head.link or "at"))
        words = tuple(filter(namer.vocabulary.knows, head.words))
        if words or head.printed or head.is_placed:
            words += (noun,) if noun and not namer.noun(head) else ()
            yield (replace(head, link="", words=words), *said[at + 1 :])
        if namer.noun(head):
            return


def _narrow(
    about: Referent, said: Description, doubt: meaning.Clarification, talk: Discourse
) -> bool:
    """Keep the reading of some words that leaves the fewest things."""
    noun, before = talk.namer.noun(about.head), talk.things(about)
    readings = list(_readings(said, noun, talk))
    if doubt.named and about.descriptions and readings:
        place, *more = readings[-1][readings[-1][0] == Phrase() :]
        words = tuple(it for it in place.words if it != noun)
        about.descriptions[-1] += (replace(place, link="is", words=words), *more)
        return True
    left = {it: talk.things(Referent([*about.descriptions, it])) for it in readings}
    if useful := [it for it in left if left[it] and (doubt.kind != "which" or left[it] != before)]:
        about.descriptions.append(min(useful, key=lambda it: len(left[it])))
        return True
    # Words that go against the old ones take their place.
    own = (it if it[0].words else (Phrase(words=(noun or "one",)), *it[1:]) for it in readings)
    alike = (it for it in own if talk.namer.noun(it[0]) == noun or (not noun and talk.things(it)))
    new = next(alike, None)
    if new and (doubt.kind != "which" or (len(talk.things(new)) == 1 and before[1:])):
        about.descriptions[:] = [new]
        return True
    return False
