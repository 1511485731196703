"""Scores every thing against a description, over all the ways in which its modifiers can attach."""

from functools import cache

from egobench.assistant.humans.literal import meaning
from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Phrase, Referent
from egobench.assistant.humans.literal.memory import Scene
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, OTHER_NAME, Costs
from egobench.assistant.humans.literal.positions import AMISS, related, shelved, standing
from egobench.assistant.humans.literal.roles import Role
from egoworld import Thing

LONGEST_DESCRIPTION = 9


def fit(scene: Scene, description: Description) -> Costs:
    """Each thing that the description could mean, and at what cost."""
    description = meaning.relinked(description[:LONGEST_DESCRIPTION])
    if description not in scene.fits:
        scene.fits[description] = _chart(scene, description)
    return scene.fits[description]


def costs_of(scene: Scene, referent: Referent) -> Costs:
    if referent.key or not referent.descriptions:
        return {referent.key: 0.0} if referent.key else {}
    each = [fit(scene, description) for description in referent.descriptions]
    return {key: sum(it.get(key, FLAW) for it in each) for key in each[0]}


def leaders(
    pool: list[Thing], costs: Costs, role: Role | None = None, margin: float = CLEAR
) -> list[Thing]:
    """Those that no other clearly beats. Rounding keeps the choice the same on every machine."""
    best = min((costs[it.key] for it in pool), default=0.0)
    if role:
        pool = [it for it in pool if role.suits(it) and costs[it.key] < best + AMISS]
        return leaders(pool, costs, None, margin)
    return [it for it in pool if round(costs[it.key] - best, 3) < margin]


def likeliest(scene: Scene, about: Referent | Description, role: Role | None = None) -> list[Thing]:
    """Of the task's own things that the words do not contradict."""
    costs = costs_of(scene, about) if isinstance(about, Referent) else fit(scene, about)
    things = (scene.observation.things.get(key) for key in costs if costs[key] < FLAW)
    return leaders(list(filter(None, things)), costs, role)


def _chart(scene: Scene, said: Description) -> Costs:
    namer = scene.namer
    vouched = any(it.rank or COLOUR_WORDS.intersection(it.words) for it in said)

    @cache
    def named(at: int) -> Costs:
        phrase, is_anchor = said[at], at and said[at].link != "is"
        if phrase.keys:
            return {key: 0.0 for key in phrase.keys if key in scene.things}
        costs = namer.costs(phrase, vouched=vouched and not is_anchor)
        if is_anchor:
            costs = {key: cost for key, cost in costs.items() if not scene.things[key].hidden}
        if (phrase.is_placed or phrase.count) and (phrase.link != "is" or namer.noun(phrase)):
            costs = _plus(costs, standing(scene, phrase, costs, phrase))
        if phrase.determiner == "that" and at:
            latest = next((key for key in reversed(scene.memory.recent) if key in costs), None)
            costs = {key: cost + OTHER_NAME * (key != latest) for key, cost in costs.items()}
        return costs

    @cache
    def span(head: int, last: int) -> Costs:
        """For the phrase at `head`, given that all up to `last` are about it or each other."""
        best = named(head) if head == last else {}
        for at in range(head + 1, last + 1):
            if at == last or _is_anchor(scene, said[at]):
                own, anchors = span(head, at - 1), span(at, last)
                if said[at].link == "is" and not namer.rooms(said[at]):
                    extra = _also(scene, named(head), said[head], said[at], anchors)
                else:
                    extra = _linked(scene, own, said[at], anchors)
                best |= {key: min(it, best.get(key, it)) for key, it in _plus(own, extra).items()}
        return best

    return span(0, len(said) - 1)


def _plus(costs: Costs, more: Costs) -> Costs:
    return {key: cost + more.get(key, 0.0) for key, cost in costs.items()}


def _is_anchor(scene: Scene, phrase: Phrase) -> bool:
    """Whether it names something that further modifiers could be about."""
    is_named = phrase.words or (phrase.printed and phrase.link != "is")
    is_thing = is_named and not scene.namer.rooms(phrase) and scene.namer.costs(phrase)
    return bool(phrase.keys or is_thing)


def _linked(scene: Scene, own: Costs, phrase: Phrase, anchors: Costs) -> Costs:
    """What "on the desk" or "by the window" adds to the cost of each thing."""
    things, is_place = scene.things, phrase.link in PLACE_LINKS
    if rooms := scene.namer.rooms(phrase):
        amiss = FLAW if is_place else AMISS
        return {key: amiss * (scene.resting(things[key]).room not in rooms) for key in own}
    features = _features(scene, own, phrase)
    near = {key: cost for key, cost in anchors.items() if cost < FLAW}
    if not near or phrase.link == "for" or not _is_anchor(scene, phrase):
        amiss = AMISS * bool(features or (anchors and not near))
        return {key: features.get(key, amiss) for key in own}
    limit = FLAW if is_place or phrase.link.endswith("_of") else 2.5 * AMISS
    limit, best = LOOSE_NAME if phrase.pronoun and is_place else limit, min(near.values())
    costs = {}
    for key in own:
        # The desk may be called a table, but only if the thing is in plain view on it.
        is_unseen = is_place and not scene.knows_place_of(things[key])
        apt = (it for it in near if not (is_unseen and near[it] - best >= LOOSE_NAME))
        options = (near[it] + related(scene, things[key], phrase, things[it]) for it in apt)
        costs[key] = min(limit, features.get(key, FLAW), *options)
    return costs


def _features(scene: Scene, own: Costs, phrase: Phrase) -> Costs:
    """In "the jar with the OATS label" and "the jar on the top shelf", the words are its own."""
    noun, things = scene.namer.noun(phrase), scene.things
    if phrase.level and phrase.words == ("shelf",):
        within = (things[key] for key in own if things[key].inside)
        return {it.key: CLEAR + shelved(scene, it, phrase.level) for it in within}
    words = phrase.words[:-1] if phrase.link == "with" and not noun else ()
    printed = (*(words or phrase.words), *phrase.printed)
    is_own = phrase.link in ("with", "for") or (phrase.link in ("in", "from", "at") and not noun)
    if scene.persona.blind or not (printed and is_own):
        return {}
    costs = scene.namer.costs(Phrase(printed=printed))
    return {key: cost for key, cost in costs.items() if cost < LOOSE_NAME - CLEAR}


def _also(scene: Scene, kind: Costs, head: Phrase, phrase: Phrase, fits: Costs) -> Costs:
    """A second description fits the thing itself, or else names what it is on."""
    costs = {key: fits.get(key, FLAW) for key in kind}
    if scene.namer.noun(phrase):
        under = {it: [fits.get(k, FLAW) for k in scene.holders(scene.things[it])] for it in kind}
        return {key: min(AMISS, costs[key], *(it + CLEAR for it in under[key])) for key in kind}
    if phrase.is_placed or phrase.count:
        costs = _plus(costs, standing(scene, phrase, kind, head))
    is_firm = (phrase.printed and not phrase.words) or {"held", "floor"} & {*phrase.marks}
    return {key: min(FLAW if is_firm else AMISS, cost) for key, cost in costs.items()}
