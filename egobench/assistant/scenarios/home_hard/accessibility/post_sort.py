from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    at,
    dollars,
    listed,
    look,
    printed_page,
    put,
    scenario,
    walk,
)
from egobench.assistant.scenarios.home_hard.afterthought import Afterthought
from egobench.assistant.scenarios.home_hard.traps import misread

LETTER = Kind("paper_sheet", "letter")
FIRMS = ("Northgate Water", "Brightline Energy", "Corvo Mobile", "Halden Dental", "Tamsin Gas")
OFFERS = ("You could save", "Donate just", "Cover from only")


@scenario("Accessibility", tests="ocr", hard=("looking", "clutter", "memory", "fallible"))
def post_sort(draft: Draft) -> None:
    """Find the bills that no receipt settles, and a neighbour's post, among like letters."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room = "living_room"
    tops = [stage.furnish(it, room) for it in (props.DINING_TABLE, props.DESK, props.COUNTER)]
    tops = tops[: draft.by_level(2, 2, 3, 3, 3)]
    tray = stage.place(props.TRAY, stage.furnish(props.COFFEE_TABLE, room), 0.0)
    bench, bin_ = stage.furnish(props.BENCH, room), stage.furnish(props.BIN, room)
    number = dice.pick((16, 18, 36, 38, 68))
    own, next_door = f"{number} Mill Road", f"{str(number)[::-1]} Mill Road"

    def letter(firm: str, subject: str, reference: int, cents: int, to: str = own) -> Item:
        lines = [f"To the occupier, {to}", f"Reference|{reference}", f"{subject}|{dollars(cents)}"]
        return Item(
            LETTER, label=printed_page(firm, lines, note="Please keep this for your records.")
        )

    post: list[tuple[Item, Entity, str]] = []
    firms = dice.sample(FIRMS, draft.by_level(2, 3, 4, 5, 5))
    unsettled: list[int] = []
    for n, firm in enumerate(firms):
        reference, cents = (
            dice.between(10, 98) * 1000 + dice.pick((368, 386, 638, 836)),
            dice.between(2100, 9900),
        )
        # A receipt for the same sum, with two digits changed round, is for last month's bill.
        paid = n % 2 == 0
        other = reference // 100 * 100 + reference % 10 * 10 + reference // 10 % 10
        if not paid:
            unsettled.append(len(post))
        state = "paid" if paid else "unpaid"
        post.append(
            (
                letter(firm, "Amount due", reference, cents),
                bin_ if paid else tray,
                f"{firm}'s {state} bill",
            )
        )
        post.append(
            (
                letter(firm, "Payment received", reference if paid else other, cents),
                bin_,
                f"{firm}'s receipt",
            )
        )
    for n in range(draft.by_level(2, 2, 2, 2, 3)):
        bill = letter(
            firms[n], "Amount due", dice.between(10000, 99999), dice.between(2100, 9900), next_door
        )
        post.append((bill, bench, f"for {next_door}"))
    for _ in range(draft.by_level(0, 1, 1, 2, 2)):
        offer = letter(
            "Marwick Direct", dice.pick(OFFERS), dice.between(10000, 99999), dice.between(500, 9900)
        )
        post.append((offer, bin_, "an advertisement"))
    letters = stage.spread([item for item, _, _ in post], tops)
    home = {it: place for it, (_, place, _) in zip(letters, post, strict=True)}

    afterthought = Afterthought.plant(draft)
    script.do(walk(tops[0]), look(tops[0]))
    mix_ups = draft.by_level(0, 1, 1, 2, 3)
    looks = len(letters) + 2 * mix_ups
    draft.wearer.allows(looks, map(look, letters), "That's all the reading I can stand.")
    script.ask(
        f"My post is spread on {listed(tops)}. I live at {own}: anyone else's goes on the bench. A "
        "bill of mine goes on the tray on the coffee table, unless there's a receipt with the very "
        "same reference. All the rest goes in the bin, which shreds it. I'll hold up only "
        f"{looks} letters in all."
    )
    queue = [it for top in tops for it in script.things_at(top)]
    for each in queue:
        script.examine(each)
    for each in sorted(queue, key=lambda it: home[it] is bin_):
        script.move(each, home[each])
    kept = [it for it in letters if home[it] is not bin_]
    for each, (_, place, what) in zip(letters, post, strict=True):
        if each in kept:
            marks.ends_up(each, place, "ocr", what)
            draft.choice(each, letters, late=True)
    marks.result(
        "The other letters end up in the bin.",
        "memory",
        *(at(it, bin_) for it in letters if it not in kept),
    )
    draft.wearer.takes_neighbours(kept, draft.by_level(0, 1, 1, 2, 3), dice)
    marks.first_try(kept, [bin_], "error_detection")
    afterthought.ask()
    shredded = {put(letters[n], tray): put(letters[n], bin_) for n in unsettled}
    draft.twist("the other reference", [shredded.get(act, act) for act in script.oracle])
    misread(draft, letters, mix_ups)
