import pytest

HUGE = 10**30 - 1


@pytest.mark.parametrize("number", [HUGE, -HUGE])
@pytest.mark.parametrize(
    ("path", "field"),
    [("/curate/", "tasks"), ("/operate/", "boards"), ("/curate/new-board/", "suite")],
)
def test_a_form_refuses_an_id_too_large_for_the_database(admin, as_user, path, field, number):
    page = as_user(admin).post(path, {"title": "T", "name": "N", field: number})
    assert page.context["form"].has_error(field, "invalid_choice")


@pytest.mark.parametrize(
    ("route", "field", "value"),
    [("suites", "tasks", [HUGE]), ("tasks", "parent", HUGE), ("boards", "suite", -HUGE)],
)
def test_the_api_refuses_it_too(admin, as_user, route, field, value):
    refused = as_user(admin).post(f"/api/v1/curation/{route}/", {field: value}, "application/json")
    assert (refused.status_code, "does not exist" in str(refused.json()[field])) == (400, True)
