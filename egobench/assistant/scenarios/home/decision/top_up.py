from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import NUMBERS, Draft, Item, Kind, scenario, sticker

BAG = Kind("bag", "bag")


@scenario("Decision", tests="objects")
def top_up(draft: Draft) -> None:
    """Count what is lying in different rooms, and choose the packs that make up the shortfall."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    desk, *seen, store, larder = props.tables(draft, draft.by_level(5, 5, 5, 6, 6))
    kinds = dice.sample((props.APPLE, props.LEMON, props.PEAR), 2)
    held = [dice.between(2, len(seen) * 2) for _ in kinds]
    stage.spread([k for k, n in zip(kinds, held, strict=True) for _ in range(n)], seen)

    sizes = range(2, draft.by_level(6, 6, 7, 7, 7))
    short = [dice.pick(sizes) for _ in kinds]
    promised = dice.between(1, 2) if draft.level >= 2 else 0
    needed = [held[0] + short[0] + promised, held[1] + short[1]]
    rows = [f"{kind.noun}s|{n}" for kind, n in zip(kinds, needed, strict=True)]
    note = stage.place(props.paper("NEEDED FOR THE FAIR", rows), desk, -0.5)
    packs = [
        stage.row(
            [
                Item(pack, colour, sticker(f"{size} {kind.noun.upper()}S"))
                for size, colour in zip(sizes, dice.shuffled(props.COLOURS), strict=False)
            ],
            place,
        )
        for kind, pack, place in zip(kinds, (BAG, props.BOX), (store, larder), strict=True)
    ]

    script.consult(note)
    for place in seen:
        script.survey(place)
    for row, place in zip(packs, (store, larder), strict=True):
        script.survey(place)
        script.read(*row)
    gift = f" My neighbour will bring {NUMBERS[promised]} more of the {kinds[0].noun}s."
    script.ask(
        f"You've now seen all the loose fruit I have.{gift if promised else ''} Which single pack "
        f"of each fruit brings me to exactly the numbers on my list? I want those two on {desk}."
    )
    chosen = [row[sizes.index(lack)] for row, lack in zip(packs, short, strict=True)]
    for kind, pack, have, lack in zip(kinds, chosen, held, short, strict=True):
        script.move(pack, desk, f"I counted {have}, and you are {lack} short.")
        marks.ends_up(pack, desk, "memory", f"{lack} {kind.noun}s")
    marks.first_try((p for row in packs for p in row if p not in chosen), [desk], "objects")
    draft.answers = len(sizes) ** len(kinds)
