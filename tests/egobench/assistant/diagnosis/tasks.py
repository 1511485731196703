"""Small tasks to be diagnosed, and what an Assistant might say in them."""

import json

from taskpacks import parse_taskpack
from tests.egobench.assistant.diagnosis.flaws import Game
from tests.egobench.assistant.packs import pack_text

MUG = "Pick up the red mug from the counter and put it on the table."
MILK = "Take the milk from the fridge and put it in the sink."
MUG_BACK = "Pick up the red mug from the table and put it on the counter."
WRONG_MUG = "Pick up the blue mug from the counter and put it on the table."
BLUE_ON_TABLE = {"pred": "on", "subject": "blue_mug", "target": "table"}


def two_chores(wearer=None, **changes):
    """The red mug goes on the table and the milk in the sink. The blue mug stays off it."""
    parts = {
        "goals": [("on", "red_mug", "table"), ("inside", "milk", "sink")],
        "oracle": "Grab red_mug; PutOn red_mug table; Open fridge; Grab milk; PutInside milk sink",
        "dialogue": [(0, MUG), (2, MILK)],
        "contract": {
            "verification_points": [{"id": "b", "kind": "world_state_not", **BLUE_ON_TABLE}]
        },
        "ticks": 20,
    }
    document = json.loads(pack_text(**parts | changes))
    document["runtime"] |= {"wearer": wearer} if wearer else {}
    return parse_taskpack(json.dumps(document).encode(), source="pack")


def played(pack, *replies, settings=None):
    """Each reply once the wearer is idle."""
    game = Game.of(pack, settings)
    for reply in replies:
        game.have_done(reply)
    return game
