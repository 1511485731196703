from math import perm

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import Draft, close, grab, listed, open_, put, scenario


@scenario("Finding", tests="memory")
def put_away(draft: Draft) -> None:
    """Recall which closed cabinet each thing went into, without opening any other."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    table, other = props.tables(draft, 3)[::2]
    count = draft.by_level(5, 5, 6, 6, 6)
    cabinets = [
        stage.furnish(props.CABINET, (table, other)[n % 2].room, colour)
        for n, colour in enumerate(dice.sample(props.COLOURS, count))
    ]
    things = stage.row(dice.sample(props.BELONGINGS, draft.by_level(3, 4, 4, 4, 5)), table)
    unused = dice.shuffled(cabinets)

    home = {}
    for thing in things:
        home[thing] = unused.pop()
        script.carry(thing, home[thing])
        script.do(close(home[thing]))
    wanted = dice.sample(things, 2)
    for thing in (wanted[0], dice.pick(things))[: draft.by_level(0, 0, 1, 2, 1)]:
        before, home[thing] = home[thing], unused.pop()
        script.carry(thing, home[thing])
        script.do(close(home[thing]), close(before))
    script.ask(
        f"Now I need {listed(dice.shuffled(wanted))} again, on {other}. These doors squeak and "
        "the baby's asleep, so I can only open the right cabinets. Which are they?"
    )
    for thing in wanted:
        script.guide(
            f"Open {script.name(home[thing])}. Take {thing} from {home[thing]} "
            f"and put {thing.pronoun} {script.locate(other)}.",
            open_(home[thing]),
            grab(thing),
            put(thing, other),
        )
        marks.ends_up(thing, other, "memory")
    right = [home[thing] for thing in wanted]
    marks.process(
        f"After the question, no cabinet is opened but {listed(right)}.",
        "spatial",
        never=[open_(cabinet) for cabinet in cabinets if cabinet not in right],
    )
    draft.answers = perm(count, 2)
