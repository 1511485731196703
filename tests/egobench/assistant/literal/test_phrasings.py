"""The tables in phrasings/ are model-written and model-labelled.

`@ scene` says where the wearer starts. `= Grab mug; ?` gives the commands expected of the lines
below it, where `?` is a question, `-` is no command, and Walks count only if one is listed.
` // ` divides successive replies, and `\\n` is a line break.
"""

from pathlib import Path

import pytest

from tests.egobench.assistant.literal.stage import play


def read_table(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("@ "):
            scene = line[2:]
        elif line.startswith("= "):
            expected = line[2:].split("; ")
        elif line and not line.startswith("# "):
            yield scene, line.replace("\\n", "\n").split(" // "), expected


TABLES = sorted(Path(__file__).with_name("phrasings").glob("*.txt"))


def observed(outcome, expected):
    walks_count = any(command.startswith("Walk") for command in expected)
    done = [command for command in outcome.done if walks_count or not command.startswith("Walk")]
    if expected == ["-"]:
        return outcome.done or ["-"]
    return done + ["?"] * outcome.asked


@pytest.mark.parametrize("table", TABLES, ids=lambda path: path.stem)
def test_every_phrasing_gets_its_commands(table):
    rows = list(read_table(table))
    misses = [
        f"{scene}: {replies} gave {outcome}, not {expected}"
        for scene, replies, expected in rows
        if observed(outcome := play(scene, *replies), expected) != expected
    ]
    assert rows and not misses, "\n".join(misses)
