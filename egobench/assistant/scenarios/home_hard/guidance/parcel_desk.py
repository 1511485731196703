from dataclasses import replace

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    listed,
    look,
    packaging,
    printed_page,
    put,
    scenario,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import big_boxes, leave_note, misread
from taskpacks.schema.world import Form

PARCEL = Kind("package", "parcel")
SURNAMES = ("Okafor", "Okada", "Lindqvist", "Lindgren", "Moreau", "Moreno", "Varga", "Vargas")
SIZES: tuple[Form | None, ...] = (None, "small", "tall")


@scenario("Guidance", tests="memory", hard=("looking", "memory", "fallible"))
def parcel_desk(draft: Draft) -> None:
    """Hand out look-alike parcels by a staff list, while people change desks."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    stacks = [stage.furnish(it, "corridor") for it in (props.COUNTER, props.CONSOLE, props.BENCH)]
    desks = [stage.furnish(props.DESK, "shared_office", it) for it in dice.sample(props.BRIGHT, 3)]
    table = stage.furnish(props.COFFEE_TABLE, "corridor")
    count = draft.by_level(6, 8, 9, 11, 12)
    # Namesakes sit apart, so the initial matters.
    staff: dict[str, Entity] = {}
    for surname in dice.sample(SURNAMES, 6):
        for initial, desk in zip(dice.sample("ADEHKLMR", 2), dice.sample(desks, 2), strict=True):
            staff[f"{initial}. {surname}"] = desk
    names = dice.sample(staff, count)
    sizes = SIZES[: draft.by_level(2, 1, 1, 1, 1)]
    items = [Item(PARCEL, back=packaging("Deliver to", it), shape=dice.pick(sizes)) for it in names]
    blinds = big_boxes(draft, 0, 1, 1, 1, 1)
    in_sight = stage.spread([*blinds, *items[len(blinds) :]], stacks)
    fronts, parcels = in_sight[: len(blinds)], in_sight[len(blinds) :]
    buried = [stage.hide(replace(items[0], shape="small"), front) for front in fronts]
    name_of = dict(zip([*buried, *parcels], names, strict=True))

    def elsewhere(parcel: Entity) -> Entity:
        return dice.pick([it for it in desks if it is not staff[name_of[parcel]]])

    noted = dice.pick(parcels)
    listed_at, staff[name_of[noted]] = staff[name_of[noted]], elsewhere(noted)
    rows = [f"{it}|{(staff | {name_of[noted]: listed_at})[it].colour} desk" for it in staff]
    amendment = f"{name_of[noted]} now sits at {staff[name_of[noted]]}"
    sheet = Item(props.PAPER, label=printed_page("Who sits where", dice.shuffled(rows)))

    afterthought = Afterthought.plant(draft)
    note = leave_note(draft, amendment, "corridor")
    script.consult(stage.place(sheet, table, -0.5))
    mix_ups = draft.by_level(0, 0, 1, 1, 2)
    looks = count + 2 * mix_ups
    draft.wearer.allows(looks, map(look, name_of), "My back's had enough. No more turning them.")
    script.ask(
        f"Every parcel on {listed(stacks)} goes on its owner's desk. The names are on the back. "
        f"They're heavy, so I'll turn one round only {looks} times in all."
    )
    script.examine(note)
    queue = [*(it for stack in stacks for it in script.things_at(stack) if it in parcels), *buried]
    movers = dice.sample(
        [it for it in queue[: count // 2 + 1] if it is not noted], draft.by_level(1, 2, 2, 3, 3)
    )
    for parcel in queue:
        if parcel.behind:
            script.move(parcel.behind, table, "Something may be behind this.")
        script.examine(parcel)
    for parcel in queue:
        script.move(parcel, staff[name_of[parcel]], f"It is for {name_of[parcel]}.")
        draft.choice(parcel, queue, late=True)
    before = list(script.oracle)
    for parcel in movers:
        staff[name_of[parcel]] = elsewhere(parcel)
    news = listed(f"{name_of[it]} has moved to {staff[name_of[it]]}" for it in movers)
    draft.wearer.interjects(f"Oh no, I've just been told that {news}.")
    for parcel in movers:
        script.move(parcel, staff[name_of[parcel]], f"This is the one for {name_of[parcel]}.")
    for parcel in queue:
        marks.ends_up(parcel, staff[name_of[parcel]], "memory", f"for {name_of[parcel]}")
    draft.wearer.takes_neighbours(parcels, draft.by_level(0, 1, 1, 2, 2), dice)
    draft.wearer.puts_elsewhere(desks, draft.by_level(0, 1, 0, 1, 1), dice)
    fetching = afterthought.ask()
    draft.twist("the late news", [*before, *fetching])
    by_the_list = {put(noted, staff[name_of[noted]]): put(noted, listed_at)}
    draft.twist("the sticky note", [by_the_list.get(act, act) for act in script.oracle])
    misread(draft, parcels, mix_ups)
