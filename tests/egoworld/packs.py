"""Small TaskPacks of our own, written in a line or two."""

from egoworld import World
from taskpacks import parse_command, parse_taskpack, pretty_json


def command(text):
    """`Put mug table` is short for `[Put] <mug> (1) <table> (1)`."""
    if text.startswith("["):
        return parse_command(text)
    verb, *keys = text.split()
    return parse_command(f"[{verb}]" + "".join(f" <{key}> (1)" for key in keys))


def piece(cat, room="kitchen_0", **fields):
    return {"bind": {"cat": cat}, "room": room, **fields}


def cupboard(cat, room="kitchen_0", **fields):
    return piece(cat, room, kind="front_opening", door={"required": True}, **fields)


def item(cat, place, **fields):
    return {"cat": cat, "place": place, **fields}


def label(on, text, lines=(), renderer="checklist", surface="item_decal", **args):
    content = {"text": text, "lines": list(lines), "args": {"renderer": renderer, **args}}
    return {"kind": "short_string", "content": content, "mount": {"on": on, "surface": surface}}


def fact(text):
    pred, subject, *target = text.split()
    return {"pred": pred, "subject": subject, "target": target[0] if target else subject}


def document(
    *,
    goals=(),
    prologue=(),
    oracle=("Wait",),
    default=(),
    goal=None,
    runtime=None,
    beats=(),
    **world,
):
    def rows(texts):
        return [command(text).to_row() for text in texts]

    furniture = [*world.get("fixtures", {}).values(), *world.get("containers", {}).values()]
    rooms = list(dict.fromkeys(each["room"] for each in furniture)) or ["kitchen_0"]
    return {
        "taskpack_version": "data-generate-taskpack/1.0",
        "task_id": "TEST-1",
        "executable_spec": {
            "spec_version": "bts/1.0",
            "task_id": "TEST-1",
            "world": {"scene": "test_house", "rooms": rooms, **world},
            "goal": {"goals": [fact(text) for text in goals], **(goal or {})},
            "program": {"commands": rows([*prologue, *oracle])},
        },
        "story": {
            "premise": "Someone needs a hand.",
            "assistant_goal": "Can you help?",
            "prologue": {"actions": [str(command(text)) for text in prologue], "say": ""},
            "source_contract": {"family": "GUIDE"},
            "interaction": {"opening": {"handoff_say": "Can you help?"}},
            "beats": list(beats),
        },
        "runtime": {
            "contract_version": "compiled-runtime-contract/1.8",
            "tick_budget": 20,
            "human_policy": {"version": "human-policy/1.0"},
            "oracle_commands": rows(oracle),
            "default_commands": rows(default),
            **(runtime or {}),
        },
    }


def pack(**fields):
    return parse_taskpack(pretty_json(document(**fields)), source="test")


def flat_fields(**changes):
    """Two rooms with something for nearly every action."""
    return {
        "fixtures": {
            "counter": piece("countertop"),
            "stove": piece("stove"),
            "cart": piece("serving_cart"),
            "desk": piece("desk", "private_office_0"),
            "chair": piece("armchair", "private_office_0"),
        },
        "containers": {
            "fridge": cupboard("fridge"),
            "drawer": cupboard("dresser", "private_office_0"),
            "bin": piece("trash_can"),
        },
        "objects": {
            "mug": item("mug", "on:counter", tint="red"),
            "apple": item("apple", "on:counter"),
            "knife": item("knife", "on:counter"),
            "sponge": item("sponge", "on:counter"),
            "plate": item("plate", "on:counter"),
            "pan": item("frying_pan", "on:stove"),
            "milk": item("carton_of_milk", "in:fridge"),
            "note": item("paper_sheet", "on:desk"),
            "laptop": item("laptop", "on:desk"),
            "phone": item("cell_phone", "on:desk"),
            "keys": item("keys", "in:drawer"),
        },
        "labels": {"list": label("note", "SHOPPING", ["Lemons|4", "Flour|2 kg"])},
        **changes,
    }


def flat(*, seed=0, render=False, **changes):
    return World(pack(**flat_fields(**changes)), seed=seed, render=render)


def do(world, *texts):
    """Carry out commands that must succeed, and return the last step."""
    for text in texts:
        step = world.step(command(text))
        assert step.ok, f"{text}: {step.reason}: {step.detail}"
    return step


def printed(on, kind, text, lines=(), face="front", **args):
    """A label of one of the kinds that look as they do in real life."""
    content = {"text": text, "lines": list(lines), "args": args}
    mount = {"on": on, "surface": "item_decal", "face": face}
    return {"kind": kind, "content": content, "mount": mount}


def crowded_fields(light="day"):
    """A cluttered kitchen, seen through a head camera, with print of every real-looking kind."""
    ingredients = [
        "Wholegrain oats, honey, sunflower oil, toasted almonds, barley malt, sea salt.",
        "May contain sesame.",
        "Sugars|14 g",
        "Best before|23 May",
    ]
    dose = ["Take 2 tablets with food.", "No more than 6 in 24 hours."]
    bought = ["Oat milk|1.85", "Brown rice 1 kg|2.40", "Lemons|0.95", "Total|5.20"]
    rules = [
        "Glass goes out on Tuesday before 7:30, in the green crate.",
        "Paper|Friday",
        "Garden waste|Monday",
        "Batteries go to the depot on Mill Lane.",
    ]
    return {
        "head_camera": {"light": light},
        "fixtures": {
            "counter": piece("countertop", clutter=0.8),
            "table": piece("breakfast_table", clutter=0.4),
            "shelf": piece("grocery_shelf", clutter=0.9),
        },
        "containers": {"fridge": cupboard("fridge", clutter=0.7)},
        "objects": {
            "oats": item("box_of_cereal", "on:counter", spot=[-0.4, 0.2]),
            "pills": item("pill_bottle", "on:counter", behind="oats"),
            "jam": item("jar_of_jam", "on:counter", spot=[0.1, 0.2], fill=0.3),
            "mug": item("mug", "on:counter", spot=[0.6, 0.2], wear="chipped", tint="blue"),
            "soup": item("can_of_soup", "on:shelf", spot=[-0.2, 0.1]),
            "beans": item("can_of_beans", "on:shelf", spot=[0.2, 0.1], wear="dented"),
            "milk": item("carton_of_milk", "in:fridge"),
            "receipt": item("receipt", "on:table"),
            "list": item("paper_sheet", "on:table"),
            "letter": item("paper_sheet", "on:table"),
            "note": item("post_it", "on:table"),
        },
        "labels": {
            "oats_front": printed(
                "oats", "packaging", "Honey Granola", brand="Fernhill", net="450 g"
            ),
            "oats_back": printed("oats", "packaging", "Ingredients", ingredients, face="back"),
            "dose": printed("pills", "packaging", "Directions", dose, face="back"),
            "soup_front": printed("soup", "packaging", "Leek Soup", ["Low salt"], brand="Marwick"),
            "soup_price": printed(
                "soup", "shelf_tag", "Leek soup 400 g", ["3 for 4.00"], price="1.65"
            ),
            "milk_back": printed("milk", "packaging", "Storage", ["Use by 14 June"], face="back"),
            "bill": printed("receipt", "receipt", "Corner Stores", bought, date="12 March"),
            "wanted": printed(
                "list", "handwriting", "To buy", ["12 eggs", "plain flour", "3 red onions"]
            ),
            "bins": printed("letter", "printed_page", "Collection days", rules),
            "memo": printed("note", "sticky_note", "Dentist moved to 4:30"),
            "on_door": printed("fridge", "sticky_note", "Soup is for Sunday"),
        },
    }


def fullest_fields(light="dim"):
    """Each kind of real-looking print, with as much on it as docs/tasks.md allows."""
    long = [
        "Chickpeas, water, tomato, onion, rapeseed oil, cumin, garlic, lemon juice, wheat flour.",
        "Made in a kitchen that also handles mustard and celery.",
        "Once opened keep chilled and use within 3 days.",
        "Protein|7 g",
        "Best before|28 October",
    ]
    goods = "Milk Bread Butter Apples Coffee Rice Pasta Soap Onions Cheese Yogurt Total"
    bought = [f"{name}|{2 + n * 1.37:.2f}" for n, name in enumerate(goods.split())]
    rules = [
        f"Take the {name.lower()} to room {n + 23} before the lunch"
        for n, name in enumerate(goods.split())
    ]
    errands = [
        "post the brown parcel",
        "6 eggs and some butter",
        "phone the vet at 3:45",
        "water the tomatoes",
    ]
    errands += [
        "return 2 library books",
        "collect the blue coat",
        "pay the window cleaner",
        "feed the cat",
    ]
    packages = ("can_of_stew", "pill_bottle", "bottle_of_juice", "carton_of_soup", "bag_of_rice")
    labels = {cat: printed(cat, "packaging", "Ingredients", long, face="back") for cat in packages}
    return {
        "head_camera": {"light": light},
        "lived_in": True,
        "fixtures": {"table": piece("breakfast_table")},
        "objects": {
            **{
                cat: item(cat, "on:table") for cat in (*packages, "receipt", "post_it", "clipboard")
            },
            "list": item("paper_sheet", "on:table"),
        },
        "labels": labels
        | {
            "bill": printed("receipt", "receipt", "Market Hall", bought, date="4 April"),
            "rules": printed("clipboard", "printed_page", "Deliveries", rules),
            "errands": printed("list", "handwriting", "Saturday", errands),
            "memo": printed(
                "post_it", "sticky_note", "Spare key is under the green pot. Back home on Friday"
            ),
        },
    }
