"""Holds the literal Human to its level on the validation split."""

from collections import Counter

import pytest

from egobench.assistant.humans.literal import LiteralHuman
from taskpacks import InputError
from tests.egobench.assistant.corpus import cases
from tests.egobench.assistant.corpus.scoring import score
from tests.egobench.assistant.corpus.stage import Stage


@pytest.mark.parametrize(
    ("every", "right", "wrong"),
    [(18, 0.95, 0.02), pytest.param(1, 0.98, 0.005, marks=pytest.mark.exhaustive)],
)
def test_most_replies_are_understood_and_few_lead_to_a_wrong_action(every, right, wrong):
    verdicts = Counter()
    for path in cases.sheets_in(cases.ROOT / "validation"):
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
