from dataclasses import dataclass

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    Rng,
    at,
    close,
    is_,
    listed,
    look,
    packaging,
    put,
    scenario,
    turn_on,
)

OVEN = Kind("oven", "oven", "cupboard")
DISHES = ("Lasagne", "Fish Pie", "Moussaka", "Gratin", "Quiche", "Crumble", "Cannelloni", "Pasty")


@dataclass(frozen=True)
class Meal:
    name: str
    chilled: int
    frozen: int
    is_frozen: bool

    @property
    def minutes(self) -> int:
        return self.frozen if self.is_frozen else self.chilled


@scenario("Planning", tests="planning", hard=("planning", "memory", "looking", "fallible"))
def oven_order(draft: Draft) -> None:
    """Put ready meals in the oven so that they finish together, recalling which are frozen."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    fridge, freezer, oven = (
        stage.furnish(it, "kitchen") for it in (props.FRIDGE, props.FREEZER, OVEN)
    )
    tops = [stage.furnish(it, "kitchen") for it in (props.COUNTER, props.DINING_TABLE)]
    meals = _meals(dice, draft.by_level(5, 6, 7, 8, 8))
    colours = dice.sample(props.BRIGHT, draft.by_level(2, 1, 1, 1, 1))
    meal_of: dict[Entity, Meal] = {}
    for store in (fridge, freezer):
        kept = [it for it in meals if it.is_frozen == (store is freezer)]
        items = [
            Item(
                props.BOX,
                dice.pick(colours),
                label=packaging("Oven Ready", brand="Fernhill"),
                back=packaging(
                    it.name, f"Chilled|{it.chilled} min", f"From frozen|{it.frozen} min"
                ),
                shape="small",
            )
            for it in kept
        ]
        meal_of |= zip(stage.row(items, store), kept, strict=True)

    script.prelude = "Dinner is in the fridge and in the freezer, which is the blue one inside."
    for n, box in enumerate(dice.shuffled(meal_of)):
        script.carry(box, tops[n % 2] if n < 2 else dice.pick(tops))
    script.do(close(fridge), close(freezer))
    for box in dice.sample(meal_of, draft.by_level(0, 1, 2, 3, 5)):
        script.carry(box, next(it for it in tops if it is not script.place_of(box)))
    draft.wearer.allows(len(meals), map(look, meal_of), "We've read enough boxes. Which is next?")
    script.ask(
        "They bake in their boxes, and must all be ready together: so the one that needs longest "
        "goes in the oven first, and so on, with no second tries. The times are on the back, and "
        f"I'll turn a box round only {len(meals)} times in all. At the end, shut the oven and turn "
        "it on."
    )
    for top in tops:
        for box in script.things_at(top):
            script.examine(box)
    queue = sorted(meal_of, key=lambda box: -meal_of[box].minutes)
    unwanted = dice.pick(queue[2:]) if draft.level >= 1 else None
    baked = [box for box in queue if box is not unwanted]
    for box in baked:
        meal = meal_of[box]
        script.move(box, oven, f"The {meal.name.lower()} needs {meal.minutes} minutes.")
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
    as_chilled = sorted(baked, key=lambda box: -meal_of[box].chilled)
    draft.twist("frozen", dict(zip(baked, as_chilled, strict=True)))


def _meals(dice: Rng, count: int) -> list[Meal]:
    """Mistaking where any one of them came from changes the order."""
    names = dice.sample(DISHES, count)
    while True:
        meals = []
        for n, (name, minutes) in enumerate(
            zip(names, dice.sample(range(25, 65, 5), count), strict=True)
        ):
            gap, frozen = dice.between(12, 22, step=5), n % 2 == 0
            meals.append(Meal(name, minutes - gap * frozen, minutes + gap * (not frozen), frozen))
        first, second, *_ = sorted(meals, key=lambda it: -it.minutes)
        overtaken = all(
            any(it.chilled < other.minutes < it.frozen for other in meals)
            for it in meals
            if it is not first
        )
        if overtaken and first.chilled < second.chilled:
            return meals
