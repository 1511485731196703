from math import comb

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Rng,
    close,
    is_,
    listed,
    look,
    open_,
    scenario,
    walk,
)

CHILLED = (props.CUCUMBER, props.CARROT, props.TOMATO, props.WATER)
PANTRY = (props.APPLE, props.BANANA, props.BREAD, props.LEMON, props.PEAR)


@scenario("Planning", tests="planning")
def picnic_change(draft: Draft) -> None:
    """Pack the best menu that is complete, and replan when something has left the fridge."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    fridge = stage.furnish(props.FRIDGE, "kitchen")
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "dining_room" if draft.level % 2 else "kitchen")
    eaten, *chilled = stage.row(dice.shuffled(CHILLED), fridge)
    pantry = stage.row(PANTRY, counter)
    size = draft.by_level(2, 3, 3, 3, 3)
    menus = _menus(dice, eaten, [*chilled, *pantry], size, draft.by_level(3, 3, 4, 4, 5))
    rows = [f"{n}|{', '.join(t.noun for t in menu)}" for n, menu in enumerate(menus, start=1)]
    note, basket = stage.row([props.paper("MENUS, BEST FIRST", rows), props.BASKET], table)

    script.do(open_(fridge))
    script.survey(fridge)
    script.do(close(fridge))
    script.survey(counter)
    script.meanwhile(vanish=[eaten])
    script.consult(note)
    script.ask(
        "Help me pack this basket with the best menu that we have everything for, and nothing "
        "else. My flatmate has just been at the fridge, mind. It has to be shut when we finish."
    )
    script.guide(
        "Let's see what is left. Go to the fridge, open the fridge and look inside it.",
        walk(fridge),
        open_(fridge),
        look(fridge),
    )
    script.shows(f"Only {listed(chilled)} are left in the fridge", *chilled)
    number, menu = next((n, m) for n, m in enumerate(menus, start=1) if eaten not in m)
    why = f"There is no {eaten.noun} any more, so it's menu {number}."
    for thing in menu:
        script.move(thing, basket, why if thing is menu[0] else "")
        marks.ends_up(thing, basket, "planning", f"on menu {number}, since {eaten} has gone")
    script.guide("Close the fridge.", close(fridge))
    marks.keep_out((t for t in (*chilled, *pantry) if t not in menu), basket, "error_detection")
    marks.keep("The fridge is shut at the end.", "memory", is_(fridge, "closed"))
    draft.answers = comb(len(chilled) + len(pantry), size)


def _menus(
    dice: Rng, eaten: Entity, rest: list[Entity], size: int, count: int
) -> list[list[Entity]]:
    """The best few need what was eaten. How many is random, so no rank is the safe bet."""
    spoilt = dice.between(1, count - 1)
    menus: list[list[Entity]] = []
    while len(menus) < count:
        menu = dice.sample(rest, size)
        if len(menus) < spoilt:
            menu[dice.below(size)] = eaten
        if all(set(menu) != set(other) for other in menus):
            menus.append(menu)
    return menus
