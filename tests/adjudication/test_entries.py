import pytest

from adjudication.models import Verdict
from tests.adjudication.reviewing import ASSIGNMENTS


@pytest.fixture
def work(episode, desk):
    return desk.claim()


def test_every_change_is_kept_with_its_author(work, reviewer):
    key = work.keys[0]
    work.answer(key, "yes")
    work.answer(key, "no", step=2, note=" <b>é</b> ")

    assert [(each.answer, each.assignment.reviewer) for each in Verdict.objects.all()] == [
        ("yes", reviewer),
        ("no", reviewer),
    ]
    [latest] = work.reread().data["sheet"]["verdicts"]
    assert (latest["revision"], latest["step"], latest["note"]) == (2, 2, " <b>é</b> ")


def test_a_stored_verdict_cannot_be_changed_or_removed(work):
    work.answer(work.keys[0], "yes")

    for attempt in (Verdict.objects.all().delete, Verdict.objects.get().delete):
        with pytest.raises(TypeError):
            attempt()
    with pytest.raises(TypeError):
        Verdict.objects.update(answer="no")


def test_a_repeat_after_a_lost_reply_is_confirmed_and_stored_once(work):
    first = {"criterion": work.keys[0], "revision": 1, "answer": "yes"}
    work.post("verdicts", **first)
    work.post("verdicts", **first | {"revision": 2, "answer": "no"})

    assert work.post("verdicts", **first).status_code == 200
    assert Verdict.objects.count() == 2


def test_a_second_tab_overwrites_and_submits_nothing_unseen(work):
    stale = work.reread()
    work.fill("yes")

    assert stale.answer(work.keys[0], "no").status_code == 409
    assert stale.post("submit", revisions={}).status_code == 409
    assert {each.answer for each in Verdict.objects.all()} == {"yes"}


def test_a_submitted_review_cannot_change(work):
    work.finish("yes")

    assert work.answer(work.keys[0], "no").status_code == 409
    for route, body in (("skip", {}), ("hold", {}), ("flag", {"reason": "late"})):
        assert work.post(route, **body).status_code == 409


def test_bad_verdicts_are_refused_by_field(work):
    cases = [
        ("criterion", {"criterion": "groups.unknown"}),
        ("answer", {"answer": "maybe"}),
        ("answer", {"criterion": "gates.constraint_1", "answer": "partial", "credit": 0.5}),
        ("credit", {"answer": "partial"}),
        ("credit", {"answer": "partial", "credit": 1}),
        ("credit", {"answer": "partial", "credit": "nan"}),
        ("credit", {"credit": 0.5}),
        ("step", {"step": 4}),
        ("step", {"step": -1}),
        ("note", {"note": "x" * 2001}),
        ("note", {"note": "\0"}),
        ("detail", {"note": "\ud800"}),
        ("revision", {"revision": 2**70}),
    ]
    for field, change in cases:
        body = {"criterion": work.keys[0], "revision": 1, "answer": "yes"} | change
        response = work.post("verdicts", **body)
        assert (response.status_code, list(response.json())) == (400, [field]), change
    assert not Verdict.objects.exists()


def test_an_assignment_is_its_reviewers_alone(work, hire, admin, outsider, as_user):
    statuses = {hire("other").user: 404, admin: 404, outsider: 403, None: 401}
    bodies = {"criterion": work.keys[0], "revision": 1, "reason": "broken"}
    for user, status in statuses.items():
        client = as_user(user)
        for route in ("", "video/", "frames/0/", "oracle-video/"):
            assert client.get(f"{ASSIGNMENTS}{work.id}/{route}").status_code == status
        for route in ("verdicts", "first-error", "submit", "hold", "skip", "flag"):
            response = client.post(f"{ASSIGNMENTS}{work.id}/{route}/", bodies, "application/json")
            assert response.status_code == status


def test_another_tabs_equal_answer_is_no_retry_and_nothing_can_be_built_on_it(work):
    def save(change_id, revision, answer, follows=""):
        fields = {"change_id": change_id, "follows": follows, "revision": revision}
        return work.post("verdicts", criterion=work.keys[0], answer=answer, **fields).status_code

    assert [save("a1", 1, "no"), save("a2", 2, "yes", "a1"), save("a1", 1, "no")] == [200] * 3
    others = [save("b1", 1, "no"), save("b2", 2, "yes", "b1"), save("b3", 3, "no", "b2")]
    assert others == [409] * 3
    assert save("b4", 3, "no", "a2") == 200
    assert list(Verdict.objects.values_list("change_id", flat=True)) == ["a1", "a2", "b4"]
