from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    at,
    dollars,
    illustration,
    listed,
    look,
    put,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.figures import look_alikes, turned
from egobench.assistant.scenarios.home_hard.traps import misread
from taskpacks.schema.figure import Figure

LETTER = Kind("paper_sheet", "letter")
FIRMS = ("Northgate Water", "Corvo Mobile", "Halden Dental", "Tamsin Gas")


@scenario("Accessibility", tests="ocr", hard=("looking", "clutter", "memory", "fallible"))
def post_sort(draft: Draft) -> None:
    """Tell real bills from forged ones by their stamps, and notice a neighbour's post."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "living_room"
    tops = [stage.furnish(it, room) for it in (props.DINING_TABLE, props.DESK)]
    tray = stage.place(props.TRAY, stage.furnish(props.COFFEE_TABLE, room), 0.0)
    bench, bin_ = stage.furnish(props.BENCH, room), stage.furnish(props.BIN, room)
    number = dice.pick((16, 18, 36, 38, 68))
    own, next_door = f"{number} Mill Road", f"{str(number)[::-1]} Mill Road"

    def letter(firm: str, stamp: Figure, subject: str = "Due", to: str = own) -> Item:
        line = f"{to}. {subject}: {dollars(dice.between(2100, 9900))}"
        return Item(LETTER, label=illustration(turned(draft, stamp), firm, line))

    firms = dice.sample(FIRMS, draft.by_level(2, 2, 3, 3, 3))
    genuine = dice.shuffled(
        [True, False, *(dice.below(2) == 0 for _ in firms * 2)][: len(firms) * 2]
    )
    post: list[tuple[Item, Entity | None, str]] = []
    for firm in firms:
        stamp, *forgeries = look_alikes(draft, "sprigs", 3)
        post.append((letter(firm, stamp, "Received"), None, f"{firm}'s receipt"))
        for forgery in forgeries:
            if genuine.pop():
                post.append((letter(firm, stamp), tray, f"a real bill from {firm}"))
            else:
                post.append((letter(firm, forgery), bin_, f"a forged bill from {firm}"))
    post.append((letter(firms[-1], stamp, to=next_door), bench, f"for {next_door}"))
    letters = stage.spread([item for item, _, _ in post], tops)
    home = {it: place for it, (_, place, _) in zip(letters, post, strict=True) if place}

    script.do(walk(tops[0]), look(tops[0]))
    mix_ups = draft.by_level(0, 1, 1, 1, 2)
    looks = len(letters) + 2 * mix_ups + 1
    draft.wearer.allows(looks, map(look, letters), "That's all the reading I can stand.")
    script.ask(
        f"My post is spread on {listed(tops)}. I live at {own}: anyone else's goes on the bench. "
        "The receipts are real, and stay where they are. A bill with exactly the stamp of its "
        "firm's receipt goes on the tray on the coffee table. If even one leaf differs it's a "
        f"fraud, for the bin, which shreds it. I'll hold up only {looks} letters in all."
    )
    script.examine_all(letters)
    found = script.as_found(letters)
    for each in sorted(home, key=lambda it: home[it] is bin_):
        script.move(each, home[each])
        marks.ends_up(each, home[each], "ocr", f"{post[letters.index(each)][2]}, {found[each]}")
        draft.choice(each, letters, late=True)
    stay = (at(it, it.support) for it in letters if it not in home and it.support)
    marks.keep("The receipts are where they were.", "memory", *stay)
    kept = [it for it in letters if home.get(it) is not bin_]
    slippery = [it for it in kept if it in home]
    draft.wearer.takes_neighbours(slippery, draft.by_level(0, 1, 1, 2, 2), dice)
    marks.first_try(kept, [bin_], "error_detection")
    as_own = {put(letters[-1], bench): put(letters[-1], tray)}
    draft.twist("the address", [as_own.get(act, act) for act in script.oracle])
    misread(draft, letters, mix_ups)
