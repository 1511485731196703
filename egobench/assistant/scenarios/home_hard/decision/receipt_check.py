from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Entity,
    Item,
    Kind,
    Rng,
    at,
    dollars,
    grab,
    packaging,
    put,
    receipt,
    scenario,
    shelf_tag,
    walk,
)

GOODS = (
    (props.JAR, "Honey"), (props.JAR, "Olives"), (props.CAN, "Chickpeas"), (props.CAN, "Peaches"),
    (props.BOX, "Muesli"), (props.BOX, "Crackers"), (props.CARTON, "Passata"),
    (props.CARTON, "Custard"),
)  # fmt: skip


@scenario("Decision", tests="memory", hard=("memory", "clutter", "looking", "fallible"))
def receipt_check(draft: Draft) -> None:
    """Check a receipt against shelf tags that went by while the wearer was still choosing."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    room, clutter = "grocery_store", draft.by_level(0.2, 0.4, 0.5, 0.6, 0.7)
    shelves = [stage.furnish(it, room, clutter=clutter) for it in props.SHOP_FITTINGS]
    cart = stage.furnish(props.CART, room)
    counter, desk = stage.furnish(props.COUNTER, "corridor"), stage.furnish(props.DESK, "corridor")
    goods = dice.sample(GOODS, draft.by_level(5, 5, 6, 6, 6))
    # For these, two brands are read, and the receipt doesn't say which was taken.
    compared = goods[: draft.by_level(2, 3, 3, 4, 4)]
    price: dict[Entity, int] = {}
    bought: list[Entity] = []
    rival: dict[Entity, Entity] = {}
    for n, shelf in enumerate(shelves):
        own = goods[n :: len(shelves)]
        stock = [
            (kind, name, brand, cents)
            for kind, name in own
            for brand, cents in zip(dice.sample(props.BRANDS, 2), _prices(dice), strict=True)
        ]
        colour = dice.pick(props.BRIGHT)
        items = [
            Item(
                kind,
                colour,
                packaging(name, brand=brand),
                tag=shelf_tag(f"{brand} {name.lower()}", dollars(cents)),
            )
            for kind, name, brand, cents in stock
        ]
        row = stage.row(items, shelf)
        price |= {it: cents for it, (*_, cents) in zip(row, stock, strict=True)}
        bought += row[::2]
        rival |= {a: b for a, b, it in zip(row[::2], row[1::2], own, strict=True) if it in compared}

    def name(pack: Entity) -> str:
        assert pack.label
        return pack.label.title

    # A compared pack is always charged at the dearer tag, which is right only if it was taken.
    charged = {it: max(price[it], price[rival[it]]) for it in rival}
    plain = [it for it in bought if it not in rival]
    errors = dice.shuffled([10, -10, 0, 0, 20, 0][: len(plain)])
    charged |= {it: price[it] + error for it, error in zip(plain, errors, strict=True)}
    over = [it for it in bought if charged[it] > price[it]]
    lines = dice.shuffled(f"{name(it).upper()}|{dollars(charged[it])}" for it in bought)
    total = f"TOTAL|{dollars(sum(charged.values()))}"
    slip, basket = stage.row(
        [
            Item(Kind("receipt", "receipt"), label=receipt("Mill Road Stores", [*lines, total])),
            props.BASKET,
        ],
        counter,
    )

    script.prelude = "Just a few things today."
    for pack in bought:
        script.read(pack, *([rival[pack]] if pack in rival else ()))
        script.do(grab(pack))
        script.shows(f"{pack.name} is picked up", pack)
        script.do(put(pack, cart))
    script.do(walk(counter))
    script.meanwhile(vanish=[it for it in price if it not in bought])
    script.ask(
        "That came to more than I thought, and now they've cleared the shelves. The receipt is on "
        "the counter. Anything on the cart that I was charged more for than its own tag said goes "
        "on the desk, for a refund, and the rest in my basket. I'll only make a fuss once, so put "
        "nothing else on the desk."
    )
    script.examine(slip)
    for pack in bought:
        script.move(pack, desk if pack in over else basket)
    for pack in over:
        why = f"{name(pack).lower()}: {dollars(price[pack])}, charged {dollars(charged[pack])}"
        marks.ends_up(pack, desk, "memory", why)
        draft.choice(pack, bought, late=True)
    fair = [it for it in bought if it not in over]
    marks.result("The rest ends up in the basket.", "ocr", *(at(it, basket) for it in fair))
    marks.first_try(fair, [desk], "ocr")
    draft.wearer.puts_instead(dice.pick(fair), basket, counter)


def _prices(dice: Rng) -> list[int]:
    cheaper = dice.between(129, 449, step=10)
    return dice.shuffled((cheaper, cheaper + dice.between(20, 60, step=10)))
