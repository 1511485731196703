"""Which thing a description means, and whether the wearer may go for it.

A movable must be in view, or placed by the Assistant's words.
"""

from dataclasses import replace

from egoworld import Thing
from sim_worker.dialogue.literal.doubts import Doubt
from sim_worker.dialogue.literal.hearing import ALL, Description, Relation
from sim_worker.dialogue.literal.lexicon import PARTS, WHOLE_SCENES
from sim_worker.dialogue.literal.locating import Search, locate, place_of
from sim_worker.dialogue.literal.naming import plain
from sim_worker.dialogue.literal.narrowing import Scene
from sim_worker.dialogue.literal.positions import by_mark, left_to_right
from sim_worker.dialogue.literal.roles import PLACE, TO_TAKE, Role, prefer


def resolve(scene: Scene, description: Description, role: Role) -> list[Thing]:
    """One thing, or as many as were asked for. Raises `Doubt` or `Detour`."""
    if description.key in scene.percept.things:
        return [scene.percept.things[str(description.key)]]
    if "held" in description.marks:
        if scene.held is None:
            raise Doubt("empty_hand")
        return [scene.held]
    if _is_a_part(scene, description) and description.relations:
        first, *rest = description.relations
        whole = replace(first.anchor, relations=(*first.anchor.relations, *rest))
        return resolve(scene, whole, role)
    if description.pronoun or _is_a_part(scene, description):
        return _antecedent(scene, description, role)
    if description.puzzle and not (description.words or description.says_where):
        raise Doubt("what", description)
    description = scene.with_noun(_print_as_words(scene, _rooms_first(scene, description)), role)
    return _by_name(scene, _as_its_package(scene, _with_what_was_told(scene, description)), role)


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
    except Doubt as doubt:
        close = prefer(naming.near, role.suits)
        close = scene.narrowed([it for it in close if _may_suggest(scene, it)], description)
        if doubt.kind in ("where", "absent") and not naming.fits and close:
            raise Doubt("guess" if len(close) == 1 else "which", description, close[0]) from None
        raise


def _subject_of_rule(scene: Scene, rule: Description, pool: list[Thing]) -> Description | None:
    """ "Glass goes in the green bin" is about what is in hand, or else what was just named."""
    memory = scene.memory
    said = [it.description for it in reversed(memory.topics) if it.reply == memory.reply]
    for subject in [Description(key=scene.held.key)] if scene.held else said:
        things = [it for it in scene.namer.named(subject).fits if TO_TAKE.suits(it)]
        if things and (subject.key or (subject.words and not subject.bare)):
            made_of = set(rule.words) <= set(" ".join(things[0].names).split())
            return subject if made_of or not pool or (subject.key and things[0] in pool) else None
    return None


def _as_its_package(scene: Scene, description: Description) -> Description:
    """ "The oats in the jar" are the jar."""
    fits = set(scene.namer.named(description).fits)
    for relation in description.relations:
        package = relation.anchor
        alike = package.words and fits & set(scene.namer.named(package).fits)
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
        if suits and (outranks_hand or not in_hand):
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
    raise Doubt("destination" if role.is_place else "what", description)


def _rooms_first(scene: Scene, description: Description) -> Description:
    """ "In the bedroom on the desk" means on the desk in the bedroom."""
    if scene.namer.rooms(description) and description.relations:
        first, *rest = description.relations
        room = Relation("in", replace(description, relations=()))
        return replace(first.anchor, relations=(*first.anchor.relations, room, *rest))
    relations = tuple(
        replace(it.anchor.relations[0], anchor=_rooms_first(scene, it.anchor))
        if scene.namer.rooms(it.anchor) and it.anchor.relations
        else it
        for it in description.relations
    )
    return replace(description, relations=relations)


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


def _with_what_was_told(scene: Scene, description: Description) -> Description:
    fits = set(scene.namer.named(description).fits)
    if place_of(scene, description) or description.other:
        return description
    latest = scene.memory.told[-1] if scene.memory.told else None
    for told in reversed(scene.memory.told):
        meant = set(scene.namer.named(told).fits)
        if description.pointed and not (meant or scene.namer.has_noun(told)) and told is latest:
            # "Its match is the fifth from the left. Take that sock."
            return replace(description, marks=told.marks, relations=told.relations)
        if not (meant & fits or (told.words and told.words[-1:] == description.words[-1:])):
            continue
        if any(thing.held for thing in meant & fits) and len(meant & fits) == 1:
            break
        if meant <= fits or not any(map(scene.knows_place_of, fits)):
            whole = _rooms_first(scene, told).merged(replace(description, relations=()))
            relations = (*whole.relations, *description.relations)
            # The command's own noun comes last, as it says how many are meant.
            words = (*(it for it in told.words if it not in description.words), *description.words)
            return replace(
                whole,
                words=words,
                relations=relations,
                count=description.count,
                indefinite=description.indefinite,
                puzzle=False,
            )
    return description


def _refuse_lists(scene: Scene, description: Description) -> None:
    """ "The jar, the can, the box" is no second description but a list."""
    fits = set(scene.namer.named(description).fits)
    for aside in description.asides:
        others = scene.namer.named(aside).fits if aside.words else ()
        movables = others and not aside.bare and all(thing.kind == "object" for thing in others)
        if movables and fits and fits.isdisjoint(others):
            raise Doubt("one_at_a_time")


def _choose(scene: Scene, search: Search, role: Role) -> list[Thing]:
    description = search.rest

    def reachable(thing: Thing) -> bool:
        # Where the tray stands is no secret, once it has been seen.
        remembered = role.is_place and thing.key in scene.memory.seen and not thing.hidden
        return search.located or remembered or scene.knows_place_of(thing)

    if not any(map(reachable, search.pool)):
        raise Doubt("where", description)
    pool = scene.narrowed(search.pool, description)
    if not pool:
        raise Doubt("absent", description)
    count = description.count
    if count == 1 and scene.namer.is_plural(description, pool[0]):
        count = ALL
    if count != 1 or description.indefinite:
        pool = prefer(prefer(pool, reachable), lambda it: it.key not in scene.memory.placed)
        if several := _any(pool, count) if description.words and not description.puzzle else []:
            pool = several
        elif count != 1:
            raise Doubt("which", description)
    if count == 1:
        pool = scene.in_context(pool, description, role)
    if count == 1 and len(pool) > 1:
        if "right?" in description.marks:
            raise Doubt("side", description, by_mark("right", pool, pool)[0])
        raise Doubt("which", description)
    if not all(map(reachable, pool)):
        raise Doubt("where", description)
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
