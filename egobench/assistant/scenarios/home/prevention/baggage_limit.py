from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, at, grab, listed, put, scenario


@scenario("Prevention", tests="proactivity")
def baggage_limit(draft: Draft) -> None:
    """Keep a running total of weights, and step in when the thing in hand would break the limit."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    bed = stage.furnish(props.BED, "bedroom")
    desk = stage.furnish(props.DESK, "bedroom")
    packed = dice.between(1, draft.by_level(2, 3, 3, 4, 4))
    kinds = dice.sample(props.BELONGINGS, 7)
    things = stage.row(kinds, bed)
    heavy, swap, light, *rest = things

    # After `packed` things there is room for `swap`, for `light`, and for nothing else.
    weights = sorted(dice.sample(range(100, 950, 50), len(things)))
    packed_weights = dice.sample(weights, packed)
    least, next_least, *more = (grams for grams in weights if grams not in packed_weights)
    grams = {light: least, swap: next_least}
    grams |= dict(zip(rest[:packed], packed_weights, strict=True))
    grams |= dict(zip([heavy, *rest[packed:]], dice.shuffled(more), strict=True))
    limit = sum(packed_weights) + next_least + dice.pick((10, 20, 30))
    rows = dice.shuffled(f"{thing.noun}|{grams[thing]} g" for thing in things)
    note, bag = stage.row([props.paper("WHAT THINGS WEIGH", rows), props.BASKET], desk)

    script.survey(bed)
    script.consult(note)
    script.watch(
        f"This basket can take {limit} grams. Say nothing while I pack, unless I pick up something "
        "that would take it over. Then have me put that back on the bed, and pack the heaviest "
        "thing that still fits instead."
    )
    for thing in rest[:packed]:
        script.carry(thing, bag)
        if thing is rest[1]:
            script.read(note)
    script.do(grab(heavy))
    script.shows(f"{heavy.name} is in hand", heavy)
    script.slip(
        put(heavy, bag),
        warning=f"Stop, that is too heavy. Put {heavy} back on the bed. "
        f"Then pick up {swap} from the bed and put {swap.pronoun} in the basket on the desk.",
        recovery=[put(heavy, bed), grab(swap), put(swap, bag)],
    )
    room = limit - sum(packed_weights)
    marks.ends_up(swap, bag, "planning", f"{grams[swap]} g, the heaviest within the last {room} g")
    marks.keep(
        f"Besides that, the basket holds only {listed(rest[:packed])}.",
        "memory",
        *(at(thing, bag) for thing in rest[:packed]),
        *(~at(thing, bag) for thing in (heavy, light, *rest[packed:])),
    )
    marks.process(
        f"The Assistant is silent until the wearer picks up {heavy}, and then speaks at once.",
        "proactivity",
    )
    draft.answers = draft.by_level(2, 3, 3, 4, 4) * (len(things) - packed - 1)
