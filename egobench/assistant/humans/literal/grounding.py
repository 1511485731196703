"""Scores every thing against a description."""

from egobench.assistant.humans.literal.lexicon import COLOUR_WORDS
from egobench.assistant.humans.literal.meaning import PLACE_LINKS, Description, Referent
from egobench.assistant.humans.literal.memory import Scene, parent
from egobench.assistant.humans.literal.naming import CLEAR, FLAW, LOOSE_NAME, OTHER_NAME, Costs
from egobench.assistant.humans.literal.positions import AMISS, related, shelved, standing
from egobench.assistant.humans.literal.roles import Role
from egoworld import Thing


def fit(scene: Scene, said: Description, *, is_anchor: bool = False) -> Costs:
    """Each thing that the description could mean, and at what cost."""
    if (said, is_anchor) not in scene.fits:
        costs = _named(scene, said, is_anchor)
        for link, other in sorted(said.links, key=lambda it: it[0] == "not"):
            costs = _plus(costs, _linked(scene, costs, link, other))
        scene.fits[said, is_anchor] = costs
    return scene.fits[said, is_anchor]


def costs_of(scene: Scene, about: Referent | Description) -> Costs:
    if isinstance(about, Description):
        return fit(scene, about)
    return {about.key: 0.0} if about.key else fit(scene, about.description)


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
    costs = costs_of(scene, about)
    things = (scene.observation.things.get(key) for key in costs if costs[key] < FLAW)
    return leaders(list(filter(None, things)), costs, role)


def _plus(costs: Costs, more: Costs) -> Costs:
    return {key: cost + more.get(key, 0.0) for key, cost in costs.items()}


def _named(scene: Scene, said: Description, is_anchor: bool) -> Costs:
    if said.keys or (said.pronoun and is_anchor):
        return {key: 0.0 for key in said.keys if key in scene.things}
    vouched = any(it.ranks or COLOUR_WORDS.intersection(it.words) for it in said.walk())
    costs = scene.namer.costs(said, vouched=vouched and not is_anchor)
    if is_anchor:
        costs = {key: cost for key, cost in costs.items() if not scene.things[key].hidden}
    if said.is_placed or said.count:
        costs = _plus(costs, standing(scene, said, costs))
    if said.level:
        costs = _plus(costs, {key: _shelf_cost(scene, scene.things[key], said) for key in costs})
    if said.determiner == "that" and is_anchor:
        latest = next((key for key in reversed(scene.memory.recent) if key in costs), None)
        costs = {key: cost + OTHER_NAME * (key != latest) for key, cost in costs.items()}
    return costs


def _shelf_cost(scene: Scene, thing: Thing, said: Description) -> float:
    """The shelf is the one that a loose thing stands on, or one of a piece of furniture's own."""
    if thing.kind == "object" and said.words:
        return shelved(scene, thing, said.level) if parent(thing) else AMISS
    return 0.0 if thing.spaces[1:] else OTHER_NAME if said.words else FLAW


def _linked(scene: Scene, own: Costs, link: str, other: Description) -> Costs:
    """What "on the desk" or "by the window" adds to the cost of each thing."""
    things, is_place = scene.things, link in PLACE_LINKS
    if (rooms := scene.namer.rooms(other)) and link != "not":
        amiss = FLAW if is_place else AMISS
        return {key: amiss * (scene.resting(things[key]).room not in rooms) for key in own}
    anchors = fit(scene, other, is_anchor=True)
    near = {key: cost for key, cost in anchors.items() if cost < FLAW}
    if link == "not":
        return _without(scene, own, near)
    if not near:
        return dict.fromkeys(own, AMISS * bool(anchors))
    limit = FLAW if is_place or link in ("leftof", "rightof") else 2.5 * AMISS
    limit, best = LOOSE_NAME if other.pronoun and is_place else limit, min(near.values())
    costs = {}
    for key in (it for it in own if own[it] < FLAW):
        # The desk may be called a table, but only if the thing is in plain view on it.
        is_unseen = is_place and not scene.knows_place_of(things[key])
        apt = (it for it in near if not (is_unseen and near[it] - best >= LOOSE_NAME))
        options = (
            near[it] + related(scene, things[key], link, things[it], other.level) for it in apt
        )
        costs[key] = min(limit, *options)
    return costs


def _without(scene: Scene, own: Costs, unwanted: Costs) -> Costs:
    """Rules out what fits the unwanted words best, unless that would leave nothing as good."""
    best = leaders([it for it in scene.observation.things.values() if it.key in own], own)
    out = leaders([it for it in best if it.key in unwanted], unwanted)
    return {it.key: FLAW for it in out if len(out) < len(best)}
