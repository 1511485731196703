import krippendorff
import numpy as np
import pytest

from adjudication.agreement import agreement_report

AMOUNTS = {"yes": 1.0, "no": 0.0, "cant-tell": np.nan, 0.5: 0.5}
FIRST = [("yes", "yes", "yes"), (0.5, "no", "no"), ("no", "cant-tell", "yes"), ("yes", "no", "no")]
SECOND = [("yes", "yes", "yes"), ("no", "no", "no"), ("no", "yes", "yes"), ("no", "no", "yes")]


def table(readings):
    return [AMOUNTS[answer] for reading in readings for answer in reading]


def test_the_figures_match_an_independent_library_and_use_first_verdicts_only(
    double, play, desk, hire, curator, as_user, django_assert_max_num_queries
):
    second, third = hire("second"), hire("third")
    for number, (mine, theirs) in enumerate(zip(FIRST, SECOND, strict=True)):
        play(passed=number < 2)
        desk.review(*mine)
        if second.review(*theirs) == "escalated":
            third.review("yes")

    with django_assert_max_num_queries(6):
        report = agreement_report()

    people, given = report.between_people, [table(FIRST), table(SECOND)]
    assert people.alpha == pytest.approx(krippendorff.alpha(given, level_of_measurement="interval"))
    assert people.interval.low < people.alpha < people.interval.high
    assert (people.units, people.raw) == (11, pytest.approx(8 / 11))
    assert people.prevalence == pytest.approx(10.5 / 22)

    met = [value if np.isnan(value) else float(value == 1) for value in given[0] + given[1]]
    checks = ([1.0] * 6 + [0.0] * 6) * 2
    expected = krippendorff.alpha([met, checks], level_of_measurement="nominal")
    assert (report.with_checks.units, report.with_checks.alpha) == (23, pytest.approx(expected))

    counts = [(each.criterion.key, len(each.episodes), each.read) for each in report.disputes]
    assert counts[0] == ("gates.constraint_1", 3, 4)
    assert [each.reviewer.username for each in report.reviewers] == ["reviewer", "second"]
    assert f"{people.alpha:.2f}" in as_user(curator).get("/review/agreement/").text


def test_prose_criteria_are_compared_with_the_worlds_goals(play, desk, hire):
    other = hire("other")
    for goals_met, answer in ((True, "yes"), (False, "no"), (False, "yes")):
        play(passed=goals_met, checks=False)
        if desk.review(answer) == "escalated":
            other.review("no")

    report = agreement_report()
    assert (report.with_goals.units, report.with_goals.raw) == (3, pytest.approx(2 / 3))
    assert report.with_checks.units == report.between_people.units == 0
