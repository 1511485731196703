from collections import Counter

from egobench.assistant.scenarios.authoring import Rng


def test_a_seed_gives_the_same_throws_everywhere():
    dice = Rng(7, "scenario", 0)
    assert [dice.below(1000) for _ in range(3)] == [505, 142, 731]
    assert dice.shuffled("abcde") == list("edcba")


def test_between_reaches_both_ends_in_steps():
    dice = Rng(1)
    assert {dice.between(10, 25, step=5) for _ in range(200)} == {10, 15, 20, 25}


def test_every_order_is_about_as_likely():
    dice = Rng(2)
    counts = Counter("".join(dice.shuffled("abc")) for _ in range(3000))
    assert len(counts) == 6
    assert all(430 < count < 570 for count in counts.values())
