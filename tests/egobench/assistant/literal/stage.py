"""Says things to a literal Human in the test flat, and reports what it did."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache

from egobench.assistant.body import Body
from egobench.assistant.factory import persona_of
from egobench.assistant.humans.base import ActionResult
from egobench.assistant.humans.literal import LiteralHuman
from egoworld import World
from tests.egobench.assistant.packs import FLAT, KITCHEN, container, fixture, item, pack

TOUR = "Walk desk; Walk shelf; Walk table; Walk counter"
CHOICE = "Which jar should I use? I'll put the one we pick on the table."
SEARCH = "Where did I leave my keys? I want to put them on the shelf."
SHOPPING = "Which jar and which mug go together? I want just those two on the table."
FETCHING = "I need the keys and the pen again, on the shelf. Where are they?"
SCENES = {
    "counter": {"opening": TOUR},
    "desk": {"opening": f"{TOUR}; Walk desk"},
    "table": {"opening": f"{TOUR}; Walk table"},
    "holding": {"opening": f"{TOUR}; Grab blue_mug"},
    "blind": {"family": "NARRATE", "opening": "Walk counter"},
    "choice": {"family": "ASK", "opening": TOUR, "says": CHOICE},
    "search": {"family": "FIND", "opening": TOUR, "says": SEARCH},
    "shopping": {"family": "ASK", "opening": TOUR, "says": SHOPPING},
    "fetching": {"family": "FIND", "opening": TOUR, "says": FETCHING},
    "watch": {"family": "WATCH", "opening": "Walk counter; Grab oats_jar; Walk paper_bin"},
}


def _row(name, category, place, count, **more):
    spots = (round(-0.9 + 1.8 * n / (count - 1), 3) for n in range(count))
    return {f"{name}{n}": item(category, place, it, **more) for n, it in enumerate(spots, 1)}


PANTRY = {
    "scene": "pantry",
    "rooms": [KITCHEN],
    "fixtures": {
        "counter": fixture("countertop"),
        "table": fixture("breakfast_table"),
        "desk": fixture("desk"),
    },
    "containers": {"rack": container("rack", door=False), "bin": container("bin", door=False)},
    "objects": {
        **_row("can", "can", "on:counter", 16),
        **_row("top", "jar", "in:rack", 9, initial_space=1),
        **_row("low", "jar", "in:rack", 9, initial_space=2),
        **_row("jar", "jar", "on:table", 4),
        **_row("note", "paper_sheet", "on:desk", 2),
        "ice": item("box", "on:desk", 0.0, decal="Ice Pack"),
    },
}
SCENES["pantry"] = {
    "opening": "Walk rack; Walk counter",
    "goals": [("on", "can1", "table")],
    "oracle": "Grab can1; PutOn can1 table",
    "world": PANTRY,
}
HALL = {
    "scene": "hall",
    "rooms": [KITCHEN],
    "fixtures": {
        "console": fixture("console_table"),
        "coffee": fixture("coffee_table"),
        "blue_table": fixture("table", tint="blue"),
        "green_desk": fixture("desk", tint="green"),
        "grey_desk": fixture("desk", tint="grey"),
        "cart": fixture("serving_cart"),
    },
    "containers": {"hamper": container("hamper", door=False)},
    "objects": {
        **{
            f"box{n}": item("box", "on:console", 0.36 * n - 1.26, decal=name)
            for n, name in enumerate(["ADA", "BEN", "CY", "DEE", "ELI", "FAY"], 1)
        },
        **_row("tablets", "box", "on:grey_desk", 4, decal="Tablets"),
        **{
            f"plug{it}": item("plug", "on:cart", 0.6 * n - 0.6, decal=it)
            for n, it in enumerate("312")
        },
        "parcel": item("box", "on:coffee", -0.7),
        "list": item("paper_sheet", "on:coffee", 0.6, decal="Packing"),
        "lamp": item("table_lamp", "on:blue_table", -0.8),
        "step2": item("paper_sheet", "on:blue_table", -0.1, decal="Step 2"),
        "step3": item("paper_sheet", "on:blue_table", 0.35, decal="Step 3"),
        "photo": item("paper_sheet", "on:blue_table", 0.8, decal="Leads"),
        "printer": item("printer", "on:green_desk", -0.6, decal="Out of order"),
        "water": item("water_bottle", "on:green_desk", 0.3),
        "jar": item("jar", "on:coffee", 0.0),
        "wine": item("bottle", "on:green_desk", 0.8, tint="red"),
    },
}
SCENES["hall"] = {
    "opening": "Walk cart; TurnOn lamp; Walk console",
    "goals": [("on", "box1", "cart")],
    "oracle": "Grab box1; PutOn box1 cart",
    "world": HALL,
}
PLANS = {"watch": "PutInside oats_jar paper_bin; Walk desk"}


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    said: list[str] = field(default_factory=list)

    @property
    def asked(self):
        """Whether it ended on a question other than the usual one after a finished job."""
        return bool(self.said) and "?" in self.said[-1] and "What next?" not in self.said[-1]


class _Moment:
    """The real simulator's state after some commands. Hundreds of phrasings share these."""

    def __init__(self, body, deed=None):
        self.body, self.deed = body, deed
        self._next = {}

    def after(self, command):
        if command not in self._next:
            body = deepcopy(self.body)
            step = body.do(command)
            self._next[command] = _Moment(body, ActionResult(command, step.ok, str(step.reason)))
        return self._next[command]


@cache
def _pack(scene):
    return pack(**{"world": FLAT, **SCENES[scene]}, default=PLANS.get(scene, ""))


@cache
def _start(scene):
    task = _pack(scene)
    return _Moment(Body(task, World(task, render=False)))


def play(scene, *replies, **persona):
    """A reply that ends in "…" is followed by the next after just one command."""
    task, outcome = _pack(scene), Outcome()
    intended = task.interaction.default_commands
    human = LiteralHuman(replace(persona_of(task), **persona))
    now = _start(scene if scene in ("blind", "pantry", "hall") else "counter")
    for command in task.interaction.actions:
        now = now.after(command)
        assert now.deed.ok
        human.witness(now.deed, now.body.observation(intended))
    for reply in replies:
        human.hear(reply.removesuffix("…"), now.body.observation(intended))
        while True:
            turn = human.act(now.body.observation(intended))
            say = turn.say
            if turn.command:
                now = now.after(turn.command)
                words = (turn.command.verb, *turn.command.args, turn.command.scalar)
                outcome.done.append(" ".join(filter(None, words)) + "!" * (not now.deed.ok))
                say = human.react(now.deed, now.body.observation(intended))
            outcome.said += [say] if say else []
            assert len(outcome.done) < 200, "the wearer is going round in circles"
            if reply.endswith("…") or not human.busy:
                break
    return outcome
