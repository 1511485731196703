"""Scores every thing against a description, over all the ways in which its modifiers can attach."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, OTHER_NAME, Costs
from egobench.assistant.humans.literal.positions import AMISS, related, shelved, standing
from egoworld import Thing

LONGEST_DESCRIPTION = 9


@dataclass(frozen=True)
class Role:
    """What a verb wants of a thing, which settles "it" and breaks ties."""

    suits: Callable[[Thing], bool]
    favours: Callable[[Thing], bool] = lambda thing: True
    in_hand: bool = False
    """Whether the held thing is the likeliest."""
    is_place: bool = False


def affords(*names: str) -> Callable[[Thing], bool]:
    return lambda thing: not thing.affordances.isdisjoint(names)


def prefer(pool: Iterable[Thing], test: Callable[[Thing], object]) -> list[Thing]:
    """Those that pass, or all of them if none does."""
    pool = list(pool)
    return [thing for thing in pool if test(thing)] or pool


def fit(scene: Scene, description: Description) -> Costs:
    """Each thing that the description could mean, and at what cost."""
    description = description[:LONGEST_DESCRIPTION]
    if description not in scene.fits:
        scene.fits[description] = _chart(scene, description)
    return scene.fits[description]


def costs_of(scene: Scene, referent: Referent) -> Costs:
    if referent.key:
        return {referent.key: 0.0} if referent.key in scene.things else {}
    each = [fit(scene, description) for description in referent.descriptions]
    keys = (key for key in each[0] if all(key in it for it in each)) if each else ()
    return {key: sum(it[key] for it in each) for key in keys}


def sound(scene: Scene, costs: Costs) -> list[Thing]:
    """The task's own things that the words do not contradict."""
    things = scene.observation.things
    return [things[key] for key, cost in costs.items() if cost < FLAW and key in things]


def leaders(pool: list[Thing], costs: Costs) -> list[Thing]:
    """Those that no other clearly beats. Rounding keeps the choice the same on every machine."""
    best = min((costs[it.key] for it in pool), default=0.0)
    return [it for it in pool if round(costs[it.key] - best, 3) < CLEAR]


def likeliest(scene: Scene, about: Referent | Description, role: Role | None = None) -> list[Thing]:
    costs = costs_of(scene, about) if isinstance(about, Referent) else fit(scene, about)
    pool = sound(scene, costs)
    if role:
        best = min((costs[it.key] for it in pool), default=0.0)
        pool = [it for it in pool if role.suits(it) and costs[it.key] < best + AMISS]
    return leaders(pool, costs)


def _chart(scene: Scene, description: Description) -> Costs:
    namer = scene.namer
    vouched = any(it.rank or COLOUR_WORDS.intersection(it.words) for it in description)

    @cache
    def named(at: int) -> Costs:
        phrase = description[at]
        if phrase.keys:
            return {key: 0.0 for key in phrase.keys if key in scene.things}
        costs = namer.costs(phrase, vouched=vouched and (not at or phrase.link == "is"))
        if at and phrase.link != "is":
            costs = {key: cost for key, cost in costs.items() if not scene.things[key].hidden}
        if not at or phrase.link != "is" or namer.noun(phrase):
            costs = (
                _with(costs, standing(scene, phrase, costs, phrase))
                if phrase.is_placed or phrase.count
                else costs
            )
        if phrase.determiner == "that" and at:
            latest = next((key for key in reversed(scene.memory.recent) if key in costs), None)
            costs = {key: cost + OTHER_NAME * (key != latest) for key, cost in costs.items()}
        return costs

    @cache
    def span(head: int, last: int) -> Costs:
        """For the phrase at `head`, given that all up to `last` are about it or each other."""
        if head == last:
            return named(head)
        best: Costs = {}
        for at in range(head + 1, last + 1):
            if at < last and not _is_anchor(scene, description[at]):
                continue
            own = span(head, at - 1)
            extra = _modified(
                scene, own, description[head], description[at], span(at, last), named(head)
            )
            for key, cost in _with(own, extra).items():
                best[key] = min(cost, best.get(key, cost))
        return best

    return span(0, len(description) - 1)


def _with(costs: Costs, more: Costs) -> Costs:
    return {key: cost + more.get(key, 0.0) for key, cost in costs.items()}


def _is_anchor(scene: Scene, phrase: Phrase) -> bool:
    """Whether it names something that further modifiers could be about."""
    namer = scene.namer
    if namer.rooms(phrase) or not (
        phrase.words or phrase.keys or (phrase.printed and phrase.link != "is")
    ):
        return False
    return bool(phrase.keys or namer.costs(phrase)) and (
        phrase.link == "is" or phrase.words != ("it",)
    )


def _modified(
    scene: Scene, own: Costs, head: Phrase, phrase: Phrase, anchors: Costs, kind: Costs
) -> Costs:
    """What one modifier adds to the cost of each thing."""
    namer, things = scene.namer, scene.things
    if rooms := namer.rooms(phrase):
        amiss = FLAW if phrase.link in PLACE_LINKS else AMISS
        return {key: amiss * (scene.resting(things[key]).room not in rooms) for key in own}
    if phrase.link == "is":
        return _also(scene, own, head, phrase, anchors, kind)
    features = (
        _features(scene, phrase) if phrase.link in ("with", "in", "from", "at", "for") else {}
    )
    anchors = {} if phrase.link == "for" else anchors
    near = {key: cost for key, cost in anchors.items() if cost < FLAW}
    if phrase.level and phrase.words == ("shelf",):
        # The top shelf may be that of a fridge.
        features = {
            key: CLEAR + shelved(scene, things[key], phrase.level)
            for key in own
            if things[key].inside
        }
    if not near or not _is_anchor(scene, phrase):
        return {
            key: features.get(key, AMISS * bool(features or (anchors and not near))) for key in own
        }
    best = min(near.values())
    costs = {}
    for key in own:
        thing = things[key]
        # The desk may be called a table, but only if the thing is in plain view on it.
        loose = (
            phrase.link in PLACE_LINKS
            and thing.kind == "object"
            and not scene.knows_place_of(thing)
        )
        options = (
            cost + related(scene, thing, phrase, things[other])
            for other, cost in near.items()
            if not (loose and cost - best >= LOOSE_NAME)
        )
        limit = (
            FLAW
            if phrase.link in (*PLACE_LINKS, "left_of", "right_of") and not phrase.pronoun
            else 2.5 * AMISS
        )
        is_soft = phrase.pronoun and phrase.link in PLACE_LINKS
        costs[key] = min(LOOSE_NAME if is_soft else limit, features.get(key, FLAW), *options)
    return costs


def _features(scene: Scene, phrase: Phrase) -> Costs:
    """In "the jar with the OATS label" and "the letter from the bank", the words are its own."""
    words = (
        phrase.words[:-1]
        if phrase.link == "with" and not scene.namer.noun(phrase) and phrase.words[1:]
        else phrase.words
    )
    if not (words or phrase.printed) or (phrase.link in PLACE_LINKS and scene.namer.noun(phrase)):
        return {}
    costs = scene.namer.costs(Phrase(printed=(*words, *phrase.printed)))
    return (
        {key: cost for key, cost in costs.items() if cost < LOOSE_NAME - CLEAR}
        if not scene.persona.blind
        else {}
    )


def _also(
    scene: Scene, own: Costs, head: Phrase, phrase: Phrase, fits: Costs, kind: Costs
) -> Costs:
    """A second description fits the thing itself, or else names what it is on."""
    if not scene.namer.noun(phrase):
        if phrase.is_placed or phrase.count:
            fits = _with(
                {key: fits.get(key, FLAW) for key in own}, standing(scene, phrase, kind, head)
            )
        is_firm = (phrase.printed and not phrase.words) or {"held", "floor"} & {*phrase.marks}
        return {key: min(FLAW if is_firm else AMISS, fits.get(key, FLAW)) for key in own}
    return {
        key: min(
            AMISS,
            fits.get(key, FLAW),
            *(fits.get(it, FLAW) + CLEAR for it in scene.holders(scene.things[key])),
        )
        for key in own
    }


def unlinked(description: Description) -> Description:
    return (replace(description[0], link=""), *description[1:])
