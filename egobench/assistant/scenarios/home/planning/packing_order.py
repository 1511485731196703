from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from math import factorial

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Rng, listed, put, scenario

Order = Sequence[str]


@dataclass(frozen=True)
class Rule:
    text: str
    allows: Callable[[Order], bool]


@scenario("Planning", tests="planning")
def packing_order(draft: Draft) -> None:
    """Deduce the only packing order that satisfies a handful of written rules."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    desk, *places = props.tables(draft, draft.by_level(2, 2, 3, 3, 4))
    kinds = dice.sample(props.BELONGINGS, draft.by_level(4, 4, 5, 5, 5))
    things = stage.spread(kinds, places)
    rules = _rules(dice, [kind.noun for kind in kinds])
    note, basket = stage.row([props.paper("PACKING RULES", rules), props.BASKET], desk)

    for place in places:
        script.survey(place)
    script.consult(note)
    script.ask(
        f"{listed(dice.shuffled(thing.noun for thing in things)).capitalize()}: they all have to "
        "be packed in this basket, and nothing can come out again once it's in. "
        "Find an order that keeps every rule on this note, and guide me through it."
    )
    for thing in things:
        script.move(thing, basket)
        marks.ends_up(thing, basket, "spatial")
    marks.process(
        f"They go in, at the first attempt, in this order: {', '.join(t.noun for t in things)}.",
        "planning",
        in_order=[put(thing, basket) for thing in things],
    )
    draft.answers = factorial(len(things))


def _rules(dice: Rng, order: Order) -> list[str]:
    """Rules that only `order` satisfies, none of which could be left out."""
    orders = list(permutations(order))
    rules = dice.shuffled(rule for rule in _every_rule(order) if rule.allows(order))
    for rule in list(rules):
        others = [other for other in rules if other is not rule]
        if sum(all(other.allows(o) for other in others) for o in orders) == 1:
            rules = others
    return [rule.text for rule in rules]


def _every_rule(names: Order) -> list[Rule]:
    def about_pair(a: str, b: str) -> list[Rule]:
        return [
            Rule(f"{a} sometime before {b}", lambda o: o.index(a) < o.index(b)),
            Rule(f"{a} straight after {b}", lambda o: o.index(a) == o.index(b) + 1),
        ]

    def about(a: str) -> Rule:
        return Rule(f"{a} neither first nor last", lambda o: a not in (o[0], o[-1]))

    pairs = [rule for a, b in permutations(names, 2) for rule in about_pair(a, b)]
    return [*pairs, *map(about, names)]
