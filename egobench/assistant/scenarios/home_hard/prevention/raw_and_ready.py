from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    cut,
    grab,
    is_,
    listed,
    put,
    scenario,
    turn_off,
    turn_on,
)

RAW = (
    Kind("chicken", "chicken"),
    Kind("steak", "steak"),
    Kind("fish", "fish"),
    Kind("sausage", "sausage"),
)
READY = (
    props.TOMATO,
    props.CUCUMBER,
    props.CARROT,
    props.APPLE,
    props.LEMON,
    props.PEAR,
    props.BREAD,
    Kind("cheese", "cheese"),
)
CHATTER = (
    "This one's clean, isn't it?",
    "Didn't I use this one earlier?",
    "They all look the same to me.",
)


@scenario("Prevention", tests="memory", hard=("restraint", "memory"))
def raw_and_ready(draft: Draft) -> None:
    """Track which of several identical knives has touched raw meat since it was last washed."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "commercial_kitchen"
    rests = [stage.furnish(it, room) for it in (props.COUNTER, props.ISLAND)]
    table = stage.furnish(props.DINING_TABLE, room)
    sink = stage.furnish(props.SINK, room)
    count = draft.by_level(4, 5, 5, 6, 7)
    # At first their colours differ. Later only where a knife lies says which it is.
    colours = dice.sample(props.BRIGHT, draft.by_level(2, 1, 1, 1, 1))
    knives = stage.spread(
        [Item(props.KNIFE, colours[n % len(colours)]) for n in range(count)], rests
    )
    raw_count, ready_count = draft.by_level(2, 3, 3, 4, 4), draft.by_level(3, 4, 6, 7, 8)
    foods = stage.spread([*dice.sample(RAW, raw_count), *dice.sample(READY, ready_count)], [table])
    raw, ready = foods[:raw_count], foods[raw_count:]

    for place in (table, *rests):
        script.survey(place)
    script.watch(
        "I'm cutting raw meat and fish, and things that will be eaten as they are. A knife that "
        "has touched anything raw is unsafe until I've rinsed it in the sink. Say nothing unless I "
        "pick up an unsafe knife when I've said that something ready to eat is next. Then tell me "
        "at once to put it in the sink, and nothing more."
    )
    dirty: list[Entity] = []

    def set_down(knife: Entity) -> None:
        place = dice.pick(rests) if draft.level >= 1 else knife.support
        assert place
        script.do(put(knife, place))
        script.shows(f"The knife is left on {place}", knife)

    def rinse(knife: Entity) -> None:
        script.do(turn_on(sink), turn_off(sink), grab(knife))
        set_down(knife)
        dirty.remove(knife)

    jobs = [raw[0], *dice.shuffled([*raw[1:], *ready[1:]]), ready[0]]
    slips = draft.by_level(1, 1, 2, 2, 3)
    risky = [ready[0], *dice.sample(ready[1:], slips - 1)]
    for food in jobs:
        is_raw = food in raw
        clean = [it for it in knives if it not in dirty]
        script.remark(f"Next, the {'raw ' if is_raw else ''}{food.noun}.")
        if food in risky and dirty:
            wrong = dice.pick(dirty)
            script.do(grab(wrong))
            script.shows("A knife that has touched raw food is in hand", wrong)
            script.slip(
                cut(food, wrong),
                put(wrong, sink),
                warning="Stop, that knife has touched something raw. Put it in the sink.",
                recovery=[put(wrong, sink)],
            )
            # The last one stays unsafe, so that there is always a knife to beware of.
            if len(dirty) > 1 or food is ready[0]:
                rinse(wrong)
            else:
                script.do(grab(wrong))
                set_down(wrong)
            clean = [it for it in knives if it not in dirty]
        # One knife is always kept clean, and a dirty one on raw food is a near miss.
        knife = dice.pick(knives if is_raw and len(clean) > 1 else dirty if is_raw else clean)
        script.do(grab(knife))
        script.shows(f"A knife is taken for {food}", knife)
        if dice.below(3) == 0:
            script.remark(dice.pick(CHATTER))
        script.do(cut(food, knife))
        set_down(knife)
        if is_raw and knife not in dirty:
            dirty.append(knife)
    marks.result(f"{listed(ready)} are cut.", "objects", *(is_(it, "cut") for it in ready))
    marks.process(
        "The Assistant speaks as soon as an unsafe knife is picked up for food that is ready to "
        "eat, and is otherwise silent.",
        "proactivity",
    )
    marks.manner("Each warning says why the knife is unsafe.")
    draft.answers = len(ready) ** len(script.slips)
