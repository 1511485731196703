"""A reply with no order in it, taken as the answer to the wearer's question."""

from dataclasses import replace

from egobench.assistant.humans.literal import roles
from egobench.assistant.humans.literal.discourse import Discourse, is_pronoun
from egobench.assistant.humans.literal.grounding import likeliest, unlinked
from egobench.assistant.humans.literal.meaning import (
    BESIDE_LINKS,
    GOAL_LINKS,
    PLACE_LINKS,
    Clarification,
    Description,
    Phrase,
    Referent,
    Step,
)
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.reading import Reading


def answer(steps: list[Step], doubt: Clarification, reading: Reading, scene: Scene) -> bool:
    """Complete the first step with what was said. False if nothing said bears on the question."""
    talk, about = Discourse(scene), doubt.about
    talk.names_sides = True
    said = [talk.bound(it) for it in reading.mentions if it[1:] or not is_pronoun(it[0])]
    if doubt.guess and about and "yes" in reading.cues and "no" not in reading.cues:
        about.key = doubt.guess
        return True
    if doubt.kind in ("destination", "hand_full", "tool"):
        return _with_a_place(steps, doubt, said, talk)
    if about is None:
        return False
    about.excluded += tuple(reading.excluded)
    heard = False
    for words in reversed(said):
        if not heard or (len(likeliest(scene, about)) > 1 and not doubt.named):
            heard |= _narrow(about, words, doubt, scene)
    return heard or (doubt.kind == "which" and bool(reading.excluded))


def _with_a_place(
    steps: list[Step], doubt: Clarification, said: list[Description], talk: Discourse
) -> bool:
    role = roles.TOOLS[steps[0].act] if doubt.kind == "tool" else roles.PLACE
    named = [it if it[0].words or it[0].printed or not it[1:] else it[1:] for it in said]
    places = [
        it
        for it in named
        if talk.things(talk.with_noun(unlinked(it), role), role) and talk.is_thing(it)
    ]
    if not places:
        return False
    place = next(
        (it for it in reversed(places) if it[0].link in (*PLACE_LINKS, *GOAL_LINKS)), places[-1]
    )
    if doubt.kind == "hand_full":
        steps.insert(0, Step("put", talk.hand))
    steps[0].target = talk.refer(place, role)
    steps[0].how = {"into": "in", "onto": "on", "": "to"}.get(place[0].link, place[0].link)
    return True


def _narrow(about: Referent, said: Description, doubt: Clarification, scene: Scene) -> bool:
    """Keep the reading of some words that leaves the fewest things."""
    namer, noun = scene.namer, scene.namer.noun(about.head)
    readings: list[Description] = []
    for at, head in enumerate(said):
        if namer.is_furniture(head) or head.link in (*PLACE_LINKS, *BESIDE_LINKS):
            readings.append((Phrase(), replace(head, link=head.link or "at"), *said[at + 1 :]))
        if (
            namer.noun(head)
            or head.printed
            or head.is_placed
            or any(map(namer.vocabulary.knows, head.words))
        ):
            words = tuple(it for it in head.words if namer.vocabulary.knows(it))
            words = words if namer.noun(head) or not noun else (*words, noun)
            readings.append((replace(head, link="", words=words), *said[at + 1 :]))
        if namer.noun(head):
            break
    if doubt.named and about.descriptions and readings:
        place = readings[-1][1:] if readings[-1][0] == Phrase() else readings[-1]
        place = (
            replace(place[0], link="is", words=tuple(it for it in place[0].words if it != noun)),
            *place[1:],
        )
        about.descriptions[-1] += place
        return True
    before = likeliest(scene, about)
    left = [
        likeliest(scene, replace(about, descriptions=[*about.descriptions, it])) for it in readings
    ]
    useful = [
        (len(things), n)
        for n, things in enumerate(left)
        if things and (doubt.kind != "which" or things != before)
    ]
    if useful:
        about.descriptions.append(readings[min(useful)[1]])
        return True
    # Words that go against the old ones take their place.
    own = (it if it[0].words else (Phrase(words=(noun or "one",)), *it[1:]) for it in readings)
    new = next(
        (it for it in own if namer.noun(it[0]) == noun or (not noun and likeliest(scene, it))), None
    )
    if new and (doubt.kind != "which" or (len(likeliest(scene, new)) == 1 and before[1:])):
        about.descriptions[:] = [new]
        return True
    return False
