from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    at,
    illustration,
    look,
    put,
    scenario,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.traps import leave_note, misread


@scenario("Guidance", tests="objects", hard=("clutter", "looking", "memory", "fallible"))
def spare_keys(draft: Draft) -> None:
    """Return unlabelled keys by comparing their cuts with a register, while people change desks."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    tops = [stage.furnish(it, "corridor") for it in (props.COUNTER, props.CONSOLE)]
    table = stage.furnish(props.DINING_TABLE, "corridor")
    desks = [stage.furnish(props.DESK, "shared_office", it) for it in dice.sample(props.BRIGHT, 4)]
    names = dice.sample(props.NAMES, draft.by_level(3, 3, 4, 4, 4))
    keys = look_alikes(draft, "key", len(names) + draft.by_level(2, 3, 3, 4, 4))
    cards = stage.spread([Item(props.CARD, label=illustration(it)) for it in keys], tops)
    owner = dict(zip(cards, names, strict=False))
    listed_at = dict(zip(owner, dice.shuffled(desks), strict=False))
    pages = [
        illustration(turned(draft, key), f"{owner[card]}, {listed_at[card].colour} desk")
        for card, key in zip(owner, keys, strict=False)
    ]
    register = stage.row([Item(props.PAPER, label=it) for it in pages], table)
    noted, mover = dice.sample(owner, 2)

    def elsewhere(card: Entity) -> Entity:
        return dice.pick([it for it in desks if it is not listed_at[card]])

    sits = listed_at | {noted: elsewhere(noted)}
    note = leave_note(draft, f"{owner[noted]} now sits at {sits[noted]}", "corridor")
    script.survey(table)
    script.read(*register)
    mix_ups = draft.by_level(0, 0, 1, 1, 1)
    looks = len(cards) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, cards), "I can't stand here all day. Whose is which?")
    script.ask(
        "Those pages show each person's key. The keys that were handed in are taped to the cards "
        "on the counter and the console table. Each card with somebody's key goes on their desk, "
        f"and the rest stay where they are. I'll hold up only {looks} cards in all."
    )
    script.examine(note)
    script.examine_all(cards)
    found = script.as_found(owner)
    for card, name in owner.items():
        script.move(card, sits[card], f"I've found {name}'s.")
        draft.choice(card, cards, late=True)
    before = list(script.oracle)
    sits[mover] = elsewhere(mover)
    draft.wearer.interjects(f"I've just been told that {owner[mover]} has moved to {sits[mover]}.")
    script.move(mover, sits[mover])
    for card, name in owner.items():
        marks.ends_up(card, sits[card], "objects", f"{name}'s key, {found[card]}")
    marks.keep(
        "No other card is on a desk at the end.",
        "error_detection",
        *(~at(card, desk) for card in cards if card not in owner for desk in desks),
    )
    draft.wearer.takes_neighbours(list(owner), draft.by_level(0, 1, 1, 1, 2), dice)
    draft.wearer.puts_elsewhere(desks, draft.by_level(0, 1, 0, 1, 1), dice)
    draft.twist("the late news", before)
    by_the_list = {put(noted, sits[noted]): put(noted, listed_at[noted])}
    draft.twist("the sticky note", [by_the_list.get(act, act) for act in script.oracle])
    misread(draft, cards, mix_ups)
