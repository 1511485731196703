"""Holds the literal Human to its level on the tuning split."""

from collections import Counter

import pytest

from egobench.assistant.humans.literal import LiteralHuman
from taskpacks import InputError
from tests.egobench.assistant.corpus import cases
from tests.egobench.assistant.corpus.scoring import score
from tests.egobench.assistant.corpus.stage import Stage


@pytest.mark.parametrize(
    ("every", "right", "wrong"),
    [(50, 0.85, 0.04), pytest.param(1, 0.93, 0.015, marks=pytest.mark.exhaustive)],
)
def test_most_replies_are_understood_and_few_lead_to_a_wrong_action(every, right, wrong):
    verdicts = Counter()
    for path in cases.sheets_in(cases.ROOT / "tuning"):
        sheet, stored = cases.load(path)
        for dialogue in [it for it in sheet.dialogues if it.pack in stored][::every]:
            stage = Stage(cases.find_pack(dialogue.pack, stored))
            try:
                for _, result in score(dialogue, stage, LiteralHuman):
                    verdicts[result.verdict] += 1
            except InputError:
                verdicts["cut short"] += 1
    assert verdicts["right"] >= right * verdicts.total() > 0, verdicts
    assert verdicts["wrong"] <= wrong * verdicts.total(), verdicts
