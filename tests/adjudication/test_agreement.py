import krippendorff
import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from adjudication.agreement import agreement_report
from adjudication.models import DisputeTally, Flag, ReadingTally, Review, ReviewTally
from adjudication.services.flags import void_flagged
from rubric.statistics import agreement
from webapp.runs.signals import swept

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

    with django_assert_max_num_queries(7):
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

    counts = [(each.criterion.key, each.disputed, each.read) for each in report.disputes]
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


@pytest.fixture
def read_twice(double, play, desk, hire):
    """`read_twice()` gives two more episodes, on the second of which the reviewers differed."""
    second, third = hire("second"), hire("third")

    def two_more():
        episodes = []
        for theirs in ("yes", "no"):
            episodes.append(play(run={"is_public": True}).episodes.get())
            desk.review("yes")
            if second.review(theirs) == "escalated":
                third.review("no")
        return episodes

    return two_more


def test_equal_reviews_counted_as_one_give_the_figures_of_all(read_twice):
    for _ in range(3):
        read_twice()
    units = [[1, 1]] * 9 + [[1, 0]] * 9

    expected = agreement(units, clusters=[number // 3 for number in range(18)])
    assert agreement_report().between_people == expected


def test_an_appeal_leaves_the_figures_alone(read_twice, owner, hire, as_user):
    _, disputed = read_twice()
    before = agreement_report()
    body = {"criterion": "gates.constraint_1", "reason": "Look again."}
    as_user(owner).post(f"/api/v1/reviews/{disputed.pk}/appeals/", body, "application/json")
    assert agreement_report() == before and before.episodes == 2

    assert hire("fourth").review("yes") == "closed"
    assert agreement_report().between_people == before.between_people


def test_a_voided_episode_leaves_the_figures(read_twice, admin):
    _, disputed = read_twice()
    flag = Flag.objects.create(review=disputed.reviews.get(), author=admin, reason="Black")
    void_flagged(admin, flag, "")

    report = agreement_report()
    assert (report.episodes, report.between_people.raw, report.disputes) == (1, 1, [])
    assert [each.episodes for each in report.reviewers] == [1, 1]


def test_reviews_that_an_earlier_version_stored_are_counted_in_the_background(read_twice, desk):
    read_twice()
    before = agreement_report()
    for model in (ReviewTally, DisputeTally, ReadingTally):
        model.objects.all().delete()
    Review.objects.update(is_tallied=False)
    assert "2 reviews from before the upgrade" in desk.client.get("/review/agreement/").text

    swept.send(None)
    assert agreement_report() == before
    assert "before the upgrade" not in desk.client.get("/review/agreement/").text


def test_the_page_makes_the_same_few_queries_however_much_is_reviewed(read_twice, curator, as_user):
    client, counts = as_user(curator), []
    for _ in range(2):
        client.post(f"/review/episodes/{read_twice()[0].pk}/gold/", {"gold": "yes"}, follow=True)
        with CaptureQueriesContext(connection) as queries:
            assert "vouched for by curator" in client.get("/review/agreement/").text
        counts.append(len(queries))

    assert counts[0] == counts[1] <= 14
