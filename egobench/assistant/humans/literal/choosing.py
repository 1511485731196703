"""Settles which thing is meant: a clear winner whose place the wearer knows, or else a question.

The wearer goes to look, and asks, in the same way whether or not the thing is really there, so that
neither gives anything away.
"""

from collections.abc import Iterator

from egobench.assistant.humans.literal.grounding import (
    Role,
    costs_of,
    fit,
    leaders,
    likeliest,
    prefer,
    sound,
    unlinked,
)
from egobench.assistant.humans.literal.lexicon import PRAISE
from egobench.assistant.humans.literal.meaning import (
    PLACE_LINKS,
    Clarification,
    Description,
    Phrase,
    Referent,
)
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.naming import FLAW
from egobench.assistant.humans.literal.positions import AMISS
from egobench.assistant.humans.literal.roles import ANYTHING, PLACE
from egoworld import Thing
from taskpacks import Command

_POINTING = ("myleft", "myright", "ahead", "behind", "floor")


class Detour(Exception):
    """The wearer has to go and look before knowing."""

    def __init__(self, command: Command) -> None:
        super().__init__(str(command))
        self.command = command


def choose(
    scene: Scene, referent: Referent, role: Role, *, besides: str | None = None
) -> list[Thing]:
    """One thing, or all that a plural means. Raises `Clarification` or `Detour`."""
    if referent.key in scene.observation.things:
        return [scene.things[str(referent.key)]]
    if not referent.descriptions or all(map(_says_nothing, referent.descriptions)):
        raise Clarification("destination" if role.is_place else "what", referent)
    costs, memory = costs_of(scene, referent), scene.memory
    pool = [
        it
        for it in sound(scene, costs)
        if it.key != besides
        and (not it.hidden or it.key in memory.found or it.key in memory.placed)
    ]
    if referent.head.determiner == "other":
        pool = _others(scene, pool, referent)
    best = min((costs[it.key] for it in pool), default=0.0)
    pool = prefer(pool, lambda it: role.suits(it) and costs[it.key] < best + AMISS)
    pool = leaders(
        prefer(pool, lambda it: _may_go_for(scene, it, referent, role) or costs[it.key] <= best),
        costs,
    )
    pool = _as_the_reply_has_it(scene, pool, referent, role)
    if not (pool := [it for it in pool if _may_go_for(scene, it, referent, role)]):
        raise _not_found(scene, referent, role)
    head = referent.head
    if (head.determiner == "all" or (scene.namer.is_plural(head) and not head.is_placed)) and (
        scene.namer.noun(head) and head.count in (0, len(pool)) and not scene.namer.is_puzzle(head)
    ):
        return sorted(pool, key=lambda it: (not it.held, round(it.across or 0.0, 4)))
    pool = _by_habit(scene, pool, referent, role)
    alike = len({(it.category, it.colour, it.print, it.looks, it.fill) for it in pool}) == 1
    if head.determiner == "a" and alike and not _is_puzzle(scene, referent):
        pool = sorted(
            prefer(pool, lambda it: it.key not in memory.placed),
            key=lambda it: round(it.distance, 3),
        )[:1]
    if pool[1:] and "unsure" in head.marks:
        raise Clarification(
            "side", referent, guess=max(pool, key=lambda it: it.across or it.bearing).key
        )
    if pool[1:]:
        raise Clarification("which", referent)
    return pool


def _says_nothing(description: Description) -> bool:
    head = description[0]
    said = {*head.words} - {"one", "thing", "next"}
    return not (
        description[1:]
        or said
        or head.printed
        or head.is_placed
        or head.keys
        or head.determiner == "other"
    )


def _is_puzzle(scene: Scene, referent: Referent) -> bool:
    phrases = (it for each in referent.descriptions for it in each if it.link in ("", "is"))
    return any(scene.namer.is_puzzle(it) or "unsure" in it.marks for it in phrases)


def _others(scene: Scene, pool: list[Thing], referent: Referent) -> list[Thing]:
    if len(left := _without_excluded(scene, pool, referent)) < len(pool) or not pool[1:]:
        return left
    keys = (*filter(None, [scene.observation.held]), *scene.planned(3), *scene.memory.recent[::-1])
    first = next((key for key in keys if any(it.key == key for it in pool)), None)
    pool = [it for it in pool if it.key != first]
    origin = scene.memory.origins.get(first or "")
    return prefer(pool, lambda it: origin and parent(it) == parent(origin))


def _without_excluded(scene: Scene, pool: list[Thing], referent: Referent) -> list[Thing]:
    for description in referent.excluded:
        unwanted = likeliest(scene, description)
        pool = prefer(pool, lambda it, unwanted=unwanted: it not in unwanted)  # type: ignore[misc]
    return pool


def _as_the_reply_has_it(
    scene: Scene, pool: list[Thing], referent: Referent, role: Role
) -> list[Thing]:
    """Among equals, the one that the rest of the reply points to."""
    if not pool[1:]:
        return pool
    lies = role.suits is ANYTHING.suits and any(
        it.link in ("on", "in") for each in referent.descriptions for it in each
    )
    if (
        (
            (role.in_hand and not lies)
            or (referent.head.rank and referent.head.rank == scene.memory.taken_by_rank)
        )
        and referent.head.determiner not in ("all", "other")
        and not scene.namer.is_plural(referent.head)
    ):
        pool = prefer(pool, lambda it: it.held)
    pool = _without_excluded(scene, pool, referent)
    if not any(it.held for it in pool) or pool[1:]:
        pool = prefer(pool, lambda it: not it.held or referent.head.determiner == "all")
    for hint in referent.hints:
        named = {it.key for it in likeliest(scene, hint)}
        if not role.is_place:
            pool = prefer(pool, lambda it, named=named: named.intersection(scene.holders(it)))  # type: ignore[misc]
        if not _is_puzzle(scene, referent) and referent.head.determiner != "other":
            pool = prefer(pool, lambda it, named=named: it.key in named)  # type: ignore[misc]
    return pool


def _by_habit(scene: Scene, pool: list[Thing], referent: Referent, role: Role) -> list[Thing]:
    """Among equals still, the one that anybody would take to be meant."""
    memory = scene.memory
    head = referent.head
    if "remaining" in head.words:
        pool = prefer(pool, lambda it: it.key not in memory.placed)
    is_a_row = len({parent(it) for it in pool}) < len(pool) and pool[0].kind == "object"
    if (
        (_is_puzzle(scene, referent) and is_a_row)
        or PRAISE.intersection(head.words)
        or "unsure" in head.marks
    ):
        return pool
    pool = prefer(pool, role.favours)
    source = parent(scene.resting(scene.held)) if scene.held and role.is_place else None
    if referent.head.determiner == "that":
        keys = (*memory.recent[: -9 if role.is_place else -4 : -1], *scene.planned(3))
        return next(([it] for key in keys for it in pool if it.key == key), pool)
    pool = prefer(pool, lambda it: it.key != source)
    if referent.head.determiner in ("the", "") and not any(
        it[1:] or it[0].is_placed for it in referent.descriptions
    ):
        pool = prefer(pool, lambda it: it.key in memory.recent[-3:] and memory.sent_here)
    if memory.sent_here and not role.is_place:
        pool = prefer(pool, scene.is_at_hand)
    return prefer(pool, lambda it: it.room == scene.observation.room)


def _may_go_for(scene: Scene, thing: Thing, referent: Referent, role: Role) -> bool:
    """A loose thing must be in view, or placed by the Assistant's words."""
    memory = scene.memory
    if scene.knows_place_of(thing) or (role.is_place and thing.key in memory.seen):
        return True
    if memory.sent_here and scene.is_at_hand(thing):
        return True
    for description in (*referent.descriptions, *referent.hints, *memory.told):
        cost = fit(scene, description).get(thing.key, FLAW)
        if cost < 2 * AMISS and _locates(scene, description, thing):
            return True
    places = (it.key for hint in referent.hints[:3] for it in likeliest(scene, hint))
    return not set(scene.holders(thing)).isdisjoint(places) or any(
        thing.room in scene.namer.rooms(hint[0]) for hint in referent.hints
    )


def _locates(scene: Scene, description: Description, thing: Thing) -> bool:
    namer, holders = scene.namer, scene.holders(thing)
    for at, phrase in enumerate(description):
        if any(mark in _POINTING for mark in phrase.marks) and thing.room == scene.observation.room:
            return True
        if phrase.is_placed and scene.is_at_hand(thing):
            return True
        said = {*phrase.words} if not at else set()
        if (
            any(said & namer.terms[key].heads for key in holders)
            or said & namer.terms[thing.key].room
        ):
            return True
        if at and (phrase.words or phrase.keys):
            anchors = [scene.things[key] for key in phrase.keys or namer.costs(phrase)]
            beside = any(
                it.room == thing.room
                and it is not thing
                and (scene.knows_place_of(it) or scene.is_at_hand(it))
                for it in anchors
            )
            if namer.rooms(phrase) or (beside and phrase.link != "with"):
                return True
    return False


def _not_found(scene: Scene, referent: Referent, role: Role) -> Exception:
    """Go and look where it was said to be, or else ask."""
    for phrase, place in _stated_places(scene, referent):
        holders = prefer(likeliest(scene, place, PLACE), lambda it: scene.knows_place_of(it))
        holders = prefer(holders, lambda it: phrase.link != "in" or "container" in it.affordances)  # noqa: B023
        for hint in referent.hints:
            holders = prefer(holders, likeliest(scene, hint).__contains__)
        if place[0].determiner == "that" or (scene.memory.sent_here and scene.memory.walked_to):
            holders = prefer(holders, lambda it: it is scene.here)
        if holders[1:]:
            return Clarification("which", referent, phrase)
        if not holders or not scene.knows_place_of(holders[0]):
            continue
        if holders[0].is_open is False:
            return Detour(Command("Open", (holders[0].key,)))
        if not scene.is_at_hand(holders[0]):
            return Detour(Command("Walk", (holders[0].key,)))
        return Clarification("absent", referent, guess=_guess(scene, referent, role))
    here = scene.here
    if (
        here
        and scene.memory.sent_here
        and scene.memory.walked_to
        and here.is_open is False
        and not role.is_place
    ):
        return Detour(Command("Open", (here.key,)))
    guess = _guess(scene, referent, role)
    return Clarification("guess" if guess else "where", referent, guess=guess)


def _stated_places(scene: Scene, referent: Referent) -> Iterator[tuple[Phrase, Description]]:
    noun = scene.namer.noun(referent.head)
    told = (
        it
        for it in (*referent.hints, *scene.memory.told[::-1])
        if noun and scene.namer.noun(it[0]) == noun
    )
    for description in (*referent.descriptions[::-1], *told):
        for at, phrase in enumerate(description):
            if (
                at
                and phrase.link in (*PLACE_LINKS, "is")
                and (phrase.keys or scene.namer.noun(phrase))
            ):
                yield phrase, unlinked(description[at:])


def _guess(scene: Scene, referent: Referent, role: Role) -> str | None:
    """The one thing in view of the kind that was named, or else of the colour."""
    head = referent.head
    noun = scene.namer.noun(head)
    for words in ((noun,) if noun else (), tuple(it for it in head.words if it != noun)):
        pool = likeliest(scene, (Phrase(words=words),), role) if words else []
        if len(pool := [it for it in pool if scene.sees(it) and not it.held]) == 1:
            return pool[0].key
    return None
