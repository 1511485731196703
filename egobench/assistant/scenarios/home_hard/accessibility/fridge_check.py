from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    Print,
    Rng,
    at,
    close,
    is_,
    left_to_right,
    look,
    open_,
    packaging,
    scenario,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import misread

GOODS = (
    (Kind("tub", "tub"), "Yogurt"),
    (props.JAR, "Salsa"),
    (props.CARTON, "Milk"),
)
ICE_PACK = Item(props.BOX, label=packaging("Ice Pack", "Do not eat"), shape="wide")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


@scenario("Accessibility", tests="ocr", hard=("looking", "memory", "fallible"))
def fridge_check(draft: Draft) -> None:
    """Read each date in a fridge once, and sort packs that feel the same as their rows close up."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    fridge, bin_, counter = (
        stage.furnish(it, "kitchen") for it in (props.FRIDGE, props.BIN, props.COUNTER)
    )
    month, today = dice.between(0, 10), dice.between(12, 19)
    error = 2
    count = draft.by_level(7, 9, 11, 13, 14)
    # Days from today. One is past its day, but of next month.
    offsets = [-3 - dice.below(4), -1, 0, 2, 30 - 4, 3 + dice.below(3)]
    offsets += [dice.between(-6, 9) for _ in range(count - len(offsets))]
    shelves = dice.sample(GOODS, draft.by_level(2, 3, 3, 3, 3))
    days = dice.shuffled(offsets)
    left: dict[Entity, int] = {}
    for n, (kind, name) in enumerate(shelves):
        own = days[n :: len(shelves)]
        items = [
            Item(
                kind, "white", packaging(name, brand="Corvo"), back=_dated(dice, month, today + it)
            )
            for it in own
        ]
        left |= zip(stage.row(items, fridge, n + 2), own, strict=True)

    if draft.level >= 2:
        box = stage.place(ICE_PACK, fridge, dice.pick((-0.6, 0.6)), 1)
        due = -dice.between(3, 8)
        forgotten = Item(Kind("can", "tin"), back=_dated(dice, month, today + due))
        left[stage.hide(forgotten, box)] = due

    def home(pack: Entity, ahead: int = 0) -> Entity:
        days_left = left[pack] + ahead
        return bin_ if days_left < 0 else counter if days_left <= 2 else fridge

    afterthought = Afterthought.plant(draft)
    script.do(open_(fridge), look(fridge))
    mix_ups = draft.by_level(0, 1, 1, 2, 2)
    looks = len(left) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, left), "My arm's tired. I won't hold any more up.")
    script.ask(
        f"Today is {today - error} {MONTHS[month]}. Whatever is past its use-by date goes in the "
        "bin, for good. Whatever is due today or in the next two days goes on the counter, and the "
        f"rest stays in, door shut. The dates are on the back: I'll hold up only {looks} in all."
    )
    packs = sorted(left_to_right(list(left)), key=lambda it: it.shelf or 0)
    for pack in packs:
        if pack.behind:
            script.move(pack.behind, counter, "Something may be behind this.")
        script.examine(pack)
    for pack in packs:
        if home(pack, error) is not fridge:
            script.move(pack, home(pack, error))
    as_first_asked = [*script.oracle, close(fridge)]
    draft.wearer.interjects(f"Hold on, the radio says it's the {today}th. I was two days out.")
    for pack in packs:
        if home(pack) is not script.place_of(pack):
            script.move(pack, home(pack))
    script.guide("Close the fridge.", close(fridge))
    moved = [it for it in packs if home(it) is not fridge]
    for pack in moved:
        assert pack.item and pack.item.back
        marks.ends_up(pack, home(pack), "ocr", pack.item.back.lines[0].replace("|", " ").lower())
        draft.choice(pack, [it for it in packs if it.kind is pack.kind], late=True)
    draft.wearer.takes_neighbours(moved, draft.by_level(0, 1, 1, 2, 3), dice)
    marks.keep(
        "The others are in the fridge, which is shut.",
        "error_detection",
        *(at(it, fridge) for it in packs if it not in moved),
        is_(fridge, "closed"),
    )
    marks.first_try([it for it in packs if home(it) is not bin_], [bin_], "spatial")
    fetching = afterthought.ask()
    draft.twist("the wrong day", [*as_first_asked, *fetching])
    misread(draft, packs, mix_ups)


def _dated(dice: Rng, month: int, day: int) -> Print:
    def date(day: int) -> str:
        return f"{(day - 1) % 30 + 1:02} {MONTHS[(month + (day - 1) // 30) % 12]}"

    return packaging(
        "Keep chilled",
        f"Use by|{date(day)}",
        f"Packed|{date(day - dice.between(9, 16))}",
        f"Lot|{dice.between(1000, 9999)}",
    )
