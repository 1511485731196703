import pytest

from egobench.assistant.process import fulfils, process_results
from taskpacks import parse_command
from tests.egobench.assistant.packs import commands, pack

A, B, C = commands("Open fridge; Grab milk; Close fridge")
PLAIN, INSIDE = commands("PutOn milk table; PutInside milk fridge")
SPOT, SHELF = f"{PLAIN} @place_spot=0:0.5", f"{INSIDE} <fridge_space1> (0)"


@pytest.mark.parametrize(
    ("contract", "history", "met"),
    [
        ({"required_successful_commands": [A, A]}, [A, C, A], True),
        ({"required_successful_commands": [A, A]}, [A, C], False),
        ({"required_successful_commands": [PLAIN, PLAIN.replace("PutOn", "Put")]}, [PLAIN], False),
        ({"forbidden_successful_commands": [B]}, [A, C], True),
        ({"forbidden_successful_commands": [B]}, [A, B], False),
        ({"required_command_sequences": [[A, C]]}, [C, A, B, C], True),
        ({"required_command_sequences": [[A, C]]}, [C, A, B], False),
        ({"forbidden_before": [{"command": B, "prerequisite": A}]}, [], True),
        ({"forbidden_before": [{"command": B, "prerequisite": A}]}, [A, B], True),
        ({"forbidden_before": [{"command": B, "prerequisite": A}]}, [B], False),
        ({"forbidden_before": [{"command": B, "prerequisite": A}]}, [B, A, B], False),
    ],
)
def test_requirements(contract, history, met):
    results = process_results(pack(contract=contract), [parse_command(text) for text in history])
    assert [result.ok for result in results] == [met]


@pytest.mark.parametrize(
    ("done", "wanted", "outside_watch", "in_watch"),
    [
        (PLAIN.replace("PutOn", "Put"), PLAIN, True, True),
        (PLAIN.replace("PutOn", "PutBack"), PLAIN, False, False),
        (PLAIN, SPOT, True, False),
        (SPOT, PLAIN, True, True),
        (INSIDE, SHELF, False, True),
        (SHELF.replace("space1", "space2"), SHELF, False, False),
        (*commands("Wipe sponge table; Wipe table sponge"), True, True),
        (*commands("Cut tomato knife; Cut knife tomato"), False, False),
        ("[Wait] 5", "[Wait]", True, True),
    ],
)
def test_which_commands_count_as_the_same(done, wanted, outside_watch, in_watch):
    done, wanted = parse_command(done), parse_command(wanted)
    assert fulfils(done, wanted, watch=False) is outside_watch
    assert fulfils(done, wanted, watch=True) is in_watch
