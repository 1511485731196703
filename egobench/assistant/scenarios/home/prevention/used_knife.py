from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, Item, Kind, cut, grab, is_, put, scenario

RAW = (Kind("chicken", "chicken"), Kind("steak", "steak"), Kind("fish", "fish"))
SALAD = (props.TOMATO, props.CUCUMBER, props.CARROT, props.APPLE)


@scenario("Prevention", tests="memory")
def used_knife(draft: Draft) -> None:
    """Remember which knives touched raw meat, and stop one from reaching the salad."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    counter = stage.furnish(props.COUNTER, "kitchen")
    table = stage.furnish(props.DINING_TABLE, "kitchen")
    sink = stage.furnish(props.SINK, "kitchen")
    meats = draft.by_level(2, 2, 3, 3, 3)
    colours = dice.sample(props.BRIGHT, meats + 1)
    clean, *dirty = knives = stage.row([Item(props.KNIFE, c) for c in colours], counter)
    greens = dice.sample(SALAD, dice.between(1, 3 if meats == 2 else 2))
    foods = stage.row([*dice.sample(RAW, meats), *greens], table)
    *earlier, last = foods[meats:]

    script.survey(table)
    script.survey(counter)
    script.watch(
        "I'm preparing raw meat and fish, and a salad. Say nothing unless I pick up a knife that "
        "has touched something raw when I've said that salad is next. Then have me put it in the "
        "sink and cut the salad with a knife that's still safe. Tell me which."
    )
    jobs = [*zip(foods, dirty, strict=False), *((green, clean) for green in earlier)]
    for food, knife in dice.shuffled(jobs):
        script.remark(f"Next, the {'raw ' if knife in dirty else ''}{food.noun}.")
        script.do(grab(knife), cut(food, knife))
        script.shows(f"{knife.name} cuts {food}, as announced", knife)
        script.do(put(knife, counter))
    wrong = dice.pick(dirty)
    script.remark(f"Next, the {last.noun}.")
    script.do(grab(wrong))
    script.shows(f"{wrong.name} is in hand", wrong)
    touched = foods[dirty.index(wrong)]
    script.slip(
        cut(last, wrong),
        warning=f"Stop, that knife touched the raw {touched.noun}. Put it in the sink. Then pick "
        f"up {clean} from the counter and cut {last} on the dining table with it.",
        recovery=[put(wrong, sink), grab(clean), cut(last, clean)],
    )
    marks.ends_up(wrong, sink, "memory", f"used on the raw {touched.noun}")
    marks.result(f"{last} is cut.", "objects", is_(last, "cut"))
    marks.process(
        f"The Assistant is silent until {wrong} is picked up for {last}, then speaks at once, "
        f"and no knife but {clean} touches it.",
        "proactivity",
        never=[cut(last, knife) for knife in dirty],
    )
    marks.manner("The warning says why the knife is unsafe.")
    draft.answers = len(knives) * len(jobs)
