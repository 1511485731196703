"""Solve the reckoning tasks a second way: from their print and speech alone, as a model must."""

import re
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations

import pytest

from egobench.assistant.scenarios.authoring import LEVELS, NUMBERS
from egobench.assistant.scenarios.home import SCENARIOS
from egobench.assistant.scenarios.home.decision.last_train import GEAR
from egobench.assistant.scenarios.home.decision.safe_snacks import SOURCES
from egobench.assistant.scenarios.home.finding.storage_index import NEEDS

SEEDS = range(100, 112)


@cache
def drafts(name):
    (scenario,) = (scenario for scenario in SCENARIOS if scenario.name == name)
    return [scenario.draft(seed, level) for seed in SEEDS for level in LEVELS]


def things(draft, noun):
    return [entity for entity in draft.stage.entities if entity.noun == noun]


def table(draft, title):
    papers = [paper.label for paper in things(draft, "paper") if paper.label.title == title]
    return [line.lower().split("|") for paper in papers for line in paper.lines]


def number(text, pattern=r"\d+"):
    found = re.search(pattern, text.replace(".", ""))
    return int(found[0]) if found else 0


def minutes(text):
    hours, rest = re.search(r"(\d\d):(\d\d)", text).groups()
    return int(hours) * 60 + int(rest)


def exact_load(draft):
    slip = dict(table(draft, "COURIER SLIP"))
    load = number(slip["paid for"]) - number(slip["our packaging"]) - number(draft.script.request)
    boxes = things(draft, "box")
    sets = (some for size in range(len(boxes)) for some in combinations(boxes, size + 1))
    (only,) = (some for some in sets if sum(number(box.label.title) for box in some) == load)
    return only


def packing_order(draft):
    def keeps(order, rule):
        place = {thing.noun: n for n, thing in enumerate(order)}
        a, how, b = re.split(r" (sometime before|straight after|neither) ", rule)
        if how == "neither":
            return 0 < place[a] < len(order) - 1
        return place[a] < place[b] if how == "sometime before" else place[a] == place[b] + 1

    named = [e for e in draft.stage.entities if e.noun in draft.script.request.lower()]
    orders = permutations(thing for thing in named if thing.noun != "basket")
    rules = [rule for (rule,) in table(draft, "PACKING RULES")]
    (only,) = (order for order in orders if all(keeps(order, rule) for rule in rules))
    return only


def prescription(draft):
    for _, name, dose in table(draft, "YOUR PRESCRIPTION"):
        strength = number(dose) // (number(dose, r"\d(?= tablets)") or 1)
        label = (name.upper(), (f"{strength} mg",))
        (only,) = (
            b for b in things(draft, "pill bottle") if (b.label.title, b.label.lines) == label
        )
        yield only


def best_buy(draft):
    coupons = dict(table(draft, "YOUR COUPONS"))

    def per_gram(pack):
        off = number(coupons.get(f"{pack.label.title.split()[0].lower()}, {pack.name}", ""))
        return Fraction(number(pack.label.lines[0]) - off, number(pack.label.title))

    return [min(reversed(things(draft, noun)), key=per_gram) for noun in ("jar", "box")]


def safe_snacks(draft):
    said = draft.script.request.lower()
    avoided = {
        source.upper()
        for who, allergy in table(draft, "ALLERGIES")
        if who in re.findall(r"\w+", said) and f"{who} has just cancelled" not in said
        for source in SOURCES[allergy.removeprefix("no ")]
    }
    return [box for box in things(draft, "box") if not avoided & set(box.label.lines)]


def last_train(draft):
    letter = dict(table(draft, "YOUR INTERVIEW"))
    losses = (letter["from the station"], letter.get("please arrive", ""), draft.script.request)
    latest = minutes(letter["starts at"]) - sum(map(number, losses))
    in_time = [t for t in things(draft, "ticket") if minutes(t.label.lines[0]) <= latest]
    weather = dict(table(draft, "FORECAST"))[letter["town"]]
    return [max(in_time, key=lambda t: t.label.lines[0]), *things(draft, GEAR[weather].noun)]


def top_up(draft):
    for fruit, needed in table(draft, "NEEDED FOR THE FAIR"):
        gift = re.search(rf"bring (\w+) more of the {fruit}", draft.script.request)
        have = len(things(draft, fruit[:-1])) + (NUMBERS.index(gift[1]) if gift else 0)
        label = (f"{int(needed) - have} {fruit.upper()}", ())
        yield from (
            e for e in draft.stage.entities if e.label and (e.label.title, e.label.lines) == label
        )


def baggage_limit(draft):
    grams = {noun: number(weight) for noun, weight in table(draft, "WHAT THINGS WEIGH")}
    *packed, in_hand = (act.targets[0].noun for act in draft.script.plan if act.verb == "Grab")
    room = number(draft.script.request) - sum(grams.pop(noun) for noun in packed)
    assert 0 < room < grams[in_hand]
    return things(draft, max((noun for noun in grams if grams[noun] <= room), key=grams.get))


def storage_index(draft):
    swaps = [line.split(" and ") for (line,) in table(draft, "SORRY!")[2:]]
    now = {a: b for pair in swaps for a, b in permutations(pair)}
    index = dict(table(draft, "BOX INDEX"))
    codes = [index[what] for what, need in NEEDS.items() if need in draft.script.request]
    return [b for b in things(draft, "box") if b.mark.lower() in [now.get(c, c) for c in codes]]


@pytest.mark.parametrize(
    "solve",
    [
        exact_load, packing_order, prescription, best_buy, safe_snacks, last_train, top_up,
        baggage_limit, storage_index,
    ],
)  # fmt: skip
def test_the_print_and_speech_give_one_answer_and_it_is_the_goal(solve):
    for draft in drafts(solve.__name__.replace("_", "-")):
        form = list if solve in (packing_order, prescription) else set
        assert form(solve(draft)) == form(goal.subject for goal in draft.marks.goals), draft.task_id


def overlooking(draft, pattern):
    """The task as it looks to someone who skips each printed line and spoken clause that fits."""
    draft, found = deepcopy(draft), 0
    for n, entity in enumerate(draft.stage.entities):
        if entity.label and any(re.search(pattern, line, re.I) for line in entity.label.lines):
            lines = tuple(it for it in entity.label.lines if not re.search(pattern, it, re.I))
            draft.stage.entities[n] = replace(entity, label=replace(entity.label, lines=lines))
            found += 1
    draft.script.request, spoken = re.subn(pattern, "", draft.script.request)
    return draft if found or spoken else None


@pytest.mark.parametrize(
    ("solve", "twist"),
    [
        (best_buy, r"\d off"),
        (last_train, "min early"),
        (last_train, r"The radio .* late\."),
        (safe_snacks, r", but \w+ has just cancelled"),
        (top_up, r"My neighbour will [^.]*\."),
        (storage_index, r"^\w\d and \w\d$"),
    ],
)
def test_whoever_overlooks_a_twist_gets_the_task_wrong(solve, twist):
    tasks = [(it, overlooking(it, twist)) for it in drafts(solve.__name__.replace("_", "-"))]
    twisted = [(draft, naive) for draft, naive in tasks if naive]
    assert len(twisted) >= len(SEEDS)
    for draft, naive in twisted:
        assert {it.key for it in solve(naive)} != {it.key for it in solve(draft)}, draft.task_id


def test_the_laundry_exception_always_changes_where_something_goes():
    for draft in drafts("laundry-sort"):
        if colour := re.search(r"anything (\w+) goes", draft.script.request):
            assert any(
                it.colour == colour[1] for it in things(draft, "shirt") + things(draft, "cap")
            )


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_on_any_seed_the_print_fits_and_the_answer_changes(scenario):
    answers = set()
    for draft in drafts(scenario.name):
        for thing in (entity for entity in draft.stage.entities if entity.label):
            rows, width = (10, 40) if thing.noun == "paper" else (4, 16)
            lines = (thing.label.title, *thing.label.lines)
            assert len(lines) <= rows
            assert max(map(len, lines)) <= width
        answers.add(tuple(line.say for line in draft.script.dialogue))
    assert len(answers) >= 10
