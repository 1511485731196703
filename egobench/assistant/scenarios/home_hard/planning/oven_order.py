from dataclasses import dataclass

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    at,
    close,
    is_,
    listed,
    look,
    put,
    scenario,
    turn_on,
    window,
)
from egobench.assistant.scenarios.home_hard.figures import heap, usual_count

OVEN = Kind("oven", "oven", "cupboard")
FLAVOURS = ("Lemon", "Cheese", "Spinach", "Banana", "Cinnamon", "Buckwheat", "Apple")
THAWING = 3


@dataclass(frozen=True)
class Meal:
    name: str
    time: int
    """In tens of seconds."""
    is_frozen: bool

    @property
    def pancakes(self) -> int:
        return self.time - THAWING * self.is_frozen


@scenario("Planning", tests="planning", hard=("planning", "memory", "looking", "fallible"))
def oven_order(draft: Draft) -> None:
    """Count stacks of pancakes to warm them in the right order, recalling which are frozen."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    fridge, freezer, oven = (
        stage.furnish(it, "kitchen") for it in (props.FRIDGE, props.FREEZER, OVEN)
    )
    tops = [stage.furnish(it, "kitchen") for it in (props.COUNTER, props.DINING_TABLE)]
    names, least = dice.sample(FLAVOURS, draft.by_level(4, 5, 5, 6, 6)), usual_count(draft, "stack")
    # The longest is frozen and the next is not, so that the count alone gets the first one wrong.
    frozen = [True, False, *dice.shuffled(n % 2 == 0 for n in range(len(names) - 2))]
    meals = [Meal(name, least + 5 - n, frozen[n]) for n, name in enumerate(names)]
    meal_of: dict[Entity, Meal] = {}
    for store in (fridge, freezer):
        kept = [it for it in meals if it.is_frozen == (store is freezer)]
        items = [
            Item(props.BOX, back=window(heap(draft, "stack", it.pancakes), it.name), shape="small")
            for it in kept
        ]
        meal_of |= zip(stage.row(items, store), kept, strict=True)

    script.prelude = "Dinner is in the fridge and in the freezer, which is the blue one inside."
    for n, box in enumerate(dice.shuffled(meal_of)):
        script.carry(box, tops[n % 2] if n < 2 else dice.pick(tops))
    script.do(close(fridge), close(freezer))
    for box in dice.sample(meal_of, draft.by_level(0, 1, 2, 3, 4)):
        script.carry(box, next(it for it in tops if it is not script.place_of(box)))
    draft.wearer.allows(len(meals), map(look, meal_of), "We've read enough boxes. Which is next?")
    script.ask(
        f"A box takes 10 seconds for each pancake in it, and {THAWING * 10} more from frozen. They "
        "must be ready together, so the one that needs longest goes in the oven first, and so on, "
        f"with no second tries. There's a window in the back, and I'll turn only {len(meals)} "
        "round in all. At the end, shut the oven and turn it on."
    )
    for top in tops:
        for box in script.things_at(top):
            script.examine(box)
    queue = sorted(meal_of, key=lambda box: -meal_of[box].time)
    unwanted = dice.pick(queue[2:]) if draft.level >= 1 else None
    baked = [box for box in queue if box is not unwanted]
    for box in baked:
        meal = meal_of[box]
        script.move(box, oven, f"The {meal.name.lower()} needs {meal.time * 10} seconds.")
        draft.choice(box, queue, late=True)
        if unwanted and box is baked[0]:
            assert unwanted.support
            name = meal_of[unwanted].name.lower()
            draft.wearer.interjects(
                f"On second thoughts, no {name}. That goes back where it came from, door shut."
            )
            script.move(unwanted, unwanted.support, shut=True)
            marks.ends_up(unwanted, unwanted.support, "memory", f"the {name}")
    script.guide("Close the oven and turn it on.", close(oven), turn_on(oven))
    if draft.level >= 2:
        draft.wearer.skips(close(oven))
    marks.result(
        f"The {listed(meal_of[it].name.lower() for it in baked)} end up in the oven, which is on.",
        "planning",
        *(at(box, oven) for box in baked),
        is_(oven, "running"),
    )
    marks.keep(
        "The oven, the fridge and the freezer are shut at the end.",
        "error_detection",
        *(is_(it, "closed") for it in (oven, fridge, freezer)),
    )
    marks.process(
        "They go in in that order, and nothing else does.",
        "memory",
        in_order=[put(box, oven) for box in baked],
        never=[put(unwanted, oven)] if unwanted else (),
    )
    by_count = sorted(baked, key=lambda box: -meal_of[box].pancakes)
    draft.twist("frozen", dict(zip(baked, by_count, strict=True)))
