from dataclasses import dataclass
from fractions import Fraction

from egobench.assistant.scenarios import props
from egobench.assistant.scenarios.authoring import (
    Draft,
    Item,
    Kind,
    Rng,
    dollars,
    scenario,
    sticker,
)

GOODS = {props.JAR: ("COFFEE", "HONEY", "JAM"), props.BOX: ("RICE", "OATS", "PASTA")}
DISPLAYS = (Kind("grocery_shelf", "shelf", "surface"), Kind("console_table", "table", "surface"))
CLEAR_LEAD = Fraction(106, 100)


@dataclass(frozen=True)
class Offer:
    grams: int
    cents: int
    coupon: int

    @property
    def unit_price(self) -> Fraction:
        return Fraction(self.cents - self.coupon, self.grams)


@scenario("Decision", tests="ocr")
def best_buy(draft: Draft) -> None:
    """Pick the lowest price per gram of two products, once coupons are taken off."""
    dice, stage, script, marks = draft.dice, draft.stage, draft.script, draft.marks
    till = stage.furnish(props.COUNTER, "grocery_store")
    counts = (draft.by_level(4, 5, 5, 5, 6), draft.by_level(4, 4, 5, 5, 5))
    aisles, coupons = [], []
    decided_by_coupon = dice.pick(list(GOODS))
    for (kind, goods), shelf_kind, count in zip(GOODS.items(), DISPLAYS, counts, strict=True):
        product, colours = dice.pick(goods), dice.sample(props.COLOURS, count)
        offers = _offers(
            dice, count, coupons=draft.by_level(2, 2, 3, 3, 4), upset=kind is decided_by_coupon
        )
        items = [
            Item(kind, colour, sticker(f"{product} {offer.grams} g", dollars(offer.cents)))
            for colour, offer in zip(colours, offers, strict=True)
        ]
        packs = stage.row(items, stage.furnish(shelf_kind, "grocery_store"))
        aisles.append((product.lower(), packs, offers[0]))
        coupons += [
            f"{product}, {pack.name}|{dollars(offer.coupon)} off"
            for pack, offer in zip(packs, offers, strict=True)
            if offer.coupon
        ]
    flyer, basket = stage.row(
        [props.paper("YOUR COUPONS", dice.shuffled(coupons)), props.BASKET], till
    )

    script.consult(flyer)
    for _, packs, _ in aisles:
        assert packs[0].support
        script.survey(packs[0].support)
        script.read(*packs)
    script.ask(
        f"With my coupons, which {aisles[0][0]} and which {aisles[1][0]} cost the least per gram? "
        "I want just those two in my basket on the counter."
    )
    for product, packs, best in aisles:
        price = f"{dollars(best.cents - best.coupon)} for {best.grams} g"
        script.move(packs[0], basket, f"The best {product} comes to {price}.")
        marks.ends_up(packs[0], basket, "ocr", f"{product}, {price} after coupons")
    marks.first_try([p for _, packs, _ in aisles for p in packs[1:]], [basket], "knowledge")
    draft.answers = counts[0] * counts[1]


def _offers(dice: Rng, count: int, *, coupons: int, upset: bool) -> list[Offer]:
    """The best comes first. With `upset`, another would be the best but for the coupons."""
    while True:
        offers = []
        for n, grams in enumerate(dice.sample(range(200, 850, 50), count)):
            coupon = dice.between(50, 200, step=50) if n < coupons else 0
            net = grams * dice.between(70, 130) // 1000 * 10
            offers.append(Offer(grams, net + coupon, coupon))
        offers.sort(key=lambda offer: offer.unit_price)
        on_the_shelf = min(offers, key=lambda offer: Fraction(offer.cents, offer.grams))
        is_clear = offers[1].unit_price >= offers[0].unit_price * CLEAR_LEAD
        if is_clear and not (upset and on_the_shelf is offers[0]):
            return offers
