"""Which thing a description means, and whether the wearer may go for it.

A movable must be in view, or placed by the Assistant's words.
"""

from dataclasses import replace

from egobench.assistant.humans.literal.clarifications import Clarification
from egobench.assistant.humans.literal.lexicon import PARTS, WHOLE_SCENES
from egobench.assistant.humans.literal.locating import Search, locate, place_of
from egobench.assistant.humans.literal.naming import plain
from egobench.assistant.humans.literal.narrowing import Scene
from egobench.assistant.humans.literal.parser import ALL, Description
from egobench.assistant.humans.literal.positions import by_mark, left_to_right
from egobench.assistant.humans.literal.roles import PLACE, Role, prefer
from egobench.assistant.humans.literal.stated_locations import rooms_first, with_what_was_told
from egoworld import Thing

DEEPEST_REFERENCE = 12
"""Words can go round in a circle, as in "it is in the box on it"."""


def resolve(scene: Scene, description: Description, role: Role) -> list[Thing]:
    """One thing, or as many as were asked for. Raises `Clarification` or `Detour`."""
    scene = replace(scene, depth=scene.depth + 1)
    if scene.depth > DEEPEST_REFERENCE:
        raise Clarification("what", description)
    if description.key in scene.observation.things:
        return [scene.observation.things[str(description.key)]]
    if "held" in description.marks:
        if scene.held is None:
            raise Clarification("empty_hand")
        return [scene.held]
    if "vacated" in description.marks:
        return [_vacated_by(scene, replace(description, marks=()))]
    if _is_a_part(scene, description) and description.relations:
        first, *rest = description.relations
        whole = replace(first.anchor, relations=(*first.anchor.relations, *rest))
        return resolve(scene, whole, role)
    if description.pronoun or _is_a_part(scene, description):
        things = _antecedent(scene, description, role)
        if len(things) == 1 and _asks_for_more_than(things[0], description):
            raise Clarification("what", description)
        return things
    if description.puzzle and not (description.words or description.says_where):
        raise Clarification("what", description)
    description = scene.with_noun(_print_as_words(scene, rooms_first(scene, description)), role)
    return _by_name(scene, _as_its_package(scene, with_what_was_told(scene, description)), role)


def _asks_for_more_than(thing: Thing, pronoun: Description) -> bool:
    """Keys may be "them", but one box is not, nor is it "both"."""
    words = " ".join((*thing.names, *thing.print)).casefold().split()
    may_be_them = thing.held or any(word.endswith("s") for word in words)
    return pronoun.count != 1 or (pronoun.plural and not may_be_them)


def _vacated_by(scene: Scene, moved: Description) -> Thing:
    """ "Where the car was", if the Assistant had it moved from there."""
    memory = scene.memory
    fits = [it.key for it in scene.namer.named(moved).fits if it.key in memory.placed]
    if len(fits) != 1 or not (origin := memory.origins.get(fits[0])):
        raise Clarification("destination")
    return scene.observation.things[origin]


def _by_name(scene: Scene, description: Description, role: Role) -> list[Thing]:
    _refuse_lists(scene, description)
    naming = scene.namer.named(description)
    # A position can vouch for a thing whose small print the wearer cannot check.
    vouched = naming.near if description.positions else ()
    pool = prefer(scene.named(description) or vouched, role.suits)
    if role.in_hand and description.bare and (ruled := _subject_of_rule(scene, description, pool)):
        return resolve(scene, ruled, role)
    try:
        return _choose(scene, locate(scene, description, pool, role, resolve), role)
    except Clarification as doubt:
        close = prefer(naming.near, role.suits)
        close = scene.narrowed([it for it in close if _may_suggest(scene, it)], description)
        if doubt.kind in ("where", "absent") and not naming.fits and close:
            raise Clarification(
                "guess" if len(close) == 1 else "which", description, close[0]
            ) from None
        raise


def _subject_of_rule(scene: Scene, rule: Description, pool: list[Thing]) -> Description | None:
    """ "Glass goes in the green bin" is about what is in hand, or else what was just named."""
    memory = scene.memory
    said = [it.description for it in reversed(memory.topics) if it.reply == memory.reply]
    for subject in [Description(key=scene.held.key)] if scene.held else said:
        things = [it for it in scene.namer.named(subject).fits if it.kind == "object"]
        if things and (subject.key or (subject.words and not subject.bare)):
            made_of = set(rule.words) <= set(" ".join(things[0].names).split())
            return subject if made_of or not pool or (subject.key and things[0] in pool) else None
    return None


def _as_its_package(scene: Scene, description: Description) -> Description:
    """ "The oats in the jar" are the jar."""
    fits = set(scene.namer.named(description).fits)
    for relation in description.relations:
        package = relation.anchor
        alike = scene.namer.has_noun(package) and fits & set(scene.namer.named(package).fits)
        if relation.link == "in" and alike and all(it.kind == "object" for it in alike):
            others = (it for it in description.relations if it is not relation)
            words = (*(it for it in description.words if it not in package.words), *package.words)
            return replace(package, words=words, relations=(*package.relations, *others))
    return description


def _may_suggest(scene: Scene, thing: Thing) -> bool:
    return scene.sees(thing) if thing.kind == "object" else not scene.persona.blind


def _is_a_part(scene: Scene, description: Description) -> bool:
    """ "The door" or "the label", which belongs to some other thing."""
    last = set(plain(description.words[-1:]))
    if not last & (PARTS | WHOLE_SCENES) or scene.namer.named(description).fits:
        return False
    return not scene.namer.has_noun(replace(description, words=description.words[:-1]))


def _antecedent(scene: Scene, description: Description, role: Role) -> list[Thing]:
    memory, held = scene.memory, scene.held
    if WHOLE_SCENES & set(plain(description.words)) or description.pronoun == "there":
        role = role if role.is_place else PLACE
    in_hand = [held] if held and role.in_hand and role.suits(held) else []
    placed_anew = False
    for topic in reversed(memory.topics):
        about = topic.description
        outranks_hand = topic.firm and topic.reply == memory.reply
        is_definite = (
            about.key
            or about.words
            or about.printed
            or about.marks
            or (about.elliptical and about.relations)
        )
        suits = is_definite and any(map(role.suits, scene.namer.named(about).fits))
        if description.pronoun == "there" and about.key in memory.placed:
            continue
        if (
            not suits
            and topic.reply == memory.reply
            and _only_places_it(scene, about)
            and not role.is_place
        ):
            # "Her present is on the bed" says where "it" is, whatever a present may be.
            description = replace(description, marks=about.marks, relations=about.relations)
            placed_anew = True
        elif suits and (outranks_hand or not in_hand) and not (placed_anew and about.key):
            added = replace(description, words=(), pronoun="")
            return resolve(scene, replace(about.merged(added), pronoun=""), role)
    if in_hand:
        return in_hand
    if description.says_where:
        return resolve(scene, replace(description, pronoun="", words=()), role)
    here = scene.here if scene.here and scene.here.kind != "object" else None
    for thing in (*reversed(scene.planned(2)), held, here):
        if thing and role.suits(thing):
            return [thing]
    raise Clarification("destination" if role.is_place else "what", description)


def _only_places_it(scene: Scene, about: Description) -> bool:
    place = None if scene.namer.has_noun(about) else place_of(scene, about)
    return bool(place and any(it.kind != "object" for it in scene.namer.named(place.anchor).fits))


def _print_as_words(scene: Scene, description: Description) -> Description:
    """In "the letter from the bank" and "the train at 13:30" the words are print, and no place."""
    fits = set(scene.namer.named(description).fits)
    for relation in description.relations:
        anchor = relation.anchor
        meant = set(scene.namer.named(anchor).fits) if anchor.words else set()
        if meant and meant < fits and not scene.namer.has_noun(anchor) and relation.link == "at":
            others = (
                *anchor.relations,
                *(it for it in description.relations if it is not relation),
            )
            return replace(description, words=(*anchor.words, *description.words), relations=others)
    return description


def _refuse_lists(scene: Scene, description: Description) -> None:
    """ "The jar, the can, the box" is no second description but a list."""
    fits = set(scene.namer.named(description).fits)
    for aside in description.asides:
        others = scene.namer.named(aside).fits if aside.words else ()
        movables = others and not aside.bare and all(thing.kind == "object" for thing in others)
        if movables and fits and fits.isdisjoint(others):
            raise Clarification("one_at_a_time")


def _choose(scene: Scene, search: Search, role: Role) -> list[Thing]:
    description = search.rest

    def reachable(thing: Thing) -> bool:
        # Where the tray stands is no secret, once it has been seen.
        remembered = role.is_place and thing.key in scene.memory.seen and not thing.hidden
        return search.located or remembered or scene.knows_place_of(thing)

    if not any(map(reachable, search.pool)):
        raise Clarification("where", description)
    pool = scene.narrowed(search.pool, description)
    if not pool:
        raise Clarification("absent", description)
    count = description.count
    if count == 1 and not description.indefinite and scene.namer.is_plural(description, pool[0]):
        count = ALL
    if count != 1 or description.indefinite:
        pool = prefer(prefer(pool, reachable), lambda it: it.key not in scene.memory.placed)
        if several := _any(pool, count) if description.words and not description.puzzle else []:
            pool = several
        elif count != 1:
            raise Clarification("which", description)
    if count == 1:
        pool = scene.in_context(pool, description, role)
    if count == 1 and len(pool) > 1:
        if "right?" in description.marks:
            raise Clarification("side", description, by_mark("right", pool, pool)[0])
        raise Clarification("which", description)
    if not all(map(reachable, pool)):
        raise Clarification("where", description)
    if scene.held not in pool:
        scene.memory.taken_from[pool[0].key] = description.positions
    return pool


def _any(pool: list[Thing], count: int) -> list[Thing]:
    """That many, if it cannot matter which: all from left to right, or else the nearest."""
    alike = len({(thing.category, thing.colour, thing.print) for thing in pool}) == 1
    if count in (ALL, len(pool)):
        return sorted(left_to_right(pool), key=lambda it: not it.held)
    if alike and count < len(pool):
        return sorted(pool, key=lambda it: (not it.held, it.distance))[:count]
    return []
